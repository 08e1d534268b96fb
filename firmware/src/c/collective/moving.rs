//! The collectives that only move data.

use core::ptr;

use super::Outcome;
use super::blocks::{Blocks, Share};
use crate::c::comm::{Comm, call, call_quickly};
use crate::c::constants::*;
use crate::c::datatype::Data;
use crate::c::fault::Result;
use crate::c::pointer::{Address, Pointer};
use crate::raw;

/// A buffer, a count and a datatype.
type One = (Address, i32, i32);
/// A buffer with a block for each rank.
type Many = (Address, Share, i32);

/// Stands for the blocks of a rank that is not the root.
fn no_block(_: usize) -> *mut [u8] {
    ptr::slice_from_raw_parts_mut(ptr::null_mut(), 0)
}

/// The blocks of a row all have the length of this rank's own.
fn check_even(own: *const [u8], block: *const [u8]) -> Result {
    let (own, block) = (own.len(), block.len());
    let class = if own > block {
        MPI_ERR_TRUNCATE
    } else {
        MPI_ERR_COUNT
    };
    match own == block {
        true => Ok(()),
        false => Err(fault!(
            class,
            "this rank's own block has {own} bytes and each block of the whole has {block}: a \
             count is that of one rank's block"
        )),
    }
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Barrier(comm: i32) -> i32 {
    call_quickly("MPI_Barrier", comm, |comm| {
        comm.barrier();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Bcast(buffer: Address, count: i32, datatype: i32, root: i32, comm: i32) -> i32 {
    call("MPI_Bcast", comm, |comm| {
        // SAFETY: here and below, `raw` gets only the program's buffers and their copies.
        let broadcast = |bytes| Ok(unsafe { raw::broadcast(comm, root, bytes) }?);
        if let Some(bytes) = Data::simple(buffer, count, datatype) {
            return broadcast(bytes);
        }
        let data = Blocks::one(buffer, count, datatype)?;
        if comm.rank() == root {
            return broadcast(data.loaded()?.of(0));
        }
        broadcast(data.of(0))?;
        data.store()
    })
}

/// Runs `gather` on this rank's bytes and on the blocks, if it has any, and then stores those.
fn gathering(
    comm: &Comm,
    (buffer, count, datatype): One,
    all: Option<Many>,
    gather: &dyn Fn(*mut [u8], raw::Blocks) -> Outcome,
) -> Result {
    let Some((room, share, room_type)) = all else {
        return Ok(gather(
            Blocks::one(buffer, count, datatype)?.loaded()?.of(0),
            &no_block,
        )?);
    };
    let (mut all, own) = (
        Blocks::new(room, share, room_type, comm.size())?,
        comm.rank() as usize,
    );
    let mine = match buffer.is_in_place() {
        true => (all = all.loaded()?, None).1,
        false => Some(Blocks::one(buffer, count, datatype)?.loaded()?),
    };
    let bytes = mine.as_ref().map_or(all.of(own), |mine| mine.of(0));
    if let Share::Even(_) = share {
        check_even(bytes, all.of(own))?;
    }
    gather(bytes, &|rank| all.of(rank))?;
    all.store()
}

/// Runs `scatter` on the blocks, if this rank has any, and on its own room, and then stores that.
fn scattering(
    comm: &Comm,
    all: Option<Many>,
    (buffer, count, datatype): One,
    scatter: &dyn Fn(raw::Blocks, *mut [u8]) -> Outcome,
) -> Result {
    let Some((source, share, source_type)) = all else {
        let mine = Blocks::one(buffer, count, datatype)?;
        scatter(&no_block, mine.of(0))?;
        return mine.store();
    };
    let all = Blocks::new(source, share, source_type, comm.size())?.loaded()?;
    let (blocks, own) = (|rank| all.of(rank), all.of(comm.rank() as usize));
    if buffer.is_in_place() {
        return Ok(scatter(&blocks, own)?);
    }
    let mine = Blocks::one(buffer, count, datatype)?;
    if let Share::Even(_) = share {
        check_even(mine.of(0), own)?;
    }
    scatter(&blocks, mine.of(0))?;
    mine.store()
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Gather(
    mine: Address,
    count: i32,
    datatype: i32,
    all: Address,
    each: i32,
    all_type: i32,
    root: i32,
    comm: i32,
) -> i32 {
    call("MPI_Gather", comm, |comm| {
        let all = (comm.rank() == root).then_some((all, Share::Even(each), all_type));
        // SAFETY: as for a broadcast.
        gathering(comm, (mine, count, datatype), all, &|mine, all| unsafe {
            raw::gather(comm, root, mine, all(0).cast())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Gatherv(
    mine: Address,
    count: i32,
    datatype: i32,
    all: Address,
    counts: Pointer<i32>,
    places: Pointer<i32>,
    all_type: i32,
    root: i32,
    comm: i32,
) -> i32 {
    call("MPI_Gatherv", comm, |comm| {
        let all = (comm.rank() == root).then_some((all, Share::Varying(counts, places), all_type));
        // SAFETY: as for a broadcast.
        gathering(comm, (mine, count, datatype), all, &|mine, all| unsafe {
            raw::gather_varying(comm, root, mine, all)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Allgather(
    mine: Address,
    count: i32,
    datatype: i32,
    all: Address,
    each: i32,
    all_type: i32,
    comm: i32,
) -> i32 {
    call("MPI_Allgather", comm, |comm| {
        let all = Some((all, Share::Even(each), all_type));
        // SAFETY: as for a broadcast.
        gathering(comm, (mine, count, datatype), all, &|mine, all| unsafe {
            raw::all_gather(comm, mine, all(0).cast())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Allgatherv(
    mine: Address,
    count: i32,
    datatype: i32,
    all: Address,
    counts: Pointer<i32>,
    places: Pointer<i32>,
    all_type: i32,
    comm: i32,
) -> i32 {
    call("MPI_Allgatherv", comm, |comm| {
        let all = Some((all, Share::Varying(counts, places), all_type));
        // SAFETY: as for a broadcast.
        gathering(comm, (mine, count, datatype), all, &|mine, all| unsafe {
            raw::all_gather_varying(comm, mine, all)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Scatter(
    all: Address,
    each: i32,
    all_type: i32,
    mine: Address,
    count: i32,
    datatype: i32,
    root: i32,
    comm: i32,
) -> i32 {
    call("MPI_Scatter", comm, |comm| {
        let all = (comm.rank() == root).then_some((all, Share::Even(each), all_type));
        // SAFETY: as for a broadcast.
        scattering(comm, all, (mine, count, datatype), &|all, mine| unsafe {
            raw::scatter(comm, root, all(0).cast(), mine)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Scatterv(
    all: Address,
    counts: Pointer<i32>,
    places: Pointer<i32>,
    all_type: i32,
    mine: Address,
    count: i32,
    datatype: i32,
    root: i32,
    comm: i32,
) -> i32 {
    call("MPI_Scatterv", comm, |comm| {
        let all = (comm.rank() == root).then_some((all, Share::Varying(counts, places), all_type));
        // SAFETY: as for a broadcast.
        scattering(comm, all, (mine, count, datatype), &|all, mine| unsafe {
            raw::scatter_varying(comm, root, all, mine)
        })
    })
}

fn all_to_all(comm: &Comm, outgoing: Many, incoming: Many) -> Result {
    let blocks = |(buffer, share, datatype)| Blocks::new(buffer, share, datatype, comm.size());
    let mut room = blocks(incoming)?;
    // SAFETY: as for a broadcast.
    unsafe {
        if outgoing.0.is_in_place() {
            room = room.loaded()?;
            raw::all_to_all_in_place(comm, &|rank| room.of(rank))?;
        } else {
            let source = blocks(outgoing)?.loaded()?;
            raw::all_to_all(comm, &|rank| source.of(rank), &|rank| room.of(rank))?;
        }
    }
    room.store()
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Alltoall(
    source: Address,
    send_count: i32,
    send_type: i32,
    room: Address,
    receive_count: i32,
    receive_type: i32,
    comm: i32,
) -> i32 {
    call("MPI_Alltoall", comm, |comm| {
        let outgoing = (source, Share::Even(send_count), send_type);
        all_to_all(
            comm,
            outgoing,
            (room, Share::Even(receive_count), receive_type),
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Alltoallv(
    source: Address,
    send_counts: Pointer<i32>,
    send_places: Pointer<i32>,
    send_type: i32,
    room: Address,
    receive_counts: Pointer<i32>,
    receive_places: Pointer<i32>,
    receive_type: i32,
    comm: i32,
) -> i32 {
    call("MPI_Alltoallv", comm, |comm| {
        let outgoing = (source, Share::Varying(send_counts, send_places), send_type);
        let incoming = (
            room,
            Share::Varying(receive_counts, receive_places),
            receive_type,
        );
        all_to_all(comm, outgoing, incoming)
    })
}
