//! Tries every schedule of a small program. It shares nothing with the planner.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::json;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// Of the message with this number, which is also its tag.
    Send(usize),
    AwaitSend(usize),
    Post(usize),
    AwaitReceive(usize),
    Barrier,
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// Each rank's events, and the steps of each.
    events: Vec<Vec<Vec<Step>>>,
    /// Each message's sender and receiver, and whether it is synchronous.
    messages: Vec<(usize, usize, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fate {
    Unsent,
    Travelling,
    Buffered,
    /// It found no buffer free, and waits for its receive.
    Waiting,
    Matched,
}

impl Program {
    /// One that ends if it has buffers enough, unless a synchronous send prevents that.
    pub(crate) fn random(rng: &mut Rng) -> Self {
        let (ranks, count, is_plain) = (rng.usize(2..=4), rng.usize(2..=6), rng.bool());
        let peers = |rng: &mut Rng, from: usize| match rng.u8(..12) {
            0 => from,
            _ => (from + rng.usize(1..ranks)) % ranks,
        };
        let (mut messages, mut timed) = (Vec::new(), Vec::new());
        for number in 0..count {
            let from = if number < ranks {
                number
            } else {
                rng.usize(..ranks)
            };
            let (to, sent) = (peers(rng, from), rng.u32(..100));
            let received = sent + rng.u32(1..100);
            messages.push((from, to, !is_plain && rng.u8(..8) == 0));
            let (send, post) = (
                [Step::Send(number), Step::AwaitSend(number)],
                [Step::Post(number), Step::AwaitReceive(number)],
            );
            for (rank, steps, times) in [
                (from, send, [sent, sent + rng.u32(1..60)]),
                (to, post, [rng.u32(..received), received]),
            ] {
                match is_plain || rng.u8(..3) > 0 {
                    true => timed.push((times[usize::from(steps == post)], rank, steps.to_vec())),
                    false => timed.extend([0, 1].map(|k| (times[k], rank, vec![steps[k]]))),
                }
            }
        }
        if !is_plain && rng.u8(..4) == 0 {
            let time = rng.u32(..150);
            timed.extend((0..ranks).map(|rank| (time, rank, vec![Step::Barrier])));
        }
        timed.sort_by_key(|(time, _, steps)| (*time, steps[0] == Step::Barrier));
        let last = timed.iter().map(|&(_, rank, _)| rank).max().unwrap();
        let mut events = vec![Vec::new(); last + 1];
        (timed.into_iter()).for_each(|(_, rank, steps)| events[rank].push(steps));
        Self { events, messages }
    }

    pub(crate) fn ranks(&self) -> usize {
        self.events.len()
    }

    pub(crate) fn trace(&self) -> String {
        let line = |rank: usize, steps: &[Step]| {
            let (op, number) = match *steps {
                [Step::Send(it), _] => ("send", it),
                [Step::Post(it), _] => ("recv", it),
                [Step::Send(it)] => ("isend", it),
                [Step::Post(it)] => ("irecv", it),
                [Step::AwaitSend(it) | Step::AwaitReceive(it)] => ("wait", it),
                _ => return json!({ "rank": rank, "op": "barrier" }),
            };
            let (from, to, is_synchronous) = self.messages[number];
            let sends = matches!(steps[0], Step::Send(_) | Step::AwaitSend(_));
            json!({
                "rank": rank, "op": op, "peer": if sends { to } else { from }, "tag": number, "bytes": 4,
                "request": 2 * number + usize::from(sends),
                "mode": if is_synchronous { "synchronous" } else { "standard" },
            })
        };
        let ranks = self.events.iter().enumerate().rev();
        let lines = ranks.flat_map(|(rank, events)| events.iter().map(move |it| (rank, it)));
        lines
            .map(|(rank, steps)| format!("{}\n", line(rank, steps)))
            .collect()
    }

    pub(crate) fn with_barriers(&self, barriers: &[Vec<u32>]) -> Self {
        let mut program = self.clone();
        for (events, barriers) in program.events.iter_mut().zip(barriers) {
            (barriers.iter().rev()).for_each(|&at| events.insert(at as usize, vec![Step::Barrier]));
        }
        program
    }

    /// The most buffers that each rank ever uses, unless a schedule hangs.
    pub(crate) fn explore(&self, buffers: &[u32]) -> Option<Vec<u32>> {
        let steps: Vec<Vec<Step>> = self.events.iter().map(|it| it.concat()).collect();
        let start = (
            vec![0; self.ranks()],
            vec![Fate::Unsent; self.messages.len()],
        );
        let (mut seen, mut pending) = (HashSet::from([start.clone()]), vec![start]);
        let mut most = vec![0; self.ranks()];
        while let Some((at, fates)) = pending.pop() {
            let place = |rank: usize, step| steps[rank].iter().position(|&it| it == step).unwrap();
            let is_posted = |number: usize| {
                let to = self.messages[number].1;
                place(to, Step::Post(number)) < at[to]
            };
            let used = |rank| {
                let held = self.messages.iter().zip(&fates);
                held.filter(|&(it, &fate)| it.1 == rank && fate == Fate::Buffered)
                    .count() as u32
            };
            let barriers = |rank: usize, more| {
                steps[rank]
                    .iter()
                    .take(at[rank] + more)
                    .filter(|&&it| it == Step::Barrier)
                    .count()
            };
            let mut next = Vec::new();
            for rank in 0..self.ranks() {
                most[rank] = most[rank].max(used(rank));
                let (mut later, mut changed) = (at.clone(), fates.clone());
                later[rank] += 1;
                match steps[rank].get(at[rank]).copied() {
                    Some(Step::Send(it)) => changed[it] = Fate::Travelling,
                    Some(Step::AwaitSend(it))
                        if matches!(fates[it], Fate::Buffered | Fate::Matched) => {}
                    Some(Step::Post(it)) if fates[it] == Fate::Waiting => {
                        changed[it] = Fate::Matched
                    }
                    Some(Step::Post(_)) => {}
                    Some(Step::AwaitReceive(it))
                        if matches!(fates[it], Fate::Buffered | Fate::Matched) =>
                    {
                        changed[it] = Fate::Matched
                    }
                    Some(Step::Barrier)
                        if (0..self.ranks()).all(|it| barriers(it, 1) > barriers(rank, 0)) => {}
                    _ => continue,
                }
                next.push((later, changed));
            }
            for (number, &(from, to, is_synchronous)) in self.messages.iter().enumerate() {
                let is_ahead = |other: usize| {
                    fates[other] == Fate::Travelling
                        && (self.messages[other].0, self.messages[other].1) == (from, to)
                        && place(from, Step::Send(other)) < place(from, Step::Send(number))
                };
                if fates[number] == Fate::Travelling && !(0..fates.len()).any(is_ahead) {
                    let mut changed = fates.clone();
                    changed[number] = match is_posted(number) {
                        true => Fate::Matched,
                        false if !is_synchronous && used(to) < buffers[to] => Fate::Buffered,
                        false => Fate::Waiting,
                    };
                    next.push((at.clone(), changed));
                }
            }
            if next.is_empty() && (0..self.ranks()).any(|rank| at[rank] < steps[rank].len()) {
                return None;
            }
            pending.extend(next.into_iter().filter(|it| seen.insert(it.clone())));
        }
        Some(most)
    }

    /// The fewest buffers in all under which no schedule hangs. No rank need have more than its `most`.
    pub(crate) fn optimum(&self, most: &[u32]) -> u32 {
        let mut choices = most.iter().fold(vec![Vec::new()], |choices, &most| {
            let longer = |choice: Vec<u32>| (0..=most).map(move |it| [&choice[..], &[it]].concat());
            choices.into_iter().flat_map(longer).collect()
        });
        choices.sort_by_key(|choice| choice.iter().sum::<u32>());
        let best = choices.iter().find(|choice| self.explore(choice).is_some());
        best.expect("the delay-free allocation is safe")
            .iter()
            .sum()
    }
}
