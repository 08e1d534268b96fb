//! Broadcast, gather and scatter, as calls on their root.

use core::ptr;

use super::partition::{Partition, PartitionMut};
use super::{bytes, raw, room, succeed};
use crate::mpi::Rank;
use crate::mpi::buffer::{Buffer, BufferMut, Equivalence};
use crate::mpi::communicator::Communicator;
use crate::mpi::destination::Process;

/// The collectives of which this process is the root. The root itself calls the forms that end in
/// `_root` or `_in_place`, and the other ranks call the plain ones.
///
/// Each panics on the wrong rank, on buffers of the wrong length, and on an [`Error`](crate::Error).
impl Process {
    /// Its communicator and its rank, for a call that is meant for the root or for the others.
    #[inline]
    #[track_caller]
    pub(super) fn as_root(&self, for_root: bool) -> (Communicator, Rank) {
        let (all, root) = (Communicator::named(self.naming), self.rank());
        assert!(
            (all.rank() == root) == for_root,
            "the root, rank {root}, and no other must call the form that ends in `_root` or \
             `_in_place`"
        );
        (all, root)
    }

    /// Copies the root's `buffer` to that of every other rank. All ranks call this form.
    #[inline]
    #[track_caller]
    pub fn broadcast_into<B: BufferMut + ?Sized>(&self, buffer: &mut B) {
        let all = Communicator::named(self.naming);
        // SAFETY: the buffer is borrowed.
        succeed(unsafe { raw::broadcast(&all, self.rank(), room(buffer)) });
    }

    /// Gives `mine` to the root's [`gather_into_root`](Self::gather_into_root).
    #[track_caller]
    pub fn gather_into<M: Buffer + ?Sized>(&self, mine: &M) {
        let (ranks, root) = self.as_root(false);
        // SAFETY: the buffer is borrowed, and this is not the root.
        succeed(unsafe { raw::gather(&ranks, root, bytes(mine), ptr::null_mut()) });
    }

    /// Fills `all` with each rank's `mine`, in the order of the ranks.
    #[track_caller]
    pub fn gather_into_root<M: Buffer + ?Sized, B: BufferMut + ?Sized>(
        &self,
        mine: &M,
        all: &mut B,
    ) {
        let ((ranks, root), mine) = (self.as_root(true), bytes(mine));
        // SAFETY: both are borrowed, and `row` checks their lengths.
        succeed(unsafe { raw::gather(&ranks, root, mine, ranks.row(room(all), mine)) });
    }

    /// As [`gather_into_root`](Self::gather_into_root), where `all` has the root's block already.
    #[track_caller]
    pub fn gather_in_place<B: BufferMut + ?Sized>(&self, all: &mut B) {
        let ((ranks, root), all) = (self.as_root(true), room(all));
        // SAFETY: the buffer is borrowed, and holds equal blocks.
        succeed(unsafe { raw::gather(&ranks, root, ranks.block_of(all), all.cast()) });
    }

    /// Gives `mine` to the root's [`gather_varcount_into_root`](Self::gather_varcount_into_root).
    #[track_caller]
    pub fn gather_varcount_into<M: Buffer + ?Sized>(&self, mine: &M) {
        let (ranks, root) = self.as_root(false);
        // SAFETY: the buffer is borrowed, and this is not the root.
        succeed(unsafe { raw::gather_varying(&ranks, root, bytes(mine), &no_blocks) });
    }

    /// Fills each rank's block of `all` with its `mine`.
    #[track_caller]
    pub fn gather_varcount_into_root<M: Buffer + ?Sized, T: Equivalence>(
        &self,
        mine: &M,
        all: &mut PartitionMut<T>,
    ) {
        let (ranks, root) = self.as_root(true);
        // SAFETY: both are borrowed.
        succeed(unsafe { raw::gather_varying(&ranks, root, bytes(mine), &all.blocks(&ranks)) });
    }

    /// As [`gather_varcount_into_root`](Self::gather_varcount_into_root), where `all` has the root's
    /// block already.
    #[track_caller]
    pub fn gather_varcount_in_place<T: Equivalence>(&self, all: &mut PartitionMut<T>) {
        let (ranks, root) = self.as_root(true);
        let blocks = all.blocks(&ranks);
        // SAFETY: the blocks are borrowed.
        succeed(unsafe { raw::gather_varying(&ranks, root, blocks(root as usize), &blocks) });
    }

    /// Fills `mine` from the root's [`scatter_into_root`](Self::scatter_into_root).
    #[track_caller]
    pub fn scatter_into<M: BufferMut + ?Sized>(&self, mine: &mut M) {
        let (ranks, root) = self.as_root(false);
        // SAFETY: the buffer is borrowed, and this is not the root.
        succeed(unsafe { raw::scatter(&ranks, root, ptr::null(), room(mine)) });
    }

    /// Cuts `all` into equal blocks, and fills each rank's `mine` with one.
    #[track_caller]
    pub fn scatter_into_root<B: Buffer + ?Sized, M: BufferMut + ?Sized>(
        &self,
        all: &B,
        mine: &mut M,
    ) {
        let ((ranks, root), mine) = (self.as_root(true), room(mine));
        // SAFETY: both are borrowed, and `row` checks their lengths.
        succeed(unsafe { raw::scatter(&ranks, root, ranks.row(bytes(all), mine), mine) });
    }

    /// As [`scatter_into_root`](Self::scatter_into_root), leaving the root's block where it is.
    #[track_caller]
    pub fn scatter_in_place<B: Buffer + ?Sized>(&self, all: &B) {
        let ((ranks, root), all) = (self.as_root(true), bytes(all));
        // SAFETY: the buffer is borrowed, holds equal blocks, and is not written.
        succeed(unsafe { raw::scatter(&ranks, root, all.cast(), ranks.block_of(all)) });
    }

    /// Fills `mine` from the root's [`scatter_varcount_into_root`](Self::scatter_varcount_into_root).
    #[track_caller]
    pub fn scatter_varcount_into<M: BufferMut + ?Sized>(&self, mine: &mut M) {
        let (ranks, root) = self.as_root(false);
        // SAFETY: the buffer is borrowed, and this is not the root.
        succeed(unsafe { raw::scatter_varying(&ranks, root, &no_blocks, room(mine)) });
    }

    /// Fills each rank's `mine` with its block of `all`.
    #[track_caller]
    pub fn scatter_varcount_into_root<T: Equivalence, M: BufferMut + ?Sized>(
        &self,
        all: &Partition<T>,
        mine: &mut M,
    ) {
        let (ranks, root) = self.as_root(true);
        // SAFETY: both are borrowed.
        succeed(unsafe { raw::scatter_varying(&ranks, root, &all.blocks(&ranks), room(mine)) });
    }

    /// As [`scatter_varcount_into_root`](Self::scatter_varcount_into_root), leaving the root's block
    /// where it is.
    #[track_caller]
    pub fn scatter_varcount_in_place<T: Equivalence>(&self, all: &Partition<T>) {
        let (ranks, root) = self.as_root(true);
        let blocks = all.blocks(&ranks);
        // SAFETY: the blocks are borrowed, and are not written.
        succeed(unsafe { raw::scatter_varying(&ranks, root, &blocks, blocks(root as usize)) });
    }
}

fn no_blocks(_: usize) -> *mut [u8] {
    ptr::slice_from_raw_parts_mut(ptr::null_mut(), 0)
}
