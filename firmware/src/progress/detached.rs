//! Sends and receives that the program keeps no request for.
//!
//! A send is a slot of the ring, which starts again from its first once all its sends have ended.
//! Until then, a send that finds it full or closed is an ordinary transfer, as every receive is.
//! Those are *orphans*: they end in the completion queue, and later calls tidy them away. Under a plan
//! the ring stays closed, so that the script sees each send.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell, UnsafeCell};
use core::mem::MaybeUninit;
use core::{iter, ptr};

use rankwire_protocol::boot::Call;
use rankwire_protocol::dma::Descriptor;

use super::quiet::{GUEST, Guest, Run, Slot};
use super::{AT_EXIT, Ending, PROGRESS, Progress, Transfer, completions};
use crate::mpi::detached::FenceError;
use crate::runtime::boot::IS_PLANNED;
use crate::runtime::critical::Shared;

const SLOTS: usize = 32;
/// The room for the copies of the ring's messages.
const COPY_WORDS: usize = 128;

/// A message's copy on the heap.
type Owned = Box<[MaybeUninit<u32>]>;

struct Ring {
    run: Run,
    /// Made when first needed.
    slots: Cell<Option<&'static [Slot; SLOTS]>>,
    /// How many bytes at the start of `copies` are unused.
    unused: Cell<usize>,
    copies: UnsafeCell<[u32; COPY_WORDS]>,
}

static RING: Shared<Ring> = Shared::new(Ring {
    run: Run::new(),
    slots: Cell::new(None),
    unused: Cell::new(0),
    copies: UnsafeCell::new([0; _]),
});

impl Ring {
    #[inline(always)]
    fn has_room(&self, sends: usize, copied: usize) -> bool {
        !IS_PLANNED && self.run.has_room(sends) && self.unused.get() >= copied
    }

    /// Starts again from the first slot, if that is quickly seen to be possible.
    #[inline(always)]
    fn open(&self, progress: &Progress) -> bool {
        let can_open = !self.run.is_recorded() && progress.sends.is_idle();
        let Some(slots) = self.slots.get().filter(|_| can_open) else {
            return false;
        };
        self.unused.set(size_of_val(&self.copies));
        // SAFETY: that was just checked, and the run and its slots never move.
        unsafe { self.run.open(slots) };
        true
    }

    #[cold]
    #[inline(never)]
    fn clear_and_open(&self, progress: &Progress) -> bool {
        if self.slots.get().is_none() {
            let slots = Box::leak(Box::<[Slot; SLOTS]>::default());
            slots.iter().for_each(|slot| slot.reserve(&progress.sends));
            self.slots.set(Some(slots));
            AT_EXIT.set(Some(finish));
        }
        progress.poll();
        progress.sends.make_way();
        GUEST.get().is_none() && self.run.is_free(&progress.sends) && self.open(progress)
    }
}

/// Starts the ring again if it can be, and says whether it then has this much room.
#[inline(always)]
fn reopen(sends: usize, copied: usize) -> bool {
    #[cold]
    #[inline(never)]
    fn open() -> bool {
        RING.with(|ring| PROGRESS.with(|it| ring.open(it) || ring.clear_and_open(it)))
    }
    !IS_PLANNED && sends <= SLOTS && copied <= size_of::<[u32; COPY_WORDS]>() && open()
}

/// # Safety
///
/// `place` has room for `message`.
#[inline(always)]
unsafe fn copy(message: &[u8], place: *mut u32) -> u32 {
    let words = message.as_ptr().cast::<u32>();
    // SAFETY: the caller's promise. Volatile stores keep a few words from becoming a call.
    unsafe {
        if words.is_aligned() && message.len().is_multiple_of(size_of::<u32>()) {
            for word in 0..message.len() / size_of::<u32>() {
                place.add(word).write_volatile(words.add(word).read());
            }
        } else {
            ptr::copy_nonoverlapping(message.as_ptr(), place.cast(), message.len());
        }
    }
    place.expose_provenance() as u32
}

/// Starts a send. Given `copied`, its message is a copy of that, whatever its address.
///
/// # Safety
///
/// Its size is that of `copied`, or else its bytes stay allocated for ever.
#[inline(always)]
pub(crate) unsafe fn send(mut send: Descriptor, copied: Option<&[u8]>) {
    let words = copied.map_or(0, |message| message.len().div_ceil(size_of::<u32>()));
    let bytes = words * size_of::<u32>();
    RING.with(
        #[inline(always)]
        |ring| {
            if ring.has_room(1, bytes) || reopen(1, bytes) {
                let slot = ring.run.next();
                // SAFETY: there is room for the slot and the copy, which stay until the run is free.
                unsafe {
                    if let Some(message) = copied {
                        ring.unused.update(|unused| unused - bytes);
                        let place = ring.copies.get().byte_add(ring.unused.get());
                        send.address = copy(message, place.cast());
                    }
                    (*slot).fill(send);
                    probe!(before Ring, slot, slot.add(1));
                    ring.run.issue_to(slot.add(1));
                }
            } else {
                let mut owned = allocate(words);
                // SAFETY: it has room for the copy, and its orphan keeps it.
                unsafe {
                    if let Some(message) = copied {
                        send.address = copy(message, owned.as_mut_ptr().cast());
                    }
                    spill(send.head, send.address, send.size, send.key, owned);
                }
            }
        },
    );
}

#[cold]
#[inline(never)]
fn allocate(words: usize) -> Owned {
    Box::new_uninit_slice(words)
}

/// Where [`send_all`] takes its sends.
pub(crate) struct Batch(*const Slot);

impl Batch {
    /// # Safety
    ///
    /// It has room, and the send's bytes stay allocated for ever.
    #[inline(always)]
    pub(crate) unsafe fn push(&mut self, send: Descriptor) {
        // SAFETY: the caller's promise.
        unsafe {
            (*self.0).fill(send);
            self.0 = self.0.add(1);
        }
    }
}

/// Gives `fill` a batch with room for `most` sends, and starts them with one doorbell.
///
/// # Safety
///
/// `fill` only pushes.
#[inline(always)]
pub(crate) unsafe fn send_all(most: usize, fill: impl FnOnce(&mut Batch)) {
    RING.with(
        #[inline(always)]
        |ring| {
            // Both ways share one `fill`, so that a list made for the call never exists in memory.
            let fits = ring.has_room(most, 0) || reopen(most, 0);
            let first = if fits { ring.run.next() } else { scratch(most) };
            let mut batch = Batch(first);
            fill(&mut batch);
            // SAFETY: either place has `most` slots, and those before the batch's next are filled.
            unsafe {
                if fits {
                    probe!(before Ring, first, batch.0);
                    ring.run.issue_to(batch.0);
                } else {
                    spill_all(first, most, batch.0.offset_from_unsigned(first));
                }
            }
        },
    );
}

#[cold]
#[inline(never)]
fn scratch(count: usize) -> *const Slot {
    let slots: Vec<_> = iter::repeat_with(Slot::default).take(count).collect();
    Box::into_raw(slots.into_boxed_slice()).cast()
}

/// # Safety
///
/// `first` is from [`scratch`] for `count`, and its first `used` are as [`Batch::push`] left them.
#[cold]
#[inline(never)]
unsafe fn spill_all(first: *const Slot, count: usize, used: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        let slots = Box::from_raw(ptr::slice_from_raw_parts_mut(first.cast_mut(), count));
        for send in slots.iter().take(used).map(Slot::descriptor) {
            spill(send.head, send.address, send.size, send.key, Box::default());
        }
    }
    // Even with none of those, making way may have taken sends back from the ring.
    super::advance();
}

struct Orphan {
    transfer: &'static Transfer,
    _copy: Owned,
}

struct Orphans {
    unfinished: RefCell<VecDeque<Orphan>>,
    /// The first receive since the last fence that was truncated, and did not allow it.
    truncated: Cell<Option<Ending>>,
}

static ORPHANS: Shared<Orphans> = Shared::new(Orphans {
    unfinished: RefCell::new(VecDeque::new()),
    truncated: Cell::new(None),
});

impl Orphans {
    /// Each new one has two old ones looked at, so those that are done cannot pile up.
    #[inline(never)]
    fn adopt(&self, transfer: &'static Transfer, copy: Owned) {
        AT_EXIT.set(Some(finish));
        let mut unfinished = self.unfinished.borrow_mut();
        for _ in 0..2 {
            match unfinished.pop_front() {
                Some(old) if old.transfer.is_done() => self.conclude(old),
                Some(old) => unfinished.push_back(old),
                None => break,
            }
        }
        unfinished.push_back(Orphan {
            transfer,
            _copy: copy,
        });
    }

    #[inline(never)]
    fn conclude(&self, orphan: Orphan) {
        let ending = super::conclude(orphan.transfer);
        if ending.truncated && !orphan.transfer.may_truncate.get() {
            self.truncated.update(|first| first.or(Some(ending)));
        }
    }

    fn pop(&self) -> Option<Orphan> {
        self.unfinished.borrow_mut().pop_front()
    }
}

/// # Safety
///
/// The bytes lie in `copy`, or stay allocated for ever.
#[cold]
#[inline(never)]
unsafe fn spill(head: u32, address: u32, size: u32, key: u32, copy: Owned) {
    probe!(before Detach);
    // SAFETY: the caller's promise, as the orphan keeps the copy until it is done.
    let send = unsafe { super::send(head, address, size | completions::queued(), key) };
    ORPHANS.with(|orphans| orphans.adopt(send, copy));
}

/// Starts a receive.
///
/// # Safety
///
/// Its bytes stay allocated for ever, and are reached only by volatile accesses.
#[inline(never)]
pub(crate) unsafe fn receive(head: u32, address: u32, size: u32, key: u32, may_truncate: bool) {
    probe!(before Detach);
    // SAFETY: the caller's promise.
    let receive = unsafe { super::receive(head, address, size | completions::queued(), key) };
    receive.may_truncate.set(may_truncate);
    ORPHANS.with(|orphans| orphans.adopt(receive, Box::default()));
}

/// Sleeps until all are done.
pub(crate) fn fence(call: Call) -> Result<(), FenceError> {
    probe!(before Fence);
    RING.with(|ring| PROGRESS.with(|progress| ring.run.finish(progress, call)));
    let result = ORPHANS.with(|orphans| {
        while let Some(orphan) = orphans.pop() {
            super::wait(call, orphan.transfer);
            orphans.conclude(orphan);
        }
        (orphans.truncated.take()).map_or(Ok(()), |ending| Err(FenceError::truncated(ending)))
    });
    probe!(after Return);
    result
}

fn finish() {
    if let Err(error) = fence(Call::Exit) {
        panic!("{error}");
    }
}
