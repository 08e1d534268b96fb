//! An assembly whose members are shared among processes.
//!
//! Each process simulates its `share`. The first also has the `leader`, which tells all of them how
//! far to run, passes on the nets that cross between them, and keeps a copy of the ports. So all that
//! is above a [`Model`](super::Model) runs in one process, and knows nothing of the others.
//!
//! Shares run a stride of cycles without a word between them. That is one cycle if they are joined
//! by registers, and more if only by cables.

mod leader;
mod share;

use std::sync::Arc;

pub(super) use leader::Leader;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub(super) use share::serve;

use super::ffi::{Shim, Status};

/// A run that has ended goes on to the end of its stride, so that must be short.
const LONGEST_STRIDE: u64 = 64;

/// Processes that send each other messages, which arrive whole and in order.
///
/// If one of them dies, it is for the implementation to end the others.
pub trait Processes: Send + Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// This one's number, from 0.
    fn own(&self) -> usize;

    /// How many share its cores, itself included.
    fn on_this_machine(&self) -> usize;

    /// It may wait until the message is received.
    fn send(&self, to: usize, message: &[u8]);

    /// Waits for the next message from one of them.
    fn receive(&self, from: usize) -> Vec<u8>;
}

/// The cycles that shares may run apart, if only cables of these latencies join them.
pub(crate) fn stride(latencies: impl Iterator<Item = u64>) -> u64 {
    (latencies.min().unwrap_or(0) + 1).min(LONGEST_STRIDE)
}

pub(super) struct Layout {
    pub(super) processes: Arc<dyn Processes>,
    /// This process's share.
    pub(super) own: Arc<Shim>,
    /// By port.
    pub(super) owners: Vec<usize>,
    /// By crossing.
    pub(super) routes: Vec<Route>,
    pub(super) stride: u64,
}

impl Layout {
    /// Tells apart processes that have built different systems.
    fn digest(&self) -> [u8; 32] {
        let ports = self.own.ports();
        let text = format!("{ports:?} {:?} {:?}", self.owners, self.routes);
        blake3::hash(text.as_bytes()).into()
    }
}

/// Where a crossing leads, and how long it takes beyond the register that drives it.
#[derive(Debug)]
pub(super) struct Route {
    pub(super) reader: usize,
    pub(super) delay: u64,
}

/// A crossing has a new value after so many cycles.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Change {
    time: u64,
    crossing: u32,
    value: u32,
}

/// What the leader asks of a share. Each has an [`Answer`], but for the last.
#[derive(Clone, Serialize, Deserialize)]
enum Request {
    Check {
        digest: [u8; 32],
    },
    /// Runs up to the time `until`, but stops after a cycle that leaves one of the latest `stops`
    /// high, prints or halts.
    Run {
        until: u64,
        imports: Vec<Change>,
        /// Each port that the host has changed, with its bytes.
        inputs: Vec<(usize, Vec<u8>)>,
        stops: Option<Vec<usize>>,
    },
    /// For the bytes of its own outputs, in order.
    Read,
    /// With `record`, the bytes are a buffer of `room` bytes, which it fills with records of that size.
    Call {
        name: String,
        arguments: Vec<u64>,
        bytes: Vec<u8>,
        room: usize,
        record: Option<usize>,
    },
    AddClock {
        port: usize,
        cycles: u32,
        per: u32,
    },
    Redirect {
        name: std::ffi::CString,
        path: std::ffi::CString,
    },
    Leave,
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Done,
    Ran(Progress),
    /// A call's result, unless it threw, and its bytes.
    Bytes(Option<u64>, Vec<u8>),
}

#[derive(Serialize, Deserialize)]
struct Progress {
    /// For each cycle, whether all its members were then at rest.
    rests: Vec<bool>,
    exports: Vec<Change>,
    /// If the last cycle stopped it: its status, and what it printed.
    stop: Option<(Status, String)>,
}

fn send(processes: &dyn Processes, to: usize, message: &impl Serialize) {
    let bytes = postcard::to_stdvec(message).expect("a message is plain data");
    processes.send(to, &bytes);
}

fn receive<T: DeserializeOwned>(processes: &dyn Processes, from: usize) -> T {
    let message = postcard::from_bytes(&processes.receive(from));
    message.expect("every process runs the same version of rankwire")
}
