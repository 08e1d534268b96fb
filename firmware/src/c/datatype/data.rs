//! A buffer with its count and type.

use core::ptr;

use rankwire_protocol::words::size;

use super::{Datatype, Scratch, Stride, scalar_size};
use crate::c::constants::*;
use crate::c::fault::{Fault, Result, natural};
use crate::c::pointer::Address;

/// Memory that the program has lent for a message.
#[derive(Clone)]
pub(in crate::c) struct Data {
    base: *mut u8,
    count: usize,
    datatype: Datatype,
    pub(in crate::c) bytes: usize,
}

/// The bytes of `count` elements of `size`.
pub(super) fn total(count: usize, size: usize) -> Result<usize> {
    let bytes = count
        .checked_mul(size)
        .filter(|&bytes| bytes <= size::BYTES.max() as usize);
    bytes.ok_or_else(|| Fault::invalid(MPI_ERR_COUNT, count as i32))
}

/// As in MPICH, a buffer that `is_empty` needs no datatype.
#[inline]
pub(super) fn usable(datatype: i32, is_empty: bool) -> i32 {
    if datatype == 0 && is_empty {
        MPI_BYTE
    } else {
        datatype
    }
}

/// Refuses what is no buffer. One may be null unless data `starts_there`.
pub(super) fn check(address: Address, starts_there: bool) -> Result {
    let words = match address.get().is_null() {
        true if starts_there => "the buffer is null",
        false if address.is_in_place() => "MPI_IN_PLACE is not allowed here",
        _ => return Ok(()),
    };
    Err(Fault::new(MPI_ERR_BUFFER, words))
}

impl Data {
    /// The bytes of the commonest kind of buffer, a row of numbers, with nothing wrong.
    #[inline(always)]
    pub(in crate::c) fn simple(address: Address, count: i32, datatype: i32) -> Option<*mut [u8]> {
        // No predefined type has more than 32 bytes.
        let is_short = count.cast_unsigned() <= size::BYTES.max() / 32;
        let size = scalar_size(datatype).filter(|_| is_short)?;
        let is_memory = !address.get().is_null() && !address.is_in_place();
        is_memory.then(|| ptr::slice_from_raw_parts_mut(address.get(), count as usize * size))
    }

    pub(in crate::c) fn new(address: Address, count: i32, datatype: i32) -> Result<Self> {
        let count = natural(count, MPI_ERR_COUNT)?;
        Self::of(
            address,
            count,
            Datatype::committed(usable(datatype, count == 0))?,
        )
    }

    pub(in crate::c) fn of(address: Address, count: usize, datatype: Datatype) -> Result<Self> {
        let (base, start) = (address.get(), datatype.shape().start);
        // SAFETY: MPI's rules for the caller.
        let data = unsafe { Self::at(base, count, datatype) }?;
        check(address, data.bytes > 0 && start == 0).map(|()| data)
    }

    /// # Safety
    ///
    /// Whatever is packed, unpacked or given to the DMA through it is memory that allows that.
    pub(in crate::c) unsafe fn at(base: *mut u8, count: usize, datatype: Datatype) -> Result<Self> {
        Ok(Self {
            bytes: total(count, datatype.shape().size)?,
            base,
            count,
            datatype,
        })
    }

    /// Its bytes, if they are in one piece.
    pub(in crate::c) fn plain(&self) -> Option<*mut [u8]> {
        let shape = self.datatype.shape();
        let first = self.base.wrapping_offset(shape.start);
        (shape.is_one_piece(self.count)).then(|| ptr::slice_from_raw_parts_mut(first, self.bytes))
    }

    /// Visits its pieces, some of which may be empty.
    pub(in crate::c) fn walk(&self, visit: &mut dyn FnMut(*mut u8, usize)) {
        self.datatype.walk(self.base, self.count, visit);
    }

    /// # Safety
    ///
    /// `to` has room for its bytes.
    pub(in crate::c) unsafe fn pack(&self, mut to: *mut u8) {
        // SAFETY: the caller's promise, and that under which it was made.
        self.walk(&mut |piece, bytes| unsafe {
            copy(piece, to, bytes);
            to = to.add(bytes);
        });
    }

    /// Fills it from its start.
    ///
    /// # Safety
    ///
    /// `from` may be read.
    pub(in crate::c) unsafe fn unpack(&self, from: *const [u8]) {
        let (mut from, mut left) = (from.cast::<u8>(), from.len());
        // SAFETY: as in `pack`.
        self.walk(&mut |piece, bytes| unsafe {
            let bytes = bytes.min(left);
            copy(from, piece, bytes);
            (from, left) = (from.add(bytes), left - bytes);
        });
    }

    pub(in crate::c) fn packed(&self) -> Result<Scratch> {
        // SAFETY: it has that room.
        Scratch::new(self.bytes).inspect(|copy| unsafe { self.pack(copy.start()) })
    }

    pub(super) fn as_stride(&self) -> Option<Stride> {
        self.datatype.as_stride(self.base, self.count)
    }

    /// How many it has at most.
    pub(super) fn pieces(&self) -> usize {
        self.count * self.datatype.shape().pieces
    }
}

/// Most pieces are a word or two, for which a call would cost more than the copy.
#[inline(always)]
unsafe fn copy(from: *const u8, to: *mut u8, bytes: usize) {
    const WORD: usize = size_of::<u32>();
    // SAFETY: the caller's promise, as for `copy_nonoverlapping`.
    unsafe {
        if bytes <= 4 * WORD && (from.addr() | to.addr() | bytes).is_multiple_of(WORD) {
            for word in 0..bytes / WORD {
                (to.cast::<u32>().add(word)).write_volatile(from.cast::<u32>().add(word).read());
            }
        } else {
            ptr::copy_nonoverlapping(from, to, bytes);
        }
    }
}
