//! Notices a system that never rests, and yet seems to get nowhere.
//!
//! That is no certain deadlock, since a rank may stop polling of its own accord.

use std::fmt;

use rankwire_protocol::Rank;
use rankwire_sim::cosim::Simulation;

use super::examine::ram;
use super::{Cycles, System};
use crate::prose::listed;

/// How long every rank must have rested, polled in vain or spun.
const PATIENCE: Cycles = Cycles(250_000);

/// `jal x0, 0`, which is what `loop {}` becomes.
const JUMP_TO_SELF: u32 = 0x0000_006F;

/// Something that is probably wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// These ranks test, probe or spin in vain, and every other is at rest.
    Polling {
        /// The ranks that are not at rest.
        ranks: Vec<Rank>,
        /// The time from which that is known.
        since: Cycles,
    },
    /// Nothing moves, but these ranks' kernels have no `idle` by which to say that they rest.
    Undeclared {
        /// The ranks.
        ranks: Vec<Rank>,
        /// The time from which that is known.
        since: Cycles,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ranks, since) = match self {
            Self::Polling { ranks, since } => (ranks, since),
            Self::Undeclared { ranks, since } => {
                let ranks = listed(ranks.iter().map(|rank| format!("rank {rank}")), "and");
                return write!(
                    f,
                    "this may be a deadlock: no message has moved since cycle {since}; an `idle` \
                     output on the kernel of {ranks} would let one be reported, and --max-cycles \
                     ends the run"
                );
            }
        };
        let (noun, verb) = match ranks.len() {
            1 => ("rank", "seems"),
            _ => ("ranks", "seem"),
        };
        write!(
            f,
            "{noun} {} {verb} to poll or spin for ever: nothing else has happened since cycle \
             {since}; a blocking call would let a deadlock be reported, and --max-cycles ends the run",
            listed(ranks, "and")
        )
    }
}

/// Warns at most once a run.
pub(super) struct Watch {
    /// By rank: its count of fruitless polls when it was last looked at.
    polls: Vec<u32>,
    /// When a rank was last seen at work.
    worked: Cycles,
    /// The ranks that were neither at work, at rest nor asleep at the last look.
    idle: Vec<Rank>,
    /// When a rank was last seen waiting for the clock, after which it may well do something.
    slept: Cycles,
    has_warned: bool,
}

impl Watch {
    pub(super) fn new(ranks: usize) -> Self {
        Self {
            polls: vec![0; ranks],
            worked: Cycles(0),
            idle: Vec::new(),
            slept: Cycles(0),
            has_warned: false,
        }
    }

    /// Takes one sample. A rank that computes between polls for longer than samples are apart
    /// counts as working.
    pub(super) fn look(&mut self, system: &System, simulation: &mut Simulation) -> Option<Warning> {
        let now = simulation.cycles();
        self.idle.clear();
        for (rank, _) in system.plan().ranks() {
            if simulation.is_at_rest(rank) {
                continue;
            }
            if (system.program(rank)).is_some_and(|it| it.alarm(ram(simulation, rank)).is_some()) {
                self.slept = now;
            } else if self.gets_nowhere(rank, system, simulation) {
                self.idle.push(rank);
            } else {
                self.worked = now;
                return None;
            }
        }
        let (since, ranks) = (self.worked.max(self.slept), &self.idle);
        if self.has_warned || ranks.is_empty() || now.0 - since.0 < PATIENCE.0 {
            return None;
        }
        self.has_warned = true;
        let (ranks, engines): (Vec<_>, _) =
            (ranks.iter()).partition(|&&rank| system.program(rank).is_some());
        Some(match ranks.is_empty() {
            true => Warning::Undeclared {
                ranks: engines,
                since,
            },
            false => Warning::Polling { ranks, since },
        })
    }

    /// Whether no rank was at work at the last look, nor for `long` before it if any is idle.
    pub(super) fn has_only_waited(&self, now: Cycles, long: Cycles) -> bool {
        self.worked < now && (self.idle.is_empty() || now.0 - self.worked.0 >= long.0)
    }

    fn gets_nowhere(&mut self, rank: Rank, system: &System, simulation: &mut Simulation) -> bool {
        let Some(program) = system.program(rank) else {
            let socket = system.kernels().socket(rank);
            return socket.is_some_and(|socket| !socket.has(None, "idle"))
                && simulation.engine(rank).quiet;
        };
        let polls = program.polls(ram(simulation, rank));
        let before = std::mem::replace(&mut self.polls[rank.get() as usize], polls);
        let mut instruction = [0; 4];
        polls > before
            || simulation.read(rank, simulation.pc(rank), &mut instruction)
                && u32::from_le_bytes(instruction) == JUMP_TO_SELF
    }
}
