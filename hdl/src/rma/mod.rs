//! Registered memory: puts and gets that need nothing of the target's processor. `docs/rma.md`
//! gives the registers, and `docs/protocol.md` the packets.
//!
//! ```text
//! initiator:  registers -> queue -> splitter -> packer -> requests
//!             registers <- ledger <- collector, unpacker <- replies
//! target:     requests -> target (regions), unpacker -> packer -> replies
//! ```
//!
//! Each role has a packer and an unpacker of its own. If they shared one, a put that waits for the
//! request channel could hold up the answer to a get, and two ranks could wait for each other.

mod collector;
mod ledger;
mod packer;
mod portion;
mod queue;
mod regions;
mod registers;
mod share;
mod splitter;
mod streams;
mod tap;
mod target;
mod unit;
mod unpacker;

use std::ops::RangeInclusive;

use rankwire_protocol::words::region;

pub use unit::Rma;

/// The size of an [`Rma`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RmaConfig {
    /// How many regions can be registered at once.
    pub regions: usize,
}

impl RmaConfig {
    /// The range of `regions`.
    pub const REGIONS: RangeInclusive<usize> = 1..=region::SLOT.max() as usize + 1;
}

/// The most regions that cost the least RAM.
impl Default for RmaConfig {
    fn default() -> Self {
        Self { regions: 16 }
    }
}
