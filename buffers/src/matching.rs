//! Pairs sends with receives, by MPI's rules.
//!
//! A recorded trace says what each receive matched. One that was typed may leave a wildcard open, so
//! the ranks are played in an order that could happen, with a buffer for every message.

use std::collections::{BTreeMap, VecDeque};

use rankwire_protocol::{Rank, Tag};

use crate::read::{Action, Half, Trace};

/// A rank, and the place of one of its halves.
pub(crate) type Id = (usize, u32);

/// A context, a source and a tag.
type Key = (u8, Option<Rank>, Option<Tag>);
/// The halves that wait at one rank, each with the time at which it came.
type Queues = BTreeMap<Key, VecDeque<(usize, Id)>>;

struct Matcher<'a> {
    trace: &'a Trace,
    /// By rank.
    unexpected: Vec<Queues>,
    posted: Vec<Queues>,
    partners: Vec<Vec<Option<Id>>>,
    /// The next step of each rank.
    at: Vec<usize>,
    time: usize,
}

/// For each half of each rank, its other half, if it has one.
pub(crate) fn partners(trace: &Trace) -> Vec<Vec<Option<Id>>> {
    let ranks = trace.programs.len();
    let mut matcher = Matcher {
        trace,
        unexpected: vec![Queues::new(); ranks],
        posted: vec![Queues::new(); ranks],
        partners: (trace.programs.iter().map(|it| vec![None; it.halves.len()])).collect(),
        at: vec![0; ranks],
        time: 0,
    };
    // If that hangs, the rest is still paired, so that the hang can be told from a missing half.
    for waits in [true, false] {
        let mut pending = VecDeque::from_iter(0..ranks);
        while let Some(rank) = pending.pop_front() {
            matcher.play(rank, waits, &mut pending);
        }
    }
    matcher.partners
}

fn take_oldest(queues: &mut Queues, keys: impl IntoIterator<Item = Key>) -> Option<Id> {
    let fronts = keys
        .into_iter()
        .filter_map(|key| Some((queues.get(&key)?.front()?.0, key)));
    let (_, key) = fronts.min()?;
    let queue = queues.get_mut(&key)?;
    let (_, id) = queue.pop_front()?;
    if queue.is_empty() {
        queues.remove(&key);
    }
    Some(id)
}

impl Matcher<'_> {
    /// Runs a rank until it `waits` for a receive, and adds those to `woken` that it sends to.
    fn play(&mut self, rank: usize, waits: bool, woken: &mut VecDeque<usize>) {
        let program = &self.trace.programs[rank];
        while let Some(&(_, action)) = program.steps.get(self.at[rank]) {
            match action {
                Action::Start(number) if !program.halves[number as usize].is_alone => {
                    woken.extend(self.start((rank, number), &program.halves[number as usize]));
                }
                Action::Wait(number) if waits && self.partners[rank][number as usize].is_none() => {
                    let half = &program.halves[number as usize];
                    if !half.is_send && !half.is_alone {
                        return;
                    }
                }
                _ => {}
            }
            self.at[rank] += 1;
        }
    }

    /// Returns the rank whose receive it has matched, if it is a send that has.
    fn start(&mut self, id: Id, half: &Half) -> Option<usize> {
        let Half {
            context, peer, tag, ..
        } = *half;
        self.time += 1;
        let (found, queues, key) = match peer.filter(|_| half.is_send) {
            Some(to) => {
                let (to, from) = (to.get() as usize, Some(Rank::from_bits(id.0 as u32)));
                let patterns = [(from, tag), (from, None), (None, tag), (None, None)];
                let found = take_oldest(
                    &mut self.posted[to],
                    patterns.map(|(from, tag)| (context, from, tag)),
                );
                (found, &mut self.unexpected[to], (context, from, tag))
            }
            None => {
                let (waiting, key) = (&mut self.unexpected[id.0], (context, peer, tag));
                let last = (context, peer.or(Some(Rank::MAX)), tag.or(Some(Tag::MAX)));
                let keys = waiting.range(key..=last).map(|(&key, _)| key);
                let keys: Vec<_> = keys.filter(|key| tag.is_none() || key.2 == tag).collect();
                (take_oldest(waiting, keys), &mut self.posted[id.0], key)
            }
        };
        let Some(other) = found else {
            queues.entry(key).or_default().push_back((self.time, id));
            return None;
        };
        self.partners[id.0][id.1 as usize] = Some(other);
        self.partners[other.0][other.1 as usize] = Some(id);
        half.is_send.then_some(other.0)
    }
}
