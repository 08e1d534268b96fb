//! Says why a system is at rest: who waits for whom, what did not match, and what would help.

mod cures;
mod engines;
mod near;
#[cfg(test)]
mod tests;
mod waits;
mod words;

use rankwire_protocol::{Context, Rank, Tag};
use rankwire_sim::trace::Mode;

use super::{Report, State};
use crate::firmware::{Call, Direction, Frame};
use crate::plan::MpeConfig;
pub(super) use engines::engine_hints;
pub use near::{Mismatch, NearMiss};

/// The causes of a deadlock.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deadlock {
    /// Each of these waits for the next, and the last for the first. It is one such cycle, or empty.
    pub cycle: Vec<Rank>,
    /// The ranks that wait for one that has exited, each with that one.
    pub abandoned: Vec<(Rank, Rank)>,
    /// The messages that no receive takes, and the receives that no message suits, by rank.
    pub unmatched: Vec<Unmatched>,
    /// The pairs of those that differ in one thing only.
    pub near_misses: Vec<NearMiss>,
}

/// A message without a receive, or the reverse.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unmatched {
    /// Which of the two.
    pub direction: Direction,
    /// Who started it.
    pub rank: Rank,
    /// The other rank, or `None` for any.
    pub peer: Option<Rank>,
    /// The tag, or `None` for any.
    pub tag: Option<Tag>,
    /// The communicator's context.
    pub context: Context,
    /// The length of a message, or the room of a receive.
    pub bytes: Option<u32>,
    /// The mode of a send.
    pub mode: Mode,
    /// How many like it the rank started in a row.
    pub count: usize,
    /// Where in the user's code, if that is known.
    pub site: Option<Frame>,
}

impl Unmatched {
    /// A loop that was unrolled has several addresses, and one line.
    fn likeness(&self) -> impl PartialEq + use<> {
        let envelope = (self.peer, self.tag, self.context, self.bytes);
        let place = self.site.as_ref().map(Frame::place);
        (self.direction, self.rank, envelope, self.mode, place)
    }
}

/// Completes the report of a deadlock. By rank, `alternatives` has the peers of a wait for any, and
/// `mpes` the buffers.
pub(super) fn explain(
    report: &mut Report,
    mut unmatched: Vec<Unmatched>,
    alternatives: &[Vec<Option<Rank>>],
    mpes: &[MpeConfig],
) {
    unmatched.sort_by_key(|it| it.rank);
    unmatched.dedup_by(|next, first| {
        let is_same = next.likeness() == first.likeness();
        first.count += usize::from(is_same);
        is_same
    });
    let graph = waits::Graph::new(&report.ranks, &unmatched, alternatives);
    let deadlock = Deadlock {
        cycle: graph.cycle(),
        abandoned: graph.abandoned(),
        near_misses: near::misses(&unmatched, &other_receives(report)),
        unmatched,
    };
    // An engine's hint is the whole story of the waits that it is part of.
    let is_explained = !report.hints.is_empty();
    let cures = cures::cures(&deadlock, &report.ranks, mpes, is_explained);
    report.hints.extend(cures);
    report.deadlock = Some(deadlock);
}

/// What probes and engines wait for, as if they were receives.
fn other_receives(report: &Report) -> Vec<Unmatched> {
    let mut receives = Vec::new();
    for rank in &report.ranks {
        let receive = |peer, tag, context| Unmatched {
            direction: Direction::Receive,
            rank: rank.rank,
            peer,
            tag,
            context,
            bytes: None,
            mode: Mode::Standard,
            count: 1,
            site: rank.backtrace.iter().find(|it| !it.library).cloned(),
        };
        let world = Context::default();
        match &rank.state {
            State::Blocked(wait) if wait.call == Call::Probe => {
                receives.push(receive(wait.peer, wait.tag, wait.context));
            }
            State::Waiting(waits) => {
                receives
                    .extend((waits.receiving.iter()).map(|it| receive(it.source, it.tag, world)));
            }
            State::Busy { receiving, .. } => {
                receives.extend(receiving.iter().map(|&it| receive(Some(it), None, world)));
            }
            _ => {}
        }
    }
    receives
}
