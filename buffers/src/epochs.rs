//! Cuts a program into epochs: the strongly connected components of its messages and collectives,
//! where one depends on another if some rank has a step of that before a step of this.
//!
//! So a barrier between two epochs cuts no message in two.

use std::ops::Range;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::graph::Graph;
use crate::walk::{self, Walk};

pub(crate) struct Epochs {
    /// Each message's and each collective's.
    of_unit: Vec<u32>,
    /// The steps, epoch by epoch, and within one in order.
    steps: Vec<u32>,
    starts: Vec<u32>,
    /// Whether each hangs without buffers.
    pub(crate) is_cyclic: Vec<bool>,
    /// For each that does, some steps that then wait for each other.
    pub(crate) cycles: Vec<Vec<u32>>,
}

impl Epochs {
    pub(crate) fn new(graph: &Graph) -> Self {
        let (of_unit, count) = components(graph);
        let epoch = |step: &u32| of_unit[graph.step(*step).unit as usize] as usize;
        let mut starts = vec![0_u32; count + 1];
        (0..graph.steps.len() as u32).for_each(|step| starts[epoch(&step) + 1] += 1);
        (0..count).for_each(|epoch| starts[epoch + 1] += starts[epoch]);
        let (mut next, mut steps) = (starts.clone(), vec![0; graph.steps.len()]);
        for step in 0..graph.steps.len() as u32 {
            steps[next[epoch(&step)] as usize] = step;
            next[epoch(&step)] += 1;
        }

        let mut epochs = Self {
            of_unit,
            steps,
            starts,
            is_cyclic: Vec::new(),
            cycles: Vec::new(),
        };
        let mut walk = Walk::new(graph);
        for epoch in 0..count {
            let cycle = epochs.rehearse(graph, epoch, &mut walk);
            epochs.is_cyclic.push(cycle.is_some());
            epochs.cycles.extend(cycle);
        }
        epochs
    }

    pub(crate) fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn of_unit(&self, unit: u32) -> usize {
        self.of_unit[unit as usize] as usize
    }

    pub(crate) fn steps(&self, epochs: Range<usize>) -> &[u32] {
        &self.steps[self.starts[epochs.start] as usize..self.starts[epochs.end] as usize]
    }

    /// Runs an epoch without buffers, and leaves `walk` at its end even if it hangs. Calls that do
    /// not block can tie messages together that never wait for each other.
    fn rehearse(&self, graph: &Graph, epoch: usize, walk: &mut Walk) -> Option<Vec<u32>> {
        let steps = self.steps(epoch..epoch + 1);
        let mut ranks: Vec<_> = steps.iter().map(|&step| graph.step(step).rank).collect();
        ranks.dedup();
        walk.run(
            ranks,
            |step| self.of_unit(graph.step(step).unit) == epoch,
            |_| false,
            |_| {},
        );
        let stuck = steps
            .iter()
            .find(|&&step| !walk::is_taken(graph, &walk.at, step))?;
        let cycle = walk::cycle(graph, &walk.at, graph.step(*stuck).rank.into());
        (steps.iter()).for_each(|&step| walk.at[usize::from(graph.step(step).rank)] = step + 1);
        Some(cycle)
    }
}

/// Each unit's epoch, and how many there are. Of the topological orders this is the one by depth, so
/// that what could happen together stands together, and can share its barriers.
fn components(graph: &Graph) -> (Vec<u32>, usize) {
    let mut order = DiGraph::<(), ()>::with_capacity(graph.units(), graph.steps.len() / 2);
    (0..graph.units()).for_each(|_| _ = order.add_node(()));
    for [before, after] in graph.steps.array_windows() {
        if before.rank == after.rank && before.unit != after.unit {
            order.add_edge(before.unit.into(), after.unit.into(), ());
            // No barrier can stand within a call.
            if before.event == after.event {
                order.add_edge(after.unit.into(), before.unit.into(), ());
            }
        }
    }

    let (mut depths, mut components) = (vec![0_u32; graph.units()], Vec::new());
    for units in kosaraju_scc(&order).into_iter().rev() {
        let depth = units
            .iter()
            .map(|unit| depths[unit.index()])
            .fold(0, u32::max);
        for next in units.iter().flat_map(|&unit| order.neighbors(unit)) {
            depths[next.index()] = depths[next.index()].max(depth + 1);
        }
        components.push((depth, units));
    }
    components.sort_by_key(|&(depth, _)| depth);
    let mut of_unit = depths;
    for (epoch, (_, units)) in components.iter().enumerate() {
        (units.iter()).for_each(|unit| of_unit[unit.index()] = epoch as u32);
    }
    (of_unit, components.len())
}
