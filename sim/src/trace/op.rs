//! The calls that a trace tells apart.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A call. Its name in a trace is MPI's, in lower case, where MPI has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Op {
    /// A blocking send, in any [`Mode`].
    #[default]
    Send,
    /// A blocking receive.
    Recv,
    /// Both at once.
    Sendrecv,
    /// Starts a send.
    Isend,
    /// Starts a receive.
    Irecv,
    /// Waits for one request. A wait for all of several is one of these for each.
    Wait,
    /// Waits for any of several, and names the one that ended.
    Waitany,
    /// A test that found its request complete.
    Test,
    /// Lets a request go on without a wait, as if it had been detached.
    RequestFree,
    /// Takes back a receive that had not matched.
    Cancel,
    /// No call: the library saw what a detached receive had matched.
    Done,
    /// Waits for every detached request.
    Fence,
    /// Waits for a message, and leaves it.
    Probe,
    /// A look for a message that found one.
    Iprobe,
    /// Starts a write to another rank's memory.
    Put,
    /// Starts a read of it.
    Get,
    /// Waits for puts and gets.
    Flush,
    /// `MPI_Barrier`. It and all that follow are collectives.
    Barrier,
    /// `MPI_Bcast`.
    Bcast,
    /// `MPI_Gather`, and its `v` form.
    Gather,
    /// `MPI_Scatter`, and its `v` form.
    Scatter,
    /// `MPI_Allgather`, and its `v` form.
    Allgather,
    /// `MPI_Alltoall`, and its `v` form.
    Alltoall,
    /// `MPI_Reduce`.
    Reduce,
    /// `MPI_Allreduce`.
    Allreduce,
    /// `MPI_Reduce_scatter`, and its block form.
    ReduceScatter,
    /// `MPI_Scan`.
    Scan,
    /// `MPI_Exscan`.
    Exscan,
    /// `MPI_Comm_dup`.
    CommDup,
    /// Either of the two exchanges in `MPI_Comm_split`.
    CommSplit,
    /// `MPI_Comm_create`, and its kin.
    CommCreate,
}

impl Op {
    /// Whether every processor of a communicator calls it.
    pub fn is_collective(self) -> bool {
        self >= Self::Barrier
    }
}

/// Its name in a trace.
impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// When a send may end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Once it is matched, or in one of the receiver's buffers.
    #[default]
    Standard,
    /// Once it is matched.
    Synchronous,
    /// At once, as the sender keeps a copy.
    Buffered,
    /// As a standard one; the program promises that its receive is posted.
    Ready,
}
