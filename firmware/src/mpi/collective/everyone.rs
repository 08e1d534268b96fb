//! All-gather and all-to-all.

use super::partition::{Partition, PartitionMut};
use super::{bytes, raw, room, succeed};
use crate::mpi::buffer::{Buffer, BufferMut, Equivalence};
use crate::mpi::communicator::Communicator;

/// Collectives that move blocks between all ranks. Each panics on buffers of the wrong length, and
/// on an [`Error`](crate::Error).
impl Communicator {
    /// Fills every rank's `all` with each rank's `mine`, in the order of the ranks.
    #[track_caller]
    pub fn all_gather_into<M: Buffer + ?Sized, B: BufferMut + ?Sized>(
        &self,
        mine: &M,
        all: &mut B,
    ) {
        let mine = bytes(mine);
        // SAFETY: both are borrowed, and `row` checks their lengths.
        succeed(unsafe { raw::all_gather(self, mine, self.row(room(all), mine)) });
    }

    /// As [`all_gather_into`](Self::all_gather_into), where `all` has this rank's block already.
    #[track_caller]
    pub fn all_gather_in_place<B: BufferMut + ?Sized>(&self, all: &mut B) {
        let all = room(all);
        // SAFETY: the buffer is borrowed, and holds equal blocks.
        succeed(unsafe { raw::all_gather(self, self.block_of(all), all.cast()) });
    }

    /// Fills each rank's block of `all`, on every rank, with its `mine`.
    #[track_caller]
    pub fn all_gather_varcount_into<M: Buffer + ?Sized, T: Equivalence>(
        &self,
        mine: &M,
        all: &mut PartitionMut<T>,
    ) {
        // SAFETY: both are borrowed.
        succeed(unsafe { raw::all_gather_varying(self, bytes(mine), &all.blocks(self)) });
    }

    /// As [`all_gather_varcount_into`](Self::all_gather_varcount_into), where `all` has this rank's
    /// block already.
    #[track_caller]
    pub fn all_gather_varcount_in_place<T: Equivalence>(&self, all: &mut PartitionMut<T>) {
        let blocks = all.blocks(self);
        // SAFETY: the blocks are borrowed.
        succeed(unsafe { raw::all_gather_varying(self, blocks(self.rank as usize), &blocks) });
    }

    /// Cuts both buffers into equal blocks. Each rank gets its block of `outgoing`, and fills its
    /// block of `incoming`.
    #[track_caller]
    pub fn all_to_all_into<M: Buffer + ?Sized, B: BufferMut + ?Sized>(
        &self,
        outgoing: &M,
        incoming: &mut B,
    ) {
        let outgoing = bytes(outgoing);
        let block = self.block_of(outgoing);
        let incoming = raw::even(self.row(room(incoming), block), block.len());
        // SAFETY: both are borrowed, and hold equal blocks.
        succeed(unsafe {
            raw::all_to_all(self, &raw::even(outgoing.cast(), block.len()), &incoming)
        });
    }

    /// As [`all_to_all_into`](Self::all_to_all_into), with one buffer. All ranks call this form.
    #[track_caller]
    pub fn all_to_all_in_place<B: BufferMut + ?Sized>(&self, buffer: &mut B) {
        let buffer = room(buffer);
        let blocks = raw::even(buffer.cast(), self.share(buffer.len(), "bytes"));
        // SAFETY: the buffer is borrowed, and holds equal blocks.
        succeed(unsafe { raw::all_to_all_in_place(self, &blocks) });
    }

    /// Each rank gets its block of `outgoing`, and fills its block of `incoming`.
    #[track_caller]
    pub fn all_to_all_varcount_into<T: Equivalence>(
        &self,
        outgoing: &Partition<T>,
        incoming: &mut PartitionMut<T>,
    ) {
        // SAFETY: both are borrowed.
        succeed(unsafe { raw::all_to_all(self, &outgoing.blocks(self), &incoming.blocks(self)) });
    }

    /// As [`all_to_all_varcount_into`](Self::all_to_all_varcount_into), with one buffer. All ranks
    /// call this form.
    #[track_caller]
    pub fn all_to_all_varcount_in_place<T: Equivalence>(&self, buffer: &mut PartitionMut<T>) {
        // SAFETY: the blocks are borrowed.
        succeed(unsafe { raw::all_to_all_in_place(self, &buffer.blocks(self)) });
    }
}
