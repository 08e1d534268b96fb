//! Takes the place of `tile/sharing.rs`, for a DMA that counts addresses from another base and
//! cannot see the cache.
//!
//! All that a descriptor names is cleaned before it is issued: a send's bytes and a chain's pieces so
//! that the DMA sees them, and a receive's buffer so that no dirty line is later evicted over the
//! message. That buffer is invalidated at its end, since the processor may have fetched it
//! meanwhile. A line that it shares with other variables could be neither kept nor discarded, so
//! such a receive lands in a *stage*.

use alloc::alloc::{Layout, alloc, dealloc};
use core::cell::Cell;
use core::ops::Range;
use core::ptr;

use rankwire_protocol::codes::{Operation, Outcome};
use rankwire_protocol::dma::{Descriptor, Event};
use rankwire_protocol::words::{head, size};

use crate::platform::HOOKS;
use crate::platform::stretches::Stretches;
use crate::runtime::critical::Shared;
use crate::runtime::heap;

/// A receive that the DMA has.
#[derive(Clone, Copy)]
struct Loan {
    id: u16,
    buffer: Stretches,
    stage: Option<(usize, Layout)>,
}

/// A DMA has up to eight lanes.
static LOANS: Shared<[Cell<Option<Loan>>; 8]> = Shared::new([const { Cell::new(None) }; _]);

/// The DMA's address for one of the processor's. Records in RAM hold the former.
#[inline]
pub(crate) fn to_dma(address: u32) -> u32 {
    address.wrapping_sub(HOOKS.memory_base as u32)
}

#[inline]
pub(crate) fn from_dma(address: u32) -> u32 {
    address.wrapping_add(HOOKS.memory_base as u32)
}

fn addresses<T>(value: *const T) -> Range<usize> {
    value.addr()..value.addr() + size_of::<T>()
}

/// Lets the DMA read `value`, or write it if it is whole lines.
pub(crate) fn clean<T>(value: *const T) {
    (HOOKS.clean)(addresses(value));
}

/// Shows the processor what the DMA has written to `value`.
///
/// # Safety
///
/// It is whole lines, with no store since it was cleaned.
pub(crate) unsafe fn invalidate<T>(value: *const T) {
    // SAFETY: the caller's promise.
    unsafe { (HOOKS.invalidate)(addresses(value)) }
}

fn clean_all(stretches: Stretches) {
    for stretch in stretches {
        stretch.piece.inspect(|&piece| clean(piece));
        (HOOKS.clean)(stretch.bytes);
    }
}

/// Makes the descriptor's memory ready for the DMA, and gives the descriptor that the DMA needs.
/// `id` is placed as in a `head` word.
///
/// # Safety
///
/// As for `dma::issue`.
pub(super) unsafe fn lend(mut descriptor: Descriptor, id: u32) -> Descriptor {
    let bytes = size::BYTES.get(descriptor.size) as usize;
    // SAFETY: the caller's promise. A loan ends with its request.
    let buffer = unsafe { Stretches::of(descriptor) };
    let operation = Operation::from_code(head::OPERATION.get(descriptor.head));
    let mut stage = None;
    if bytes != 0 && matches!(operation, Some(Operation::Receive | Operation::Claim)) {
        let is_whole = |it: Range<usize>| (it.start | it.end).is_multiple_of(HOOKS.line);
        stage = (!{ buffer }.all(|stretch| is_whole(stretch.bytes))).then(|| new_stage(bytes));
        let id = head::ID.get(id) as u16;
        LOANS.with(|loans| {
            let free = loans.iter().find(|free| free.get().is_none());
            (free.expect("more receives than lanes")).set(Some(Loan { id, buffer, stage }));
        });
    }
    if let Some((start, lines)) = stage {
        (HOOKS.clean)(start..start + lines.size());
        descriptor.address = start as u32;
        descriptor.size &= !Descriptor::CHAINED;
    } else {
        clean_all(buffer);
    }
    descriptor.address = to_dma(descriptor.address);
    descriptor
}

/// Makes `sends` and their memory ready for the ring. They have the DMA's addresses.
///
/// # Safety
///
/// As for `dma::ring_to`.
pub(super) unsafe fn lend_ring(sends: Range<*const Descriptor>) {
    let mut next = sends.start;
    while next != sends.end {
        // SAFETY: the caller's promise.
        unsafe {
            let address = from_dma((*next).address);
            clean_all(Stretches::of(Descriptor { address, ..*next }));
            next = next.add(1);
        }
    }
    if !sends.is_empty() {
        (HOOKS.clean)(sends.start.addr()..sends.end.addr());
    }
}

/// If `event` ends a receive, shows the processor the bytes that were `written`.
pub(crate) fn reclaim(event: Event, written: impl FnOnce() -> u32) {
    use Outcome::{Paused, Received, Withdrawn};
    if !matches!(event.outcome(), Some(Received | Paused | Withdrawn)) {
        return;
    }
    let is_its = |loan: &&Cell<Option<Loan>>| loan.get().is_some_and(|it| it.id == event.id());
    if let Some(loan) = LOANS.with(|loans| loans.iter().find(is_its)?.take()) {
        loan.end(written() as usize);
    }
}

fn new_stage(bytes: usize) -> (usize, Layout) {
    let lines = Layout::from_size_align(bytes, HOOKS.line);
    let lines = lines.expect("a buffer fits the RAM").pad_to_align();
    // SAFETY: the size is not zero.
    match unsafe { alloc(lines) }.expose_provenance() {
        0 => heap::exhausted(bytes, "bytes to receive that are not whole cache lines"),
        start => (start, lines),
    }
}

impl Loan {
    fn end(self, written: usize) {
        let pointer = ptr::with_exposed_provenance_mut::<u8>;
        let filled = self.buffer.first(written).map(|stretch| stretch.bytes);
        let lines = |bytes: Range<usize>| bytes.start..bytes.end.next_multiple_of(HOOKS.line);
        // SAFETY: the DMA wrote no more than the buffer holds, which is lent until its end has been
        // dealt with. The lines were cleaned and hold nothing else. A stage came from `new_stage`.
        unsafe {
            let Some((start, layout)) = self.stage else {
                return filled.for_each(|bytes| (HOOKS.invalidate)(lines(bytes)));
            };
            if written != 0 {
                (HOOKS.invalidate)(lines(start..start + written));
            }
            let mut from = start;
            for bytes in filled {
                pointer(bytes.start).copy_from_nonoverlapping(pointer(from), bytes.len());
                from += bytes.len();
            }
            dealloc(pointer(start), layout);
        }
    }
}
