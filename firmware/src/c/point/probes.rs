//! Probes. A matched probe receives its message into a copy at once, and so no other receive can.

use alloc::rc::Rc;

use rankwire_protocol::dma::Descriptor;

use super::request::State;
use super::status::{self, Status};
use super::{Mode, Route};
use crate::c::comm::{self, Comm, call};
use crate::c::constants::*;
use crate::c::datatype::{Data, Scratch, Wire};
use crate::c::fault::{Fault, Result};
use crate::c::pointer::{Address, Pointer};
use crate::c::table::{Global, Table};
use crate::progress::{self, blocking};

struct Matched {
    comm: Rc<Comm>,
    status: Status,
    copy: Scratch,
}

static MATCHED: Global<Table<Matched, { MPI_MESSAGE_NO_PROC + 1 }, MPI_ERR_REQUEST>> = Table::new();

/// A probe that waits has no `flag`.
fn look(comm: &Comm, from: i32, tag: i32, flag: Option<Pointer<i32>>) -> Result<Option<Status>> {
    let found = match (Route::new(Mode::Receive, comm, from, tag)?, flag) {
        (None, _) => Some(Status::FROM_NOBODY),
        (Some(Route { head, key }), None) => Some(Status::of(comm, progress::probe(head, key))),
        (Some(Route { head, key }), Some(_)) => {
            progress::immediate_probe(head, key).map(|message| Status::of(comm, message))
        }
    };
    flag.map_or(Ok(()), |flag| flag.flag(found.is_some()))?;
    Ok(found)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Probe(from: i32, tag: i32, comm: i32, status: Pointer<Status>) -> i32 {
    call("MPI_Probe", comm, |comm| {
        look(comm, from, tag, None)?.inspect(|found| found.report(status));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Iprobe(
    from: i32,
    tag: i32,
    comm: i32,
    flag: Pointer<i32>,
    status: Pointer<Status>,
) -> i32 {
    call("MPI_Iprobe", comm, |comm| {
        look(comm, from, tag, Some(flag))?.inspect(|found| found.report(status));
        Ok(())
    })
}

/// Receives the message that a probe has just found, and gives its handle.
fn take(comm: &Rc<Comm>, status: Status, place: Pointer<Status>) -> Result<i32> {
    status.report(place);
    let Some(route) = Route::new(Mode::Receive, comm, status.source, status.tag)? else {
        return Ok(MPI_MESSAGE_NO_PROC);
    };
    let unknown = |_| {
        Fault::new(
            MPI_ERR_COUNT,
            "the engine has not said how long its message is",
        )
    };
    let copy = Scratch::new(status.bytes.try_into().map_err(unknown)?)?;
    let Descriptor {
        head,
        address,
        size,
        key,
    } = route.receiving(&Wire::plain(copy.bytes()));
    // SAFETY: the copy is borrowed until this returns.
    status::whole(unsafe { blocking::receive(head, address, size, key) })?;
    let comm = Rc::clone(comm);
    Ok(MATCHED.insert(Matched { comm, status, copy }))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Mprobe(
    from: i32,
    tag: i32,
    comm: i32,
    message: Pointer<i32>,
    status: Pointer<Status>,
) -> i32 {
    call("MPI_Mprobe", comm, |comm| {
        look(comm, from, tag, None)?.map_or(Ok(()), |it| message.set(take(comm, it, status)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Improbe(
    from: i32,
    tag: i32,
    comm: i32,
    flag: Pointer<i32>,
    message: Pointer<i32>,
    status: Pointer<Status>,
) -> i32 {
    call("MPI_Improbe", comm, |comm| {
        let found = look(comm, from, tag, Some(flag))?;
        found.map_or(Ok(()), |it| message.set(take(comm, it, status)?))
    })
}

/// Puts a matched message in its buffer, and gives `report` its status.
fn deliver(
    name: &str,
    data: Result<Data>,
    message: Pointer<i32>,
    report: &dyn Fn(&Rc<Comm>, Status),
) -> i32 {
    super::completion::call(name, || {
        let (data, message) = (data?, message.cell()?);
        if message.get() == MPI_MESSAGE_NO_PROC {
            message.set(0);
            report(&comm::get(MPI_COMM_WORLD)?, Status::FROM_NOBODY);
            return Ok(MPI_SUCCESS);
        }
        let Matched { comm, status, copy } = MATCHED.remove(message)?;
        // SAFETY: the receive filled the copy.
        unsafe { data.unpack(copy.bytes()) };
        let bytes = status.bytes.min(data.bytes as i32);
        report(&comm, Status { bytes, ..status });
        if bytes == status.bytes {
            return Ok(MPI_SUCCESS);
        }
        let fault = fault!(
            MPI_ERR_TRUNCATE,
            "the message is longer than the receive's {bytes} bytes"
        );
        Ok(comm.raise(name, fault))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Mrecv(
    buffer: Address,
    count: i32,
    datatype: i32,
    message: Pointer<i32>,
    status: Pointer<Status>,
) -> i32 {
    let data = Data::new(buffer, count, datatype);
    deliver("MPI_Mrecv", data, message, &|_, found| found.report(status))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Imrecv(
    buffer: Address,
    count: i32,
    datatype: i32,
    message: Pointer<i32>,
    request: Pointer<i32>,
) -> i32 {
    let data = Data::new(buffer, count, datatype);
    deliver("MPI_Imrecv", data, message, &|comm, found| {
        State::Done(found).hand_over(comm, request);
    })
}
