//! Runs a system's Verilog with firmware in its processors, and says what happened.
//!
//! This module knows the ports of the generated top level, and nothing of plans or of what the
//! firmware means. A [`Simulation`] is advanced in slices of the caller's choosing, which do not
//! affect the result. Within a slice, control leaves C++ only for a cycle in which a rank prints or
//! exits, a kernel finishes a message, or the system comes to rest.

mod core;
mod engine;
mod host;
mod lines;
mod settings;
mod simulation;
mod span;
mod taps;
mod top;

use std::path::PathBuf;
use std::{fmt, io};

use rankwire_protocol::{Rank, Tag};

pub use self::core::{Core, Hit, OPERANDS, Operand, Spent, Watchpoint};
pub use host::{Asked, Host, Ram};
pub use lines::{LONGEST_LINE, Lines};
pub use settings::{Noise, Settings, Waves};
pub use simulation::{GRACE, Simulation};
pub use span::Span;
pub use taps::{Amount, Link, TAPS_CPP, Traffic};

use crate::verilated;

/// A time since reset, or a duration, in clock cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cycles(pub u64);

/// Groups the digits in threes.
impl fmt::Display for Cycles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.0.to_string();
        let groups = digits.as_bytes().rchunks(3).rev();
        let groups: Vec<_> = groups.map(String::from_utf8_lossy).collect();
        f.pad(&groups.join(","))
    }
}

/// What stands at one rank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tile {
    /// A soft processor.
    Processor {
        /// The size of its RAM, in bytes.
        memory: u32,
        /// What the RAM holds from address 0. The rest is zero.
        image: Vec<u8>,
    },
    /// A built-in engine.
    Engine,
    /// A user's kernel in its shell.
    Kernel {
        /// If it has a clock of its own: its cycles, and the system's in the same time.
        clock: Option<(u32, u32)>,
        /// The files that it opens, by the names that it gives.
        files: Vec<(String, PathBuf)>,
    },
    /// A shell whose streams are ports of the top level.
    External,
}

/// One of a processor's two outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Out,
    /// Standard error.
    Error,
}

/// Receives what the ranks print, and trades arrays with them.
pub trait Console {
    /// Takes a whole line with its newline, or a piece of one that is longer than
    /// [`LONGEST_LINE`]. An error ends the run.
    fn print(&mut self, rank: Rank, stream: Stream, text: &[u8]) -> io::Result<()>;

    /// Takes what kernels have printed, with `$display` and its kin.
    fn display(&mut self, _text: &str) {}

    /// A user's kernel took the last word of a message, at the edge that made the time `cycles`.
    fn delivered(&mut self, _rank: Rank, _cycles: Cycles) {}

    /// The bytes for the program's next call of `rankwire_firmware::host::read`.
    fn supply(&mut self, _rank: Rank) -> Option<Vec<u8>> {
        None
    }

    /// Takes those of a call of `rankwire_firmware::host::write`.
    fn collect(&mut self, _rank: Rank, _array: Vec<u8>) {}
}

/// Why a simulation goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every processor has exited with status 0.
    Finished,
    /// This processor has exited with another status, or this engine has a [`Fault`]. Of several in
    /// one cycle, it is the lowest.
    Failed(Rank),
    /// This rank has received a packet that breaks the wire format.
    Malformed(Rank),
    /// A rule was broken at one of this rank's ports, at most 4,096 cycles ago. Only here does the
    /// time depend on the caller's slices.
    Breach(Rank),
    /// The link between devices that has this number gets no answer.
    DeadLink(usize),
    /// Everything is at rest, and some processor has not exited.
    Deadlock,
}

/// What an engine's kernel is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Engine {
    /// It holds part of a round.
    pub busy: bool,
    /// The inputs, by index, on which it waits for a message or for more of one.
    pub waiting_to_receive: Vec<usize>,
    /// The outputs, by index, on which it waits for its message to be taken.
    pub waiting_to_send: Vec<usize>,
    /// The inputs, by index, that have a receive which the kernel issued, with its source and tag.
    /// `None` is a wildcard that is still open.
    pub issued: Vec<(usize, Option<Rank>, Option<Tag>)>,
    /// The outputs, by index, whose destination the kernel gives, with that of the latest send.
    pub addressed: Vec<(usize, Rank)>,
    /// All is at rest, except perhaps a user's kernel.
    pub quiet: bool,
    /// How it failed, if it has.
    pub fault: Option<Fault>,
}

/// How a user's engine fails a run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It raised its `error` output.
    #[error("raised its kernel's `error`")]
    Error,
    /// It named a rank that does not exist.
    #[error("named a rank that does not exist")]
    BadRank,
    /// It called `$error` or `$fatal`, or broke an assertion, at this place and with these words.
    #[error("stopped at {0}")]
    Assertion(String),
}

/// Why a simulation could not start, or broke off.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The wave file cannot be written.
    #[error(transparent)]
    Model(#[from] verilated::Error),
    /// The model stopped itself.
    #[error(transparent)]
    Halted(#[from] verilated::Halt),
    /// The [`Console`] refused a line.
    #[error("cannot write the ranks' output: {0}")]
    Output(#[from] io::Error),
}
