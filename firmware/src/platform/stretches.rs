//! The memory that a descriptor names.

use core::ops::Range;
use core::ptr;

use rankwire_protocol::dma::{Descriptor, Piece};
use rankwire_protocol::words::size;

use crate::tile::sharing::from_dma;

/// Bytes of a message that lie together, at the processor's addresses.
pub(crate) struct Stretch {
    pub(crate) bytes: Range<usize>,
    /// The piece that names them, unless there is no chain or it has named the stretch before.
    pub(crate) piece: Option<*const Piece>,
}

/// Follows a descriptor as the DMA will.
#[derive(Clone, Copy)]
pub(crate) struct Stretches {
    /// The processor's address of the next piece, or else of the bytes.
    next: u32,
    chained: bool,
    left: usize,
    /// The last stretch's piece and end.
    previous: (u32, u32),
}

impl Stretches {
    /// `descriptor` has the processor's address.
    ///
    /// # Safety
    ///
    /// Any chain is the library's, and stays as it is while this or a copy is used.
    pub(crate) unsafe fn of(descriptor: Descriptor) -> Self {
        Self {
            next: descriptor.address,
            chained: size::CHAINED.is_set(descriptor.size),
            left: size::BYTES.get(descriptor.size) as usize,
            previous: (0, 0),
        }
    }

    /// Those of the message's first `bytes`.
    pub(crate) fn first(mut self, bytes: usize) -> Self {
        self.left = self.left.min(bytes);
        self
    }
}

impl Iterator for Stretches {
    type Item = Stretch;

    fn next(&mut self) -> Option<Stretch> {
        if self.left == 0 {
            return None;
        }
        let (mut start, mut length, mut piece) = (self.next, self.left, None);
        if self.chained {
            let (own, (before, end)) = (self.next, self.previous);
            let place = ptr::with_exposed_provenance::<Piece>(own as usize);
            // SAFETY: the promise made to `of`, and a chain covers its bytes.
            let read = unsafe { place.read() };
            start = match read.flags {
                Piece::RELATIVE => end.wrapping_add(read.address),
                _ => from_dma(read.address),
            };
            length = length.min(read.size as usize);
            piece = (own != before).then_some(place);
            (self.next, self.previous) = (from_dma(read.link), (own, start + read.size));
        }
        self.left -= length;
        let bytes = start as usize..start as usize + length;
        Some(Stretch { bytes, piece })
    }
}
