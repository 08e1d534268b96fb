//! What becomes of an error: it ends the run, is returned, or goes to the program's own handler.

use alloc::format;

use super::constants::*;
use super::fault::{Fault, Result};
use super::pointer::Pointer;
use super::table::{Global, Table};
use super::{comm, environment};
use crate::{eprintln, tile};

type Function = unsafe extern "C" fn(*mut i32, *mut i32, ...);

/// They are never removed, as an object may go on using one whose handle was freed.
static HANDLERS: Global<Table<Function, { MPI_ERRORS_ABORT + 1 }, MPI_ERR_ARG>> = Table::new();

/// Runs the function `name`, whose errors belong to no object.
#[inline(always)]
pub(super) fn call(name: &str, body: impl FnOnce() -> Result) -> i32 {
    match body() {
        Ok(()) => MPI_SUCCESS,
        Err(fault) => comm::raise(name, MPI_COMM_WORLD, fault),
    }
}

/// Deals with an error of the function `name`, on an object with this handler. It gives the code to
/// return.
#[cold]
#[inline(never)]
pub(super) fn raise(name: &str, mut object: i32, handler: i32, fault: Fault) -> i32 {
    let class = fault.class();
    if let Ok(function) = HANDLERS.get(handler) {
        // SAFETY: the program gave it as a function of this type.
        unsafe { function(&mut object, &mut { class }) };
    } else if handler != MPI_ERRORS_RETURN {
        fail(name, &fault);
    }
    class
}

#[cold]
pub(super) fn fail(name: &str, fault: &Fault) -> ! {
    eprintln!("rank {}: {name}: {fault}", tile::rank());
    environment::abort(fault.class())
}

pub(super) fn checked(handler: i32) -> Result<i32> {
    match handler {
        MPI_ERRORS_ARE_FATAL..=MPI_ERRORS_ABORT => Ok(handler),
        _ => HANDLERS.get(handler).map(|_| handler),
    }
}

/// `code`, if it is one.
pub(super) fn class(code: i32) -> Result<i32> {
    match code {
        MPI_SUCCESS..=MPI_ERR_LASTCODE => Ok(code),
        _ => Err(fault!(MPI_ERR_ARG, "{code} is no error code")),
    }
}

fn create(name: &str, function: Option<Function>, handler: Pointer<i32>) -> i32 {
    call(name, || {
        let function = function.ok_or_else(|| Fault::new(MPI_ERR_ARG, "the function is null"))?;
        handler.set(HANDLERS.insert(function))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_create_errhandler(function: Option<Function>, handler: Pointer<i32>) -> i32 {
    create("MPI_Comm_create_errhandler", function, handler)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Win_create_errhandler(function: Option<Function>, handler: Pointer<i32>) -> i32 {
    create("MPI_Win_create_errhandler", function, handler)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Errhandler_free(handler: Pointer<i32>) -> i32 {
    call("MPI_Errhandler_free", || {
        checked(handler.cell()?.get())?;
        handler.set(0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_set_errhandler(comm: i32, handler: i32) -> i32 {
    comm::call("MPI_Comm_set_errhandler", comm, |comm| {
        checked(handler).map(|handler| comm.handler.set(handler))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_get_errhandler(comm: i32, handler: Pointer<i32>) -> i32 {
    comm::call("MPI_Comm_get_errhandler", comm, |comm| {
        handler.set(comm.handler.get())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_call_errhandler(comm: i32, code: i32) -> i32 {
    const NAME: &str = "MPI_Comm_call_errhandler";
    comm::call(NAME, comm, |comm| {
        comm.raise(NAME, Fault::new(class(code)?, "the program raised it"));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Error_class(code: i32, result: Pointer<i32>) -> i32 {
    call("MPI_Error_class", || result.set(class(code)?))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Error_string(code: i32, text: Pointer<u8>, length: Pointer<i32>) -> i32 {
    call("MPI_Error_string", || {
        let class = class(code)? as usize;
        let words = format!("{}: {}", CLASSES[class].0, MEANINGS[class]);
        length.set(text.write(words.as_bytes(), MPI_MAX_ERROR_STRING)?)
    })
}
