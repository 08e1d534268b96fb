//! Makes derived datatypes.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::{DERIVED, Datatype, Derived, Part, Shape, Wire, is_predefined};
use crate::c::constants::*;
use crate::c::errhandler::call;
use crate::c::fault::{Fault, Result, natural};
use crate::c::pointer::Pointer;

fn fitting<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| {
        Fault::new(
            MPI_ERR_ARG,
            "the datatype is too large for 32-bit addresses",
        )
    })
}

impl Part {
    /// One block.
    fn new(offset: isize, length: i32, datatype: Datatype) -> Result<Self> {
        let (length, shape) = (natural(length, MPI_ERR_COUNT)?, datatype.shape());
        let piece = (shape.start, fitting(length.checked_mul(shape.size))?);
        Ok(Self {
            offset,
            repeats: 1,
            stride: 0,
            length,
            datatype,
            piece: shape.is_one_piece(length).then_some(piece),
        })
    }

    /// One block, `place` extents along. The place of an empty one may be anything.
    fn indexed(place: i32, length: i32, datatype: &Datatype) -> Result<Self> {
        let offset = datatype.extents(if length == 0 { 0 } else { place })?;
        Self::new(offset, length, datatype.clone())
    }

    fn shape(&self) -> Option<Shape> {
        let element = self.datatype.shape();
        let block = element.repeated(self.length, element.extent())?;
        (block.repeated(self.repeats, self.stride)?).shifted(self.offset)
    }
}

impl Datatype {
    /// The bytes that so many extents make.
    fn extents(&self, count: i32) -> Result<isize> {
        fitting(self.shape().extent().checked_mul(count as isize))
    }
}

/// The type of these parts, whose bounds `adjust` may change.
fn derive(parts: Vec<Part>, adjust: &dyn Fn(Shape) -> Option<Shape>) -> Result<Rc<Derived>> {
    let join = |shape: Shape, part: &Part| shape.followed_by(part.shape()?);
    let shape = parts.iter().try_fold(Shape::default(), join);
    Ok(Rc::new(Derived {
        shape: fitting(shape.and_then(adjust))?,
        parts,
        committed: Cell::new(false),
        name: RefCell::default(),
    }))
}

fn define(name: &str, new: Pointer<i32>, make: &dyn Fn() -> Result<Rc<Derived>>) -> i32 {
    call(name, || {
        Wire::allow_derived();
        new.cell()?.set(DERIVED.insert(make()?));
        Ok(())
    })
}

fn vector(count: i32, length: i32, stride: isize, old: Datatype) -> Result<Rc<Derived>> {
    let part = Part {
        repeats: natural(count, MPI_ERR_COUNT)?,
        stride,
        ..Part::new(0, length, old)?
    };
    derive(vec![part], &Some)
}

/// The parts that `part` makes of each index up to `count`.
fn listed(count: i32, part: &dyn Fn(usize) -> Result<Part>) -> Result<Vec<Part>> {
    (0..natural(count, MPI_ERR_COUNT)?).map(part).collect()
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_contiguous(count: i32, old: i32, new: Pointer<i32>) -> i32 {
    define("MPI_Type_contiguous", new, &|| {
        vector(1, count, 0, Datatype::get(old)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_vector(
    count: i32,
    length: i32,
    stride: i32,
    old: i32,
    new: Pointer<i32>,
) -> i32 {
    define("MPI_Type_vector", new, &|| {
        let old = Datatype::get(old)?;
        vector(count, length, old.extents(stride)?, old)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_create_hvector(
    count: i32,
    length: i32,
    stride: isize,
    old: i32,
    new: Pointer<i32>,
) -> i32 {
    define("MPI_Type_create_hvector", new, &|| {
        vector(count, length, stride, Datatype::get(old)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_indexed(
    count: i32,
    lengths: Pointer<i32>,
    places: Pointer<i32>,
    old: i32,
    new: Pointer<i32>,
) -> i32 {
    define("MPI_Type_indexed", new, &|| {
        let (old, lengths, places) = (
            Datatype::get(old)?,
            lengths.items(count)?,
            places.items(count)?,
        );
        let part = |k: usize| Part::indexed(places[k], lengths[k], &old);
        derive(listed(count, &part)?, &Some)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_create_hindexed(
    count: i32,
    lengths: Pointer<i32>,
    offsets: Pointer<isize>,
    old: i32,
    new: Pointer<i32>,
) -> i32 {
    define("MPI_Type_create_hindexed", new, &|| {
        let (lengths, offsets) = (lengths.items(count)?, offsets.items(count)?);
        let part = |k: usize| Part::new(offsets[k], lengths[k], Datatype::get(old)?);
        derive(listed(count, &part)?, &Some)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_create_indexed_block(
    count: i32,
    length: i32,
    places: Pointer<i32>,
    old: i32,
    new: Pointer<i32>,
) -> i32 {
    define("MPI_Type_create_indexed_block", new, &|| {
        let (old, places) = (Datatype::get(old)?, places.items(count)?);
        let part = |k: usize| Part::indexed(places[k], length, &old);
        derive(listed(count, &part)?, &Some)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_create_hindexed_block(
    count: i32,
    length: i32,
    offsets: Pointer<isize>,
    old: i32,
    new: Pointer<i32>,
) -> i32 {
    define("MPI_Type_create_hindexed_block", new, &|| {
        let offsets = offsets.items(count)?;
        let part = |k: usize| Part::new(offsets[k], length, Datatype::get(old)?);
        derive(listed(count, &part)?, &Some)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_create_struct(
    count: i32,
    lengths: Pointer<i32>,
    offsets: Pointer<isize>,
    types: Pointer<i32>,
    new: Pointer<i32>,
) -> i32 {
    define("MPI_Type_create_struct", new, &|| {
        let (lengths, offsets) = (lengths.items(count)?, offsets.items(count)?);
        let types = types.items(count)?;
        let part = |k: usize| Part::new(offsets[k], lengths[k], Datatype::get(types[k])?);
        derive(listed(count, &part)?, &Shape::padded)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_create_resized(
    old: i32,
    lower: isize,
    extent: isize,
    new: Pointer<i32>,
) -> i32 {
    define("MPI_Type_create_resized", new, &|| {
        let whole = Part::new(0, 1, Datatype::get(old)?)?;
        derive(vec![whole], &|shape| shape.resized(lower, extent))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_create_subarray(
    dimensions: i32,
    sizes: Pointer<i32>,
    lengths: Pointer<i32>,
    starts: Pointer<i32>,
    order: i32,
    old: i32,
    new: Pointer<i32>,
) -> i32 {
    define("MPI_Type_create_subarray", new, &|| {
        let mut fastest_first: Vec<_> = (0..natural(dimensions, MPI_ERR_DIMS)?).collect();
        match order {
            MPI_ORDER_C => fastest_first.reverse(),
            MPI_ORDER_FORTRAN => {}
            _ => return Err(Fault::invalid(MPI_ERR_ARG, order)),
        }
        let mut inner = Datatype::get(old)?;
        for k in fastest_first {
            let at = |list: Pointer<i32>| list.items(dimensions).map(|list| list[k]);
            let (size, length, start) = (at(sizes)?, at(lengths)?, at(starts)?);
            if start < 0 || length < 0 || length > size || start > size - length {
                let words = "the subarray lies outside its array in dimension";
                return Err(fault!(MPI_ERR_ARG, "{words} {k}"));
            }
            let (extent, row) = (inner.extents(size)?, inner.extents(start)?);
            let row = vec![Part::new(row, length, inner)?];
            inner = Datatype::Derived(derive(row, &|shape| shape.resized(0, extent))?);
        }
        match inner {
            Datatype::Derived(whole) if dimensions > 0 => Ok(whole),
            _ => Err(Fault::invalid(MPI_ERR_DIMS, dimensions)),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_dup(old: i32, new: Pointer<i32>) -> i32 {
    define("MPI_Type_dup", new, &|| {
        let copy = vector(1, 1, 0, Datatype::get(old)?)?;
        copy.committed.set(Datatype::committed(old).is_ok());
        Ok(copy)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_commit(datatype: Pointer<i32>) -> i32 {
    call("MPI_Type_commit", || {
        if let Datatype::Derived(derived) = Datatype::get(datatype.cell()?.get())? {
            derived.committed.set(true);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_free(datatype: Pointer<i32>) -> i32 {
    call("MPI_Type_free", || match datatype.cell()? {
        variable if is_predefined(variable.get()) => Err(Fault::new(
            MPI_ERR_TYPE,
            "a predefined datatype cannot be freed",
        )),
        variable => DERIVED.remove(variable).map(drop),
    })
}
