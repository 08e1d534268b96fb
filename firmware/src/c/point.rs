//! Sends and receives in the world, of predefined types.

use super::constants::*;
use crate::{progress, tile, world};

fn bytes(buffer: *mut u8, count: i32, datatype: i32, comm: i32) -> *mut [u8] {
    assert!(comm == MPI_COMM_WORLD && datatype >> 24 == MPI_INT >> 24 && count >= 0);
    core::ptr::slice_from_raw_parts_mut(buffer, count as usize * usize::from(datatype as u8))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Init(_: *mut i32, _: *mut u8) -> i32 {
    MPI_SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Finalize() -> i32 {
    progress::finish_sends();
    MPI_SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Abort(_: i32, code: i32) -> i32 {
    tile::halt((code as u8).max(1))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_rank(comm: i32, rank: &mut i32) -> i32 {
    assert!(comm == MPI_COMM_WORLD);
    *rank = world().rank();
    MPI_SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_size(comm: i32, size: &mut i32) -> i32 {
    assert!(comm == MPI_COMM_WORLD);
    *size = world().size();
    MPI_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn MPI_Send(
    buffer: *mut u8,
    count: i32,
    datatype: i32,
    to: i32,
    tag: i32,
    comm: i32,
) -> i32 {
    // SAFETY: MPI's rules for the caller.
    let message = unsafe { &*bytes(buffer, count, datatype, comm) };
    world().process_at_rank(to).send_with_tag(message, tag);
    MPI_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn MPI_Recv(
    buffer: *mut u8,
    count: i32,
    datatype: i32,
    from: i32,
    tag: i32,
    comm: i32,
    status: Option<&mut [i32; 2]>,
) -> i32 {
    // SAFETY: MPI's rules for the caller.
    let room = unsafe { &mut *bytes(buffer, count, datatype, comm) };
    let source = match from {
        MPI_ANY_SOURCE => world().any_process(),
        _ => *world().process_at_rank(from),
    };
    let found = match tag {
        MPI_ANY_TAG => source.receive_into(room),
        _ => source.receive_into_with_tag(room, tag),
    };
    if let Some(status) = status {
        *status = [found.source_rank(), found.tag()];
    }
    MPI_SUCCESS
}
