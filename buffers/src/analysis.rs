//! From a trace to a plan.

use std::io::BufRead;

use rankwire_protocol::PACKET_BYTES;

use crate::epochs::Epochs;
use crate::graph::Graph;
use crate::load::{self, Gauge};
use crate::read::Trace;
use crate::walk::Walk;
use crate::{Error, Plan, caveats, script};

/// A trace with its epochs and its plan. Displaying it gives a table, and explains the cycles.
pub struct Analysis {
    pub(crate) graph: Graph,
    pub(crate) epochs: Epochs,
    /// For each message, the first step of its receiver at which it can be there.
    pub(crate) openings: Vec<u32>,
    pub(crate) plan: Plan,
}

impl Analysis {
    /// Reads a trace, and plans its buffers. It refuses a malformed line, an unmatched message and a
    /// program that hangs however many buffers it has.
    pub fn read(trace: impl BufRead) -> Result<Self, Error> {
        let graph = Graph::new(Trace::read(trace)?)?;
        let order = Walk::whole(&graph, |message| !message.is_synchronous).map_err(|cycle| {
            let waits: String = (cycle
                .iter()
                .map(|&it| format!("\n  {}", graph.describe(it))))
            .collect();
            let cause = format!("the program hangs under any buffering:{waits}");
            Error::new(graph.line(cycle[0]).number, cause)
        })?;
        let openings = load::openings(&graph, &order);
        drop(order);
        let epochs = Epochs::new(&graph);
        let mut analysis = Self {
            plan: allocate(&graph, &epochs, &openings),
            graph,
            epochs,
            openings,
        };
        analysis.plan.calls = Some(script::calls(&analysis));
        analysis.plan.caveats = caveats::all(&analysis);
        analysis.plan.guaranteed = analysis.plan.caveats.is_empty();
        analysis.plan.safe_without_buffers = analysis.plan.guaranteed && !analysis.needs_buffers();
        Ok(analysis)
    }

    /// The fewest buffers that the method finds, and the barriers that they need.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The plan that has the delay-free allocation, and no barrier.
    pub fn delay_free_plan(&self) -> Plan {
        let gauge = Gauge::new(&self.graph, &self.epochs, &self.openings);
        Plan {
            buffers: self.plan.delay_free.clone(),
            eager: longest(&self.graph, |message| gauge.can_wait(message)),
            barriers: vec![Vec::new(); self.graph.ranks()],
            ..self.plan.clone()
        }
    }

    pub(crate) fn needs_buffers(&self) -> bool {
        !self.epochs.cycles.is_empty()
    }

    /// Whether the plan counts on a buffer for this message.
    pub(crate) fn is_buffered(&self, number: u32) -> bool {
        let message = &self.graph.messages[number as usize];
        self.epochs.is_cyclic[self.epochs.of_unit(number)]
            && !message.is_synchronous
            && message.bytes <= PACKET_BYTES
            && self.openings[number as usize] <= message.post
    }
}

fn allocate(graph: &Graph, epochs: &Epochs, openings: &[u32]) -> Plan {
    let mut gauge = Gauge::new(graph, epochs, openings);
    let [mut delay_free, mut buffers] = [(); 2].map(|()| vec![0; graph.ranks()]);
    gauge.sweep(
        0..epochs.count(),
        |_| true,
        |rank, load| delay_free[rank] = load.max(delay_free[rank]),
    );
    for epoch in (0..epochs.count()).filter(|&epoch| epochs.is_cyclic[epoch]) {
        gauge.sweep(
            epoch..epoch + 1,
            |_| true,
            |rank, load| buffers[rank] = load.max(buffers[rank]),
        );
    }
    let eager = longest(graph, |it| {
        epochs.is_cyclic[epochs.of_unit(it)] && gauge.can_wait(it)
    });

    // Each rank's first step after the super-epochs so far.
    let mut next: Vec<_> = (0..graph.ranks())
        .map(|rank| graph.steps_of(rank).start)
        .collect();
    let (mut barriers, mut start) = (vec![Vec::new(); graph.ranks()], 0);
    while start < epochs.count() {
        let end = furthest(start + 1, epochs.count(), |end| {
            gauge.suffices(start..end, &buffers)
        });
        (epochs.steps(start..end).iter())
            .for_each(|&it| next[usize::from(graph.step(it).rank)] = it + 1);
        for (rank, barriers) in barriers
            .iter_mut()
            .enumerate()
            .filter(|_| end < epochs.count())
        {
            barriers.push(match graph.steps_of(rank).contains(&next[rank]) {
                true => graph.step(next[rank]).event,
                false => graph.trace.programs[rank].lines.len() as u32,
            });
        }
        start = end;
    }
    Plan::new(delay_free, buffers, eager, barriers)
}

/// The highest number up to `most` that `holds`, as does `least` and all between. It tries none that
/// is more than twice as far.
fn furthest(mut least: usize, most: usize, mut holds: impl FnMut(usize) -> bool) -> usize {
    let (mut stride, mut beyond) = (1, most + 1);
    while least + 1 < beyond {
        let trial = match beyond > most {
            true => (least + stride).min(most),
            false => least.midpoint(beyond),
        };
        match holds(trial) {
            true => (least, stride) = (trial, 2 * stride),
            false => beyond = trial,
        }
    }
    least
}

/// For each rank, the longest of the messages that `count` and that a buffer can hold.
fn longest(graph: &Graph, count: impl Fn(u32) -> bool) -> Vec<u32> {
    let mut longest = vec![0; graph.ranks()];
    for (number, message) in (0..).zip(&graph.messages) {
        if message.bytes <= PACKET_BYTES && count(number) {
            longest[usize::from(message.to)] = message.bytes.max(longest[usize::from(message.to)]);
        }
    }
    longest
}
