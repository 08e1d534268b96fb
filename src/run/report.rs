//! What happened in a run. Equal inputs give equal reports.

use rankwire_protocol::Rank;

use super::{Breach, Cycles, Deadlock, Fault, Profile, Span, Traffic};
use crate::Size;
use crate::firmware::{Frame, Trap, Wait};
use crate::plan::{Kind, Pattern};

/// How a run ended, and where that left each rank.
///
/// Displaying it gives the summary that `rankwire run` prints, and serialising it gives `--report`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// When, counted from reset.
    pub cycles: Cycles,
    /// Every rank, from rank 0 on.
    pub ranks: Vec<RankReport>,
    /// Likely cures for a deadlock.
    pub hints: Vec<String>,
    /// What the ranks sent and received.
    pub traffic: Traffic,
    /// One for each time that the programs called `rankwire_firmware::host::measured`.
    pub spans: Vec<Span>,
    /// The broken rule that failed the run, under [`Options::check`](super::Options::check).
    pub breach: Option<Breach>,
    /// The name of the link between devices that failed it.
    pub dead_link: Option<String>,
    /// The causes of a deadlock.
    pub deadlock: Option<Deadlock>,
    /// Where the cycles went, if [`Options::profile`](super::Options::profile) asks.
    pub profile: Option<Profile>,
}

impl Report {
    /// One that has no more than this.
    pub(super) fn new(outcome: Outcome, cycles: Cycles, ranks: Vec<RankReport>) -> Self {
        Self {
            outcome,
            cycles,
            ranks,
            hints: Vec::new(),
            deadlock: None,
            profile: None,
            traffic: Traffic::default(),
            spans: Vec::new(),
            breach: None,
            dead_link: None,
        }
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Every processor exited with status 0.
    Finished,
    /// This rank was the first to fail. Its [`State`], or the [`Report::breach`], says how.
    Failed(Rank),
    /// The [`Report::dead_link`] sent again and again, and had no answer.
    DeadLink,
    /// Everything came to rest before every processor had exited.
    Deadlock,
    /// It was still going at [`Options::max_cycles`](super::Options::max_cycles).
    CycleLimit,
    /// Its [`Observer`](super::Observer) stopped it.
    Interrupted,
}

impl Outcome {
    /// Its name in a JSON report.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Failed(_) | Self::DeadLink => "failed",
            Self::Deadlock => "deadlock",
            Self::CycleLimit => "cycle-limit",
            Self::Interrupted => "interrupted",
        }
    }
}

/// One rank at the end of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RankReport {
    /// Its number.
    pub rank: Rank,
    /// What sort of tile it is.
    pub kind: Kind,
    /// What it was doing.
    pub state: State,
    /// When its program ended, if it did.
    pub ended: Option<Cycles>,
    /// Its RAM, if it is a processor.
    pub ram: Option<Ram>,
    /// The open calls of a program that has not exited, innermost first.
    pub backtrace: Vec<Frame>,
}

/// A processor's use of its RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ram {
    /// The size of the RAM.
    pub size: Size,
    /// What it needed: all but the longest stretch that was never written.
    pub peak: Size,
}

/// What a rank was doing at the end of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Its program exited with this status.
    Exited(u8),
    /// Its program panicked, and wrote why to standard error.
    Panicked,
    /// Its program met a fault, in the function of this name if the executable has symbols.
    Trapped(Trap, Option<String>),
    /// Its program was in a blocking call.
    Blocked(Wait),
    /// Its processor slept, outside any call of the firmware library.
    Asleep(Place),
    /// Its processor was at work.
    Running(Place),
    /// The engine held no part of a round.
    Idle,
    /// The engine was in the middle of a round.
    Busy {
        /// The ranks from which it needed more.
        receiving: Vec<Rank>,
        /// The ranks that had yet to take what it sends.
        sending: Vec<Rank>,
    },
    /// A user's engine could not go on without other ranks.
    Waiting(Waits),
    /// A user's engine failed the run.
    Faulted(Fault),
    /// It received a packet that breaks the wire format.
    Malformed,
}

/// What stands at the ports of a user's engine.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waits {
    /// The receives for which it has no word.
    pub receiving: Vec<Pattern>,
    /// The ranks that have yet to take what it sends.
    pub sending: Vec<Rank>,
    /// The receives whose next word its kernel does not take.
    pub unread: Vec<Pattern>,
}

/// A place in a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The address of an instruction.
    pub pc: u32,
    /// The function that holds it, if the executable has symbols.
    pub function: Option<String>,
}
