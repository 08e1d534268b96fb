//! A rank's memory, as its steps see it.
//!
//! Steps are made ready before any runs, down to the DMA's descriptors, so several must hold the
//! addresses of one block. Only one runs at a time.

use rankwire_firmware::prelude::*;

/// A step that is ready to run.
pub(crate) type Task = Box<dyn FnMut()>;

/// Points that are never freed.
#[derive(Clone, Copy)]
pub(crate) struct Block(*mut [i32]);

impl Block {
    pub(crate) fn new(points: Vec<i32>) -> Self {
        Self(points.leak())
    }

    pub(crate) fn len(self) -> usize {
        self.0.len()
    }

    /// One of its pieces, if each has `length` points.
    pub(crate) fn piece(self, number: usize, length: usize) -> Self {
        assert!((number + 1) * length <= self.len());
        let first = self.0.cast::<i32>().wrapping_add(number * length);
        Self(core::ptr::slice_from_raw_parts_mut(first, length))
    }

    /// # Safety
    ///
    /// While the result is used, or a message is made from it, nothing else uses these points.
    pub(crate) unsafe fn points(self) -> &'static mut [i32] {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.0 }
    }
}

/// Twice as quick as `copy_from_slice`, which moves one word in each turn of its loop.
pub(crate) fn copy(from: &[i32], to: &mut [i32]) {
    let ((runs, rest), (rooms, more)) = (from.as_chunks::<16>(), to.as_chunks_mut::<16>());
    for (run, room) in runs.iter().zip(rooms) {
        // SAFETY: it is a reference. Plain reads would be turned into that call.
        *room = run
            .each_ref()
            .map(|point| unsafe { core::ptr::read_volatile(point) });
    }
    (more.iter_mut().zip(rest)).for_each(|(to, from)| *to = *from);
}

/// Where the points are after the steps so far, and room for them on their way.
pub(crate) struct Blocks {
    pub(crate) data: Block,
    pub(crate) spare: Block,
    pub(crate) transit: Block,
}

impl Blocks {
    /// For a step that moves the points: where they are, and where they will be.
    pub(crate) fn turn(&mut self) -> (Block, Block) {
        (self.data, self.spare) = (self.spare, self.data);
        (self.spare, self.data)
    }
}
