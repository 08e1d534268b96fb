//! A collective's buffer as plain bytes for each rank: the program's own, or else a packed copy.

use alloc::vec::Vec;
use core::ptr;

use crate::c::constants::*;
use crate::c::datatype::{Data, Datatype, Scratch};
use crate::c::fault::{Result, natural};
use crate::c::pointer::{Address, Pointer};

/// How a buffer is shared among the ranks.
#[derive(Clone, Copy)]
pub(super) enum Share {
    /// So many elements each, in a row.
    Even(i32),
    /// The counts and the displacements.
    Varying(Pointer<i32>, Pointer<i32>),
}

pub(super) struct Blocks<'a> {
    buffer: Address,
    datatype: Datatype,
    ranks: usize,
    size: usize,
    extent: isize,
    /// Where the first element's data is.
    first: *mut u8,
    /// The elements of each block, unless `varying` has them.
    count: usize,
    varying: Option<[&'a [i32]; 2]>,
    /// With the offset of each block in it.
    copy: Option<(Scratch, Vec<usize>)>,
}

impl Blocks<'_> {
    /// One block.
    pub(super) fn one(buffer: Address, count: i32, datatype: i32) -> Result<Self> {
        Self::new(buffer, Share::Even(count), datatype, 1)
    }

    pub(super) fn new(buffer: Address, share: Share, datatype: i32, ranks: i32) -> Result<Self> {
        let (count, varying, total) = match share {
            Share::Even(count) => {
                let count = natural(count, MPI_ERR_COUNT)?;
                (count, None, count.saturating_mul(ranks as usize))
            }
            Share::Varying(counts, places) => {
                let counts = counts.items(ranks)?;
                let add =
                    |sum: usize, &count| Ok(sum.saturating_add(natural(count, MPI_ERR_COUNT)?));
                let total: Result<_> = counts.iter().try_fold(0, add);
                (0, Some([counts, places.items(ranks)?]), total?)
            }
        };
        let datatype = Datatype::committed(datatype)?;
        let (shape, bytes) = (
            datatype.shape(),
            Data::of(buffer, total, datatype.clone())?.bytes,
        );
        let mut blocks = Self {
            buffer,
            datatype,
            ranks: ranks as usize,
            size: shape.size,
            extent: shape.extent(),
            first: buffer.offset(shape.start).get(),
            count,
            varying,
            copy: None,
        };
        if !shape.is_one_piece(total) {
            let mut end = 0;
            let lengths = (0..blocks.ranks).map(|rank| blocks.elements(rank).1 * shape.size);
            let starts = lengths.map(|length| (end, end += length).0).collect();
            blocks.copy = Some((Scratch::new(bytes)?, starts));
        }
        Ok(blocks)
    }

    /// The byte offset of a rank's block, and its count.
    #[inline]
    fn elements(&self, rank: usize) -> (isize, usize) {
        let (place, count) = match self.varying {
            Some([counts, places]) => (places[rank] as isize, counts[rank] as usize),
            None => ((rank * self.count).cast_signed(), self.count),
        };
        (place.wrapping_mul(self.extent), count)
    }

    /// Even blocks follow each other.
    pub(super) fn of(&self, rank: usize) -> *mut [u8] {
        let (offset, count) = self.elements(rank);
        let start = match &self.copy {
            Some((copy, starts)) => copy.start().wrapping_add(starts[rank]),
            None => self.first.wrapping_offset(offset),
        };
        ptr::slice_from_raw_parts_mut(start, count * self.size)
    }

    /// Has the blocks hold what the program's buffer does.
    pub(super) fn loaded(self) -> Result<Self> {
        // SAFETY: each block is as long as its data.
        self.each_copied(|data, block| unsafe { data.pack(block.cast()) })?;
        Ok(self)
    }

    /// Has the program's buffer hold what the blocks do.
    pub(super) fn store(self) -> Result {
        // SAFETY: the blocks are the copy's.
        self.each_copied(|data, block| unsafe { data.unpack(block) })
    }

    fn each_copied(&self, action: fn(&Data, *mut [u8])) -> Result {
        for rank in 0..self.copy.as_ref().map_or(0, |_| self.ranks) {
            let (offset, count) = self.elements(rank);
            let data = Data::of(self.buffer.offset(offset), count, self.datatype.clone())?;
            action(&data, self.of(rank));
        }
        Ok(())
    }
}
