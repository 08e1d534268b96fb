//! `MPI_Status`.

use rankwire_protocol::words::{key, length};

use crate::Communicator;
use crate::c::constants::*;
use crate::c::datatype::Datatype;
use crate::c::errhandler::call;
use crate::c::fault::{Fault, Result};
use crate::c::pointer::Pointer;
use crate::progress::{Ending, Envelope};

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Status {
    pub(super) source: i32,
    pub(super) tag: i32,
    pub(super) error: i32,
    /// Negative if a probe met an engine that does not know the length yet.
    pub(super) bytes: i32,
    pub(super) cancelled: i32,
}

impl Status {
    pub(super) const EMPTY: Self = Self {
        source: MPI_ANY_SOURCE,
        tag: MPI_ANY_TAG,
        error: MPI_SUCCESS,
        bytes: 0,
        cancelled: 0,
    };
    pub(super) const FROM_NOBODY: Self = Self {
        source: MPI_PROC_NULL,
        ..Self::EMPTY
    };

    #[inline]
    pub(super) fn of(comm: &Communicator, message: Envelope) -> Self {
        let source = comm.from_world(message.source.cast_signed());
        Self {
            source: source.unwrap_or(MPI_UNDEFINED),
            tag: key::TAG.get(message.key).cast_signed(),
            bytes: match length::UNKNOWN.is_set(message.length) {
                true => -1,
                false => message.length.cast_signed(),
            },
            ..Self::EMPTY
        }
    }

    /// Leaves `MPI_ERROR` alone, as MPI asks of a call that has only one error to report.
    #[inline]
    pub(super) fn report(self, place: Pointer<Self>) {
        if let Some(place) = place.optional() {
            place.update(|Self { error, .. }| Self { error, ..self });
        }
    }
}

/// A receive's error.
#[inline]
pub(super) fn whole(ending: Ending) -> Result {
    let Envelope { source, length, .. } = ending.envelope;
    match ending.truncated {
        true => Err(truncated(source, length)),
        false => Ok(()),
    }
}

#[cold]
#[inline(never)]
fn truncated(source: u32, room: u32) -> Fault {
    fault!(
        MPI_ERR_TRUNCATE,
        "the message from rank {source} of the world is longer than the receive's {room} bytes"
    )
}

fn count(
    name: &str,
    status: Pointer<Status>,
    datatype: i32,
    result: Pointer<i32>,
    within: fn(&Datatype, usize) -> Option<usize>,
) -> i32 {
    call(name, || {
        let datatype = Datatype::get(datatype)?;
        let bytes = usize::try_from(status.cell()?.get().bytes).ok();
        let count = bytes.and_then(|bytes| within(&datatype, bytes));
        result.set(count.map_or(MPI_UNDEFINED, |count| count as i32))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Get_count(status: Pointer<Status>, datatype: i32, result: Pointer<i32>) -> i32 {
    count(
        "MPI_Get_count",
        status,
        datatype,
        result,
        |datatype, bytes| {
            let size = datatype.shape().size;
            bytes.is_multiple_of(size).then(|| bytes / size.max(1))
        },
    )
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Get_elements(
    status: Pointer<Status>,
    datatype: i32,
    result: Pointer<i32>,
) -> i32 {
    count(
        "MPI_Get_elements",
        status,
        datatype,
        result,
        Datatype::elements_in,
    )
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Test_cancelled(status: Pointer<Status>, flag: Pointer<i32>) -> i32 {
    call("MPI_Test_cancelled", || {
        flag.set(status.cell()?.get().cancelled)
    })
}
