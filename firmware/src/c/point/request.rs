//! Requests: starting them, cancelling them and letting them go.

use alloc::rc::Rc;
use core::cell::Cell;
use core::mem;

use rankwire_protocol::dma::Descriptor;

use super::status::Status;
use super::{Mode, Route, buffered, orphans};
use crate::c::comm::{self, Comm};
use crate::c::constants::*;
use crate::c::datatype::{Data, Wire};
use crate::c::errhandler::call;
use crate::c::fault::{Fault, Result};
use crate::c::pointer::{Address, Pointer};
use crate::c::table::{Global, Table};
use crate::progress::{self, Transfer, cancel, detached};

pub(super) struct Request {
    pub(super) comm: Rc<Comm>,
    /// What a persistent one does at each start.
    pub(super) again: Option<Rc<Plan>>,
    pub(super) state: State,
}

pub(super) struct Plan {
    mode: Mode,
    route: Option<Route>,
    data: Data,
}

pub(super) enum State {
    Inactive,
    /// It has needed no transfer, or has lost it.
    Done(Status),
    Sending(&'static Transfer, Wire),
    Receiving(&'static Transfer, Wire),
}

pub(super) static REQUESTS: Global<Table<Request, FIRST_REQUEST, MPI_ERR_REQUEST>> = Table::new();

impl State {
    /// Any mode but buffered.
    #[inline(always)]
    fn start(mode: Mode, route: Option<Route>, wire: Wire) -> Self {
        let Some(route) = route else {
            return Self::Done(Status::FROM_NOBODY);
        };
        // SAFETY: the state keeps the wire, and gives it up only to an orphan or once it is done.
        unsafe {
            if mode == Mode::Receive {
                let Descriptor {
                    head,
                    address,
                    size,
                    key,
                } = route.receiving(&wire);
                return Self::Receiving(progress::receive(head, address, size, key), wire);
            }
            if mode == Mode::Ready {
                probe!(Ready);
            }
            let Descriptor {
                head,
                address,
                size,
                key,
            } = route.sending(&wire);
            Self::Sending(progress::send(head, address, size, key), wire)
        }
    }

    #[inline]
    pub(super) fn transfer(&self) -> Option<&'static Transfer> {
        match *self {
            Self::Sending(transfer, _) | Self::Receiving(transfer, _) => Some(transfer),
            _ => None,
        }
    }

    #[inline(never)]
    fn let_go(self) {
        match self {
            Self::Sending(transfer, wire) => orphans::adopt_send(transfer, wire, 0),
            Self::Receiving(transfer, wire) => orphans::adopt_receive(transfer, wire),
            _ => {}
        }
    }

    /// Gives it a request, or with a null pointer forgets it.
    #[inline]
    pub(super) fn hand_over(self, comm: &Rc<Comm>, request: Pointer<i32>) {
        match request.optional() {
            Some(variable) => variable.set(insert(comm, None, self)),
            None => self.let_go(),
        }
    }
}

#[inline(never)]
fn insert(comm: &Rc<Comm>, again: Option<Rc<Plan>>, state: State) -> i32 {
    let comm = Rc::clone(comm);
    REQUESTS.insert(Request { comm, again, state })
}

impl Plan {
    fn start(&self) -> Result<State> {
        let wire = match (self.mode, self.route) {
            (Mode::Buffered, Some(route)) => {
                return buffered::send(route, &self.data).map(|()| State::Done(Status::EMPTY));
            }
            (mode, _) => Wire::of(&self.data, mode == Mode::Receive)?,
        };
        Ok(State::start(self.mode, self.route, wire))
    }
}

/// A buffer, a count and a datatype.
type Message = (Address, i32, i32);

#[inline(always)]
fn start(
    mode: Mode,
    comm: &Rc<Comm>,
    message: Message,
    route: Option<Route>,
    request: Pointer<i32>,
) -> Result {
    let (buffer, count, datatype) = message;
    let wire = match mode {
        Mode::Buffered => {
            let data = Data::new(buffer, count, datatype)?;
            (Plan { mode, route, data }.start()?).hand_over(comm, request);
            return Ok(());
        }
        Mode::Receive => Wire::incoming(buffer, count, datatype)?,
        _ => Wire::outgoing(buffer, count, datatype)?,
    };
    match route {
        Some(route)
            if mode == Mode::Standard && request.optional().is_none() && wire.is_plain() =>
        {
            // SAFETY: the program has promised to keep the bytes until they are received.
            unsafe { detached::send(route.sending(&wire), None) };
        }
        _ => State::start(mode, route, wire).hand_over(comm, request),
    }
    Ok(())
}

fn prepare(
    mode: Mode,
    comm: &Rc<Comm>,
    message: Message,
    route: Option<Route>,
    request: Pointer<i32>,
) -> Result {
    let data = Data::new(message.0, message.1, message.2)?;
    let plan = Rc::new(Plan { mode, route, data });
    request
        .cell()?
        .set(insert(comm, Some(plan), State::Inactive));
    Ok(())
}

macro_rules! requests {
    ($($name:ident: $action:ident $mode:ident,)*) => {$(
        #[unsafe(no_mangle)]
        pub(super) extern "C" fn $name(
            buffer: Address,
            count: i32,
            datatype: i32,
            rank: i32,
            tag: i32,
            comm: i32,
            request: Pointer<i32>,
        ) -> i32 {
            comm::call_quickly(stringify!($name), comm, |comm| {
                let route = Route::new(Mode::$mode, comm, rank, tag)?;
                $action(Mode::$mode, comm, (buffer, count, datatype), route, request)
            })
        }
    )*};
}

requests! {
    MPI_Irecv: start Receive,
    MPI_Isend: start Standard,
    MPI_Issend: start Synchronous,
    MPI_Ibsend: start Buffered,
    MPI_Irsend: start Ready,
    MPI_Recv_init: prepare Receive,
    MPI_Send_init: prepare Standard,
    MPI_Ssend_init: prepare Synchronous,
    MPI_Bsend_init: prepare Buffered,
    MPI_Rsend_init: prepare Ready,
}

/// Starts a persistent request, and gives the code to return.
fn restart(name: &str, variable: &Cell<i32>) -> Result<i32> {
    let handle = variable.get();
    let (comm, plan) = REQUESTS.with(handle, |it| {
        let is_inactive = matches!(it.state, State::Inactive);
        (
            Rc::clone(&it.comm),
            it.again.clone().filter(|_| is_inactive),
        )
    })?;
    let words = "the request is not persistent, or is active already";
    let plan = plan.ok_or_else(|| Fault::new(MPI_ERR_REQUEST, words));
    match plan.and_then(|plan| plan.start()) {
        Ok(state) => REQUESTS
            .with(handle, |it| it.state = state)
            .map(|()| MPI_SUCCESS),
        Err(fault) => Ok(comm.raise(name, fault)),
    }
}

fn restart_all(name: &str, count: i32, requests: Pointer<i32>) -> i32 {
    super::completion::call(name, || {
        let mut codes = requests.cells(count)?.iter().map(|it| restart(name, it));
        (codes.find(|code| !matches!(code, Ok(MPI_SUCCESS)))).unwrap_or(Ok(MPI_SUCCESS))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Start(request: Pointer<i32>) -> i32 {
    restart_all("MPI_Start", 1, request)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Startall(count: i32, requests: Pointer<i32>) -> i32 {
    restart_all("MPI_Startall", count, requests)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Request_free(request: Pointer<i32>) -> i32 {
    call("MPI_Request_free", || {
        REQUESTS.remove(request.cell()?).map(|it| it.state.let_go())
    })
}

/// A send is never taken back: it ends as usual, and its status says so.
#[unsafe(no_mangle)]
extern "C" fn MPI_Cancel(request: Pointer<i32>) -> i32 {
    call("MPI_Cancel", || {
        REQUESTS.with(request.cell()?.get(), |it| {
            if matches!(it.state, State::Receiving(transfer, _) if cancel::cancel(transfer)) {
                let cancelled = 1;
                it.state = State::Done(Status {
                    cancelled,
                    ..Status::EMPTY
                });
            }
        })
    })
}

impl Request {
    /// Leaves it inactive.
    #[inline]
    pub(super) fn take_state(&mut self) -> State {
        mem::replace(&mut self.state, State::Inactive)
    }
}
