//! Copies words between the port and a request's memory, which may be a chain of pieces.
//!
//! Whoever issued the request has promised that its bytes, and its pieces, stay allocated and are
//! left alone until it ends. That makes every access here sound.

use core::ptr;

use rankwire_protocol::dma::{Descriptor, Piece};
use rankwire_protocol::registers::Register;
use rankwire_protocol::words::{piece, size};

use crate::tile::processor::{read, write};

/// The loops that copy aligned words are unrolled so far.
const UNROLLED: usize = 4;

/// The place of a request's next byte.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    address: usize,
    /// The bytes from there to the end of the piece.
    left: usize,
    next_piece: usize,
}

impl Cursor {
    pub(super) const NOWHERE: Self = Self {
        address: 0,
        left: 0,
        next_piece: 0,
    };

    #[inline(always)]
    pub(super) fn new(descriptor: &Descriptor) -> Self {
        let chained = size::CHAINED.is_set(descriptor.size);
        Self {
            address: descriptor.address as usize,
            left: if chained { 0 } else { usize::MAX },
            next_piece: descriptor.address as usize,
        }
    }

    /// Moves past `bytes`, which lie within the piece, and gives their address.
    #[inline(always)]
    fn pass<T>(&mut self, bytes: usize) -> *mut T {
        self.left -= bytes;
        self.address += bytes;
        ptr::with_exposed_provenance_mut(self.address - bytes)
    }

    /// Moves to a piece that has bytes. The request must have more.
    #[inline(never)]
    fn find_bytes(&mut self) {
        while self.left == 0 {
            // SAFETY: see above.
            let next = unsafe { ptr::with_exposed_provenance::<Piece>(self.next_piece).read() };
            let base = if piece::RELATIVE.is_set(next.flags) {
                self.address
            } else {
                0
            };
            self.address = base.wrapping_add(next.address as usize);
            (self.left, self.next_piece) = (next.size as usize, next.link as usize);
        }
    }

    /// The next word, of which only `bytes` count.
    #[inline(always)]
    pub(super) fn load(&mut self, bytes: usize) -> u32 {
        if bytes == 4 && self.left >= 4 && self.address.is_multiple_of(4) {
            // SAFETY: see above.
            return unsafe { self.pass::<u32>(4).read_volatile() };
        }
        self.load_bytes(bytes)
    }

    #[inline(never)]
    fn load_bytes(&mut self, bytes: usize) -> u32 {
        (0..bytes).fold(0, |word, byte| {
            self.find_bytes();
            // SAFETY: see above.
            word | u32::from(unsafe { self.pass::<u8>(1).read_volatile() }) << (8 * byte)
        })
    }

    /// Stores the first `bytes` of `word`.
    #[inline(never)]
    pub(super) fn store(&mut self, word: u32, bytes: usize) {
        for &byte in word.to_le_bytes().iter().take(bytes) {
            self.find_bytes();
            // SAFETY: see above.
            unsafe { self.pass::<u8>(1).write_volatile(byte) };
        }
    }

    /// Calls `copy` for each stretch of the next `words` that lies within a piece, with its address
    /// and length, and `straddle` for each word that does not.
    #[inline(always)]
    fn stretches(
        &mut self,
        mut words: usize,
        copy: impl Fn(*mut u32, usize),
        straddle: impl Fn(&mut Self),
    ) {
        while words > 0 {
            let stretch = words.min(self.left / 4);
            if stretch > 0 {
                copy(self.pass(4 * stretch), stretch);
                words -= stretch;
            } else if self.left == 0 {
                self.find_bytes();
            } else {
                straddle(self);
                words -= 1;
            }
        }
    }

    /// Gives whole words to the port.
    #[inline(always)]
    pub(super) fn send(&mut self, words: usize) {
        let give = |word| write(Register::PortWord, word);
        // SAFETY: see above.
        let copy = |mut from: *mut u32, mut words| unsafe {
            if !from.is_aligned() {
                return (0..words).for_each(|word| give(from.add(word).read_unaligned()));
            }
            while words >= UNROLLED {
                from.cast::<[u32; UNROLLED]>()
                    .read()
                    .into_iter()
                    .for_each(give);
                (from, words) = (from.add(UNROLLED), words - UNROLLED);
            }
            (0..words).for_each(|word| give(from.add(word).read()));
        };
        self.stretches(words, copy, |cursor| give(cursor.load_bytes(4)));
    }

    /// Takes whole words from the port.
    #[inline(always)]
    pub(super) fn receive(&mut self, words: usize) {
        let take = || read(Register::PortWord);
        // SAFETY: see above.
        let copy = |mut to: *mut u32, mut words| unsafe {
            if !to.is_aligned() {
                return (0..words).for_each(|word| to.add(word).write_unaligned(take()));
            }
            while words >= UNROLLED {
                to.cast::<[u32; UNROLLED]>()
                    .write([(); UNROLLED].map(|()| take()));
                (to, words) = (to.add(UNROLLED), words - UNROLLED);
            }
            (0..words).for_each(|word| to.add(word).write(take()));
        };
        self.stretches(words, copy, |cursor| cursor.store(take(), 4));
    }
}
