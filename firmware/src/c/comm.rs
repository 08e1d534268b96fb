//! Communicators.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::cell::{Cell, RefCell};
use core::ops::Deref;

use super::constants::*;
use super::fault::{Fault, Result};
use super::pointer::Pointer;
use super::table::{Global, Table};
use super::{environment, errhandler, group};
use crate::{Communicator, Grid, UserCommunicator};

pub(super) struct Comm {
    communicator: Communicator,
    handle: Cell<i32>,
    pub(super) handler: Cell<i32>,
    /// What only some have. A program that makes none links nothing that drops it.
    owned: Option<Box<dyn Owned>>,
    pub(super) name: RefCell<Option<Box<[u8]>>>,
}

trait Owned {
    fn grid(&self) -> Option<&Grid>;
}

impl Owned for (UserCommunicator, Option<Grid>) {
    fn grid(&self) -> Option<&Grid> {
        self.1.as_ref()
    }
}

impl Deref for Comm {
    type Target = Communicator;

    #[inline]
    fn deref(&self) -> &Communicator {
        &self.communicator
    }
}

/// Requests and windows share one, which thus outlives its handle.
static COMMS: Global<Table<Rc<Comm>, MPI_COMM_WORLD, MPI_ERR_COMM>> = Table::new();

/// Runs the function `name` on the communicator `handle`.
#[inline(always)]
pub(super) fn call(name: &str, handle: i32, body: impl Fn(&Rc<Comm>) -> Result) -> i32 {
    #[inline(never)]
    fn shared(name: &str, handle: i32, body: &dyn Fn(&Rc<Comm>) -> Result) -> i32 {
        call_quickly(name, handle, body)
    }
    shared(name, handle, &body)
}

/// The same in fewer cycles and more code, for the calls that make up a message's latency.
#[inline(always)]
pub(super) fn call_quickly(name: &str, handle: i32, body: impl FnOnce(&Rc<Comm>) -> Result) -> i32 {
    match get(handle).and_then(|comm| body(&comm)) {
        Ok(()) => MPI_SUCCESS,
        Err(fault) => raise(name, handle, fault),
    }
}

/// Gives an error to the handler of `handle`, or to the world's if there is no such communicator.
#[cold]
#[inline(never)]
pub(super) fn raise(name: &str, handle: i32, fault: Fault) -> i32 {
    match get(handle).or_else(|_| get(MPI_COMM_WORLD)) {
        Ok(comm) => comm.raise(name, fault),
        Err(_) if fault.class() != MPI_ERR_COMM => errhandler::fail(name, &fault),
        Err(_) => errhandler::fail(name, &environment::check_running().err().unwrap_or(fault)),
    }
}

/// The world, if `handle` names it. This takes a few cycles, where [`get`] takes thirty.
#[inline(always)]
pub(super) fn world(handle: i32) -> Option<Communicator> {
    (handle == MPI_COMM_WORLD && environment::is_running()).then(crate::world)
}

#[inline(never)]
pub(super) fn get(handle: i32) -> Result<Rc<Comm>> {
    COMMS.get(handle)
}

/// Makes the predefined ones, in the order of their handles.
pub(super) fn prepare() {
    for communicator in [crate::world, crate::self_communicator, crate::processors] {
        insert(communicator(), None, MPI_ERRORS_ARE_FATAL);
    }
}

/// After this, no call on a communicator succeeds.
pub(super) fn forget_all() {
    COMMS.forget_all();
}

#[inline(never)]
fn insert(communicator: Communicator, owned: Option<Box<dyn Owned>>, handler: i32) -> i32 {
    let comm = Rc::new(Comm {
        communicator,
        handle: Cell::new(0),
        handler: Cell::new(handler),
        owned,
        name: RefCell::new(None),
    });
    comm.handle.set(COMMS.insert(Rc::clone(&comm)));
    comm.handle.get()
}

impl Comm {
    pub(super) fn raise(&self, name: &str, fault: Fault) -> i32 {
        errhandler::raise(name, self.handle.get(), self.handler.get(), fault)
    }

    pub(super) fn handle(&self) -> i32 {
        self.handle.get()
    }

    pub(super) fn grid(&self) -> Option<&Grid> {
        self.owned.as_ref()?.grid()
    }

    /// The handle of a communicator that was made from this one, or the null handle.
    pub(super) fn adopt(&self, child: Option<UserCommunicator>, grid: Option<Grid>) -> i32 {
        child.map_or(0, |child| {
            insert(*child, Some(Box::new((child, grid))), self.handler.get())
        })
    }
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_rank(comm: i32, rank: Pointer<i32>) -> i32 {
    call("MPI_Comm_rank", comm, |comm| rank.set(comm.rank()))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_size(comm: i32, size: Pointer<i32>) -> i32 {
    call("MPI_Comm_size", comm, |comm| size.set(comm.size()))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_test_inter(comm: i32, flag: Pointer<i32>) -> i32 {
    call("MPI_Comm_test_inter", comm, |_| flag.flag(false))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_compare(first: i32, second: i32, result: Pointer<i32>) -> i32 {
    call("MPI_Comm_compare", first, |first| {
        result.set(group::code(first.compare(&*get(second)?)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_dup(comm: i32, new: Pointer<i32>) -> i32 {
    call("MPI_Comm_dup", comm, |comm| {
        new.set(comm.adopt(Some(comm.duplicate()?), comm.grid().cloned()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_split(comm: i32, color: i32, key: i32, new: Pointer<i32>) -> i32 {
    call("MPI_Comm_split", comm, |comm| {
        // A negative color is against the standard, but MPICH takes it as any other.
        let color = (color != MPI_UNDEFINED).then_some(color.cast_unsigned());
        new.set(comm.adopt(comm.split(color, key)?, None))
    })
}

/// No two ranks share memory.
#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_split_type(
    comm: i32,
    kind: i32,
    key: i32,
    _: i32,
    new: Pointer<i32>,
) -> i32 {
    call("MPI_Comm_split_type", comm, |comm| {
        let color = match kind {
            MPI_COMM_TYPE_SHARED => Some(comm.rank().cast_unsigned()),
            MPI_UNDEFINED => None,
            _ => return Err(Fault::invalid(MPI_ERR_ARG, kind)),
        };
        new.set(comm.adopt(comm.split(color, key)?, None))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_create(comm: i32, group: i32, new: Pointer<i32>) -> i32 {
    call("MPI_Comm_create", comm, |comm| {
        new.set(comm.adopt(comm.create(&*group::get(group)?)?, None))
    })
}

/// The tag tells apart calls that threads make at once, and there is one thread.
#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_create_group(comm: i32, group: i32, _tag: i32, new: Pointer<i32>) -> i32 {
    call("MPI_Comm_create_group", comm, |comm| {
        new.set(comm.adopt(comm.create_among(&*group::get(group)?)?, None))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Comm_free(comm: Pointer<i32>) -> i32 {
    errhandler::call("MPI_Comm_free", || {
        let variable = comm.cell()?;
        if get(variable.get())?.owned.is_none() {
            let words = "a predefined communicator cannot be freed";
            return Err(Fault::new(MPI_ERR_COMM, words));
        }
        COMMS.remove(variable).map(drop)
    })
}
