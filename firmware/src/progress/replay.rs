//! Sends whose descriptors are written once, and which the ring then issues again and again.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Range;

use rankwire_protocol::boot::Call;
use rankwire_protocol::dma::Descriptor;

use super::quiet::{Guest, Run, Slot};
use super::{PROGRESS, Progress};
use crate::runtime::boot::IS_PLANNED;
use crate::script;

/// All that the DMA and the interrupt reach is on the heap, so it may be moved or forgotten.
pub(crate) struct Replay {
    run: Rc<Run>,
    slots: Vec<Slot>,
}

impl Replay {
    pub(crate) fn new() -> Self {
        Self {
            run: Rc::new(Run::new()),
            slots: Vec::new(),
        }
    }

    /// Adds a send. It must not have been started yet.
    pub(crate) fn push(&mut self, send: Descriptor) {
        let slot = Slot::default();
        PROGRESS.with(|progress| slot.reserve(&progress.sends));
        slot.fill(send);
        self.slots.push(slot);
    }

    /// # Safety
    ///
    /// Any earlier start has been waited for, and the sends' bytes stay allocated until this is.
    #[inline(always)]
    pub(crate) unsafe fn start(&self) {
        if IS_PLANNED {
            (self.slots.iter()).for_each(|slot| script::start(slot.descriptor(), false));
        }
        PROGRESS.with(|progress| {
            // SAFETY: the caller's promise, and dropping waits.
            unsafe {
                if progress.sends.is_idle() {
                    self.ring();
                } else {
                    self.start_behind_others(progress);
                }
            }
        });
    }

    /// # Safety
    ///
    /// As for [`Self::start`], and sends are idle.
    #[inline(always)]
    unsafe fn ring(&self) {
        let slots = &self.slots[..];
        // SAFETY: the caller's promise.
        unsafe {
            self.run.open(slots);
            let Range { start, end } = slots.as_ptr_range();
            probe!(before Replay, start, end, Rc::as_ptr(&self.run));
            self.run.issue_to(end);
        }
    }

    /// # Safety
    ///
    /// As for [`Self::start`].
    #[cold]
    #[inline(never)]
    unsafe fn start_behind_others(&self, progress: &Progress) {
        progress.sends.make_way();
        // SAFETY: the caller's promise.
        unsafe {
            if progress.sends.is_idle() {
                return self.ring();
            }
            let Range { start, end } = self.slots.as_ptr_range();
            probe!(Replay, start, end, Rc::as_ptr(&self.run));
            self.run.queue(&self.slots, &progress.sends);
        }
        progress.serve();
    }

    /// Sleeps until the sends are done, if they were started.
    #[inline(never)]
    pub(crate) fn wait(&self) {
        PROGRESS.with(|progress| {
            probe!(after ReplayWait, Rc::as_ptr(&self.run));
            self.run.finish(progress, Call::Wait);
            assert!(self.run.is_free(&progress.sends));
        });
        probe!(after Return);
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.wait();
        PROGRESS.with(|progress| (self.slots.iter()).for_each(|it| it.release(&progress.sends)));
    }
}
