//! Judges the buffers that a system has, with no barrier.
//!
//! That is hard in general. Two bounds settle most cases, and a search of the schedules the small rest.

use std::collections::HashSet;
use std::fmt;

use fastrand::Rng;
use rankwire_sim::trace::Op;

use crate::graph::{Graph, Kind, Message};
use crate::load::Gauge;
use crate::walk::{self, Walk, awaited, is_taken};
use crate::{Analysis, caveats};

/// How many random schedules are tried before all are, and the words of state that either may handle.
const TRIALS: u64 = 32;
const BUDGET: usize = 30_000_000;
/// No more of a schedule's arrivals are shown: the last.
const SHOWN: usize = 40;

/// What a rank has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Room {
    /// Its buffers.
    pub buffers: u32,
    /// The bytes in each.
    pub eager: u32,
}

/// Whether a program can deadlock with some buffers.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "verdict", content = "details", rename_all = "lowercase")]
pub enum Verdict {
    /// No schedule hangs.
    Safe,
    /// This one does: what became of each message that came before its receive, and then who waits.
    Unsafe(Vec<String>),
    /// Neither is proved, for these reasons.
    Unknown(Vec<String>),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (title, lines) = match self {
            Self::Safe => ("safe: no schedule hangs", &[][..]),
            Self::Unsafe(lines) => ("unsafe: this schedule hangs", &lines[..]),
            Self::Unknown(lines) => ("unknown:", &lines[..]),
        };
        writeln!(f, "{title}")?;
        lines.iter().try_for_each(|line| writeln!(f, "  {line}"))
    }
}

impl Analysis {
    /// `rooms` has each rank's. One that it lacks has nothing.
    pub fn verify(&self, rooms: &[Room]) -> Verdict {
        let (graph, mut rooms) = (&self.graph, rooms.to_vec());
        rooms.resize(graph.ranks(), Room::default());
        let mut doubts = caveats::of_trace(self, self.needs_buffers());
        let search = Search {
            graph,
            rooms: &rooms,
        };
        let buffers: Vec<_> = rooms.iter().map(|room| room.buffers).collect();
        let mut gauge = Gauge::new(graph, &self.epochs, &self.openings);
        let is_bounded = gauge.suffices(0..self.epochs.count(), &buffers)
            && Walk::whole(graph, |message| search.fits(message)).is_ok();
        match (!is_bounded).then(|| search.run()) {
            Some(Ok(Some(schedule))) => match search.tell(&schedule) {
                Ok(lines) => return Verdict::Unsafe(lines),
                Err(doubt) => doubts.push(doubt),
            },
            Some(Err(TooLarge)) => doubts
                .push("no schedule that was tried hangs, but there are too many to try".into()),
            Some(Ok(None)) | None if self.needs_buffers() && !graph.collectives.is_empty() => {
                doubts.push(
                    "without a plan, the messages of a collective may take buffers too".into(),
                );
            }
            Some(Ok(None)) | None => {}
        }
        match doubts.is_empty() {
            true => Verdict::Safe,
            false => Verdict::Unknown(doubts),
        }
    }
}

struct TooLarge;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    at: Vec<u32>,
    /// The messages that are on their way to a rank that could buffer them, and those in buffers. Both
    /// are in rising order, which for one sender is that of its sends.
    travelling: Vec<u32>,
    buffered: Vec<u32>,
}

/// What can change which messages find a buffer.
#[derive(Clone, Copy)]
enum Move {
    Arrive(u32),
    /// The rank posts a receive before its message has come, or frees a buffer.
    Step(usize),
}

struct Search<'a> {
    graph: &'a Graph,
    rooms: &'a [Room],
}

impl Search<'_> {
    fn fits(&self, message: &Message) -> bool {
        let room = self.rooms[usize::from(message.to)];
        !message.is_synchronous && room.buffers > 0 && message.bytes <= room.eager
    }

    fn start(&self) -> State {
        let mut state = State {
            at: Walk::new(self.graph).at,
            travelling: Vec::new(),
            buffered: Vec::new(),
        };
        self.settle(&mut state);
        state
    }

    /// The rank's next step, if it can take that, and whether its time makes a difference.
    fn next(&self, state: &State, rank: usize) -> Option<bool> {
        let (graph, number) = (self.graph, state.at[rank]);
        let step = graph
            .steps_of(rank)
            .contains(&number)
            .then(|| graph.step(number))?;
        let [travels, is_buffered] =
            [&state.travelling, &state.buffered].map(|it| it.binary_search(&step.unit).is_ok());
        awaited(graph, &state.at, number, is_buffered)
            .is_none()
            .then(|| match step.kind {
                Kind::Post => {
                    travels
                        || (self.fits(graph.message(step))
                            && !is_taken(graph, &state.at, graph.message(step).send))
                }
                Kind::Received => is_buffered,
                _ => false,
            })
    }

    fn take(&self, state: &mut State, rank: usize) {
        let step = self.graph.step(state.at[rank]);
        state.at[rank] += 1;
        let is_early = |message: &Message| {
            self.fits(message) && !is_taken(self.graph, &state.at, message.post)
        };
        match step.kind {
            Kind::Send if is_early(self.graph.message(step)) => {
                let place = state.travelling.partition_point(|&it| it < step.unit);
                state.travelling.insert(place, step.unit);
            }
            Kind::Post => state.travelling.retain(|&it| it != step.unit),
            Kind::Received => state.buffered.retain(|&it| it != step.unit),
            _ => {}
        }
    }

    /// Takes every step whose time makes no difference.
    fn settle(&self, state: &mut State) {
        let mut moved = true;
        while std::mem::take(&mut moved) {
            for rank in 0..self.graph.ranks() {
                while self.next(state, rank) == Some(false) {
                    self.take(state, rank);
                    moved = true;
                }
            }
        }
    }

    fn moves(&self, state: &State) -> Vec<Move> {
        let mut pairs = HashSet::new();
        let is_first = |&&number: &&u32| {
            let message = &self.graph.messages[number as usize];
            pairs.insert((message.from, message.to))
        };
        let arrivals = state
            .travelling
            .iter()
            .filter(is_first)
            .copied()
            .map(Move::Arrive);
        let ranks = (0..self.graph.ranks()).filter(|&rank| self.next(state, rank).is_some());
        arrivals.chain(ranks.map(Move::Step)).collect()
    }

    /// Returns whether a message has taken a buffer.
    fn make(&self, state: &mut State, choice: Move) -> bool {
        let mut is_buffered = false;
        match choice {
            Move::Step(rank) => self.take(state, rank),
            Move::Arrive(number) => {
                state.travelling.retain(|&it| it != number);
                let to = |number: u32| self.graph.messages[number as usize].to;
                let used = state
                    .buffered
                    .iter()
                    .filter(|&&it| to(it) == to(number))
                    .count();
                is_buffered = used < self.rooms[usize::from(to(number))].buffers as usize;
                if is_buffered {
                    let place = state.buffered.partition_point(|&it| it < number);
                    state.buffered.insert(place, number);
                }
            }
        }
        self.settle(state);
        is_buffered
    }

    /// A schedule that hangs, if there is one.
    fn run(&self) -> Result<Option<Vec<Move>>, TooLarge> {
        let size =
            |state: &State| 16 + state.at.len() + state.travelling.len() + state.buffered.len();
        let hangs = |state: &State| walk::unfinished(self.graph, &state.at).is_some();
        let mut spent = 0;
        for mut rng in (0..TRIALS).map(Rng::with_seed) {
            // A rank that lags lets the others' messages pile up.
            let (slow, mut state, mut schedule) =
                (rng.usize(..self.graph.ranks()), self.start(), Vec::new());
            while spent < BUDGET {
                let moves = self.moves(&state);
                let prompt = moves
                    .iter()
                    .filter(|it| !matches!(it, Move::Step(rank) if *rank == slow));
                let Some(&choice) = rng.choice(Vec::from_iter(prompt)).or(moves.first()) else {
                    if hangs(&state) {
                        return Ok(Some(schedule));
                    }
                    break;
                };
                self.make(&mut state, choice);
                schedule.push(choice);
                spent += size(&state);
            }
        }

        let (start, mut seen, mut spent) = (self.start(), HashSet::new(), 0);
        let (mut path, mut schedule) = (vec![(self.moves(&start), start)], Vec::new());
        while let Some((moves, state)) = path.last_mut() {
            let Some(choice) = moves.pop() else {
                path.pop();
                schedule.pop();
                continue;
            };
            let mut state = state.clone();
            self.make(&mut state, choice);
            spent += size(&state);
            if spent > BUDGET {
                return Err(TooLarge);
            } else if seen.insert(state.clone()) {
                schedule.push(choice);
                let moves = self.moves(&state);
                if moves.is_empty() && hangs(&state) {
                    return Ok(Some(schedule));
                }
                path.push((moves, state));
            }
        }
        Ok(None)
    }

    /// A schedule in words, or why it might not hang after all.
    fn tell(&self, schedule: &[Move]) -> Result<Vec<String>, String> {
        let (graph, mut state, mut arrivals) = (self.graph, self.start(), Vec::new());
        for &choice in schedule {
            let is_buffered = self.make(&mut state, choice);
            if let Move::Arrive(number) = choice {
                arrivals.push((graph.messages[number as usize].send, is_buffered));
            }
        }
        let cycle =
            walk::unfinished(graph, &state.at).map(|rank| walk::cycle(graph, &state.at, rank));
        let cycle = cycle.expect("the schedule hangs");
        let is_loose = |&&step: &&u32| {
            graph.step(step).kind == Kind::Leave
                && graph.collective(graph.step(step)).op != Op::Barrier
        };
        if let Some(&step) = cycle.iter().find(is_loose) {
            return Err(format!(
                "it can hang if {} for all the others",
                graph.describe(step)
            ));
        }
        let hidden = arrivals.len().saturating_sub(SHOWN);
        let mut lines =
            Vec::from_iter((hidden > 0).then(|| format!("after {hidden} earlier arrivals:")));
        lines.extend(arrivals[hidden..].iter().map(|&(send, is_buffered)| {
            let fate = if is_buffered {
                "takes a buffer"
            } else {
                "finds no buffer free"
            };
            format!("{}, and {fate}", graph.describe(send))
        }));
        lines.extend(
            cycle
                .into_iter()
                .map(|step| format!("for ever: {}", graph.describe(step))),
        );
        Ok(lines)
    }
}
