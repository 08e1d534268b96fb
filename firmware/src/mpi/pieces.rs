//! Messages that lie in several pieces, which the DMA follows without a copy.

use core::fmt;
use core::marker::PhantomData;

use super::buffer::sealed::{Incoming, Outgoing};
use super::buffer::{Buffer, BufferMut, Equivalence, Span};
use crate::progress::Chain;

/// Pieces of memory that any send takes as one message. It can be sent often, and by several
/// requests at once. The message must be shorter than the rank's RAM.
///
/// ```no_run
/// # use rankwire_firmware::prelude::*;
/// let (header, matrix) = ([7, 64], [0; 8 * 8]);
/// let peer = world().process_at_rank(1);
/// peer.send(&Gather::new([&header[..], &matrix[..]]));
/// // The third column.
/// peer.send(&Gather::strided(&matrix[2..], 1, 8));
/// ```
pub struct Gather<'a>(Chain, PhantomData<&'a [u8]>);

/// Pieces of memory that a receive fills, in order, with one message. They stay borrowed until it
/// is dropped.
pub struct Scatter<'a>(Chain, PhantomData<&'a mut [u8]>);

impl<'a> Gather<'a> {
    /// These pieces, of which any may be empty.
    #[track_caller]
    pub fn new<B: Buffer + ?Sized + 'a>(pieces: impl IntoIterator<Item = &'a B>) -> Self {
        Self(chain(pieces.into_iter().map(B::span)), PhantomData)
    }

    /// The `block` values at the start of `values`, and at every `stride` values from there for as
    /// long as a whole block is left.
    ///
    /// # Panics
    ///
    /// If `stride` is zero, or less than `block`.
    #[track_caller]
    pub fn strided<T: Equivalence>(values: &'a [T], block: usize, stride: usize) -> Self {
        let chain = strided::<T>(values.span(), values.len(), block, stride);
        Self(chain, PhantomData)
    }
}

impl<'a> Scatter<'a> {
    /// These pieces, of which any may be empty.
    #[track_caller]
    pub fn new<B: BufferMut + ?Sized + 'a>(pieces: impl IntoIterator<Item = &'a mut B>) -> Self {
        Self(chain(pieces.into_iter().map(B::span_mut)), PhantomData)
    }

    /// The blocks that [`Gather::strided`] would send, with the same panic.
    #[track_caller]
    pub fn strided<T: Equivalence>(values: &'a mut [T], block: usize, stride: usize) -> Self {
        let chain = strided::<T>(values.span_mut(), values.len(), block, stride);
        Self(chain, PhantomData)
    }
}

#[track_caller]
fn chain(pieces: impl Iterator<Item = Span>) -> Chain {
    Chain::new(pieces.map(|Span(address, size)| (address, size)))
}

#[track_caller]
fn strided<T>(Span(address, _): Span, values: usize, block: usize, stride: usize) -> Chain {
    assert!(
        stride >= block.max(1),
        "a stride of {stride} is too short for blocks of {block}"
    );
    let count = (values.checked_sub(block)).map_or(0, |rest| (rest / stride).saturating_add(1));
    // Longer ones are never used, and might not fit a word.
    let bytes = |length: usize| (length.min(values) * size_of::<T>()) as u32;
    Chain::strided(address, bytes(block), bytes(stride), count as u32)
}

impl Outgoing for Gather<'_> {
    #[inline]
    fn span(&self) -> Span {
        let (address, size) = self.0.words();
        Span(address, size)
    }
}

impl Incoming for Scatter<'_> {
    #[inline]
    fn span_mut(&mut self) -> Span {
        let (address, size) = self.0.words();
        Span(address, size)
    }
}

impl fmt::Debug for Gather<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gather").finish_non_exhaustive()
    }
}

impl fmt::Debug for Scatter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scatter").finish_non_exhaustive()
    }
}
