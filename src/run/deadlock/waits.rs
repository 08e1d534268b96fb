//! Who waits for whom.

use rankwire_protocol::collective::{self, PROCESSORS, WORLD};
use rankwire_protocol::{Key, Rank};

use super::Unmatched;
use crate::firmware::{Call, Direction};
use crate::run::{RankReport, State};

/// The ranks that could help one.
#[derive(Default)]
struct Needs {
    ranks: Vec<Rank>,
    /// So could every other.
    anyone: bool,
}

pub(super) struct Graph<'a> {
    ranks: &'a [RankReport],
    /// By rank.
    needs: Vec<Needs>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    New,
    OnPath,
    Barren,
}

impl<'a> Graph<'a> {
    pub(super) fn new(
        ranks: &'a [RankReport],
        unmatched: &[Unmatched],
        alternatives: &[Vec<Option<Rank>>],
    ) -> Self {
        let absent = absent_from_barrier(ranks);
        let needs = ranks.iter().zip(alternatives).map(|(report, any_of)| {
            let peers: Vec<Option<Rank>> = match &report.state {
                _ if is_in_general_barrier(report) && !absent.is_empty() => {
                    absent.iter().copied().map(Some).collect()
                }
                State::Blocked(wait) if wait.call == Call::WaitAny && !any_of.is_empty() => {
                    any_of.clone()
                }
                State::Blocked(wait)
                    if wait.direction == Direction::Send && wait.peer.is_none() =>
                {
                    let own = unmatched.iter().filter(|it| it.rank == report.rank);
                    let sends = own.filter(|it| it.direction == Direction::Send);
                    sends.map(|it| it.peer).collect()
                }
                State::Blocked(wait) => vec![wait.peer],
                State::Busy { receiving, sending } => {
                    (sending.iter().chain(receiving).copied().map(Some)).collect()
                }
                State::Waiting(waits) => (waits.sending.iter().copied().map(Some))
                    .chain(waits.receiving.iter().map(|it| it.source))
                    .collect(),
                _ => Vec::new(),
            };
            let exists = |peer: &Rank| (peer.get() as usize) < ranks.len();
            Needs {
                anyone: peers.contains(&None),
                ranks: peers.into_iter().flatten().filter(exists).collect(),
            }
        });
        let needs = needs.collect();
        Self { ranks, needs }
    }

    /// One without wildcards if there is one, since that is the more telling.
    pub(super) fn cycle(&self) -> Vec<Rank> {
        let search = |wildcards| {
            let (mut marks, mut path) = (vec![Mark::New; self.ranks.len()], Vec::new());
            let mut ranks = self.ranks.iter();
            ranks.find_map(|it| self.search(it.rank, wildcards, &mut marks, &mut path))
        };
        search(false).or_else(|| search(true)).unwrap_or_default()
    }

    /// An engine between messages is abandoned only if some processor waits for it.
    pub(super) fn abandoned(&self) -> Vec<(Rank, Rank)> {
        let has_exited = |rank: &Rank| matches!(self.of(*rank).state, State::Exited(_));
        let exited: Vec<_> = (self.ranks.iter().map(|it| it.rank).filter(has_exited)).collect();
        let is_last = exited.len() + 1 == self.ranks.len();
        let pairs = self
            .ranks
            .iter()
            .zip(&self.needs)
            .filter_map(|(it, needs)| {
                let named = needs.ranks.iter().copied().find(has_exited);
                let any = exited.first().copied().filter(|_| needs.anyone && is_last);
                let matters =
                    it.ram.is_some() || self.needs.iter().any(|n| n.ranks.contains(&it.rank));
                Some((it.rank, named.or(any).filter(|_| matters)?))
            });
        pairs.collect()
    }

    fn of(&self, rank: Rank) -> &RankReport {
        &self.ranks[rank.get() as usize]
    }

    fn search(
        &self,
        rank: Rank,
        wildcards: bool,
        marks: &mut [Mark],
        path: &mut Vec<Rank>,
    ) -> Option<Vec<Rank>> {
        let index = rank.get() as usize;
        match marks[index] {
            Mark::Barren => return None,
            Mark::OnPath => {
                return Some(path.iter().copied().skip_while(|&it| it != rank).collect());
            }
            Mark::New => marks[index] = Mark::OnPath,
        }
        path.push(rank);
        let Needs { ranks, anyone } = &self.needs[index];
        let others = if *anyone && wildcards {
            self.ranks
        } else {
            &[]
        };
        let others = others.iter().map(|it| it.rank).filter(|&it| it != rank);
        for next in ranks.iter().copied().chain(others) {
            if let Some(cycle) = self.search(next, wildcards, marks, path) {
                return Some(cycle);
            }
        }
        path.pop();
        marks[index] = Mark::Barren;
        None
    }
}

/// Whether it is in a barrier that every processor must join. The members of others are not known.
fn is_in_general_barrier(report: &RankReport) -> bool {
    let keys = [WORLD, PROCESSORS].map(|it| Key::parse(collective::encode(Call::Barrier, it)));
    matches!(report.state, State::Blocked(wait)
        if keys.iter().any(|key| (key.context, Some(key.tag)) == (wait.context, wait.tag)))
}

/// The processors that are not in such a barrier, if any is.
pub(super) fn absent_from_barrier(ranks: &[RankReport]) -> Vec<Rank> {
    let some_are = ranks.iter().any(is_in_general_barrier);
    let absent =
        (ranks.iter()).filter(|it| some_are && it.ram.is_some() && !is_in_general_barrier(it));
    absent.map(|it| it.rank).collect()
}
