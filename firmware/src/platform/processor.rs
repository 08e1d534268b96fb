//! Takes the place of `tile/processor.rs`, with the program's platform.

use rankwire_protocol::registers::Register;

use crate::platform::HOOKS;

fn offset(register: Register) -> usize {
    register.code() as usize * size_of::<u32>()
}

#[inline]
pub(crate) fn read(register: Register) -> u32 {
    // Optional hardware is known by its zeros on a tile, where the block gives a bus error.
    if register > Register::Completions {
        return 0;
    }
    (HOOKS.read)(offset(register))
}

#[inline]
pub(crate) fn write(register: Register, value: u32) {
    // SAFETY: only a descriptor reaches memory, and `dma::issue` is unsafe.
    unsafe { (HOOKS.write)(offset(register), value) }
}

#[inline]
pub(crate) fn disable_interrupts() -> u32 {
    (HOOKS.enter_critical)()
}

/// # Safety
///
/// `before` is what the matching [`disable_interrupts`] returned.
#[inline]
pub(crate) unsafe fn restore_interrupts(before: u32) {
    // SAFETY: the caller's promise.
    unsafe { (HOOKS.leave_critical)(before) }
}

#[inline]
pub(crate) fn sleep() {
    (HOOKS.sleep)();
}

#[inline]
pub(crate) fn cycles() -> u64 {
    (HOOKS.cycles)()
}

pub(crate) fn print(_console: Register, bytes: &[u8]) {
    (HOOKS.print)(bytes);
}

pub(crate) fn halt(status: u8) -> ! {
    write(Register::InterruptEnable, 0);
    (HOOKS.exit)(status)
}
