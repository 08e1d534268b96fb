//! A communicator's name, and its predefined attributes.

use core::cell::Cell;

use super::comm::call;
use super::constants::*;
use super::fault::Fault;
use super::pointer::Pointer;
use super::table::Global;
use crate::{MAX_TAG, world};

static WORLD_SIZE: Global<Cell<i32>> = Global(Cell::new(0));

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_get_attr(
    comm: i32,
    key: i32,
    value: Pointer<*const i32>,
    found: Pointer<i32>,
) -> i32 {
    call("MPI_Comm_get_attr", comm, |_| {
        WORLD_SIZE.set(world().size());
        value.set(match key {
            MPI_TAG_UB => &MAX_TAG,
            MPI_HOST => &MPI_PROC_NULL,
            MPI_IO => &MPI_ANY_SOURCE,
            // Boards that are linked each count their own time.
            MPI_WTIME_IS_GLOBAL if crate::runtime::boot::block().hosted == 0 => &0,
            MPI_WTIME_IS_GLOBAL => &1,
            MPI_UNIVERSE_SIZE => WORLD_SIZE.as_ptr().cast_const(),
            MPI_LASTUSEDCODE => &MPI_ERR_LASTCODE,
            MPI_APPNUM => &0,
            _ => return Err(Fault::invalid(MPI_ERR_KEYVAL, key)),
        })?;
        found.flag(true)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_set_name(comm: i32, name: Pointer<u8>) -> i32 {
    call("MPI_Comm_set_name", comm, |comm| {
        comm.name.replace(Some(name.text()?.into()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_get_name(comm: i32, name: Pointer<u8>, length: Pointer<i32>) -> i32 {
    call("MPI_Comm_get_name", comm, |comm| {
        let predefined = match comm.handle() {
            MPI_COMM_WORLD => "MPI_COMM_WORLD",
            MPI_COMM_SELF => "MPI_COMM_SELF",
            MPIX_COMM_PROCESSORS => "MPIX_COMM_PROCESSORS",
            _ => "",
        };
        let given = comm.name.borrow();
        let text = given.as_deref().unwrap_or(predefined.as_bytes());
        length.set(name.write(text, MPI_MAX_OBJECT_NAME)?)
    })
}
