//! What a simulator does for programs beyond running them.

use rankwire_protocol::Rank;

use super::{Console, Cycles};
use crate::verilated::{Halt, Model};

/// One processor's RAM.
pub struct Ram<'a> {
    pub(super) model: &'a mut Model,
    /// The share of the model that has it, and its number there.
    pub(super) share: usize,
    pub(super) handle: u64,
}

impl Ram<'_> {
    /// Fills `bytes`. Returns false if they do not all lie within it.
    #[must_use]
    pub fn read(&mut self, address: u32, bytes: &mut [u8]) -> bool {
        self.call("ram_dump", &[address.into()], bytes).is_ok()
    }

    /// Stores `bytes`, likewise.
    #[must_use]
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> bool {
        (self.call("ram_load", &[address.into()], &mut bytes.to_vec())).is_ok()
    }

    /// Calls a function whose first argument is a processor's handle.
    pub(super) fn call(&mut self, name: &str, more: &[u64], bytes: &mut [u8]) -> Result<u64, Halt> {
        let arguments = [&[self.handle], more].concat();
        self.model.call_in(self.share, name, &arguments, bytes)
    }
}

/// What a request means for the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asked {
    /// Nothing: the [`Host`] has seen to it.
    Service,
    /// The rank begins a [`Span`](super::Span).
    Begin,
    /// It ends one.
    End,
}

/// Knows what the programs keep in their RAM.
pub trait Host {
    /// `rank` has written [`DOORBELL`](rankwire_protocol::host::DOORBELL) to standard error.
    /// Answers its request, if it had one.
    fn answer(&mut self, rank: Rank, ram: Ram<'_>, console: &mut dyn Console) -> Option<Asked>;

    /// How long the others may go on, now that `rank` has exited with a status other than 0.
    fn patience(&mut self, rank: Rank, ram: Ram<'_>) -> Cycles;

    /// Whether a person types the input, and so must see a prompt that ends no line.
    fn is_interactive(&self) -> bool;
}
