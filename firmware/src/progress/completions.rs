//! The completion queue. A request that ends there gives its room in the DMA back at once, and so
//! holds up no other while the program computes.

use core::cell::{Cell, UnsafeCell};

use rankwire_protocol::codes::Outcome;
use rankwire_protocol::dma::{Completion, Descriptor, Event};
use rankwire_protocol::words::queue;

use super::Progress;
use crate::runtime::critical::{Hook, Shared};
use crate::tile::{dma, sharing};

/// Should it ever be full, requests end with events.
const ENTRIES: usize = 8;

/// Deals with the oldest entry. It is set once there is a queue.
pub(super) static CONSUME: Hook<fn(&Progress)> = Hook::new();

/// They are whole lines of any cache.
#[repr(align(128))]
struct Entries(UnsafeCell<[Completion; ENTRIES]>);

const _: () = assert!(align_of::<Entries>() == size_of::<Entries>());

const BLANK: Completion = Completion {
    event: 0,
    bytes: 0,
    key: 0,
};
static QUEUE: Shared<Entries> = Shared::new(Entries(UnsafeCell::new([BLANK; _])));
static CONSUMED: Shared<Cell<u8>> = Shared::new(Cell::new(0));

/// The flag of a `size` word for a request that is to end in the queue.
pub(crate) fn queued() -> u32 {
    QUEUE.with(|entries| {
        if CONSUME.get().is_none() {
            CONSUME.set(Some(consume));
            sharing::clean(entries.0.get());
            let place = sharing::to_dma(entries.0.get().expose_provenance() as u32);
            let shape = queue::ORDER.put(ENTRIES.ilog2()) | queue::ENABLED.flag(true);
            // SAFETY: the entries are static, and only `consume` reads them.
            unsafe { dma::place_completions(place | shape) };
        }
    });
    Descriptor::QUEUED
}

fn consume(progress: &Progress) {
    let count = CONSUMED.with(|count| count.replace(count.get().wrapping_add(1)));
    let Completion { event, bytes, key } = QUEUE.with(|entries| {
        let first = entries.0.get().cast::<Completion>();
        // SAFETY: the processor never writes the queue. The entry lies within it, and the DMA leaves
        // it alone until it is consumed.
        unsafe {
            sharing::invalidate(entries.0.get());
            first.add(usize::from(count) % ENTRIES).read_volatile()
        }
    });
    dma::consume_completions(count.wrapping_add(1));
    let event = Event(event);
    sharing::reclaim(event, || bytes);
    match event.outcome() {
        Some(Outcome::Sent) => progress.sends.on_sent(event),
        _ => progress.receives.on_received(event, bytes, key),
    }
}
