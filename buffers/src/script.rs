//! What each rank is to do under a plan: as the plan's file has it, and as the firmware does.

use rankwire_protocol::PACKET_BYTES;
use rankwire_protocol::script::{self as cue, Cue, Entry};
use rankwire_sim::trace::Mode;
use serde::{Deserialize, Serialize};

use crate::read::Action;
use crate::{Analysis, Plan};

/// The longest loop that is written only once.
const LONGEST_LOOP: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Send,
    Isend,
    Ssend,
    Issend,
    Recv,
    Irecv,
    Collective,
}

/// Something that a rank starts, its peer and its tag, where `None` is a wildcard, and whether the
/// plan counts on a buffer for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Call(Kind, Option<u16>, Option<u32>, bool);

impl Call {
    pub(crate) fn peer(self) -> Option<usize> {
        self.1.map(usize::from)
    }
}

/// For each event of each rank, what it starts.
pub(crate) fn calls(analysis: &Analysis) -> Vec<Vec<Vec<Call>>> {
    let graph = &analysis.graph;
    let ranks = graph.trace.programs.iter().zip(&graph.message_of);
    let calls = ranks.map(|(program, message_of)| {
        let mut events = vec![Vec::new(); program.lines.len()];
        for &(event, action) in &program.steps {
            let call = match action {
                Action::Start(number) => {
                    let (half, message) =
                        (program.halves[number as usize], message_of[number as usize]);
                    let kinds = match (half.is_send, half.mode) {
                        (true, Mode::Synchronous) => [Kind::Issend, Kind::Ssend],
                        (true, _) => [Kind::Isend, Kind::Send],
                        (false, _) => [Kind::Irecv, Kind::Recv],
                    };
                    let peer = half
                        .peer
                        .filter(|_| !half.any_source)
                        .map(|it| it.get() as u16);
                    let is_buffered =
                        half.is_send && message.is_some_and(|it| analysis.is_buffered(it));
                    Call(
                        kinds[usize::from(half.blocks)],
                        peer,
                        half.tag.map(|it| it.get()),
                        is_buffered,
                    )
                }
                Action::Collective(_) => Call(Kind::Collective, None, None, false),
                Action::Wait(_) | Action::Probe(_) => continue,
            };
            events[event as usize].reserve_exact(1);
            events[event as usize].push(call);
        }
        events
    });
    calls.collect()
}

fn entry(cue: Cue, number: u32) -> Entry {
    cue.entry(0, number)
}

impl Plan {
    /// That by which the firmware library holds `rank` to this plan, and inserts its barriers.
    /// A rank that the plan lacks only joins those.
    #[doc(hidden)]
    pub fn script(&self, rank: usize) -> Vec<Entry> {
        let count = self.barriers.first().map_or(0, Vec::len);
        let barriers = self
            .barriers
            .get(rank)
            .cloned()
            .unwrap_or_else(|| vec![0; count]);
        let Some(calls) = &self.calls else {
            return unchecked(&barriers);
        };
        let (mut entries, mut barriers) = (Vec::new(), barriers.into_iter().peekable());
        for (event, calls) in (0..).zip(calls.get(rank).into_iter().flatten()) {
            while barriers.next_if_eq(&event).is_some() {
                entries.push(entry(Cue::Barrier, 0));
            }
            entries.extend(calls.iter().map(|&call| self.entry(call)));
        }
        entries.extend(barriers.map(|_| entry(Cue::Barrier, 0)));
        let mut entries = fold_loops(&entries);
        entries.push(entry(Cue::End, 0));
        entries
    }

    fn entry(&self, call @ Call(kind, peer, tag, is_buffered): Call) -> Entry {
        let [word, _] = entry(
            match kind {
                Kind::Send | Kind::Isend | Kind::Ssend | Kind::Issend => Cue::Send,
                Kind::Recv | Kind::Irecv => Cue::Receive,
                Kind::Collective => Cue::Collective,
            },
            0,
        );
        let room = call.peer().and_then(|peer| self.eager.get(peer).copied());
        let word = word
            | cue::PEER.put(peer.unwrap_or(0).into())
            | cue::BLOCKS.flag(matches!(kind, Kind::Send | Kind::Ssend | Kind::Recv))
            | cue::SYNCHRONOUS_OR_ANY_SOURCE
                .flag(matches!(kind, Kind::Ssend | Kind::Issend) || peer.is_none())
            | cue::ANY_TAG.flag(tag.is_none())
            | cue::BUFFERED.flag(is_buffered)
            | cue::ROOM.put(u32::from(is_buffered) * room.unwrap_or(PACKET_BYTES));
        [word, tag.unwrap_or(0)]
    }
}

/// The script of a plan without `calls`, in which each call that starts something is an event.
fn unchecked(barriers: &[u32]) -> Vec<Entry> {
    let (mut entries, mut done) = (Vec::new(), 0);
    for &events in barriers {
        if events > done {
            entries.extend([entry(Cue::Any, 0), repeat(1, events - done - 1)]);
        }
        entries.push(entry(Cue::Barrier, 0));
        done = events;
    }
    entries.push(entry(Cue::Free, 0));
    entries
}

fn repeat(entries: usize, more_times: u32) -> Entry {
    Cue::Repeat.entry(cue::PEER.put(entries as u32), more_times)
}

/// Writes each loop once, so that a script takes little of a rank's RAM.
fn fold_loops(mut entries: &[Entry]) -> Vec<Entry> {
    let mut folded = Vec::new();
    while !entries.is_empty() {
        let more_times = |period: usize| {
            let turns = entries.chunks_exact(period).skip(1);
            turns.take_while(|turn| **turn == entries[..period]).count()
        };
        let loops =
            (1..=LONGEST_LOOP.min(entries.len())).map(|period| (period, more_times(period)));
        let best = loops.rev().max_by_key(|(period, more)| period * more);
        let (period, more) = best
            .filter(|(period, more)| period * more > 1)
            .unwrap_or((1, 0));
        folded.extend(&entries[..period]);
        folded.extend((more > 0).then(|| repeat(period, more as u32)));
        entries = &entries[period * (more + 1)..];
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_written_once() {
        let [a, b, c] = [1, 2, 3].map(|tag| entry(Cue::Send, tag));
        let entries = [&[c][..], &[a, b].repeat(1000), &[a]].concat();
        assert_eq!(fold_loops(&entries), [c, a, b, repeat(2, 999), a]);
    }
}
