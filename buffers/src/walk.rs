//! Takes the ranks' steps in an order that could happen, if it is settled which messages find a buffer.
//!
//! No step then hinders another, so every order gets equally far. A collective is taken to wait for
//! all its members, as MPI allows.

use crate::graph::{Graph, Kind, Message};

const NOBODY: u16 = u16::MAX;

pub(crate) struct Walk<'a> {
    graph: &'a Graph,
    /// Each rank's next step.
    pub(crate) at: Vec<u32>,
    /// The last rank to wait for each message or collective, and for each rank the one before it.
    waiter: Vec<u16>,
    earlier_waiter: Vec<u16>,
    /// The members that have entered each collective.
    entered: Vec<usize>,
}

/// Whether a step has been taken, when the ranks are `at` these.
pub(crate) fn is_taken(graph: &Graph, at: &[u32], step: u32) -> bool {
    step < at[usize::from(graph.step(step).rank)]
}

/// The step that must come before `step`, unless it has. A send that `is_buffered` needs none.
pub(crate) fn awaited(graph: &Graph, at: &[u32], step: u32, is_buffered: bool) -> Option<u32> {
    let (step, is_due) = (graph.step(step), |&step: &u32| !is_taken(graph, at, step));
    match step.kind {
        Kind::Sent if !is_buffered => Some(graph.message(step).post).filter(is_due),
        Kind::Received | Kind::Probe => Some(graph.message(step).send).filter(is_due),
        Kind::Leave => graph.collective(step).enters.iter().copied().find(is_due),
        _ => None,
    }
}

/// The steps of some ranks that wait for each other, to which the wait of `rank` leads.
pub(crate) fn cycle(graph: &Graph, at: &[u32], mut rank: usize) -> Vec<u32> {
    let mut steps = Vec::new();
    while !steps.contains(&at[rank]) {
        steps.push(at[rank]);
        let next = awaited(graph, at, at[rank], false).expect("a rank that is stuck waits");
        rank = graph.step(next).rank.into();
    }
    let first = steps.iter().position(|&step| step == at[rank]);
    steps.split_off(first.unwrap_or(0))
}

/// A rank that has steps left.
pub(crate) fn unfinished(graph: &Graph, at: &[u32]) -> Option<usize> {
    (0..graph.ranks()).find(|&rank| at[rank] < graph.steps_of(rank).end)
}

impl<'a> Walk<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            at: (0..graph.ranks())
                .map(|rank| graph.steps_of(rank).start)
                .collect(),
            waiter: vec![NOBODY; graph.units()],
            earlier_waiter: vec![NOBODY; graph.ranks()],
            entered: vec![0; graph.collectives.len()],
        }
    }

    /// All the steps in one such order, or else a cycle of those at which it hangs.
    pub(crate) fn whole(
        graph: &Graph,
        is_buffered: impl Fn(&Message) -> bool,
    ) -> Result<Vec<u32>, Vec<u32>> {
        let (mut walk, mut order) = (Walk::new(graph), Vec::with_capacity(graph.steps.len()));
        let ranks = (0..graph.ranks() as u16).rev().collect();
        walk.run(ranks, |_| true, is_buffered, |step| order.push(step));
        unfinished(graph, &walk.at).map_or(Ok(order), |rank| Err(cycle(graph, &walk.at, rank)))
    }

    /// Lets the `pending` ranks, and those that they wake, take all the steps that are `allowed` and
    /// that they can.
    pub(crate) fn run(
        &mut self,
        mut pending: Vec<u16>,
        allowed: impl Fn(u32) -> bool,
        is_buffered: impl Fn(&Message) -> bool,
        mut visit: impl FnMut(u32),
    ) {
        let graph = self.graph;
        while let Some(rank) = pending.pop() {
            let own = usize::from(rank);
            for number in (self.at[own]..graph.steps_of(own).end).take_while(|&it| allowed(it)) {
                let (step, unit) = (graph.step(number), graph.step(number).unit as usize);
                let collective = unit.wrapping_sub(graph.messages.len());
                let is_missed =
                    |entered: &[usize]| entered[collective] < graph.collective(step).enters.len();
                let waits = match step.kind {
                    Kind::Leave => is_missed(&self.entered),
                    Kind::Sent if is_buffered(graph.message(step)) => false,
                    _ => awaited(graph, &self.at, number, false).is_some(),
                };
                if waits {
                    self.earlier_waiter[own] = std::mem::replace(&mut self.waiter[unit], rank);
                    break;
                }
                self.at[own] += 1;
                visit(number);
                if step.kind == Kind::Enter {
                    self.entered[collective] += 1;
                    if is_missed(&self.entered) {
                        continue;
                    }
                }
                let mut waiter = std::mem::replace(&mut self.waiter[unit], NOBODY);
                while waiter != NOBODY {
                    pending.push(waiter);
                    waiter = self.earlier_waiter[usize::from(waiter)];
                }
            }
        }
    }
}
