//! One checked block, for use in another design.

use std::ops::RangeInclusive;

use rankwire_hdl::axi::AxiConfig;
use rankwire_hdl::dma::DmaConfig;
use rankwire_hdl::engine::MAX_KERNEL_PORTS;
use rankwire_hdl::network::MAX_PORTS;
use rankwire_protocol::machine::{MAX_MEMORY_SIZE, MEMORY_GRAIN};

use super::MpeConfig;

const MEMORY: RangeInclusive<usize> = MEMORY_GRAIN as usize..=MAX_MEMORY_SIZE as usize;

/// A block, and what stands before the names of its modules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockPlan {
    pub(crate) block: Block,
    pub(crate) prefix: String,
}

/// A block, with parameters that are within their limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Block {
    Mpe(MpeConfig),
    MpeDma(DmaConfig),
    MpeAxi(AxiConfig),
    Router { ports: usize },
    Core,
    VectorAdder { outputs: usize },
}

impl BlockPlan {
    /// The name of each block that can be had alone.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Block::defaults().into_iter().map(Block::name)
    }
}

/// A number that shapes a block.
pub(crate) struct Parameter<'a> {
    pub(crate) key: &'static str,
    pub(crate) value: &'a mut usize,
    pub(crate) range: RangeInclusive<usize>,
    /// It counts bytes, and so may be written with a unit.
    pub(crate) is_size: bool,
    pub(crate) meaning: &'static str,
}

impl Block {
    pub(crate) fn defaults() -> [Self; 6] {
        [
            Self::Mpe(MpeConfig::default()),
            Self::MpeDma(DmaConfig::default()),
            Self::MpeAxi(AxiConfig::default()),
            Self::Router { ports: 5 },
            Self::Core,
            Self::VectorAdder { outputs: 1 },
        ]
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Mpe(_) => "mpe",
            Self::MpeDma(_) => "mpe_dma",
            Self::MpeAxi(_) => "mpe_axi",
            Self::Router { .. } => "router",
            Self::Core => "core",
            Self::VectorAdder { .. } => "vector_adder",
        }
    }

    #[rustfmt::skip]
    pub(crate) fn parameters<'a>(&'a mut self) -> Vec<Parameter<'a>> {
        let count = |key, value, range, meaning| Parameter { key, value, range, is_size: false, meaning };
        let size = |key, value, range, meaning| Parameter { key, value, range, is_size: true, meaning };
        let of_mpe = |MpeConfig { lanes, envelopes, buffers, eager }: &'a mut MpeConfig| vec![
            count("lanes", lanes, MpeConfig::LANES, "sends in progress, and also receives"),
            count("envelopes", envelopes, MpeConfig::ENVELOPES, "unexpected messages remembered"),
            count("buffers", buffers, MpeConfig::BUFFERS, "unexpected messages kept whole"),
            size("eager", eager, MpeConfig::EAGER, "the longest message that it buffers"),
        ];
        let of_memory = |memory| size("memory", memory, MEMORY, "the most that `memory_size` will be");
        match self {
            Self::Mpe(mpe) => of_mpe(mpe),
            Self::MpeDma(DmaConfig { lanes, memory }) => vec![
                count("lanes", lanes, MpeConfig::LANES, "as many as its MPE has"),
                of_memory(memory),
            ],
            Self::MpeAxi(AxiConfig { mpe, memory }) => {
                of_mpe(mpe).into_iter().chain([of_memory(memory)]).collect()
            }
            Self::Router { ports } => vec![
                count("ports", ports, 1..=MAX_PORTS, "links in, and also links out"),
            ],
            Self::Core => Vec::new(),
            Self::VectorAdder { outputs } => vec![
                count("outputs", outputs, 1..=MAX_KERNEL_PORTS, "copies of the sum"),
            ],
        }
    }
}
