//! Chains of pieces, and how a transfer goes on from the middle of one.
//!
//! A chain may serve several transfers, so it is never changed. One that was spilled or paused
//! starts from a spare piece instead, which covers the rest of the piece that it had reached. A
//! link must lead upwards: so the spares are static, and chains lie above them on the heap.

use alloc::vec::Vec;
use core::cell::Cell;
use core::ptr;

use rankwire_protocol::dma::{Descriptor, Piece};
use rankwire_protocol::words::size;

use super::transfer::{State, Transfer};
use crate::collections::Link;
use crate::runtime::critical::{Hook, Shared};
use crate::tile::sharing::{from_dma, to_dma};

/// As many as the sends and receives that any DMA takes at once.
const SPARES: usize = 24;

/// Gives the address from which a transfer with a chain goes on. It is set once there is a chain.
pub(super) static REST: Hook<fn(&'static Transfer) -> u32> = Hook::new();

/// Pieces, none of them empty, that are linked in order.
pub(crate) struct Chain {
    pieces: Vec<Piece>,
    bytes: u32,
}

impl Chain {
    /// From the address and length of each piece.
    #[track_caller]
    pub(crate) fn new(pieces: impl Iterator<Item = (u32, u32)>) -> Self {
        let piece = |(address, size)| Piece {
            address: to_dma(address),
            size,
            ..Piece::default()
        };
        let pieces: Vec<_> = pieces.filter(|&(_, size)| size > 0).map(piece).collect();
        let bytes = (pieces.iter()).fold(0, |sum: u32, piece| sum.saturating_add(piece.size));
        assert!(
            bytes <= size::BYTES.max(),
            "the pieces of a message add up to more than any RAM"
        );
        Self::linked(pieces, bytes)
    }

    /// `count` pieces of `block` bytes, which start `stride` bytes apart.
    pub(crate) fn strided(address: u32, block: u32, stride: u32, count: u32) -> Self {
        let first = Piece {
            address: to_dma(address),
            size: block,
            ..Piece::default()
        };
        let further = Piece {
            flags: Piece::RELATIVE,
            address: stride.wrapping_sub(block),
            ..first
        };
        Self::linked([first, further].into(), block * count)
    }

    fn linked(mut pieces: Vec<Piece>, bytes: u32) -> Self {
        SPARE.with(|_| REST.set(Some(rest)));
        #[cfg(feature = "platform")]
        assert!(
            pieces.is_empty() || ptr::from_ref(&SPARE).addr() < pieces.as_ptr().addr(),
            "a chain lies below the library's `.data`: link the heap above that section"
        );
        let mut link = 0;
        for piece in pieces.iter_mut().rev() {
            let own = to_dma(ptr::from_mut(piece).addr() as u32);
            piece.link = if piece.flags == 0 { link } else { own };
            link = own;
        }
        Self { pieces, bytes }
    }

    /// A descriptor's address and size.
    #[inline]
    pub(crate) fn words(&self) -> (u32, u32) {
        let chained = if self.bytes > 0 {
            Descriptor::CHAINED
        } else {
            0
        };
        let first = self.pieces.as_ptr().expose_provenance() as u32;
        (first, self.bytes | chained)
    }
}

struct Spares {
    pieces: [Cell<Piece>; SPARES],
    /// Who was last given each. It is in use while that one is [`State::Continued`].
    users: [Link<Transfer>; SPARES],
}

const UNUSED: Piece = Piece {
    // Another processor's heap may be an array in `.bss`, which this keeps the spares out of.
    flags: cfg!(feature = "platform") as u32,
    address: 0,
    size: 0,
    link: 0,
};

static SPARE: Shared<Spares> = Shared::new(Spares {
    pieces: [const { Cell::new(UNUSED) }; _],
    users: [const { Cell::new(None) }; _],
});

fn rest(transfer: &'static Transfer) -> u32 {
    let (first, moved) = (transfer.address.get(), transfer.moved());
    if moved == 0 || size::BYTES.get(transfer.size.get()) == 0 {
        return first;
    }
    SPARE.with(|spares| {
        let find = |wanted: &dyn Fn(&Transfer) -> bool| {
            (spares.users.iter()).position(|user| user.get().is_none_or(wanted))
        };
        // Taking its own again keeps a transfer from seeming to use two.
        let index = find(&|user| ptr::eq(user, transfer))
            .or_else(|| find(&|user| user.state.get() != State::Continued))
            .expect("the DMA has more chains than it takes");
        spares.users[index].set(Some(transfer));
        transfer.state.set(State::Continued);
        // SAFETY: the transfer's chain is alive, and has bytes beyond those moved.
        spares.pieces[index].set(unsafe { piece_from(to_dma(first), moved) });
        spares.pieces[index].as_ptr().expose_provenance() as u32
    })
}

/// What is left of the piece that holds byte number `offset` of the chain at `link`.
///
/// # Safety
///
/// The chain is a [`Chain`]'s, and has such a byte.
unsafe fn piece_from(mut link: u32, mut offset: u32) -> Piece {
    let mut end = 0;
    loop {
        let place = ptr::with_exposed_provenance::<Piece>(from_dma(link) as usize);
        // SAFETY: the caller's promise.
        let mut piece = unsafe { place.read() };
        if piece.flags == Piece::RELATIVE {
            let stride = piece.address.wrapping_add(piece.size);
            piece.address = (end + offset / piece.size * stride).wrapping_add(piece.address);
            offset %= piece.size;
        }
        if offset < piece.size {
            return Piece {
                flags: 0,
                address: piece.address + offset,
                size: piece.size - offset,
                link: piece.link,
            };
        }
        (link, offset, end) = (piece.link, offset - piece.size, piece.address + piece.size);
    }
}
