//! Passes on what a board's ranks print, until it says how their run has ended.

use std::fmt;
use std::time::{Duration, Instant};

use rankwire_protocol::Rank;
use rankwire_protocol::boot::{PANIC_STATUS, TRAP_STATUS};
use rankwire_protocol::codes::Topic;
use rankwire_sim::cosim::Lines;

use super::wire::Bulletin;
use super::{Connection, Error};
use crate::run::{Console, Fault, State, Stream};

/// How a run on a board has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Every processor has exited with status 0.
    Finished,
    /// This rank has ended in another way.
    Failed(Rank, State),
    /// No rank can go on.
    Deadlock,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finished => write!(f, "finished"),
            Self::Failed(rank, state) => {
                write!(f, "failed: rank {rank} {state}")?;
                match state {
                    State::Exited(PANIC_STATUS) => write!(f, ", as after a panic"),
                    State::Exited(TRAP_STATUS) => write!(f, ", as after a trap"),
                    _ => Ok(()),
                }
            }
            Self::Deadlock => write!(f, "deadlock: no rank can go on"),
        }
    }
}

/// A board whose programs have been started.
#[derive(Debug)]
pub struct Running {
    connection: Connection,
    ranks: usize,
}

impl Running {
    pub(super) fn new(connection: Connection, ranks: usize) -> Self {
        Self { connection, ranks }
    }

    /// Gives `console` each line as it comes, for as long as the run lasts.
    pub fn follow(mut self, console: &mut dyn Console) -> Result<Ending, Error> {
        let mut streams = [Stream::Out, Stream::Error].map(|it| Lines::new(it, self.ranks));
        let ending = self.listen(&mut streams, console);
        for rank in (0..self.ranks as u32).map(Rank::from_bits) {
            for lines in &mut streams {
                lines.close(rank, console).map_err(Error::Output)?;
            }
        }
        ending
    }

    fn listen(
        &mut self,
        [out, error]: &mut [Lines; 2],
        console: &mut dyn Console,
    ) -> Result<Ending, Error> {
        loop {
            let bulletin = (self.connection).next(Instant::now() + Duration::from_hours(1))?;
            // Noise on the line may name any rank.
            let known = bulletin.filter(|it| (it.rank.get() as usize) < self.ranks);
            let Some(Bulletin { topic, rank, value }) = known else {
                continue;
            };
            let failed = |state| Ok(Ending::Failed(rank, state));
            let printed = match topic {
                Topic::Out => out.push(rank, value, console),
                Topic::Error => error.push(rank, value, console),
                Topic::Accepted | Topic::Damaged | Topic::Refused => Ok(()),
                Topic::Finished => return Ok(Ending::Finished),
                Topic::Exited => return failed(State::Exited(value)),
                Topic::KernelError => return failed(State::Faulted(Fault::Error)),
                Topic::BadRank => return failed(State::Faulted(Fault::BadRank)),
                Topic::Malformed => return failed(State::Malformed),
                Topic::Deadlock => return Ok(Ending::Deadlock),
            };
            printed.map_err(Error::Output)?;
        }
    }
}
