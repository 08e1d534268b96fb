//! Reduction operations: MPI's, and the program's own.

use crate::c::constants::*;
use crate::c::datatype::{self, Datatype};
use crate::c::errhandler::call;
use crate::c::fault::{Fault, Result};
use crate::c::pointer::Pointer;
use crate::c::table::{Global, Table};
use crate::raw::{Element, Reduction, predefined};

pub(super) type Function = unsafe extern "C" fn(*const u8, *mut u8, *mut i32, *mut i32);

/// With whether the program says that it commutes. No algorithm needs to know.
static OWN: Global<Table<(Function, bool), { MPI_REPLACE + 1 }, MPI_ERR_OP>> = Table::new();

/// In the order of their handles.
const PREDEFINED: [fn(Element) -> Option<&'static Reduction<'static>>; 12] = [
    predefined::max,
    predefined::min,
    predefined::sum,
    predefined::product,
    predefined::logical_and,
    predefined::bitwise_and,
    predefined::logical_or,
    predefined::bitwise_or,
    predefined::logical_xor,
    predefined::bitwise_xor,
    predefined::min_location,
    predefined::max_location,
];

/// What `op` does to a predefined type, if both are MPI's and it allows the pair.
#[inline]
pub(super) fn predefined(op: i32, datatype: i32) -> Option<&'static Reduction<'static>> {
    let lookup = PREDEFINED.get(op.wrapping_sub(MPI_MAX) as usize)?;
    match ELEMENTS[datatype::index(Datatype::predefined(datatype)?)] {
        Some(element) => lookup(element),
        #[cfg(target_arch = "riscv32")]
        None => super::long_double::reduction(op, datatype),
        #[cfg(not(target_arch = "riscv32"))]
        None => None,
    }
}

/// The function of an operation that [`predefined`] does not know.
pub(super) fn own(op: i32) -> Result<Function> {
    match op {
        MPI_MAX..=MPI_REPLACE => Err(Fault::new(
            MPI_ERR_OP,
            "MPI does not define this operation on this datatype",
        )),
        _ => Ok(OWN.get(op)?.0),
    }
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Op_create(function: Option<Function>, commutes: i32, op: Pointer<i32>) -> i32 {
    call("MPI_Op_create", || {
        let function = function.ok_or_else(|| Fault::new(MPI_ERR_ARG, "the function is null"))?;
        op.set(OWN.insert((function, commutes != 0)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Op_free(op: Pointer<i32>) -> i32 {
    call("MPI_Op_free", || OWN.remove(op.cell()?).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Op_commutative(op: i32, flag: Pointer<i32>) -> i32 {
    call("MPI_Op_commutative", || match op {
        MPI_MAX..=MPI_REPLACE => flag.flag(op != MPI_REPLACE),
        _ => flag.flag(OWN.get(op)?.1),
    })
}
