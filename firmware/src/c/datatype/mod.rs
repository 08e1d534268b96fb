//! Datatypes: where the bytes of a message lie in memory.
//!
//! A derived type is a tree, so its memory grows with its constructors' arguments, and not with
//! the data that it describes.

mod constructors;
mod data;
mod pack;
mod queries;
mod scratch;
mod shape;
mod wire;

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::constants::*;
use super::fault::{Fault, Result};
use super::table::{Global, Table};
pub(super) use data::Data;
pub(super) use scratch::Scratch;
pub(super) use shape::Shape;
pub(super) use wire::Wire;

/// In the handle of a predefined type that is a value and then an `int`.
const PAIR: i32 = MPI_2INT & !MPI_INT & !0xFFFF;
/// How many predefined types are not such pairs. They come first.
const SCALARS: usize = index(MPI_SHORT_INT);
const INT: usize = size_of::<i32>();

#[derive(Clone)]
pub(super) enum Datatype {
    /// By its handle.
    Predefined(i32),
    Derived(Rc<Derived>),
}

pub(super) struct Derived {
    shape: Shape,
    parts: Vec<Part>,
    committed: Cell<bool>,
    name: RefCell<Box<[u8]>>,
}

/// `repeats` blocks, `stride` bytes apart, of `length` elements each.
struct Part {
    offset: isize,
    repeats: usize,
    stride: isize,
    length: usize,
    datatype: Datatype,
    /// The offset and length of a block's bytes, if they are in one piece.
    piece: Option<(isize, usize)>,
}

/// Equal blocks at equal distances.
struct Stride {
    first: *mut u8,
    block: usize,
    stride: isize,
    count: usize,
}

static DERIVED: Global<Table<Rc<Derived>, FIRST_DATATYPE, MPI_ERR_TYPE>> = Table::new();

/// The place of a predefined type in [`DATATYPES`] and [`ELEMENTS`].
#[inline]
pub(super) const fn index(handle: i32) -> usize {
    (handle >> 8) as u8 as usize
}

/// The size of a predefined type, or of a pair's value.
#[inline]
fn value_size(handle: i32) -> usize {
    usize::from(handle as u8)
}

#[inline]
fn is_predefined(handle: i32) -> bool {
    HANDLES.get(index(handle)) == Some(&handle)
}

/// The bytes of a type that is one number. Most calls have such a type, and need no more than this.
#[inline]
fn scalar_size(handle: i32) -> Option<usize> {
    let known = *HANDLES[..SCALARS].get(index(handle))?;
    (known == handle).then(|| value_size(handle))
}

impl Datatype {
    /// `handle`, if it is that of a predefined type.
    #[inline]
    pub(super) fn predefined(handle: i32) -> Option<i32> {
        is_predefined(handle).then_some(handle)
    }

    pub(super) fn get(handle: i32) -> Result<Self> {
        match is_predefined(handle) {
            true => Ok(Self::Predefined(handle)),
            false => DERIVED.get(handle).map(Self::Derived),
        }
    }

    /// One that a message may have.
    pub(super) fn committed(handle: i32) -> Result<Self> {
        match Self::get(handle)? {
            Self::Derived(it) if !it.committed.get() => Err(Fault::new(
                MPI_ERR_TYPE,
                "the datatype is not committed: call MPI_Type_commit",
            )),
            datatype => Ok(datatype),
        }
    }

    pub(super) fn shape(&self) -> Shape {
        match *self {
            Self::Derived(ref derived) => derived.shape,
            Self::Predefined(pair) if pair & PAIR != 0 => Shape::pair(value_size(pair)),
            Self::Predefined(complex @ MPI_C_FLOAT_COMPLEX..=MPI_C_LONG_DOUBLE_COMPLEX) => {
                Shape::scalar(value_size(complex), value_size(complex) / 2)
            }
            Self::Predefined(scalar) => Shape::scalar(value_size(scalar), value_size(scalar)),
        }
    }

    /// Visits the pieces of `count` elements at `base`, in the order of the message.
    fn walk(&self, base: *mut u8, count: usize, visit: &mut dyn FnMut(*mut u8, usize)) {
        let shape = self.shape();
        if shape.is_one_piece(count) {
            return visit(base.wrapping_offset(shape.start), count * shape.size);
        }
        for base in steps(base, count, shape.extent()) {
            match self {
                _ if shape.pieces == 1 => visit(base.wrapping_offset(shape.start), shape.size),
                Self::Derived(it) => it.parts.iter().for_each(|part| part.walk(base, visit)),
                &Self::Predefined(pair) => {
                    visit(base, value_size(pair));
                    visit(base.wrapping_offset(shape.end).wrapping_sub(INT), INT);
                }
            }
        }
    }

    /// `count` elements at `base`, if they are a stride.
    fn as_stride(&self, base: *mut u8, count: usize) -> Option<Stride> {
        let shape = self.shape();
        let part = match self {
            _ if shape.pieces == 1 => {
                return Some(Stride {
                    first: base.wrapping_offset(shape.start),
                    block: shape.size,
                    stride: shape.extent(),
                    count,
                });
            }
            Self::Derived(it) if count == 1 && it.parts.len() == 1 => &it.parts[0],
            _ => return None,
        };
        let (base, inner) = (base.wrapping_offset(part.offset), part.datatype.shape());
        if part.repeats == 1 {
            return part.datatype.as_stride(base, part.length);
        }
        inner.is_one_piece(part.length).then(|| Stride {
            first: base.wrapping_offset(inner.start),
            block: part.length * inner.size,
            stride: part.stride,
            count: part.repeats,
        })
    }

    /// How many predefined elements make the first `bytes` of a message, unless they end within one.
    pub(super) fn elements_in(&self, bytes: usize) -> Option<usize> {
        let shape = self.shape();
        let whole = bytes.checked_div(shape.size).unwrap_or(0);
        let (mut elements, mut rest) = (whole * shape.elements, bytes - whole * shape.size);
        match self {
            _ if rest == 0 => Some(elements),
            &Self::Predefined(handle) => (rest == value_size(handle)).then_some(elements + 1),
            Self::Derived(derived) => {
                for part in &derived.parts {
                    let taken = rest.min(part.repeats * part.length * part.datatype.shape().size);
                    elements += part.datatype.elements_in(taken)?;
                    rest -= taken;
                }
                Some(elements)
            }
        }
    }
}

impl Part {
    #[inline(always)]
    fn walk(&self, base: *mut u8, visit: &mut dyn FnMut(*mut u8, usize)) {
        for block in steps(base.wrapping_offset(self.offset), self.repeats, self.stride) {
            match self.piece {
                Some((start, bytes)) => visit(block.wrapping_offset(start), bytes),
                None => self.datatype.walk(block, self.length, visit),
            }
        }
    }
}

#[inline]
fn steps(first: *mut u8, count: usize, stride: isize) -> impl Iterator<Item = *mut u8> {
    (0..count as isize).map(move |index| first.wrapping_offset(index.wrapping_mul(stride)))
}
