//! Cartesian topologies.

use alloc::vec::Vec;

use super::comm::{Comm, call};
use super::constants::*;
use super::errhandler;
use super::fault::{Fault, Result, natural};
use super::pointer::Pointer;
use crate::{CartesianCommunicator, Grid, balance_dimensions};

fn grid(comm: &Comm) -> Result<&Grid> {
    (comm.grid()).ok_or_else(|| Fault::new(MPI_ERR_TOPOLOGY, "the communicator is not Cartesian"))
}

fn dimensions(grid: &Grid) -> i32 {
    grid.dimensions().len() as i32
}

fn flags(list: Pointer<i32>, count: i32) -> Result<Vec<bool>> {
    Ok(list.items(count)?.iter().map(|&flag| flag != 0).collect())
}

fn adopt(parent: &Comm, child: Option<CartesianCommunicator>) -> i32 {
    let (child, grid) = child.map(CartesianCommunicator::into_parts).unzip();
    parent.adopt(child, grid)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Dims_create(size: i32, count: i32, extents: Pointer<i32>) -> i32 {
    errhandler::call("MPI_Dims_create", || {
        natural(count, MPI_ERR_DIMS)?;
        let mut balanced = extents.items(count)?.to_vec();
        balance_dimensions(size, &mut balanced)?;
        extents.fill(count, balanced)
    })
}

/// Ranks keep their numbers, whatever `_reorder` says.
#[unsafe(no_mangle)]
extern "C" fn MPI_Cart_create(
    comm: i32,
    count: i32,
    extents: Pointer<i32>,
    periodic: Pointer<i32>,
    _reorder: i32,
    new: Pointer<i32>,
) -> i32 {
    call("MPI_Cart_create", comm, |comm| {
        natural(count, MPI_ERR_DIMS)?;
        let grid = Grid::new(extents.items(count)?, &flags(periodic, count)?)?;
        new.set(adopt(comm, comm.create_cartesian(grid)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Cart_sub(comm: i32, retain: Pointer<i32>, new: Pointer<i32>) -> i32 {
    call("MPI_Cart_sub", comm, |comm| {
        let grid = grid(comm)?;
        let slice = comm.slice_of(grid, &flags(retain, dimensions(grid))?)?;
        new.set(adopt(comm, Some(slice)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Topo_test(comm: i32, kind: Pointer<i32>) -> i32 {
    call("MPI_Topo_test", comm, |comm| {
        kind.set(comm.grid().map_or(MPI_UNDEFINED, |_| MPI_CART))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Cartdim_get(comm: i32, count: Pointer<i32>) -> i32 {
    call("MPI_Cartdim_get", comm, |comm| {
        count.set(dimensions(grid(comm)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Cart_get(
    comm: i32,
    room: i32,
    extents: Pointer<i32>,
    periodic: Pointer<i32>,
    coordinates: Pointer<i32>,
) -> i32 {
    call("MPI_Cart_get", comm, |comm| {
        let grid = grid(comm)?;
        extents.fill(room, grid.dimensions().iter().map(|it| it.extent))?;
        periodic.fill(room, grid.dimensions().iter().map(|it| it.periodic.into()))?;
        coordinates.fill(room, grid.coordinates(comm.rank())?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Cart_rank(comm: i32, coordinates: Pointer<i32>, rank: Pointer<i32>) -> i32 {
    call("MPI_Cart_rank", comm, |comm| {
        let grid = grid(comm)?;
        rank.set(grid.rank(coordinates.items(dimensions(grid))?)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Cart_coords(comm: i32, rank: i32, room: i32, coordinates: Pointer<i32>) -> i32 {
    call("MPI_Cart_coords", comm, |comm| {
        coordinates.fill(room, grid(comm)?.coordinates(rank)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Cart_shift(
    comm: i32,
    dimension: i32,
    distance: i32,
    source: Pointer<i32>,
    destination: Pointer<i32>,
) -> i32 {
    call("MPI_Cart_shift", comm, |comm| {
        let dimension = natural(dimension, MPI_ERR_ARG)?;
        let [from, to] = grid(comm)?.shift(comm.rank(), dimension, distance)?;
        source.set(from.unwrap_or(MPI_PROC_NULL))?;
        destination.set(to.unwrap_or(MPI_PROC_NULL))
    })
}
