//! Standard output and standard error.

use core::fmt::{self, Write};

use rankwire_protocol::registers::Register;

use crate::tile;

struct Console(Register);

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        tile::print(self.0, text.as_bytes());
        Ok(())
    }
}

#[doc(hidden)]
pub fn print(text: fmt::Arguments<'_>) {
    // The console cannot fail, and a `Display` that does has printed what it could.
    let _ = Console(Register::Console).write_fmt(text);
}

#[doc(hidden)]
pub fn eprint(text: fmt::Arguments<'_>) {
    let _ = Console(Register::ConsoleError).write_fmt(text);
}

/// Prints to standard output.
#[macro_export]
macro_rules! print {
    ($($format:tt)*) => { $crate::internal::print(::core::format_args!($($format)*)) };
}

/// Prints a line to standard output.
#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($format:tt)*) => { $crate::print!("{}\n", ::core::format_args!($($format)*)) };
}

/// Prints to standard error.
#[macro_export]
macro_rules! eprint {
    ($($format:tt)*) => { $crate::internal::eprint(::core::format_args!($($format)*)) };
}

/// Prints a line to standard error.
#[macro_export]
macro_rules! eprintln {
    () => { $crate::eprint!("\n") };
    ($($format:tt)*) => { $crate::eprint!("{}\n", ::core::format_args!($($format)*)) };
}
