//! Sends that the ring issues, and that leave no trace if they end well.
//!
//! A [`Run`] of them is a guest in the DMA: it shares the room of ordinary sends, which know nothing
//! of it. `FENCED` tells when all of it has ended, so there is one guest at a time. If anything
//! unusual happens first, or an ordinary send must follow, the run is *recorded*: each descriptor
//! becomes the transfer that owns its handle, and the usual policy takes over.

use core::cell::Cell;
use core::{ptr, slice};

use rankwire_protocol::boot::Call;
use rankwire_protocol::dma::{Descriptor, RECORD_BYTES};
use rankwire_protocol::words::{head, status};

use super::sends::Sends;
use super::transfer::{State, Transfer};
use super::{ATTENTION, Progress};
use crate::runtime::boot;
use crate::runtime::critical::Hook;
use crate::tile::dma;
use crate::tile::sharing::{from_dma, to_dma};

const FENCED: u32 = status::FENCED.flag(true);
/// How often `FENCED` is looked for before a run is recorded. Short messages that were just issued
/// end sooner than they could be recorded.
const PATIENCE: usize = 48;

/// The run of which a send may still be outstanding.
pub(super) static GUEST: Hook<&'static dyn Guest> = Hook::new();

/// What the rest of the library asks of a [`Run`].
pub(super) trait Guest {
    /// Records it, if that is still to do, and takes back what the ring has not issued.
    fn record(&self, sends: &Sends);
    /// Lets other sends follow. Every event that was read must have been dealt with.
    fn make_way(&self, sends: &Sends);
    /// Looks at a `status` word that was read with no event waiting.
    fn observe(&self, sends: &Sends, status: u32);
    /// The bits of `status` that ordinary sends wait for on its account.
    fn awaited(&self, sends: &Sends) -> u32;
    /// Sleeps until all its sends are done.
    fn finish(&self, progress: &Progress, call: Call);
}

/// The descriptor of a quiet send. Its ID is written once, and so has a half-word of its own.
#[derive(Default)]
#[repr(C, align(16))]
pub(super) struct Slot {
    head: Cell<u16>,
    id: Cell<u16>,
    address: Cell<u32>,
    size: Cell<u32>,
    key: Cell<u32>,
}

const _: () = assert!(size_of::<Slot>() == RECORD_BYTES as usize && head::ID.offset == u16::BITS);

impl Slot {
    /// Gives it a handle, until [`Self::release`].
    pub(super) fn reserve(&self, sends: &Sends) {
        self.id.set(head::ID.get(sends.reserve().name.get()) as u16);
    }

    pub(super) fn release(&self, sends: &Sends) {
        sends.release(self.transfer(sends));
    }

    #[inline(always)]
    pub(super) fn fill(&self, send: Descriptor) {
        self.head.set((send.head | Descriptor::QUIET) as u16);
        self.address.set(to_dma(send.address));
        self.size.set(send.size);
        self.key.set(send.key);
    }

    /// What [`Self::fill`] was given.
    pub(super) fn descriptor(&self) -> Descriptor {
        Descriptor {
            head: u32::from(self.head.get()) & !Descriptor::QUIET,
            address: from_dma(self.address.get()),
            size: self.size.get(),
            key: self.key.get(),
        }
    }

    fn transfer(&self, sends: &Sends) -> &'static Transfer {
        sends.with_handle(self.id.get())
    }
}

#[inline(always)]
fn address(slot: *const Slot) -> u32 {
    slot.expose_provenance() as u32
}

/// Slots that are issued in a row.
pub(super) struct Run {
    first: Cell<*const Slot>,
    /// The ring was given those before this one.
    stop: Cell<*const Slot>,
    /// It may be given those before this one.
    limit: Cell<*const Slot>,
    /// The slots' transfers stand for them, and may be unfinished.
    recorded: Cell<bool>,
}

impl Run {
    pub(super) const fn new() -> Self {
        Self {
            first: Cell::new(ptr::null()),
            stop: Cell::new(ptr::null()),
            limit: Cell::new(ptr::null()),
            recorded: Cell::new(false),
        }
    }

    /// Becomes the guest, with room for `slots`, none of which is issued yet.
    ///
    /// # Safety
    ///
    /// Sends are [idle](Sends::is_idle), and this run [is free](Self::is_free). It and `slots`, which
    /// have handles, stay in place until it has [finished](Guest::finish).
    #[inline(always)]
    pub(super) unsafe fn open(&self, slots: &[Slot]) {
        let slots = slots.as_ptr_range();
        dma::move_ring(address(slots.start));
        self.first.set(slots.start);
        self.stop.set(slots.start);
        self.limit.set(slots.end);
        // SAFETY: the caller's promise, as a run that has finished is the guest no longer.
        GUEST.set(Some(unsafe { &*ptr::from_ref(self) }));
    }

    /// Whether it is open, and has `count` slots left.
    #[inline(always)]
    pub(super) fn has_room(&self, count: usize) -> bool {
        match count {
            0 | 1 => self.stop.get() != self.limit.get(),
            _ => (self.limit.get().addr() - self.stop.get().addr()) / size_of::<Slot>() >= count,
        }
    }

    /// The first slot that is left.
    #[inline(always)]
    pub(super) fn next(&self) -> *const Slot {
        self.stop.get()
    }

    /// Issues the slots before `stop`.
    ///
    /// # Safety
    ///
    /// It had room for them, and their bytes are as [`super::send`] needs them until it is free.
    #[inline(always)]
    pub(super) unsafe fn issue_to(&self, stop: *const Slot) {
        // SAFETY: the caller's promise.
        unsafe { dma::ring_to(self.stop.get().cast()..stop.cast()) };
        self.stop.set(stop);
    }

    /// Has all of `slots` wait their turn as ordinary sends.
    ///
    /// # Safety
    ///
    /// As for [`Self::open`] and [`Self::issue_to`], but sends need not be idle.
    pub(super) unsafe fn queue(&self, slots: &[Slot], sends: &Sends) {
        self.first.set(slots.as_ptr());
        self.stop.set(slots.as_ptr_range().end);
        self.begin_transfers(sends);
        (slots.iter()).for_each(|slot| sends.queue(slot.transfer(sends)));
    }

    /// Whether it is done with its slots and their bytes. It must not be the guest.
    #[inline(always)]
    pub(super) fn is_free(&self, sends: &Sends) -> bool {
        if self.recorded.get() {
            self.recorded.set(self.unfinished(sends).is_some());
        }
        !self.recorded.get()
    }

    #[inline(always)]
    pub(super) fn is_recorded(&self) -> bool {
        self.recorded.get()
    }

    #[inline(never)]
    fn unfinished(&self, sends: &Sends) -> Option<&'static Transfer> {
        self.transfers(sends).find(|send| !send.is_done())
    }

    fn is_guest(&self) -> bool {
        GUEST.get().is_some_and(|guest| ptr::addr_eq(guest, self))
    }

    /// The slots that were issued. It must be the guest, or recorded.
    fn slots(&self) -> &[Slot] {
        let (first, stop) = (self.first.get(), self.stop.get());
        // SAFETY: whoever opened or queued it keeps them in place.
        unsafe { slice::from_raw_parts(first, stop.offset_from_unsigned(first)) }
    }

    fn transfers(&self, sends: &Sends) -> impl Iterator<Item = &'static Transfer> {
        self.slots().iter().map(|slot| slot.transfer(sends))
    }

    #[inline(never)]
    fn begin_transfers(&self, sends: &Sends) {
        self.limit.set(self.stop.get());
        self.recorded.set(true);
        for slot in self.slots() {
            let send = slot.transfer(sends);
            sends.begin(send, slot.descriptor());
            send.state.set(State::Quiet);
        }
    }

    /// Stops being the guest, now that `FENCED` is high.
    #[inline(never)]
    fn leave(&self, sends: &Sends) {
        GUEST.set(None);
        self.limit.set(self.stop.get());
        if self.recorded.get() {
            let quiet = |send: &&Transfer| send.state.get() == State::Quiet;
            (self.transfers(sends).filter(quiet)).for_each(|send| send.state.set(State::Done));
        }
    }
}

impl Guest for Run {
    #[inline(never)]
    fn record(&self, sends: &Sends) {
        if self.recorded.get() {
            return;
        }
        // The ring goes on meanwhile, which leaves less to take back.
        self.begin_transfers(sends);
        let next = dma::cut_ring();
        for slot in self.slots().iter().filter(|&slot| address(slot) >= next) {
            sends.queue(slot.transfer(sends));
        }
    }

    fn make_way(&self, sends: &Sends) {
        let looks = if self.recorded.get() { 1 } else { PATIENCE };
        let news = (0..looks)
            .map(|_| dma::status() & (FENCED | ATTENTION))
            .find(|&news| news != 0);
        match news {
            Some(news) if news & FENCED != 0 => self.leave(sends),
            _ => self.record(sends),
        }
    }

    fn observe(&self, sends: &Sends, status: u32) {
        if self.recorded.get() && status & FENCED != 0 {
            self.leave(sends);
        }
    }

    fn awaited(&self, sends: &Sends) -> u32 {
        status::FENCED.flag(self.recorded.get()) | status::SEND_ROOM.flag(sends.could_issue())
    }

    fn finish(&self, progress: &Progress, call: Call) {
        while self.is_guest() {
            if dma::status() & FENCED != 0 {
                self.leave(&progress.sends);
            } else {
                boot::note_blocked(call, Descriptor::QUIET, 0);
                progress.sleep_until(FENCED);
                boot::note_running();
            }
        }
        if self.recorded.get() {
            (self.transfers(&progress.sends)).for_each(|send| super::wait(call, send));
        }
    }
}
