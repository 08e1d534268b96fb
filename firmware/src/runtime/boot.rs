//! The boot block that the host fills in, and the record that it reads.

use core::{ptr, slice, str};

use rankwire_protocol::boot::{self, BootBlock, Call, Record};
use rankwire_protocol::script::Entry;

use crate::tile;

/// Whether the library can follow a script. That costs every call some cycles, so it is built apart.
pub(crate) const IS_PLANNED: bool = cfg!(rankwire_planned);

/// Where the host looks after a trap or a deadlock. The trap handler writes it too.
pub(super) static mut RECORD: Record = Record {
    trapped: 0,
    cause: 0,
    pc: 0,
    address: 0,
    call: 0,
    head: 0,
    key: 0,
    polls: 0,
    panicked: 0,
    request: 0,
    alarm: 0,
    alarm_high: 0,
    patience: 0,
};

/// By its address, since the compiler would trust the values that it was built with.
#[cfg(not(feature = "platform"))]
pub(crate) fn block() -> &'static BootBlock {
    // Off the soft processor there is no block, and this panics.
    tile::rank();
    // SAFETY: the linker script puts the block there, below the code limit, so it never changes.
    unsafe { &*ptr::with_exposed_provenance(boot::BLOCK_ADDRESS as usize) }
}

#[cfg(feature = "platform")]
pub(crate) fn block() -> &'static BootBlock {
    crate::platform::HOOKS.boot
}

pub(crate) fn has_engines() -> bool {
    let words = tile::ranks().div_ceil(u32::BITS) as usize;
    block().engines.iter().take(words).any(|&word| word != 0)
}

pub(crate) fn is_engine(rank: u32) -> bool {
    is_among(rank, &block().engines)
}

#[inline]
pub(crate) fn has_rma(rank: u32) -> bool {
    is_among(rank, &block().rma)
}

#[inline]
fn is_among(rank: u32, ranks: &[u32; boot::ENGINE_WORDS]) -> bool {
    ranks[(rank / u32::BITS) as usize] >> (rank % u32::BITS) & 1 != 0
}

/// The first address after the program's variables, arguments and script.
pub(super) fn end() -> usize {
    match IS_PLANNED {
        true => script().as_ptr_range().end.addr(),
        false => (block().end + block().argument_bytes) as usize,
    }
}

pub(crate) fn script() -> &'static [Entry] {
    let start =
        ((block().end + block().argument_bytes) as usize).next_multiple_of(align_of::<Entry>());
    let entries = block().script_bytes as usize / size_of::<Entry>();
    // SAFETY: the host put so many there, between the arguments and the heap.
    unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(start), entries) }
}

/// The program's arguments. Unlike `std::env::args`, they do not begin with its name.
pub fn args() -> impl Iterator<Item = &'static str> + Clone {
    let (start, length) = (block().end as usize, block().argument_bytes as usize);
    // SAFETY: the host put that much UTF-8 there, between the variables and the heap.
    let text = unsafe {
        str::from_utf8_unchecked(slice::from_raw_parts(
            ptr::with_exposed_provenance(start),
            length,
        ))
    };
    text.split_terminator('\0').skip(block().named as usize)
}

/// Notes that the program blocks in `call`, on a request with these `head` and `key` words.
#[inline]
pub(crate) fn note_blocked(call: Call, head: u32, key: u32) {
    // SAFETY: the interrupt handler never writes these, and no reference to them exists.
    unsafe {
        (&raw mut RECORD.head).write_volatile(head);
        (&raw mut RECORD.key).write_volatile(key);
        (&raw mut RECORD.call).write_volatile(call as u32);
        (&raw mut RECORD.polls).write_volatile(0);
    }
}

#[inline]
pub(crate) fn note_running() {
    // SAFETY: as in `note_blocked`.
    unsafe { (&raw mut RECORD.call).write_volatile(0) }
}

/// Counts a test or a probe that found nothing, or starts again after one that did.
#[inline]
pub(crate) fn note_poll(found: bool) {
    // SAFETY: as in `note_blocked`.
    unsafe {
        let polls = &raw mut RECORD.polls;
        polls.write_volatile(if found {
            0
        } else {
            polls.read().saturating_add(1)
        });
    }
}

/// Notes that the program only watches the clock until `time`, or with zero that it has stopped.
#[cfg(all(feature = "c", target_os = "none", not(feature = "platform")))]
pub(crate) fn note_alarm(time: u64) {
    // SAFETY: as in `note_blocked`. The host looks at the low word first, so that is set last.
    unsafe {
        (&raw mut RECORD.alarm).write_volatile(0);
        (&raw mut RECORD.alarm_high).write_volatile((time >> 32) as u32);
        (&raw mut RECORD.alarm).write_volatile((time as u32).max((time != 0).into()));
    }
}

/// Notes how long the other ranks may go on if this one fails.
#[cfg(any(feature = "c", test))]
pub(crate) fn note_patience(cycles: u32) {
    // SAFETY: as in `note_blocked`.
    unsafe { (&raw mut RECORD.patience).write_volatile(cycles) }
}

/// Notes the address of a request for the host, or with zero that none waits.
#[cfg(not(feature = "platform"))]
pub(crate) fn note_request(address: u32) {
    // SAFETY: as in `note_blocked`.
    unsafe { (&raw mut RECORD.request).write_volatile(address) }
}

/// Notes a panic, and returns whether it is the first.
pub(super) fn note_panic() -> bool {
    // SAFETY: only the panic handler uses this word, with interrupts disabled.
    unsafe {
        let panicked = &raw mut RECORD.panicked;
        let first = panicked.read() == 0;
        panicked.write_volatile(1);
        first
    }
}
