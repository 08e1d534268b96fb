//! A checked system. Only [`description`](crate::description) makes one, and nothing after it
//! validates again.

mod block;
mod buffering;
mod engine;
pub(crate) mod network;
mod summary;
mod topology;

use std::path::PathBuf;

pub(crate) use block::Block;
pub use block::BlockPlan;
use buffering::Buffering;
pub use buffering::Misfit;
pub use engine::{Engine, Kernel, Module, Pattern, Ratio, Reset, Route, Source};
use network::{End, Link, Network};
#[doc(hidden)]
pub use rankwire_hdl::instruments::InstrumentsConfig;
#[doc(hidden)]
pub use rankwire_hdl::mpe::MpeConfig;
#[doc(hidden)]
pub use rankwire_hdl::rma::RmaConfig;
use rankwire_protocol::Rank;
pub use topology::Topology;

use crate::Size;
use crate::prose::counted;

/// A checked system: it has at least one rank, and all its numbers are within their limits.
///
/// Displaying it gives the summary that `rankwire check` prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    name: String,
    network: Network,
    tiles: Vec<Tile>,
    /// The one of several devices that it stands for, if it is not the whole system.
    device: Option<usize>,
    /// The ranks that it stands for.
    own: Vec<Rank>,
    /// No description chose its hardware, so a run adds what the program uses.
    is_open: bool,
    buffering: Buffering,
}

impl Plan {
    pub(crate) fn new(name: String, network: Network, tiles: Vec<Tile>) -> Self {
        Self {
            name,
            network,
            own: (0..tiles.len() as u32).map(Rank::from_bits).collect(),
            tiles,
            device: None,
            is_open: false,
            buffering: Buffering::Described,
        }
    }

    /// A plan for each of its devices, to generate, synthesise or load. Such a plan has its own
    /// [name](Self::name) and only that device's [ranks](Self::ranks). A system on one device is
    /// its own.
    pub fn devices(&self) -> Vec<Self> {
        if !self.spans_devices() {
            return vec![self.clone()];
        }
        let part = |(device, name)| {
            let is_own = |rank: &Rank| self.network.device_of(rank.get() as usize) == device;
            Self {
                name: format!("{}_{name}", self.name),
                device: Some(device),
                own: self.own.iter().copied().filter(is_own).collect(),
                ..self.clone()
            }
        };
        self.network.devices.iter().enumerate().map(part).collect()
    }

    /// The name of the device that it stands for, if that is one of several.
    pub fn device(&self) -> Option<&str> {
        Some(&self.network.devices[self.device?])
    }

    pub(crate) fn spans_devices(&self) -> bool {
        self.device.is_none() && !self.network.devices.is_empty()
    }

    /// The whole system that it is a device of.
    pub(crate) fn whole(self) -> Self {
        match self.device {
            Some(_) => Self {
                buffering: self.buffering,
                ..Self::new(self.name, self.network, self.tiles)
            },
            None => self,
        }
    }

    pub(crate) fn has_router(&self, router: usize) -> bool {
        (self.device).is_none_or(|device| self.network.placement[router] == device)
    }

    /// The links that leave it for other devices, in the order of their numbers on this one.
    pub(crate) fn outer_links(&self) -> impl Iterator<Item = (&Link, End)> {
        (self.device.into_iter()).flat_map(|device| self.network.links_of(device))
    }

    /// Every rank of the whole system.
    pub(crate) fn world(&self) -> impl ExactSizeIterator<Item = (Rank, &Tile)> + Clone {
        let tiles = self.tiles.iter().enumerate();
        tiles.map(|(index, tile)| (Rank::from_bits(index as u32), tile))
    }

    /// The ranks of the whole system that have registered memory.
    pub(crate) fn rma_ranks(&self) -> impl Iterator<Item = Rank> {
        let has_rma = |tile: &Tile| matches!(tile, Tile::Processor(it) if it.rma.is_some());
        (self.world()).filter_map(move |(rank, tile)| has_rma(tile).then_some(rank))
    }

    pub(crate) fn open(self) -> Self {
        let is_open = true;
        Self { is_open, ..self }
    }

    /// Gives an open plan's processors registered memory, if they need it.
    pub(crate) fn equip(&mut self, needs_rma: impl FnOnce() -> bool) {
        if self.is_open && needs_rma() {
            for tile in &mut self.tiles {
                if let Tile::Processor(processor) = tile {
                    processor.rma = Some(RmaConfig::default());
                }
            }
        }
    }

    /// The name of its top module.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How its ranks are joined.
    pub fn topology(&self) -> Topology {
        self.network.topology
    }

    pub(crate) fn network(&self) -> &Network {
        &self.network
    }

    /// The size of a mesh or a torus.
    pub(crate) fn columns_and_rows(&self) -> Option<[usize; 2]> {
        let grid = self.network.grid()?;
        (self.topology() != Topology::Ring).then(|| grid.size())
    }

    /// Its ranks and its network in words, such as "12 ranks on a mesh of 4 by 3".
    pub(crate) fn outline(&self) -> String {
        let (ranks, topology) = (counted(self.tiles.len(), "rank"), self.topology().name());
        let size = match self.columns_and_rows() {
            Some([columns, rows]) => format!(" of {columns} by {rows}"),
            None => String::new(),
        };
        let whole = match (self.network.devices.len(), self.topology()) {
            (0, _) => format!("{ranks} on a {topology}{size}"),
            (devices, Topology::Crossbar) => format!("{ranks} on {devices} devices' crossbars"),
            (devices, _) => format!("{ranks} on a {topology}{size} over {devices} devices"),
        };
        match self.device() {
            Some(device) => format!("device {device}, with {} of {whole}", self.own.len()),
            None => whole,
        }
    }

    /// Every rank and its tile, in order.
    pub fn ranks(&self) -> impl ExactSizeIterator<Item = (Rank, &Tile)> + Clone {
        (self.own.iter()).map(|&rank| (rank, &self.tiles[rank.get() as usize]))
    }

    /// The ranks that are processors.
    pub fn processor_ranks(&self) -> impl Iterator<Item = (Rank, &Processor)> + Clone {
        self.ranks().filter_map(|(rank, tile)| match tile {
            Tile::Processor(processor) => Some((rank, processor)),
            _ => None,
        })
    }

    /// The ranks that have a kernel of the user's, or are external.
    pub(crate) fn own_engines(&self) -> impl Iterator<Item = (Rank, &Engine)> + Clone {
        self.ranks().filter_map(|(rank, tile)| match tile {
            Tile::Engine(engine) => Some((rank, &**engine)),
            _ => None,
        })
    }

    /// The same system with an external rank in place of `rank`, so that a
    /// [`Session`](crate::run::Session) can play it. `None` if there is no such rank.
    pub fn with_external(mut self, rank: Rank) -> Option<Self> {
        let tile = self.tiles.get_mut(rank.get() as usize)?;
        *tile = Tile::Engine(Engine::external(tile.mpe()).into());
        Some(self)
    }

    /// The ranks of the whole system that are hardware engines.
    pub(crate) fn engine_ranks(&self) -> impl Iterator<Item = Rank> + Clone {
        let engines = self
            .world()
            .filter(|(_, tile)| tile.kind() != Kind::Processor);
        engines.map(|(rank, _)| rank)
    }

    /// A digest of all that a program's image assumes of the hardware. Bitstreams hold it, so it
    /// must stay the same from one release to the next.
    pub(crate) fn fingerprint(&self) -> u32 {
        let words = self.world().map(|(_, tile)| match tile {
            Tile::Processor(it) => {
                it.memory.bytes() | u32::from(it.dma) | u32::from(it.rma.is_some()) << 1
            }
            _ => 0,
        });
        let words = words.chain(self.device.map(|device| device as u32));
        crc32fast::hash(&words.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
    }
}

/// What sort of tile a rank is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A [`Processor`].
    Processor,
    /// A [`VectorAdder`].
    VectorAdder,
    /// An [`Engine`] whose kernel is a Verilog or SystemVerilog module.
    Verilog,
    /// One whose kernel is a rust-hdl block.
    RustHdl,
    /// One whose streams are ports of the top level.
    External,
}

impl Kind {
    pub(crate) const ALL: [Self; 5] = [
        Self::Processor,
        Self::VectorAdder,
        Self::Verilog,
        Self::RustHdl,
        Self::External,
    ];

    /// Its name in a description.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Processor => "processor",
            Self::VectorAdder => "vector-adder",
            Self::Verilog => "verilog",
            Self::RustHdl => "rust-hdl",
            Self::External => "external",
        }
    }
}

/// The hardware of one rank.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tile {
    /// A soft processor.
    Processor(Processor),
    /// An engine that adds vectors.
    VectorAdder(VectorAdder),
    /// An engine of the user's.
    Engine(Box<Engine>),
}

impl Tile {
    /// Which sort it is.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Processor(_) => Kind::Processor,
            Self::VectorAdder(_) => Kind::VectorAdder,
            Self::Engine(engine) => engine.kind(),
        }
    }

    /// The sizes of its MPE.
    #[doc(hidden)]
    pub fn mpe(&self) -> MpeConfig {
        match self {
            Self::Processor(processor) => processor.mpe,
            Self::VectorAdder(adder) => adder.mpe,
            Self::Engine(engine) => engine.mpe,
        }
    }

    fn mpe_mut(&mut self) -> &mut MpeConfig {
        match self {
            Self::Processor(processor) => &mut processor.mpe,
            Self::VectorAdder(adder) => &mut adder.mpe,
            Self::Engine(engine) => &mut engine.mpe,
        }
    }
}

/// A soft processor with its RAM, DMA and MPE.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Processor {
    /// A `.c` or `.rs` file, a Cargo package's folder or an executable, from the working folder.
    pub program: PathBuf,
    /// The size of its RAM.
    pub memory: Size,
    /// It has a DMA. Without one, the processor moves each word itself.
    pub dma: bool,
    /// Its hardware for registered memory, if it has any.
    #[doc(hidden)]
    pub rma: Option<RmaConfig>,
    /// Its tee and watchdog.
    #[doc(hidden)]
    pub instruments: InstrumentsConfig,
    /// The sizes of its MPE.
    #[doc(hidden)]
    pub mpe: MpeConfig,
}

impl Processor {
    /// The size of a RAM that the description leaves open.
    pub(crate) const DEFAULT_MEMORY: Size = Size::kib(64);
    /// The same for a `.c` program. With `printf` and a reduction, one has nearly 100 KiB of code.
    pub(crate) const DEFAULT_C_MEMORY: Size = Size::kib(256);
    /// That of a system without a description, which is only ever simulated.
    pub(crate) const SIMULATED_MEMORY: Size = Size::kib(16 << 10);
}

/// An engine that adds the vectors of two ranks, and sends the sum to others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VectorAdder {
    /// The ranks that send the vectors.
    pub inputs: [Rank; 2],
    /// The ranks that receive the sum.
    pub outputs: Vec<Rank>,
    /// The longest vector that it holds whole. `None` if it streams.
    pub store: Option<Size>,
    /// The sizes of its MPE.
    #[doc(hidden)]
    pub mpe: MpeConfig,
}
