//! A slice with a block of its own length for each rank.

use core::ptr;

use crate::mpi::buffer::Equivalence;
use crate::mpi::communicator::Communicator;

/// Values to send, of which rank `r` gets `counts[r]`, from the index `displacements[r]` on.
#[derive(Clone, Copy, Debug)]
pub struct Partition<'a, T> {
    values: &'a [T],
    layout: Layout<'a>,
}

/// As [`Partition`], to receive into. Where blocks overlap, which rank's values stay is not defined.
#[derive(Debug)]
pub struct PartitionMut<'a, T> {
    values: &'a mut [T],
    layout: Layout<'a>,
}

#[derive(Clone, Copy, Debug)]
struct Layout<'a> {
    counts: &'a [usize],
    displacements: &'a [usize],
}

impl<'a> Layout<'a> {
    #[track_caller]
    fn new(length: usize, counts: &'a [usize], displacements: &'a [usize]) -> Self {
        assert!(
            counts.len() == displacements.len(),
            "a partition has {} counts and {} displacements",
            counts.len(),
            displacements.len()
        );
        for (rank, (&count, &start)) in counts.iter().zip(displacements).enumerate() {
            assert!(
                start.saturating_add(count) <= length,
                "rank {rank}'s {count} values from index {start} do not fit a slice of {length}"
            );
        }
        Self {
            counts,
            displacements,
        }
    }

    #[track_caller]
    fn blocks<T>(self, first: *mut T, size: u32) -> impl Fn(usize) -> *mut [u8] {
        let blocks = self.counts.len();
        assert!(
            blocks == size as usize,
            "a partition of {blocks} blocks does not suit {size} ranks"
        );
        move |rank| {
            let start = first.wrapping_add(self.displacements[rank]);
            ptr::slice_from_raw_parts_mut(start.cast(), self.counts[rank] * size_of::<T>())
        }
    }
}

impl<'a, T: Equivalence> Partition<'a, T> {
    /// # Panics
    ///
    /// If the lists differ in length, or a block does not lie within `values`.
    #[track_caller]
    pub fn new(values: &'a [T], counts: &'a [usize], displacements: &'a [usize]) -> Self {
        let layout = Layout::new(values.len(), counts, displacements);
        Self { values, layout }
    }

    /// They may be read while it is borrowed.
    #[track_caller]
    pub(super) fn blocks(&self, among: &Communicator) -> impl Fn(usize) -> *mut [u8] {
        (self.layout).blocks(self.values.as_ptr().cast_mut(), among.size)
    }
}

impl<'a, T: Equivalence> PartitionMut<'a, T> {
    /// # Panics
    ///
    /// As for [`Partition::new`].
    #[track_caller]
    pub fn new(values: &'a mut [T], counts: &'a [usize], displacements: &'a [usize]) -> Self {
        let layout = Layout::new(values.len(), counts, displacements);
        Self { values, layout }
    }

    /// They may be written with any bytes while it is borrowed.
    #[track_caller]
    pub(super) fn blocks(&mut self, among: &Communicator) -> impl Fn(usize) -> *mut [u8] {
        self.layout.blocks(self.values.as_mut_ptr(), among.size)
    }
}
