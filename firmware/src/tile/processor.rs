//! The soft processor's own instructions, and its way to the tile's registers.

use core::arch::asm;
use core::ptr;

use rankwire_protocol::machine::CSR_STACK_LIMIT;
use rankwire_protocol::registers::Register;

/// The bit of `mstatus` that lets interrupts in.
pub(crate) const MIE: u32 = 1 << 3;

#[inline]
pub(crate) fn read(register: Register) -> u32 {
    // SAFETY: every tile has a word-wide register at this address, outside Rust's memory.
    unsafe { ptr::without_provenance::<u32>(register.address() as usize).read_volatile() }
}

#[inline]
pub(crate) fn write(register: Register, value: u32) {
    // SAFETY: as in `read`. Only a descriptor reaches memory, and `dma::issue` is unsafe.
    unsafe { ptr::without_provenance_mut::<u32>(register.address() as usize).write_volatile(value) }
}

/// Returns the `mstatus` that was.
#[inline]
pub(crate) fn disable_interrupts() -> u32 {
    let before;
    // SAFETY: it changes only that bit. Without `nomem`, no access is moved across it.
    unsafe { asm!("csrrci {}, mstatus, {}", out(reg) before, const MIE, options(nostack)) };
    before
}

/// # Safety
///
/// `before` is what the matching [`disable_interrupts`] returned.
#[inline]
pub(crate) unsafe fn restore_interrupts(before: u32) {
    // SAFETY: the caller's critical section ends here.
    unsafe { asm!("csrw mstatus, {}", in(reg) before, options(nostack)) };
}

/// Sleeps while the tile's interrupt line is low, whether or not interrupts are disabled.
#[inline]
pub(crate) fn sleep() {
    // SAFETY: it only waits.
    unsafe { asm!("wfi", options(nostack)) };
}

#[inline]
pub(crate) fn cycles() -> u64 {
    let (high, low): (u32, u32);
    // SAFETY: it only reads the counter, again if that carried between its halves.
    unsafe {
        asm!(
            "1: rdcycleh {high}",
            "rdcycle {low}",
            "rdcycleh {check}",
            "bne {high}, {check}, 1b",
            high = out(reg) high,
            low = out(reg) low,
            check = out(reg) _,
            options(nostack),
        );
    }
    u64::from(high) << 32 | u64::from(low)
}

#[inline]
pub(crate) fn stack_pointer() -> usize {
    let sp;
    // SAFETY: it only reads a register.
    unsafe { asm!("mv {}, sp", out(reg) sp, options(nomem, nostack)) };
    sp
}

/// # Safety
///
/// The stack may then grow down to `limit`, a multiple of `LIMIT_GRAIN`: nothing above is in use.
#[inline]
pub(crate) unsafe fn set_stack_limit(limit: usize) {
    // SAFETY: the caller's promise.
    unsafe { asm!("csrw {}, {}", const CSR_STACK_LIMIT, in(reg) limit, options(nostack)) };
}
