//! The hardware for registered memory, as `docs/rma.md` describes it.

use core::sync::atomic::{Ordering, compiler_fence};

use rankwire_protocol::codes::{RmaAction, Verdict};
use rankwire_protocol::registers::Register;
use rankwire_protocol::words::{rma_command, rma_status};

use super::processor::{self, read, write};

/// Starts a put or a get, or registers a region, which has no use for `offset`.
///
/// # Safety
///
/// `data` must stay allocated until the verdict has been read, or the region withdrawn. Meanwhile
/// nothing may write a put's, and no reference may reach a get's or a region's.
#[inline]
pub(crate) unsafe fn issue(command: u32, key: u32, offset: u32, data: *const [u8]) {
    compiler_fence(Ordering::SeqCst);
    write(Register::RmaAddress, data.expose_provenance() as u32);
    write(Register::RmaSize, data.len() as u32);
    write(Register::RmaOffset, offset);
    write(Register::RmaKey, key);
    write(Register::RmaCommand, command);
}

/// Empties the slot of `key`. Its region may be touched until [`drain`] returns.
#[inline]
pub(crate) fn withdraw(key: u32) {
    write(Register::RmaKey, key);
    let withdraw = rma_command::ACTION.put(RmaAction::Withdraw.code());
    write(Register::RmaCommand, withdraw);
}

/// Waits for the packets that were admitted before the last withdrawal: two at most.
#[inline]
pub(crate) fn drain() {
    while rma_status::DRAINING.is_set(read(Register::RmaStatus)) {}
    compiler_fence(Ordering::SeqCst);
}

/// How many slots the table has, which is zero without the hardware.
#[inline]
pub(crate) fn regions() -> u32 {
    rma_status::REGIONS.get(read(Register::RmaStatus))
}

/// Removes the oldest verdict.
#[inline]
pub(crate) fn verdict() -> Verdict {
    let code = read(Register::RmaVerdict);
    compiler_fence(Ordering::SeqCst);
    Verdict::from_code(code).unwrap_or(Verdict::None)
}

/// Sleeps until a verdict waits, or messages need the processor. Interrupts must be disabled, as
/// their handler reads no verdicts.
#[inline]
pub(crate) fn sleep() {
    write(Register::RmaInterrupt, 1);
    processor::sleep();
    write(Register::RmaInterrupt, 0);
}
