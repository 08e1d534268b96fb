//! Every form of wait and test.

use alloc::rc::Rc;
use core::cell::Cell;

use rankwire_protocol::boot::Call;

use super::request::{REQUESTS, State};
use super::status::{self, Status};
use crate::c::comm::{self, Comm};
use crate::c::constants::*;
use crate::c::fault::{Fault, Result};
use crate::c::pointer::Pointer;
use crate::progress::{self, Transfer};

type Variable = Cell<i32>;

/// Runs the function `name`, which has raised its requests' own errors and gives their code.
#[inline(always)]
pub(super) fn call(name: &str, body: impl FnOnce() -> Result<i32>) -> i32 {
    body().unwrap_or_else(|fault| comm::raise(name, MPI_COMM_WORLD, fault))
}

#[derive(Clone, Copy)]
enum Stage {
    /// The request is null or inactive.
    Idle,
    Done,
    Moving(&'static Transfer),
}

fn stage(request: &Variable) -> Result<Stage> {
    match request.get() {
        0 => Ok(Stage::Idle),
        handle => REQUESTS.with(handle, |it| match it.state {
            State::Inactive => Stage::Idle,
            ref state => state.transfer().map_or(Stage::Done, Stage::Moving),
        }),
    }
}

impl Stage {
    /// Whether it is active, and a wait would return at once.
    fn has_ended(self) -> bool {
        match self {
            Self::Idle => false,
            Self::Done => true,
            Self::Moving(transfer) => progress::test(transfer),
        }
    }

    fn would_return(self) -> bool {
        matches!(self, Self::Idle) || self.has_ended()
    }
}

/// A request's own error, and whose handler it is for.
type Failure = Option<(Rc<Comm>, Fault)>;

/// Waits for a request, and frees it unless it is persistent.
#[inline(never)]
fn finish(request: &Variable, status: Pointer<Status>) -> Result<Failure> {
    if request.get() == 0 {
        Status::EMPTY.report(status);
        return Ok(None);
    }
    let (comm, state, lasts) = REQUESTS.with(request.get(), |it| {
        (Rc::clone(&it.comm), it.take_state(), it.again.is_some())
    })?;
    if !lasts {
        REQUESTS.remove(request)?;
    }
    let conclude = |transfer| {
        progress::wait(Call::Wait, transfer);
        progress::conclude(transfer)
    };
    let (found, result) = match state {
        State::Inactive => (Status::EMPTY, Ok(())),
        State::Done(found) => (found, Ok(())),
        State::Sending(transfer, _) => {
            conclude(transfer);
            (Status::EMPTY, Ok(()))
        }
        State::Receiving(transfer, ref wire) => {
            let ending = conclude(transfer);
            wire.land(ending.envelope.length as usize);
            (Status::of(&comm, ending.envelope), status::whole(ending))
        }
    };
    found.report(status);
    Ok(result.err().map(|fault| (comm, fault)))
}

fn finish_one(name: &str, request: &Variable, status: Pointer<Status>) -> Result<i32> {
    Ok(finish(request, status)?.map_or(MPI_SUCCESS, |(comm, fault)| comm.raise(name, fault)))
}

/// Each gets the next of `statuses`, with its own error.
fn finish_each<'a>(
    name: &str,
    requests: impl Iterator<Item = &'a Variable>,
    statuses: Pointer<Status>,
) -> Result<i32> {
    let mut first = None;
    for (index, request) in requests.enumerate() {
        let failure = finish(request, statuses.at(index))?;
        if let Some(status) = statuses.at(index).optional() {
            let error = failure.as_ref().map_or(MPI_SUCCESS, |(_, it)| it.class());
            status.update(|status| Status { error, ..status });
        }
        first = first.or(failure);
    }
    Ok(first.map_or(MPI_SUCCESS, |(comm, fault)| {
        comm.raise(name, fault.reported_as(MPI_ERR_IN_STATUS))
    }))
}

/// What a search for a request that has ended finds.
enum Found {
    NoneActive,
    Nothing,
    At(usize),
}

fn find(requests: &[Variable], waits: bool) -> Result<Found> {
    let mut is_active = false;
    for (index, request) in requests.iter().enumerate() {
        match stage(request)? {
            Stage::Idle => {}
            Stage::Moving(transfer) if waits || !progress::test(transfer) => is_active = true,
            _ => return Ok(Found::At(index)),
        }
    }
    if !waits {
        return Ok(if is_active {
            Found::Nothing
        } else {
            Found::NoneActive
        });
    }
    let moving =
        (requests.iter().enumerate()).filter_map(|(index, request)| match stage(request) {
            Ok(Stage::Moving(transfer)) => Some((index, transfer)),
            _ => None,
        });
    Ok(progress::wait_any(moving).map_or(Found::NoneActive, Found::At))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Wait(request: Pointer<i32>, status: Pointer<Status>) -> i32 {
    call("MPI_Wait", || {
        finish_one("MPI_Wait", request.cell()?, status)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Test(request: Pointer<i32>, flag: Pointer<i32>, status: Pointer<Status>) -> i32 {
    const NAME: &str = "MPI_Test";
    call(NAME, || {
        let is_over = stage(request.cell()?)?.would_return();
        flag.flag(is_over)?;
        match is_over {
            true => finish_one(NAME, request.cell()?, status),
            false => Ok(MPI_SUCCESS),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Request_get_status(
    request: i32,
    flag: Pointer<i32>,
    status: Pointer<Status>,
) -> i32 {
    call("MPI_Request_get_status", || {
        let is_over = stage(&Cell::new(request))?.would_return();
        let found = REQUESTS.with(request, |it| match it.state {
            State::Done(found) => found,
            State::Receiving(transfer, ref mut wire) if is_over => {
                let message = progress::ending(transfer).envelope;
                wire.land_early(message.length as usize);
                Status::of(&it.comm, message)
            }
            _ => Status::EMPTY,
        });
        if is_over {
            found.unwrap_or(Status::EMPTY).report(status);
        }
        flag.flag(is_over).map(|()| MPI_SUCCESS)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Waitall(count: i32, requests: Pointer<i32>, statuses: Pointer<Status>) -> i32 {
    const NAME: &str = "MPI_Waitall";
    call(NAME, || {
        finish_each(NAME, requests.cells(count)?.iter(), statuses)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Testall(
    count: i32,
    requests: Pointer<i32>,
    flag: Pointer<i32>,
    statuses: Pointer<Status>,
) -> i32 {
    const NAME: &str = "MPI_Testall";
    call(NAME, || {
        let requests = requests.cells(count)?;
        for request in requests {
            if !stage(request)?.would_return() {
                return flag.flag(false).map(|()| MPI_SUCCESS);
            }
        }
        flag.flag(true)?;
        finish_each(NAME, requests.iter(), statuses)
    })
}

/// A wait has no `flag`.
fn any(
    name: &str,
    requests: &[Variable],
    index: Pointer<i32>,
    flag: Option<Pointer<i32>>,
    status: Pointer<Status>,
) -> Result<i32> {
    index.set(MPI_UNDEFINED)?;
    let found = find(requests, flag.is_none())?;
    flag.map_or(Ok(()), |flag| flag.flag(!matches!(found, Found::Nothing)))?;
    match found {
        Found::Nothing => Ok(MPI_SUCCESS),
        Found::NoneActive => finish_one(name, &Cell::new(0), status),
        Found::At(place) => {
            index.set(place as i32)?;
            finish_one(name, &requests[place], status)
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Waitany(
    count: i32,
    requests: Pointer<i32>,
    index: Pointer<i32>,
    status: Pointer<Status>,
) -> i32 {
    const NAME: &str = "MPI_Waitany";
    call(NAME, || {
        any(NAME, requests.cells(count)?, index, None, status)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Testany(
    count: i32,
    requests: Pointer<i32>,
    index: Pointer<i32>,
    flag: Pointer<i32>,
    status: Pointer<Status>,
) -> i32 {
    const NAME: &str = "MPI_Testany";
    call(NAME, || {
        any(NAME, requests.cells(count)?, index, Some(flag), status)
    })
}

fn some(
    name: &str,
    waits: bool,
    requests: &[Variable],
    ended: Pointer<i32>,
    indices: Pointer<i32>,
    statuses: Pointer<Status>,
) -> Result<i32> {
    let first = match find(requests, waits)? {
        Found::NoneActive => return ended.set(MPI_UNDEFINED).map(|()| MPI_SUCCESS),
        Found::Nothing => return ended.set(0).map(|()| MPI_SUCCESS),
        Found::At(first) => first,
    };
    let (indices, ended) = (indices.cells(requests.len() as i32)?, ended.cell()?);
    let others = (0..requests.len()).filter(|&index| index != first);
    let others = others.filter(|&index| stage(&requests[index]).is_ok_and(Stage::has_ended));
    ended.set(0);
    let chosen = [first].into_iter().chain(others).map(|index| {
        indices[ended.replace(ended.get() + 1) as usize].set(index as i32);
        &requests[index]
    });
    finish_each(name, chosen, statuses)
}

macro_rules! some {
    ($($name:ident: $waits:literal,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            count: i32,
            requests: Pointer<i32>,
            ended: Pointer<i32>,
            indices: Pointer<i32>,
            statuses: Pointer<Status>,
        ) -> i32 {
            const NAME: &str = stringify!($name);
            call(NAME, || some(NAME, $waits, requests.cells(count)?, ended, indices, statuses))
        }
    )*};
}

some! {
    MPI_Waitsome: true,
    MPI_Testsome: false,
}
