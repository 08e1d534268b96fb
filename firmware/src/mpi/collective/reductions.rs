//! Reductions and scans.

use core::ops::Range;
use core::{ptr, slice};

use super::op::{self, Operation};
use super::raw::{self, Reduction};
use super::succeed;
use crate::mpi::buffer::Equivalence;
use crate::mpi::communicator::Communicator;
use crate::mpi::destination::Process;
use crate::mpi::error::Error;

/// What a reduction reads and writes. It borrows both for the one call that it is made for.
struct Operands<T> {
    input: *const T,
    output: *mut T,
    count: usize,
}

impl<T: Equivalence> Operands<T> {
    /// For `results` of the results.
    #[inline]
    #[track_caller]
    fn some(input: &[T], output: &mut [T], results: usize) -> Self {
        let room = output.len();
        assert!(
            room == results,
            "a buffer of {room} values does not suit {results} results"
        );
        Self {
            input: input.as_ptr(),
            output: output.as_mut_ptr(),
            count: input.len(),
        }
    }

    #[inline]
    #[track_caller]
    fn apart(input: &[T], output: &mut [T]) -> Self {
        Self::some(input, output, input.len())
    }

    #[inline]
    fn in_place(values: &mut [T]) -> Self {
        let (count, output) = (values.len(), values.as_mut_ptr());
        Self {
            input: output,
            output,
            count,
        }
    }

    #[inline]
    #[track_caller]
    fn reduce<O: Operation<T>>(
        self,
        operation: O,
        call: impl FnOnce(*const u8, *mut u8, usize, &Reduction) -> Result<(), Error>,
    ) {
        const {
            assert!(
                align_of::<T>() <= 16,
                "a reduction aligns to 16 bytes at most"
            )
        };
        // SAFETY: only `call` gets it, which gives it these operands or aligned scratch memory.
        let combine = |left, right, out, count| unsafe {
            op::combine::<T>(&operation, left, right, out, count);
        };
        let reduction = Reduction::new(size_of::<T>(), O::CYCLES, &combine);
        let (input, output) = (self.input.cast(), self.output.cast());
        succeed(call(input, output, self.count, &reduction));
    }
}

/// Calls a function of [`raw`] with these first arguments, and then the operands.
macro_rules! reduce {
    ($call:ident($($first:expr),*), $operands:expr, $operation:expr $(, $mine:expr)?) => {
        // SAFETY: the operands are borrowed, have the lengths that the call needs, and are apart
        // or in place.
        $operands.reduce($operation, |input, output, count, reduction| unsafe {
            raw::$call($($first,)* input, output, count, $($mine,)? reduction)
        })
    };
}

/// Reductions of which this process is the root. They panic as a [`gather_into`](Self::gather_into) does.
impl Process {
    /// Gives `values` to the root's [`reduce_into_root`](Self::reduce_into_root).
    #[track_caller]
    pub fn reduce_into<T: Equivalence>(&self, values: &[T], operation: impl Operation<T>) {
        let (all, root) = self.as_root(false);
        let operands = Operands {
            input: values.as_ptr(),
            output: ptr::null_mut(),
            count: values.len(),
        };
        reduce!(reduce(&all, root), operands, operation);
    }

    /// Combines every rank's `values`, index by index, into `results`.
    #[track_caller]
    pub fn reduce_into_root<T: Equivalence>(
        &self,
        values: &[T],
        results: &mut [T],
        operation: impl Operation<T>,
    ) {
        let (all, root) = self.as_root(true);
        reduce!(
            reduce(&all, root),
            Operands::apart(values, results),
            operation
        );
    }

    /// As [`reduce_into_root`](Self::reduce_into_root), where the results replace the root's values.
    #[track_caller]
    pub fn reduce_in_place<T: Equivalence>(&self, values: &mut [T], operation: impl Operation<T>) {
        let (all, root) = self.as_root(true);
        reduce!(reduce(&all, root), Operands::in_place(values), operation);
    }

    /// Combines every rank's `value`, and gives the root the result. All ranks call this form.
    #[track_caller]
    pub fn reduce<T: Equivalence>(&self, mut value: T, operation: impl Operation<T>) -> Option<T> {
        let (all, root) = (Communicator::named(self.naming), self.rank());
        let operands = Operands::in_place(slice::from_mut(&mut value));
        reduce!(reduce(&all, root), operands, operation);
        (all.rank() == root).then_some(value)
    }
}

/// Reductions that give every rank a result. Each panics on buffers of the wrong length, and on an
/// [`Error`].
impl Communicator {
    /// Combines every rank's `value`. All get the same bits.
    #[inline]
    #[track_caller]
    pub fn all_reduce<T: Equivalence>(&self, mut value: T, operation: impl Operation<T>) -> T {
        self.all_reduce_in_place(slice::from_mut(&mut value), operation);
        value
    }

    /// Combines every rank's `values`, index by index, into every rank's `results`.
    #[inline]
    #[track_caller]
    pub fn all_reduce_into<T: Equivalence>(
        &self,
        values: &[T],
        results: &mut [T],
        operation: impl Operation<T>,
    ) {
        reduce!(
            all_reduce(self),
            Operands::apart(values, results),
            operation
        );
    }

    /// As [`all_reduce_into`](Self::all_reduce_into), where the results replace the values.
    #[inline]
    #[track_caller]
    pub fn all_reduce_in_place<T: Equivalence>(
        &self,
        values: &mut [T],
        operation: impl Operation<T>,
    ) {
        reduce!(all_reduce(self), Operands::in_place(values), operation);
    }

    /// Combines every rank's `values`, and shares the results out: `counts[r]` to each rank `r`.
    #[track_caller]
    pub fn reduce_scatter_into<T: Equivalence>(
        &self,
        values: &[T],
        results: &mut [T],
        counts: &[usize],
        operation: impl Operation<T>,
    ) {
        let mine = self.counted(values.len(), counts);
        let operands = Operands::some(values, results, mine.len());
        reduce!(reduce_scatter(self), operands, operation, mine);
    }

    /// As [`reduce_scatter_into`](Self::reduce_scatter_into), where this rank's results replace the
    /// first of its values.
    #[track_caller]
    pub fn reduce_scatter_in_place<T: Equivalence>(
        &self,
        values: &mut [T],
        counts: &[usize],
        operation: impl Operation<T>,
    ) {
        let mine = self.counted(values.len(), counts);
        reduce!(
            reduce_scatter(self),
            Operands::in_place(values),
            operation,
            mine
        );
    }

    /// As [`reduce_scatter_into`](Self::reduce_scatter_into), in equal shares.
    #[track_caller]
    pub fn reduce_scatter_block_into<T: Equivalence>(
        &self,
        values: &[T],
        results: &mut [T],
        operation: impl Operation<T>,
    ) {
        let mine = self.shared(values.len());
        let operands = Operands::some(values, results, mine.len());
        reduce!(reduce_scatter(self), operands, operation, mine);
    }

    /// As [`reduce_scatter_in_place`](Self::reduce_scatter_in_place), in equal shares.
    #[track_caller]
    pub fn reduce_scatter_block_in_place<T: Equivalence>(
        &self,
        values: &mut [T],
        operation: impl Operation<T>,
    ) {
        let mine = self.shared(values.len());
        reduce!(
            reduce_scatter(self),
            Operands::in_place(values),
            operation,
            mine
        );
    }

    /// Combines the `values` of this rank and all before it into `results`.
    #[track_caller]
    pub fn scan_into<T: Equivalence>(
        &self,
        values: &[T],
        results: &mut [T],
        operation: impl Operation<T>,
    ) {
        reduce!(scan(self), Operands::apart(values, results), operation);
    }

    /// As [`scan_into`](Self::scan_into), where the results replace the values.
    #[track_caller]
    pub fn scan_in_place<T: Equivalence>(&self, values: &mut [T], operation: impl Operation<T>) {
        reduce!(scan(self), Operands::in_place(values), operation);
    }

    /// Combines the `values` of all ranks before this one into `results`. Rank 0's stay as they are.
    #[track_caller]
    pub fn exclusive_scan_into<T: Equivalence>(
        &self,
        values: &[T],
        results: &mut [T],
        operation: impl Operation<T>,
    ) {
        reduce!(
            exclusive_scan(self),
            Operands::apart(values, results),
            operation
        );
    }

    /// As [`exclusive_scan_into`](Self::exclusive_scan_into), where the results replace the values.
    #[track_caller]
    pub fn exclusive_scan_in_place<T: Equivalence>(
        &self,
        values: &mut [T],
        operation: impl Operation<T>,
    ) {
        reduce!(exclusive_scan(self), Operands::in_place(values), operation);
    }

    /// This rank's part of `total` results, by `counts`.
    #[track_caller]
    fn counted(&self, total: usize, counts: &[usize]) -> Range<usize> {
        let sum = (counts.iter()).try_fold(0_usize, |sum, &count| sum.checked_add(count));
        assert!(
            counts.len() == self.size as usize && sum == Some(total),
            "there must be a count for each of {} ranks, and they must add up to {total}",
            self.size
        );
        let start = counts[..self.rank as usize].iter().sum();
        start..start + counts[self.rank as usize]
    }

    /// This rank's part of `total` results, in equal shares.
    #[track_caller]
    fn shared(&self, total: usize) -> Range<usize> {
        let (share, rank) = (self.share(total, "values"), self.rank as usize);
        rank * share..(rank + 1) * share
    }
}
