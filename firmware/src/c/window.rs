//! Windows: puts and gets between fences, on the hardware for registered memory.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ptr;

use rankwire_protocol::codes::RmaAction;
use rankwire_protocol::words::rma_command;

use super::comm::{self, Comm};
use super::constants::*;
use super::datatype::{Data, Datatype, Scratch};
use super::fault::{Fault, Result, natural};
use super::pointer::{Address, Pointer};
use super::table::{Global, Table};
use super::{errhandler, group, point};
use crate::raw;
use crate::rma::outstanding::{self, Tally};
use crate::rma::{Key, Rights, region};

/// One rank's part of a window.
#[derive(Clone, Copy)]
#[repr(C)]
struct Part {
    key: Key,
    size: i32,
    unit: i32,
}

struct Window {
    comm: Rc<Comm>,
    base: *mut u8,
    /// By rank.
    parts: Vec<Part>,
    /// Its own, if the program did not give it.
    memory: Option<Scratch>,
    handler: Cell<i32>,
    /// A fence has opened an epoch.
    is_open: Cell<bool>,
    tally: Tally,
    /// The copies of the origins that are in pieces, and for a get where they belong.
    copies: RefCell<Vec<(Scratch, Option<Data>)>>,
}

static WINDOWS: Global<Table<Rc<Window>, FIRST_WINDOW, MPI_ERR_WIN>> = Table::new();

fn call(name: &str, handle: i32, body: impl FnOnce(&Window) -> Result) -> i32 {
    match WINDOWS.get(handle) {
        Ok(window) => body(&window).map_or_else(
            |fault| errhandler::raise(name, handle, window.handler.get(), fault),
            |()| MPI_SUCCESS,
        ),
        Err(fault) => comm::raise(name, MPI_COMM_WORLD, fault),
    }
}

fn create(
    comm: &Rc<Comm>,
    base: *mut u8,
    size: i32,
    unit: i32,
    memory: Option<Scratch>,
) -> Result<i32> {
    let bytes = ptr::slice_from_raw_parts(base, natural(size, MPI_ERR_SIZE)?);
    if unit <= 0 {
        return Err(Fault::invalid(MPI_ERR_DISP, unit));
    }
    // SAFETY: the program lends the bytes until it frees the window, which withdraws them.
    let key = unsafe { region::enrol(bytes, Rights::ReadWrite) }?;
    let mut parts = vec![Part { key, size, unit }; comm.size() as usize];
    let all = parts.as_mut_ptr().cast();
    let own = raw::even(all, size_of::<Part>())(comm.rank() as usize);
    // SAFETY: there is a part for each rank, and this rank's is in place.
    unsafe { raw::all_gather(comm, own, all) }.inspect_err(|_| region::withdraw(key))?;
    Ok(WINDOWS.insert(Rc::new(Window {
        comm: Rc::clone(comm),
        base,
        parts,
        memory,
        handler: Cell::new(MPI_ERRORS_ARE_FATAL),
        is_open: Cell::new(false),
        tally: Tally::default(),
        copies: RefCell::default(),
    })))
}

impl Window {
    fn own(&self) -> &Part {
        &self.parts[self.comm.rank() as usize]
    }

    /// Completes this rank's accesses, and waits until every other rank has too.
    fn fence(&self) -> Result {
        let result = outstanding::finish(&self.tally);
        for (copy, place) in self.copies.take() {
            // SAFETY: the gets have filled the copy.
            place.inspect(|place| unsafe { place.unpack(copy.bytes()) });
        }
        self.comm.barrier();
        Ok(result?)
    }

    /// Starts a put or a get for each piece of the target.
    fn access(
        &self,
        action: RmaAction,
        origin: Data,
        rank: i32,
        target: (isize, i32, i32),
    ) -> Result {
        let (place, count, datatype) = target;
        let (count, datatype) = (
            natural(count, MPI_ERR_COUNT)?,
            Datatype::committed(datatype)?,
        );
        if !self.is_open.get() {
            let words = "no epoch is open: call MPI_Win_fence first";
            return Err(Fault::new(MPI_ERR_RMA_SYNC, words));
        }
        let peer = match self.comm.to_world(rank) {
            Some(peer) => peer.cast_unsigned(),
            None if rank == MPI_PROC_NULL => return Ok(()),
            None => return Err(point::bad_rank(rank, self.comm.size())),
        };
        let Part { key, size, unit } = self.parts[rank as usize];
        let (offset, shape) = (place.saturating_mul(unit as isize), datatype.shape());
        let is_within =
            |offset: Option<isize>| offset.is_some_and(|it| (0..=size as isize).contains(&it));
        let fits = shape.repeated(count, shape.extent()).is_some_and(|all| {
            all.size == 0
                || [all.start, all.end]
                    .iter()
                    .all(|&it| is_within(offset.checked_add(it)))
        });
        if !fits {
            return Err(fault!(
                MPI_ERR_RMA_RANGE,
                "{count} elements at displacement {place} are not within rank {rank}'s {size} bytes"
            ));
        }
        // SAFETY: its addresses are only walked, as offsets into the window.
        let target = unsafe {
            Data::at(
                ptr::without_provenance_mut(offset as usize),
                count,
                datatype,
            )
        }?;
        let (here, there) = (origin.bytes, target.bytes);
        if here != there {
            return Err(fault!(
                MPI_ERR_COUNT,
                "the origin has {here} bytes and the target {there}"
            ));
        }

        let mut next = match origin.plain() {
            Some(bytes) => bytes.cast(),
            None => {
                let copy = match action {
                    RmaAction::Put => (origin.packed()?, None),
                    _ => (Scratch::new(here)?, Some(origin)),
                };
                self.copies.borrow_mut().push_mut(copy).0.start()
            }
        };
        let command = rma_command::ACTION.put(action.code()) | rma_command::PEER.put(peer);
        target.walk(&mut |offset, bytes| {
            let piece = ptr::slice_from_raw_parts(next, bytes);
            if bytes > 0 {
                // SAFETY: the program or the window keeps the origin until the next fence.
                unsafe {
                    outstanding::start(&self.tally, command, key.0, offset.addr() as u32, piece)
                };
            }
            next = next.wrapping_add(bytes);
        });
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Win_create(
    base: Address,
    size: i32,
    unit: i32,
    _info: i32,
    comm: i32,
    new: Pointer<i32>,
) -> i32 {
    comm::call("MPI_Win_create", comm, |comm| {
        new.set(create(comm, base.get(), size, unit, None)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Win_allocate(
    size: i32,
    unit: i32,
    _info: i32,
    comm: i32,
    base: Pointer<*mut u8>,
    new: Pointer<i32>,
) -> i32 {
    comm::call("MPI_Win_allocate", comm, |comm| {
        let memory = Scratch::new(natural(size, MPI_ERR_SIZE)?)?;
        base.set(memory.start())?;
        new.set(create(comm, memory.start(), size, unit, Some(memory))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Win_free(window: Pointer<i32>) -> i32 {
    let handle = window.optional().map_or(0, Cell::get);
    call("MPI_Win_free", handle, |it| {
        let result = it.fence();
        region::withdraw(it.own().key);
        WINDOWS.remove(window.cell()?).and(result)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Win_fence(assertions: i32, window: i32) -> i32 {
    const KNOWN: i32 = MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;
    call("MPI_Win_fence", window, |window| {
        if assertions & !(KNOWN | MPI_MODE_NOCHECK) != 0 {
            return Err(Fault::invalid(MPI_ERR_ASSERT, assertions));
        }
        window.is_open.set(assertions & MPI_MODE_NOSUCCEED == 0);
        window.fence()
    })
}

macro_rules! accesses {
    ($($name:ident: $action:ident,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            buffer: Address,
            count: i32,
            datatype: i32,
            rank: i32,
            place: isize,
            target_count: i32,
            target_type: i32,
            window: i32,
        ) -> i32 {
            call(stringify!($name), window, |window| {
                let origin = Data::new(buffer, count, datatype)?;
                window.access(RmaAction::$action, origin, rank, (place, target_count, target_type))
            })
        }
    )*};
}

accesses! {
    MPI_Put: Put,
    MPI_Get: Get,
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Win_get_group(window: i32, group: Pointer<i32>) -> i32 {
    call("MPI_Win_get_group", window, |window| {
        group.set(group::insert(window.comm.group()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Win_get_attr(
    window: i32,
    key: i32,
    value: Pointer<*const i32>,
    found: Pointer<i32>,
) -> i32 {
    call("MPI_Win_get_attr", window, |window| {
        value.set(match key {
            MPI_WIN_BASE => window.base.cast_const().cast(),
            MPI_WIN_SIZE => &raw const window.own().size,
            MPI_WIN_DISP_UNIT => &raw const window.own().unit,
            MPI_WIN_CREATE_FLAVOR if window.memory.is_some() => &MPI_WIN_FLAVOR_ALLOCATE,
            MPI_WIN_CREATE_FLAVOR => &MPI_WIN_FLAVOR_CREATE,
            MPI_WIN_MODEL => &MPI_WIN_UNIFIED,
            _ => return Err(Fault::invalid(MPI_ERR_KEYVAL, key)),
        })?;
        found.flag(true)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Win_set_errhandler(window: i32, handler: i32) -> i32 {
    call("MPI_Win_set_errhandler", window, |window| {
        errhandler::checked(handler).map(|handler| window.handler.set(handler))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Win_get_errhandler(window: i32, handler: Pointer<i32>) -> i32 {
    call("MPI_Win_get_errhandler", window, |window| {
        handler.set(window.handler.get())
    })
}
