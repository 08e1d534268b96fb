//! A message in the form in which the DMA gets it: the program's own bytes, a chain, or a copy.
//!
//! What derived types need is reached through a hook, so that a program without any links none of it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ptr;

use super::data::{self, Data};
use super::{INT, PAIR, Scratch, Shape, is_predefined, value_size};
use crate::c::constants::*;
use crate::c::fault::{Fault, Result, natural};
use crate::c::pointer::Address;
use crate::progress::Chain;
use crate::runtime::critical::Hook;

/// Pieces that are shorter than this on average are packed, unless they are a stride. A chain of
/// them would take more memory than their copy.
const SHORTEST_CHAINED: usize = 16;

/// Takes a buffer, a count, a datatype and whether it receives.
type Make = fn(Address, i32, i32, bool) -> Result<Wire>;
static DERIVED: Hook<Make> = Hook::new();

/// A descriptor's address and size, and what they refer to if that is not the program's memory.
pub(in crate::c) struct Wire {
    pub(in crate::c) address: u32,
    pub(in crate::c) size: u32,
    store: Option<Box<dyn Store>>,
}

trait Store {
    /// For a receive into a copy: puts so many bytes in their places.
    fn land(&self, _bytes: usize) {}
}

impl Store for Chain {}

impl Store for Scratch {}

impl Store for (Scratch, Data) {
    fn land(&self, bytes: usize) {
        // SAFETY: no receive overruns its room.
        unsafe {
            self.1
                .unpack(ptr::slice_from_raw_parts(self.0.start(), bytes))
        }
    }
}

/// Pairs of a value and an `int`, without their padding.
struct Pairs {
    copy: Scratch,
    first: *mut u8,
    value: usize,
}

impl Pairs {
    /// Visits the places of the first `bytes` in the program's memory and in the copy.
    #[inline(never)]
    fn walk(&self, bytes: usize, visit: unsafe fn(*mut u8, *mut u8, usize)) {
        let (shape, mut pair, mut done) = (Shape::pair(self.value), self.first, 0);
        while done < bytes {
            for (offset, length) in [(0, self.value), (shape.end as usize - INT, INT)] {
                let length = length.min(bytes - done);
                // SAFETY: the program has lent those pairs, and the copy has room for them.
                unsafe { visit(pair.add(offset), self.copy.start().add(done), length) };
                done += length;
            }
            pair = pair.wrapping_offset(shape.extent());
        }
    }
}

impl Store for Pairs {
    fn land(&self, bytes: usize) {
        // SAFETY: as `walk` promises.
        self.walk(bytes, |place, copy, bytes| unsafe {
            place.copy_from_nonoverlapping(copy, bytes)
        });
    }
}

impl Wire {
    #[inline(always)]
    pub(in crate::c) fn outgoing(address: Address, count: i32, datatype: i32) -> Result<Self> {
        Self::new(address, count, datatype, false)
    }

    /// The receive must end with [`Self::land`].
    #[inline(always)]
    pub(in crate::c) fn incoming(address: Address, count: i32, datatype: i32) -> Result<Self> {
        Self::new(address, count, datatype, true)
    }

    #[inline(always)]
    fn new(address: Address, count: i32, datatype: i32, receives: bool) -> Result<Self> {
        match Data::simple(address, count, datatype) {
            Some(bytes) => Ok(Self::plain(bytes)),
            None => Self::unusual(address, count, datatype, receives),
        }
    }

    #[cold]
    #[inline(never)]
    fn unusual(address: Address, count: i32, datatype: i32, receives: bool) -> Result<Self> {
        let datatype = data::usable(datatype, count == 0);
        if !is_predefined(datatype) {
            let make = DERIVED
                .get()
                .ok_or_else(|| Fault::unknown(MPI_ERR_TYPE, datatype))?;
            return make(address, count, datatype, receives);
        }
        let (value, is_pair) = (value_size(datatype), datatype & PAIR != 0);
        let size = value + if is_pair { INT } else { 0 };
        let (first, bytes) = (
            address.get(),
            data::total(natural(count, MPI_ERR_COUNT)?, size)?,
        );
        data::check(address, bytes > 0)?;
        if !is_pair || value == INT {
            return Ok(Self::plain(ptr::slice_from_raw_parts_mut(first, bytes)));
        }
        let pairs = Pairs {
            copy: Scratch::new(bytes)?,
            first,
            value,
        };
        if !receives {
            // SAFETY: as `walk` promises.
            pairs.walk(bytes, |place, copy, bytes| unsafe {
                copy.copy_from_nonoverlapping(place, bytes)
            });
        }
        Ok(Self::plain(pairs.copy.bytes()).keeping(pairs))
    }

    /// Lets sends and receives have derived types.
    pub(super) fn allow_derived() {
        DERIVED.set(Some(|address, count, datatype, receives| {
            Self::of(&Data::new(address, count, datatype)?, receives)
        }));
    }

    pub(in crate::c) fn of(data: &Data, receives: bool) -> Result<Self> {
        if let Some(bytes) = data.plain() {
            Ok(Self::plain(bytes))
        } else if let Some(chain) = chain(data) {
            let ((address, size), store) = (chain.words(), None);
            Ok(Self {
                address,
                size,
                store,
            }
            .keeping(chain))
        } else if receives {
            let copy = Scratch::new(data.bytes)?;
            Ok(Self::plain(copy.bytes()).keeping((copy, data.clone())))
        } else {
            Self::copied(data)
        }
    }

    /// A message that no longer depends on the program's memory.
    pub(in crate::c) fn copied(data: &Data) -> Result<Self> {
        data.packed()
            .map(|copy| Self::plain(copy.bytes()).keeping(copy))
    }

    #[inline]
    pub(in crate::c) fn plain(bytes: *mut [u8]) -> Self {
        Self {
            address: bytes.expose_provenance() as u32,
            size: bytes.len() as u32,
            store: None,
        }
    }

    fn keeping(mut self, store: impl Store + 'static) -> Self {
        self.store = Some(Box::new(store));
        self
    }

    /// Whether it is the program's own memory, in one piece.
    #[inline(always)]
    pub(in crate::c) fn is_plain(&self) -> bool {
        self.store.is_none()
    }

    /// Completes a receive of so many bytes.
    #[inline(always)]
    pub(in crate::c) fn land(&self, bytes: usize) {
        if let Some(store) = &self.store {
            store.land(bytes);
        }
    }

    /// The same, after which the program may change its buffer and a later landing does nothing.
    pub(in crate::c) fn land_early(&mut self, bytes: usize) {
        self.store.take().inspect(|store| store.land(bytes));
    }

    /// [`Self::land`], unless it is plain. It may be called while this lasts, wherever that has moved.
    pub(in crate::c) fn landing(&self) -> Option<impl Fn(usize) + use<>> {
        let store = ptr::from_ref(self.store.as_deref()?);
        // SAFETY: it is on the heap until this is dropped.
        Some(move |bytes| unsafe { (*store).land(bytes) })
    }
}

/// The pieces of `data`, if the DMA does better with those than with a copy.
fn chain(data: &Data) -> Option<Chain> {
    let address = |place: *mut u8| place.expose_provenance() as u32;
    if let Some(it) = data.as_stride() {
        let [block, count] = [it.block, it.count].map(|number| number as u32);
        return Some(Chain::strided(
            address(it.first),
            block,
            it.stride as u32,
            count,
        ));
    }
    (data.bytes / data.pieces() >= SHORTEST_CHAINED).then(|| {
        let mut pieces = Vec::with_capacity(data.pieces());
        data.walk(&mut |piece, bytes| pieces.push((address(piece), bytes as u32)));
        Chain::new(pieces.into_iter())
    })
}
