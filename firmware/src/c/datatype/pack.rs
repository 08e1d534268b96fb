//! Packing by the program itself. Packed data is the message's bytes and nothing else.

use core::ptr;

use super::{Data, Datatype};
use crate::c::comm::call;
use crate::c::constants::*;
use crate::c::fault::{Fault, Result, natural};
use crate::c::pointer::{Address, Pointer};

/// The next `bytes` of a buffer of `size`, past which `position` then moves.
fn advance(
    packed: Address,
    size: i32,
    position: Pointer<i32>,
    bytes: usize,
    class: i32,
) -> Result<*mut [u8]> {
    Data::new(packed, size, MPI_PACKED)?;
    let start = natural(position.cell()?.get(), MPI_ERR_ARG)?;
    if start + bytes > size as usize {
        let words = "do not fit a packed buffer of";
        return Err(fault!(class, "{bytes} bytes at {start} {words} {size}"));
    }
    position.set((start + bytes) as i32)?;
    let first = packed.get().wrapping_add(start);
    Ok(ptr::slice_from_raw_parts_mut(first, bytes))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Pack(
    buffer: Address,
    count: i32,
    datatype: i32,
    packed: Address,
    size: i32,
    position: Pointer<i32>,
    comm: i32,
) -> i32 {
    call("MPI_Pack", comm, |_| {
        let data = Data::new(buffer, count, datatype)?;
        let room = advance(packed, size, position, data.bytes, MPI_ERR_ARG)?;
        // SAFETY: that room lies within the program's buffer.
        unsafe { data.pack(room.cast()) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Unpack(
    packed: Address,
    size: i32,
    position: Pointer<i32>,
    buffer: Address,
    count: i32,
    datatype: i32,
    comm: i32,
) -> i32 {
    call("MPI_Unpack", comm, |_| {
        let data = Data::new(buffer, count, datatype)?;
        let bytes = advance(packed, size, position, data.bytes, MPI_ERR_TRUNCATE)?;
        // SAFETY: they lie within the program's buffer.
        unsafe { data.unpack(bytes) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Pack_size(count: i32, datatype: i32, comm: i32, size: Pointer<i32>) -> i32 {
    call("MPI_Pack_size", comm, |_| {
        natural(count, MPI_ERR_COUNT)?;
        let bytes = count.checked_mul(Datatype::get(datatype)?.shape().size as i32);
        size.set(bytes.ok_or_else(|| Fault::invalid(MPI_ERR_COUNT, count))?)
    })
}
