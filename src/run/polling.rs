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
    /// When a rank was last seen at work. `None` after the warning.
    worked: Option<Cycles>,
}

impl Watch {
    pub(super) fn new(ranks: usize) -> Self {
        Self {
            polls: vec![0; ranks],
            worked: Some(Cycles(0)),
        }
    }

    /// Takes one sample. A rank that computes between polls for longer than samples are apart
    /// counts as working.
    pub(super) fn look(&mut self, system: &System, simulation: &mut Simulation) -> Option<Warning> {
        let (since, now) = (self.worked?, simulation.cycles());
        let mut ranks = Vec::new();
        for (rank, _) in system.plan().ranks() {
            if simulation.is_at_rest(rank) {
                continue;
            }
            if !self.gets_nowhere(rank, system, simulation) {
                self.worked = Some(now);
                return None;
            }
            ranks.push(rank);
        }
        if ranks.is_empty() || now.0 - since.0 < PATIENCE.0 {
            return None;
        }
        self.worked = None;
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
