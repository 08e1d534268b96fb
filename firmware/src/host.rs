//! Arrays to and from the program that runs the simulation, and spans of time for it to measure.
//!
//! An array moves in no simulated time. The other side is `rankwire::run::Console`.
//!
//! ```no_run
//! use rankwire_firmware::{host, prelude::*};
//!
//! let numbers = host::read::<i32>();
//! let sum = host::measured(|| world().all_reduce(numbers.iter().sum::<i32>(), op::Sum));
//! host::write(&sum);
//! ```

use alloc::vec::Vec;
use core::sync::atomic::{Ordering, compiler_fence};

use rankwire_protocol::host::{DOORBELL, Errno, Operation, Request};
use rankwire_protocol::registers::Register;
use rankwire_protocol::words::status;

use crate::runtime::boot;
use crate::{Buffer, Equivalence, processors, tile};

/// The next array that the host has for this rank.
///
/// # Panics
///
/// If it has none, as on a board, or the bytes are not a whole number of `T`.
#[track_caller]
pub fn read<T: Equivalence>() -> Vec<T> {
    let bytes = usize::try_from(ask(Operation::Announce, [0; 3]));
    let bytes = bytes.unwrap_or_else(|_| panic!("the host has no array for this rank"));
    let count = bytes.checked_div(size_of::<T>()).unwrap_or(0);
    assert!(
        count * size_of::<T>() == bytes,
        "the host's array is of another type"
    );
    let mut array = Vec::<T>::with_capacity(count);
    let fetched = ask(
        Operation::Fetch,
        [array.as_mut_ptr().expose_provenance() as u32, 0, 0],
    );
    assert!(fetched == 0);
    // SAFETY: the host has written so many, and any bytes make a `T`.
    unsafe { array.set_len(count) };
    array
}

/// Gives the host an array. On a board nobody takes it.
pub fn write<B: Buffer + ?Sized>(array: &B) {
    let bytes = array.message();
    let address = bytes.as_ptr().expose_provenance() as u32;
    ask(Operation::Deliver, [address, bytes.len() as u32, 0]);
}

/// Meets all processors at a barrier, and runs `body`. The run's report then has the cycles and the
/// traffic from the first one's start to the last one's end. These calls do not nest.
pub fn measured<R>(body: impl FnOnce() -> R) -> R {
    processors().barrier();
    ask(Operation::Begin, [0; 3]);
    let result = body();
    ask(Operation::End, [0; 3]);
    result
}

/// Has the simulator carry out `operation`.
pub(crate) fn ask(operation: Operation, arguments: [u32; 3]) -> i32 {
    let mut request = Request {
        operation: operation as u32,
        arguments,
        result: -(Errno::NoHost as i32),
    };
    if boot::block().hosted != 0 {
        // The host must not take an earlier zero for the doorbell.
        let await_console = || while !status::CONSOLE_READY.is_set(tile::dma::status()) {};
        await_console();
        compiler_fence(Ordering::SeqCst);
        boot::note_request((&raw mut request).expose_provenance() as u32);
        tile::print(Register::ConsoleError, &[DOORBELL]);
        await_console();
        boot::note_request(0);
        compiler_fence(Ordering::SeqCst);
    }
    // SAFETY: it is a local variable, which the host may have written.
    unsafe { (&raw const request.result).read_volatile() }
}
