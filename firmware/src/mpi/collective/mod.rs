//! Calls that every rank of a communicator makes together: safe ones here, over those in [`raw`].

pub(crate) mod barrier;
mod everyone;
pub mod op;
pub(crate) mod partition;
pub mod raw;
mod reductions;
mod rooted;

use super::buffer::{Buffer, BufferMut};
use super::communicator::Communicator;
use super::error::Error;

/// An error in a collective is a panic, as it is fatal in MPI.
#[inline(always)]
#[track_caller]
fn succeed(result: Result<(), Error>) {
    #[cold]
    #[track_caller]
    fn fail(error: &Error) -> ! {
        panic!("{error}")
    }
    if let Err(error) = &result {
        fail(error);
    }
}

#[inline]
fn bytes<B: Buffer + ?Sized>(buffer: &B) -> *const [u8] {
    buffer.message()
}

#[inline]
fn room<B: BufferMut + ?Sized>(buffer: &mut B) -> *mut [u8] {
    buffer.room()
}

impl Communicator {
    /// Each rank's share of `whole`, which must leave nothing over.
    #[inline]
    #[track_caller]
    fn share(&self, whole: usize, unit: &str) -> usize {
        let size = self.size as usize;
        assert!(
            whole.is_multiple_of(size),
            "{whole} {unit} do not make equal blocks for {size} ranks"
        );
        whole / size
    }

    /// The start of `all`, which must have a block like `mine` for each rank.
    #[inline]
    #[track_caller]
    fn row(&self, all: *const [u8], mine: *const [u8]) -> *mut u8 {
        let (bytes, block, size) = (all.len(), mine.len(), self.size as usize);
        assert!(
            block.checked_mul(size) == Some(bytes),
            "a buffer of {bytes} bytes is not a block of {block} for each of {size} ranks"
        );
        all.cast_mut().cast()
    }

    /// This rank's block of `all`.
    #[inline]
    #[track_caller]
    fn block_of(&self, all: *const [u8]) -> *mut [u8] {
        raw::even(all.cast(), self.share(all.len(), "bytes"))(self.rank as usize)
    }
}
