//! What the C runtime, in `c/runtime`, needs of the tile. `c/runtime/tile.h` declares these.

use core::ptr;

use rankwire_protocol::host::Operation;
use rankwire_protocol::machine::MAX_MEMORY_SIZE;
use rankwire_protocol::registers::Register;

use super::environment::PATIENCE;
use crate::host::ask;
use crate::runtime::{boot, heap};
use crate::tile::{self, processor};

/// `malloc` leaves the stack one part in this many of the RAM, so that a program which takes all
/// that it can get is still able to call `printf`.
const STACK_SHARE: usize = 32;

/// Gives the program's name and arguments, and their length.
#[unsafe(no_mangle)]
extern "C" fn rankwire_start(arguments: &mut usize) -> u32 {
    boot::note_patience(PATIENCE);
    *arguments = boot::block().end as usize;
    boot::block().argument_bytes
}

#[unsafe(no_mangle)]
extern "C" fn rankwire_exit(status: u8) -> ! {
    crate::exit(status)
}

#[unsafe(no_mangle)]
extern "C" fn rankwire_rank() -> u32 {
    tile::rank()
}

#[unsafe(no_mangle)]
extern "C" fn rankwire_put(is_error: bool, byte: u8) {
    let console = [Register::Console, Register::ConsoleError][usize::from(is_error)];
    tile::print(console, &[byte]);
}

#[unsafe(no_mangle)]
extern "C" fn rankwire_cycles() -> u64 {
    crate::cycles()
}

#[unsafe(no_mangle)]
extern "C" fn rankwire_hertz() -> u32 {
    boot::block().hertz
}

/// Messages move meanwhile, and a simulator may skip what is left of the time.
#[unsafe(no_mangle)]
extern "C" fn rankwire_wait_until(end: u64) {
    boot::note_alarm(end);
    while crate::cycles() < end {}
    boot::note_alarm(0);
}

/// Null, unless `allocate` finds `bytes` without taking the stack's share.
fn sparing_the_stack(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let share = processor::read(Register::Memory) as usize / STACK_SHARE;
    match bytes < MAX_MEMORY_SIZE as usize {
        true => heap::with_margin(share, allocate),
        false => ptr::null_mut(),
    }
}

#[unsafe(no_mangle)]
extern "C" fn rankwire_allocate(bytes: usize, align: usize) -> *mut u8 {
    sparing_the_stack(bytes, || heap::allocate(bytes, align))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn rankwire_reallocate(payload: *mut u8, bytes: usize) -> *mut u8 {
    // SAFETY: C's rules for `realloc`, which need not keep a wider alignment.
    sparing_the_stack(bytes, || unsafe { heap::reallocate(payload, bytes, 1) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn rankwire_free(payload: *mut u8) {
    // SAFETY: C's rules for `free`.
    unsafe { heap::free(payload) }
}

macro_rules! requests {
    ($($name:ident: $operation:ident,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(first: u32, second: u32, third: u32) -> i32 {
            ask(Operation::$operation, [first, second, third])
        }
    )*};
}

requests! {
    rankwire_open: Open,
    rankwire_close: Close,
    rankwire_read: Read,
    rankwire_write: Write,
    rankwire_seek: Seek,
    rankwire_remove: Remove,
    rankwire_rename: Rename,
    rankwire_measure: Measure,
    rankwire_make_folder: MakeFolder,
}
