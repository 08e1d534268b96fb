//! The MPE's two halves, joined to its link and its client.

use super::MpeConfig;
use super::ports::MpeServer;
use crate::prelude::*;
use crate::stream::{LinkIn, LinkOut};

/// The message-passing engine: packetises, matches and does flow control for one rank.
#[derive(LogicBlock, Default)]
pub struct Mpe {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// This rank, constant after reset.
    pub rank: Signal<In, Bits<10>>,
    /// How many ranks there are, constant after reset.
    pub ranks: Signal<In, Bits<11>>,
    /// From the network.
    pub link_in: LinkIn,
    /// To the network.
    pub link_out: LinkOut,
    /// To a DMA, or a kernel's shell.
    pub client: MpeServer,
    /// Nothing will change until an input does.
    pub at_rest: Signal<Out, Bit>,
    /// A pulse for each packet that breaks the format.
    pub malformed: Signal<Out, Bit>,
}

impl Mpe {
    /// An MPE with tables of these sizes.
    pub fn new(config: &MpeConfig) -> Self {
        assert!(config.is_valid(), "{config:?} is out of range");
        Self::default()
    }
}

impl Logic for Mpe {
    fn update(&mut self) {}
}
