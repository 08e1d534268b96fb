//! The tile's console, and its register for the program's end.

use rankwire_protocol::registers::Register;
use rankwire_protocol::words::status;

use super::processor::{self, read, write};

/// Writes to `Console` or `ConsoleError`.
#[inline(never)]
pub(crate) fn print(console: Register, bytes: &[u8]) {
    for &byte in bytes {
        while !status::CONSOLE_READY.is_set(read(Register::Status)) {}
        write(console, byte.into());
    }
}

/// Ends the program at once.
pub(crate) fn halt(status: u8) -> ! {
    processor::disable_interrupts();
    write(Register::InterruptEnable, 0);
    write(Register::Exit, status.into());
    loop {
        processor::sleep();
    }
}
