//! Passes on what boards' ranks print, until they say how their run has ended.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use rankwire_protocol::Rank;
use rankwire_protocol::boot::{PANIC_STATUS, TRAP_STATUS};
use rankwire_protocol::codes::Topic;
use rankwire_sim::cosim::Lines;

use super::wire::Bulletin;
use super::{Connection, Error};
use crate::Plan;
use crate::run::{Console, Fault, State, Stream};

/// A link must have been dead for so long, since the board at its other end may start later.
const PATIENCE: Duration = Duration::from_secs(2);
/// How often a silent line is left for a look at the time.
const GLANCE: Duration = Duration::from_millis(50);

/// How a run on a board has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// Every processor has exited with status 0.
    Finished,
    /// This rank has ended in another way.
    Failed(Rank, State),
    /// No rank can go on.
    Deadlock,
    /// The link between devices that has this name gets no answer.
    DeadLink(String),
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
            Self::DeadLink(name) => write!(f, "failed: the link {name} is dead"),
        }
    }
}

/// Boards whose programs have been started, each with its plan.
#[derive(Debug)]
pub(crate) struct Running(pub(super) Vec<(Connection, Plan)>);

/// What the board with this number has said.
type News = (usize, Result<Bulletin, Error>);

impl Running {
    /// Gives `console` each line as it comes, for as long as the run lasts.
    pub(crate) fn follow(self, console: &mut dyn Console) -> Result<Ending, Error> {
        let (connections, plans): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
        let ranks = plans.first().map_or(0, |plan| plan.world().len());
        let mut streams = [Stream::Out, Stream::Error].map(|it| Lines::new(it, ranks));
        let (is_over, (sender, news)) = (&AtomicBool::new(false), mpsc::channel());
        let ending = thread::scope(|scope| {
            for (board, mut connection) in connections.into_iter().enumerate() {
                let sender = sender.clone();
                scope.spawn(move || {
                    while !is_over.load(Ordering::Relaxed) {
                        let heard = connection.next(Instant::now() + GLANCE).transpose();
                        _ = heard.map(|heard| sender.send((board, heard)));
                    }
                });
            }
            let ending = listen(&plans, &news, &mut streams, console);
            is_over.store(true, Ordering::Relaxed);
            ending
        });
        for rank in (0..ranks as u32).map(Rank::from_bits) {
            for lines in &mut streams {
                lines.close(rank, console).map_err(Error::Output)?;
            }
        }
        ending
    }
}

fn listen(
    plans: &[Plan],
    news: &Receiver<News>,
    [out, error]: &mut [Lines; 2],
    console: &mut dyn Console,
) -> Result<Ending, Error> {
    let has_processors = |plan: &Plan| plan.processor_ranks().next().is_some();
    let mut unfinished: Vec<_> = plans.iter().map(has_processors).collect();
    // By name and board.
    let mut dead_since = BTreeMap::<(&str, usize), Instant>::new();
    loop {
        if let Some(((name, _), _)) = dead_since.iter().find(|(_, it)| it.elapsed() > PATIENCE) {
            return Ok(Ending::DeadLink((*name).into()));
        }
        let Ok((board, heard)) = news.recv_timeout(GLANCE) else {
            continue;
        };
        let plan = &plans[board];
        let Bulletin { topic, rank, value } = heard.map_err(|error| error.on(plan))?;
        // Noise on the line may name any rank, and any link.
        if rank.get() as usize >= plan.world().len() {
            continue;
        }
        let link = || Some((&*plan.outer_links().nth(value.into())?.0.name, board));
        let failed = |state| Ok(Ending::Failed(rank, state));
        match topic {
            Topic::Out => out.push(rank, value, console).map_err(Error::Output)?,
            Topic::Error => error.push(rank, value, console).map_err(Error::Output)?,
            Topic::Accepted | Topic::Damaged | Topic::Refused => {}
            Topic::LinkDead => dead_since.extend(link().map(|link| (link, Instant::now()))),
            Topic::LinkAlive => _ = link().map(|link| dead_since.remove(&link)),
            Topic::Finished => {
                unfinished[board] = false;
                if !unfinished.contains(&true) {
                    return Ok(Ending::Finished);
                }
            }
            Topic::Exited => return failed(State::Exited(value)),
            Topic::KernelError => return failed(State::Faulted(Fault::Error)),
            Topic::BadRank => return failed(State::Faulted(Fault::BadRank)),
            Topic::Malformed => return failed(State::Malformed),
            Topic::Deadlock => return Ok(Ending::Deadlock),
        }
    }
}
