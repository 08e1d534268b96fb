//! Groups.

use alloc::rc::Rc;

use super::comm;
use super::constants::*;
use super::errhandler::call;
use super::fault::Result;
use super::pointer::Pointer;
use super::table::{Global, Table};
use crate::{Group, Relation};

static GROUPS: Global<Table<Rc<Group>, { MPI_GROUP_EMPTY + 1 }, MPI_ERR_GROUP>> = Table::new();

pub(super) fn get(handle: i32) -> Result<Rc<Group>> {
    match handle {
        MPI_GROUP_EMPTY => Ok(Rc::default()),
        _ => GROUPS.get(handle),
    }
}

pub(super) fn insert(group: Group) -> i32 {
    match group.size() {
        0 => MPI_GROUP_EMPTY,
        _ => GROUPS.insert(Rc::new(group)),
    }
}

pub(super) fn code(relation: Relation) -> i32 {
    match relation {
        Relation::Identical => MPI_IDENT,
        Relation::Congruent => MPI_CONGRUENT,
        Relation::Similar => MPI_SIMILAR,
        Relation::Unequal => MPI_UNEQUAL,
    }
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_group(comm: i32, group: Pointer<i32>) -> i32 {
    comm::call("MPI_Comm_group", comm, |comm| {
        group.set(insert(comm.group()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Group_size(group: i32, size: Pointer<i32>) -> i32 {
    call("MPI_Group_size", || size.set(get(group)?.size()))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Group_rank(group: i32, rank: Pointer<i32>) -> i32 {
    call("MPI_Group_rank", || {
        rank.set(get(group)?.rank().unwrap_or(MPI_UNDEFINED))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Group_translate_ranks(
    from: i32,
    count: i32,
    ranks: Pointer<i32>,
    to: i32,
    results: Pointer<i32>,
) -> i32 {
    call("MPI_Group_translate_ranks", || {
        let (from, to) = (get(from)?, get(to)?);
        for (rank, result) in ranks.cells(count)?.iter().zip(results.cells(count)?) {
            result.set(match rank.get() {
                MPI_PROC_NULL => MPI_PROC_NULL,
                rank => from.translate_rank(rank, &to)?.unwrap_or(MPI_UNDEFINED),
            });
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Group_compare(first: i32, second: i32, result: Pointer<i32>) -> i32 {
    call("MPI_Group_compare", || {
        result.set(code(get(first)?.compare(&*get(second)?)))
    })
}

/// Defines functions that make a group of two others.
macro_rules! of_two {
    ($($name:ident: $method:ident,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(first: i32, second: i32, new: Pointer<i32>) -> i32 {
            call(stringify!($name), || new.set(insert(get(first)?.$method(&*get(second)?))))
        }
    )*};
}

of_two! {
    MPI_Group_union: union,
    MPI_Group_intersection: intersection,
    MPI_Group_difference: difference,
}

/// Defines functions that make a group of another and a list.
macro_rules! of_list {
    ($($name:ident: $method:ident($item:ty),)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(group: i32, count: i32, list: Pointer<$item>, new: Pointer<i32>) -> i32 {
            call(stringify!($name), || {
                new.set(insert(get(group)?.$method(list.items(count)?)?))
            })
        }
    )*};
}

of_list! {
    MPI_Group_incl: include(i32),
    MPI_Group_excl: exclude(i32),
    MPI_Group_range_incl: include_ranges([i32; 3]),
    MPI_Group_range_excl: exclude_ranges([i32; 3]),
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Group_free(group: Pointer<i32>) -> i32 {
    call("MPI_Group_free", || match group.cell()? {
        empty if empty.get() == MPI_GROUP_EMPTY => group.set(0),
        variable => GROUPS.remove(variable).map(drop),
    })
}
