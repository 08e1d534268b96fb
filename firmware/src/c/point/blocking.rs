//! Sends and receives that return when they are done.

use rankwire_protocol::boot::Call;
use rankwire_protocol::dma::Descriptor;

use super::status::{self, Status};
use super::{Mode, Route, buffered};
use crate::Communicator;
use crate::c::comm::{self, call, call_quickly};
use crate::c::constants::*;
use crate::c::datatype::{Data, Wire};
use crate::c::fault::Result;
use crate::c::pointer::{Address, Pointer};
use crate::progress::{Ending, blocking};

/// An address, a count and a datatype.
type Buffer = (Address, i32, i32);
/// A rank and a tag.
type Peer = (i32, i32);

#[inline(always)]
fn send(mode: Mode, route: Option<Route>, wire: &Wire) {
    if let Some(route) = route {
        let Descriptor {
            head,
            address,
            size,
            key,
        } = route.sending(wire);
        if mode == Mode::Ready {
            probe!(Ready);
        }
        let call = match mode {
            Mode::Synchronous => Call::SynchronousSend,
            _ => Call::Send,
        };
        // SAFETY: the wire is borrowed until this returns.
        unsafe { blocking::send(head, address, size, key, call) };
    }
}

#[inline(always)]
fn receive(
    comm: &Communicator,
    route: Option<Route>,
    wire: &Wire,
    status: Pointer<Status>,
) -> Result {
    let Some(route) = route else {
        Status::FROM_NOBODY.report(status);
        return Ok(());
    };
    let Descriptor {
        head,
        address,
        size,
        key,
    } = route.receiving(wire);
    // SAFETY: the wire is borrowed until this returns.
    let ending = unsafe { blocking::receive(head, address, size, key) };
    received(comm, wire, ending, status)
}

#[inline(always)]
fn received(comm: &Communicator, wire: &Wire, ending: Ending, status: Pointer<Status>) -> Result {
    wire.land(ending.envelope.length as usize);
    if status.optional().is_some() {
        Status::of(comm, ending.envelope).report(status);
    }
    status::whole(ending)
}

/// The commonest message, a row of numbers in the world, if nothing is wrong with it. These make up
/// the latency that most programs see, so they go a way that saves no registers.
#[inline(always)]
fn usual(mode: Mode, buffer: Buffer, (rank, tag): Peer, comm: i32) -> Option<(Route, Wire)> {
    let route = Route::find(mode, &comm::world(comm)?, rank, tag)?;
    Some((
        route,
        Wire::plain(Data::simple(buffer.0, buffer.1, buffer.2)?),
    ))
}

macro_rules! sends {
    ($($name:ident: $mode:ident,)*) => {$(
        #[unsafe(no_mangle)]
        pub(super) extern "C" fn $name(
            buffer: Address,
            count: i32,
            datatype: i32,
            to: i32,
            tag: i32,
            comm: i32,
        ) -> i32 {
            #[inline(never)]
            fn any(buffer: Address, count: i32, datatype: i32, to: i32, tag: i32, comm: i32) -> i32 {
                call_quickly(stringify!($name), comm, |comm| {
                    let route = Route::new(Mode::$mode, comm, to, tag)?;
                    send(Mode::$mode, route, &Wire::outgoing(buffer, count, datatype)?);
                    Ok(())
                })
            }
            match usual(Mode::$mode, (buffer, count, datatype), (to, tag), comm) {
                Some((route, wire)) => send(Mode::$mode, Some(route), &wire),
                None => return any(buffer, count, datatype, to, tag, comm),
            }
            MPI_SUCCESS
        }
    )*};
}

sends! {
    MPI_Send: Standard,
    MPI_Ssend: Synchronous,
    MPI_Rsend: Ready,
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Bsend(
    buffer: Address,
    count: i32,
    datatype: i32,
    to: i32,
    tag: i32,
    comm: i32,
) -> i32 {
    call("MPI_Bsend", comm, |comm| {
        let data = Data::new(buffer, count, datatype)?;
        let route = Route::new(Mode::Buffered, comm, to, tag)?;
        route.map_or(Ok(()), |route| buffered::send(route, &data))
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn MPI_Recv(
    buffer: Address,
    count: i32,
    datatype: i32,
    from: i32,
    tag: i32,
    comm: i32,
    status: Pointer<Status>,
) -> i32 {
    match usual(Mode::Receive, (buffer, count, datatype), (from, tag), comm) {
        Some((route, wire)) => match receive(&crate::world(), Some(route), &wire, status) {
            Ok(()) => MPI_SUCCESS,
            Err(fault) => comm::raise("MPI_Recv", MPI_COMM_WORLD, fault),
        },
        None => receive_any(buffer, count, datatype, from, tag, comm, status),
    }
}

#[inline(never)]
fn receive_any(
    buffer: Address,
    count: i32,
    datatype: i32,
    from: i32,
    tag: i32,
    comm: i32,
    status: Pointer<Status>,
) -> i32 {
    call_quickly("MPI_Recv", comm, |comm| {
        let route = Route::new(Mode::Receive, comm, from, tag)?;
        receive(
            comm,
            route,
            &Wire::incoming(buffer, count, datatype)?,
            status,
        )
    })
}

#[inline(always)]
fn exchange(
    comm: &Communicator,
    (message, to): (&Wire, Peer),
    (room, from): (&Wire, Peer),
    status: Pointer<Status>,
) -> Result {
    let to = Route::new(Mode::Standard, comm, to.0, to.1)?;
    let from = Route::new(Mode::Receive, comm, from.0, from.1)?;
    let (Some(to), Some(from)) = (to, from) else {
        send(Mode::Standard, to, message);
        return receive(comm, from, room, status);
    };
    // SAFETY: both wires are borrowed until this returns.
    let ending = unsafe { blocking::send_receive(to.sending(message), from.receiving(room)) };
    received(comm, room, ending, status)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Sendrecv(
    message: Address,
    send_count: i32,
    send_type: i32,
    to: i32,
    send_tag: i32,
    room: Address,
    receive_count: i32,
    receive_type: i32,
    from: i32,
    receive_tag: i32,
    comm: i32,
    status: Pointer<Status>,
) -> i32 {
    call_quickly("MPI_Sendrecv", comm, |comm| {
        let message = Wire::outgoing(message, send_count, send_type)?;
        let room = Wire::incoming(room, receive_count, receive_type)?;
        exchange(
            comm,
            (&message, (to, send_tag)),
            (&room, (from, receive_tag)),
            status,
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Sendrecv_replace(
    buffer: Address,
    count: i32,
    datatype: i32,
    to: i32,
    send_tag: i32,
    from: i32,
    receive_tag: i32,
    comm: i32,
    status: Pointer<Status>,
) -> i32 {
    call("MPI_Sendrecv_replace", comm, |comm| {
        let data = Data::new(buffer, count, datatype)?;
        let (message, room) = (Wire::copied(&data)?, Wire::of(&data, true)?);
        exchange(
            comm,
            (&message, (to, send_tag)),
            (&room, (from, receive_tag)),
            status,
        )
    })
}
