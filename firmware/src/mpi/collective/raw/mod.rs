//! The collectives on bare bytes, for other languages' faces. They return their errors.
//!
//! # Safety
//!
//! Each function says which bytes it reads and which it writes. Until it returns they must be
//! allocated, and nothing else may write them, or read those that it writes. What it reads and what
//! it writes never overlap, except *in place*: when an input already lies exactly where the
//! function would put it. The elements of a reduction are aligned as their operation needs them,
//! which is to 16 bytes at most.
//!
//! An argument for the root alone is ignored on the other ranks.

mod algorithm;
mod everyone;
pub mod predefined;
mod reduce;
mod reduction;
mod rooted;
mod scan;
mod team;
mod tree;

use core::ops::Range;
use core::ptr;

pub use algorithm::{Choice, choose};
pub(in crate::mpi) use everyone::gather_everywhere;
pub use everyone::{all_gather, all_gather_varying, all_to_all, all_to_all_in_place};
pub use predefined::Element;
pub(in crate::mpi) use reduce::reduce_everywhere;
pub use reduce::{all_reduce, reduce, reduce_scatter};
pub use reduction::{Combine, Reduction, in_out};
pub use rooted::{broadcast, gather, gather_varying, scatter, scatter_varying};
pub use scan::{exclusive_scan, scan};
pub(in crate::mpi) use team::Team;

/// Gives the block that belongs to each rank, and the same one whenever it is asked.
pub type Blocks<'a> = &'a dyn Fn(usize) -> *mut [u8];

/// [`Blocks`] of `bytes` each, in a row from `first`.
#[inline]
pub fn even(first: *const u8, bytes: usize) -> impl Fn(usize) -> *mut [u8] {
    move |rank| span(first.wrapping_add(rank * bytes), bytes)
}

#[inline(always)]
fn span(first: *const u8, bytes: usize) -> *mut [u8] {
    ptr::slice_from_raw_parts_mut(first.cast_mut(), bytes)
}

/// Equal blocks in a row, so that those of neighbouring ranks make one message.
#[derive(Clone, Copy)]
struct Row {
    /// Where rank 0's block is, or would be.
    origin: *const u8,
    block: usize,
    /// Cuts the last blocks short.
    bytes: usize,
}

impl Row {
    /// The row in which the block of `rank` is at `place`.
    fn new(rank: usize, place: *const u8, block: usize) -> Self {
        Self {
            origin: place.wrapping_sub(rank * block),
            block,
            bytes: usize::MAX,
        }
    }

    #[inline]
    fn of(self, ranks: Range<usize>) -> *mut [u8] {
        let [start, end] = [ranks.start, ranks.end].map(|rank| (rank * self.block).min(self.bytes));
        span(self.origin.wrapping_add(start), end - start)
    }
}

/// Copies `bytes`, unless they are in place.
///
/// # Safety
///
/// As for [`ptr::copy_nonoverlapping`], but the two may be equal.
#[inline]
unsafe fn copy(from: *const u8, to: *mut u8, bytes: usize) {
    if from != to {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy_nonoverlapping(from, to, bytes) };
    }
}
