//! What a simulator does for programs beyond running them.

use rankwire_protocol::Rank;

use super::{Console, Cycles};
use crate::verilated::Model;

/// One processor's RAM.
pub struct Ram<'a> {
    pub(super) model: &'a mut Model,
    pub(super) handle: u64,
}

impl Ram<'_> {
    /// Fills `bytes`. Returns false if they do not all lie within it.
    #[must_use]
    pub fn read(&mut self, address: u32, bytes: &mut [u8]) -> bool {
        (self
            .model
            .call("ram_dump", &[self.handle, address.into()], bytes))
        .is_ok()
    }

    /// Stores `bytes`, likewise.
    #[must_use]
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> bool {
        (self.model.call(
            "ram_load",
            &[self.handle, address.into()],
            &mut bytes.to_vec(),
        ))
        .is_ok()
    }
}

/// Knows what the programs keep in their RAM.
pub trait Host {
    /// `rank` has written [`DOORBELL`](rankwire_protocol::host::DOORBELL) to standard error.
    /// Answers its request, and says whether it had one.
    fn answer(&mut self, rank: Rank, ram: Ram<'_>, console: &mut dyn Console) -> bool;

    /// How long the others may go on, now that `rank` has exited with a status other than 0.
    fn patience(&mut self, rank: Rank, ram: Ram<'_>) -> Cycles;

    /// Whether a person types the input, and so must see a prompt that ends no line.
    fn is_interactive(&self) -> bool;
}
