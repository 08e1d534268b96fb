//! Stands in for the soft processor, so that the library can be checked and documented anywhere.

use rankwire_protocol::registers::Register;

fn absent<T>() -> T {
    panic!("this program runs on rankwire's soft processor: start it with `rankwire run`")
}

pub(crate) fn read(_: Register) -> u32 {
    absent()
}

pub(crate) fn write(_: Register, _: u32) {
    absent()
}

pub(crate) fn disable_interrupts() -> u32 {
    absent()
}

pub(crate) unsafe fn restore_interrupts(_: u32) {
    absent()
}

pub(crate) fn sleep() {
    absent()
}

pub(crate) fn cycles() -> u64 {
    absent()
}

pub(crate) fn stack_pointer() -> usize {
    absent()
}

pub(crate) unsafe fn set_stack_limit(_: usize) {
    absent()
}
