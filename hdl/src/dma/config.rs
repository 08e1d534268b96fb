//! The sizes of a DMA.

use rankwire_protocol::machine::{MAX_MEMORY_SIZE, MEMORY_GRAIN};

use crate::mpe::MpeConfig;
use crate::prelude::*;

/// The sizes of a DMA. [`Dma::new`](super::Dma::new) panics on one outside its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DmaConfig {
    /// As many as its MPE has.
    pub lanes: usize,
    /// The most that its `memory_size` input will be, from 1 KiB to 256 MiB. It sets how wide
    /// addresses and sizes are.
    pub memory: usize,
}

impl DmaConfig {
    pub(super) fn is_valid(&self) -> bool {
        MpeConfig::LANES.contains(&self.lanes)
            && (MEMORY_GRAIN as usize..=MAX_MEMORY_SIZE as usize).contains(&self.memory)
    }

    /// The slots of each direction, and so the most sends outstanding. They exceed the lanes, since
    /// only a send that waits for a lane can spill one, and a take needs a slot too.
    pub(super) fn slots(&self) -> usize {
        (self.lanes + 1).next_power_of_two().max(8)
    }

    /// Receives have the slots that their lanes number. This one follows, and then the sends'.
    pub(super) fn take_slot(&self) -> usize {
        self.slots() - 1
    }

    /// The bits of a byte address. A size has one more.
    pub(super) fn address_bits(&self) -> usize {
        clog2(self.memory)
    }
}

impl Default for DmaConfig {
    fn default() -> Self {
        Self {
            lanes: MpeConfig::default().lanes,
            memory: MAX_MEMORY_SIZE as usize,
        }
    }
}
