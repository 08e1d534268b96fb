//! The communication graph: each rank's steps in order, and the messages and collectives that join them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use rankwire_sim::trace::{Mode, Op};

use crate::Error;
use crate::matching::partners;
use crate::read::{Action, Half, Line, Team, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Of a message: its send starts, and that is waited for.
    Send,
    Sent,
    /// Its receive is posted, and that is waited for.
    Post,
    Received,
    /// It is waited for, and left.
    Probe,
    /// Of a collective.
    Enter,
    Leave,
}

/// A vertex. It is known by its place in [`Graph::steps`].
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) kind: Kind,
    pub(crate) rank: u16,
    /// The number of its message or its collective. The collectives' follow the messages'.
    pub(crate) unit: u32,
    /// How many of its rank's events come before its own.
    pub(crate) event: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Message {
    /// Its steps.
    pub(crate) send: u32,
    pub(crate) post: u32,
    pub(crate) received: u32,
    pub(crate) from: u16,
    pub(crate) to: u16,
    pub(crate) context: u8,
    pub(crate) tag: u32,
    pub(crate) bytes: u32,
    /// It never takes a buffer.
    pub(crate) is_synchronous: bool,
    /// What its receive, or a probe before that, left open.
    pub(crate) any_source: bool,
    pub(crate) any_tag: bool,
}

pub(crate) struct Collective {
    pub(crate) op: Op,
    pub(crate) enters: Vec<u32>,
}

pub(crate) struct Graph {
    pub(crate) trace: Trace,
    /// Rank by rank.
    pub(crate) steps: Vec<Step>,
    /// Where each rank's begin, and the last one's end.
    starts: Vec<u32>,
    pub(crate) messages: Vec<Message>,
    pub(crate) collectives: Vec<Collective>,
    /// For each half of each rank, its message.
    pub(crate) message_of: Vec<Vec<Option<u32>>>,
}

/// A sequence of collectives: their units, and how many each member has called.
#[derive(Default)]
struct Series {
    units: Vec<u32>,
    calls: BTreeMap<usize, usize>,
}

impl Graph {
    pub(crate) fn new(mut trace: Trace) -> Result<Self, Error> {
        set_engines_apart(&mut trace);
        let partners = partners(&trace);
        let mut graph = Self {
            message_of: partners.iter().map(|it| vec![None; it.len()]).collect(),
            trace,
            steps: Vec::new(),
            starts: vec![0],
            messages: Vec::new(),
            collectives: Vec::new(),
        };
        for (from, partners) in partners.iter().enumerate() {
            for (send, (&partner, half)) in partners
                .iter()
                .zip(&graph.trace.programs[from].halves)
                .enumerate()
            {
                let Some((to, receive)) = partner.filter(|_| half.is_send) else {
                    continue;
                };
                let asked = &graph.trace.programs[to].halves[receive as usize];
                graph.message_of[from][send] = Some(graph.messages.len() as u32);
                graph.message_of[to][receive as usize] = Some(graph.messages.len() as u32);
                graph.messages.push(Message {
                    from: from as u16,
                    to: to as u16,
                    context: half.context,
                    tag: half.tag.unwrap_or_default().get(),
                    bytes: half.bytes,
                    is_synchronous: half.mode == Mode::Synchronous,
                    any_source: asked.any_source,
                    any_tag: asked.any_tag,
                    ..Message::default()
                });
            }
        }
        graph.check_matched()?;
        let mut series = BTreeMap::new();
        for rank in 0..graph.ranks() {
            graph.match_probes(rank);
            graph.add_steps(rank, &mut series)?;
        }
        series
            .values()
            .try_for_each(|series| graph.check_complete(series))?;
        Ok(graph)
    }

    pub(crate) fn ranks(&self) -> usize {
        self.trace.programs.len()
    }

    pub(crate) fn steps_of(&self, rank: usize) -> Range<u32> {
        self.starts[rank]..self.starts[rank + 1]
    }

    pub(crate) fn step(&self, step: u32) -> Step {
        self.steps[step as usize]
    }

    /// That of a step which is not a collective's.
    pub(crate) fn message(&self, step: Step) -> &Message {
        &self.messages[step.unit as usize]
    }

    pub(crate) fn collective(&self, step: Step) -> &Collective {
        &self.collectives[step.unit as usize - self.messages.len()]
    }

    pub(crate) fn units(&self) -> usize {
        self.messages.len() + self.collectives.len()
    }

    /// The event of a step. One at the program's end has that of its start.
    pub(crate) fn line(&self, step: u32) -> Line {
        let step = self.step(step);
        let lines = &self.trace.programs[usize::from(step.rank)].lines;
        lines
            .get(step.event as usize)
            .copied()
            .unwrap_or_else(|| match step.kind {
                Kind::Sent => self.line(self.message(step).send),
                _ => self.line(self.message(step).post),
            })
    }

    /// What a rank does at `step`, and where.
    pub(crate) fn describe(&self, number: u32) -> String {
        let (step, place) = (self.step(number), self.trace.place(self.line(number)));
        let message = || self.message(step);
        let deed = match step.kind {
            Kind::Send => format!("sends to rank {} with tag {}", message().to, message().tag),
            Kind::Sent => format!(
                "waits to send to rank {} with tag {}",
                message().to,
                message().tag
            ),
            Kind::Post | Kind::Received | Kind::Probe => {
                format!(
                    "waits for a message from rank {} with tag {}",
                    message().from,
                    message().tag
                )
            }
            Kind::Enter | Kind::Leave => format!("waits in `{}`", self.collective(step).op),
        };
        format!("rank {} {deed}, at {place}", step.rank)
    }

    /// Refuses the unmatched half that is first in the trace.
    fn check_matched(&self) -> Result<(), Error> {
        let unmatched = self
            .trace
            .programs
            .iter()
            .enumerate()
            .filter_map(|(rank, program)| {
                program.steps.iter().find_map(|&(event, action)| {
                    let Action::Start(number) = action else {
                        return None;
                    };
                    let half = &program.halves[number as usize];
                    let is_unmatched =
                        !half.is_alone && self.message_of[rank][number as usize].is_none();
                    is_unmatched.then(|| (program.lines[event as usize], rank, half))
                })
            });
        let Some((line, rank, half)) = unmatched.min_by_key(|(line, ..)| line.number) else {
            return Ok(());
        };
        let peer = half
            .peer
            .map_or("any rank".into(), |peer| format!("rank {peer}"));
        let tag = half
            .tag
            .map_or("any tag".into(), |tag| format!("tag {tag}"));
        let site = line.site.map_or(String::new(), |_| {
            format!(", at {},", self.trace.place(line))
        });
        Err(Error::new(
            line.number,
            match half.is_send {
                true => format!(
                    "rank {rank}'s send to {peer} with {tag}{site} is unmatched: nothing receives it"
                ),
                false => format!(
                    "rank {rank}'s receive from {peer} with {tag}{site} is unmatched: nothing sends it"
                ),
            },
        ))
    }

    /// A probe has found the message of the next receive that it would have accepted.
    fn match_probes(&mut self, rank: usize) {
        let program = &self.trace.programs[rank];
        if !program
            .steps
            .iter()
            .any(|(_, it)| matches!(it, Action::Probe(_)))
        {
            return;
        }
        let mut next = HashMap::new();
        for &(_, action) in program.steps.iter().rev() {
            match action {
                Action::Start(half) if !program.halves[half as usize].is_send => {
                    let Some(number) = self.message_of[rank][half as usize] else {
                        continue;
                    };
                    let Message {
                        context, from, tag, ..
                    } = self.messages[number as usize];
                    let (from, tag) = (Some(u32::from(from)), Some(tag));
                    let patterns = [(from, tag), (from, None), (None, tag), (None, None)];
                    next.extend(patterns.map(|pattern| ((context, pattern), number)));
                }
                Action::Probe(half) => {
                    let Half {
                        context,
                        peer,
                        tag,
                        any_source,
                        any_tag,
                        ..
                    } = program.halves[half as usize];
                    let found =
                        next.get(&(context, (peer.map(|it| it.get()), tag.map(|it| it.get()))));
                    self.message_of[rank][half as usize] = found.copied();
                    if let Some(&number) = found {
                        self.messages[number as usize].any_source |= any_source;
                        self.messages[number as usize].any_tag |= any_tag;
                    }
                }
                _ => {}
            }
        }
    }

    fn add_steps(&mut self, rank: usize, series: &mut BTreeMap<Team, Series>) -> Result<(), Error> {
        let program = &self.trace.programs[rank];
        for &(event, action) in &program.steps {
            let number = self.steps.len() as u32;
            let mut add = |kind, unit| {
                self.steps.push(Step {
                    kind,
                    rank: rank as u16,
                    unit,
                    event,
                })
            };
            let half = match action {
                Action::Start(half) | Action::Wait(half) | Action::Probe(half) => half as usize,
                Action::Collective(team) => {
                    let (series, line) = (
                        series.entry(team).or_default(),
                        program.lines[event as usize],
                    );
                    let calls = series.calls.entry(rank).or_default();
                    if *calls == series.units.len() {
                        series
                            .units
                            .push((self.messages.len() + self.collectives.len()) as u32);
                        self.collectives.push(Collective {
                            op: line.op,
                            enters: Vec::new(),
                        });
                    }
                    let unit = series.units[*calls];
                    *calls += 1;
                    let collective = &mut self.collectives[unit as usize - self.messages.len()];
                    if collective.op != line.op {
                        let cause = format!(
                            "rank {rank} calls `{}` where others call `{}`",
                            line.op, collective.op
                        );
                        return Err(Error::new(line.number, cause));
                    }
                    collective.enters.push(number);
                    [Kind::Enter, Kind::Leave]
                        .into_iter()
                        .for_each(|kind| add(kind, unit));
                    continue;
                }
            };
            let Some(unit) = self.message_of[rank][half] else {
                continue;
            };
            let message = &mut self.messages[unit as usize];
            let (kind, known) = match (action, program.halves[half].is_send) {
                (Action::Start(_), true) => (Kind::Send, Some(&mut message.send)),
                (Action::Start(_), false) => (Kind::Post, Some(&mut message.post)),
                (Action::Wait(_), true) => (Kind::Sent, None),
                (Action::Wait(_), false) => (Kind::Received, Some(&mut message.received)),
                _ => (Kind::Probe, None),
            };
            known.into_iter().for_each(|known| *known = number);
            add(kind, unit);
        }
        self.starts.push(self.steps.len() as u32);
        Ok(())
    }

    /// Refuses a collective that some member never calls.
    fn check_complete(&self, series: &Series) -> Result<(), Error> {
        let fewest = series.calls.iter().min_by_key(|&(_, calls)| calls);
        let Some((rank, &unit)) =
            fewest.and_then(|(rank, &calls)| Some((rank, series.units.get(calls)?)))
        else {
            return Ok(());
        };
        let Collective { op, enters } = &self.collectives[unit as usize - self.messages.len()];
        let cause = format!("this `{op}` is unmatched: rank {rank} never calls it");
        Err(Error::new(self.line(enters[0]).number, cause))
    }
}

/// In a trace that has met an engine, the ranks without lines are engines.
fn set_engines_apart(trace: &mut Trace) {
    if trace.engine.is_some() {
        let is_engine: Vec<_> = trace
            .programs
            .iter()
            .map(|it| it.lines.is_empty())
            .collect();
        for half in trace.programs.iter_mut().flat_map(|it| &mut it.halves) {
            half.is_alone |= half.peer.is_some_and(|peer| is_engine[peer.get() as usize]);
        }
    }
}
