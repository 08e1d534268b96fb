//! All that depends on the hardware. Another processor, or another way to move messages, replaces
//! these modules and the start-up code.

pub(crate) mod dma;
#[cfg(rankwire_no_dma)]
mod mover;
#[cfg_attr(not(target_os = "none"), path = "host.rs")]
pub(crate) mod processor;
pub(crate) mod rma;

use rankwire_protocol::registers::Register;
use rankwire_protocol::words::status;

use processor::{read, write};

#[inline]
pub(crate) fn rank() -> u32 {
    read(Register::Rank)
}

#[inline]
pub(crate) fn ranks() -> u32 {
    read(Register::Ranks)
}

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
