//! How a program begins and ends.

use core::fmt::Debug;

use crate::{eprintln, progress, script, tile};

/// Names the function with which the program starts. It takes no arguments, and returns a
/// [`Termination`].
#[macro_export]
macro_rules! entry {
    ($main:path) => {
        const _: () = {
            #[unsafe(no_mangle)]
            extern "C" fn rankwire_main() -> ! {
                $crate::exit($crate::Termination::status($main()))
            }
        };
    };
}

/// What `main` may return.
pub trait Termination {
    /// The exit status: 0 for success.
    fn status(self) -> u8;
}

impl Termination for () {
    fn status(self) -> u8 {
        0
    }
}

impl Termination for u8 {
    fn status(self) -> u8 {
        self
    }
}

impl<T: Termination, E: Debug> Termination for Result<T, E> {
    /// An error is printed, and gives status 1.
    fn status(self) -> u8 {
        self.map(T::status).unwrap_or_else(|error| {
            eprintln!("Error: {error:?}");
            1
        })
    }
}

/// Ends this rank's program. Success first waits for its sends and its detached receives; a failure, which ends
/// the whole run, does not.
pub fn exit(status: u8) -> ! {
    if status == 0 {
        progress::finish_sends();
        script::end();
    }
    tile::halt(status)
}

/// The clock cycles since reset. Every rank reads the same clock, which runs while they sleep.
#[inline]
pub fn cycles() -> u64 {
    tile::processor::cycles()
}
