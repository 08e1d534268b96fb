//! All that depends on the hardware. The feature `platform` replaces `processor` and `sharing`,
//! and leaves out the start-up code.

#[cfg(not(feature = "platform"))]
mod console;
pub(crate) mod dma;
#[cfg(rankwire_no_dma)]
mod mover;
#[cfg_attr(feature = "platform", path = "../platform/processor.rs")]
#[cfg_attr(not(any(target_os = "none", feature = "platform")), path = "host.rs")]
pub(crate) mod processor;
pub(crate) mod rma;
#[cfg_attr(feature = "platform", path = "../platform/sharing.rs")]
pub(crate) mod sharing;

use rankwire_protocol::registers::Register;

#[cfg(not(feature = "platform"))]
pub(crate) use console::{halt, print};
use processor::read;
#[cfg(feature = "platform")]
pub(crate) use processor::{halt, print};

#[inline]
pub(crate) fn rank() -> u32 {
    read(Register::Rank)
}

#[inline]
pub(crate) fn ranks() -> u32 {
    read(Register::Ranks)
}
