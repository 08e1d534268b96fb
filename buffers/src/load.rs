//! How many messages can wait at a rank at once.
//!
//! A message can wait from the first step of its receiver that its send need not follow, if that is no
//! later than the posting of its receive. It keeps its buffer until that receive has ended. If the
//! other ranks always run as far as they can, all wait as long as they can: so the most is the deepest
//! overlap of these stretches.

use std::ops::Range;

use rankwire_sim::trace::Op;

use crate::epochs::Epochs;
use crate::graph::{Graph, Kind};

/// The ranks whose clocks one pass follows. Whole vector clocks would take too much memory.
const LANES: usize = 16;

/// For each message, that first step. `order` is one in which the steps can be taken.
pub(crate) fn openings(graph: &Graph, order: &[u32]) -> Vec<u32> {
    let mut openings = vec![0; graph.messages.len()];
    for first in (0..graph.ranks()).step_by(LANES) {
        // For each of these ranks, the step after the last that is known to have been taken.
        let mut clocks = vec![[0_u32; LANES]; graph.ranks()];
        let mut carried = vec![[0_u32; LANES]; graph.units()];
        for &number in order {
            let step = graph.step(number);
            let (clock, carried) = (
                &mut clocks[usize::from(step.rank)],
                &mut carried[step.unit as usize],
            );
            if let Some(own) = clock.get_mut(usize::from(step.rank).wrapping_sub(first)) {
                *own = number + 1;
            }
            if step.kind == Kind::Send {
                let to = usize::from(graph.message(step).to);
                if let Some(&known) = clock.get(to.wrapping_sub(first)) {
                    openings[step.unit as usize] = known.max(graph.steps_of(to).start);
                }
            }
            let (from, to) = match step.kind {
                Kind::Post | Kind::Sent if !graph.message(step).is_synchronous => continue,
                // Any other collective may let a rank through at once.
                Kind::Enter | Kind::Leave if graph.collective(step).op != Op::Barrier => continue,
                Kind::Send | Kind::Post | Kind::Enter => (clock, carried),
                Kind::Sent | Kind::Received | Kind::Probe | Kind::Leave => (carried, clock),
            };
            (to.iter_mut().zip(from)).for_each(|(to, from)| *to = (*to).max(*from));
        }
    }
    openings
}

/// Some messages that wait, and those among them that are of interest.
#[derive(Clone, Copy, Default)]
struct Crowd {
    all: u32,
    watched: u32,
}

pub(crate) struct Gauge<'a> {
    graph: &'a Graph,
    epochs: &'a Epochs,
    openings: &'a [u32],
    /// Those that come at each step, and those that are at each rank. Both are zero between uses.
    arriving: Vec<Crowd>,
    waiting: Vec<Crowd>,
}

impl<'a> Gauge<'a> {
    pub(crate) fn new(graph: &'a Graph, epochs: &'a Epochs, openings: &'a [u32]) -> Self {
        Self {
            graph,
            epochs,
            openings,
            arriving: vec![Crowd::default(); graph.steps.len()],
            waiting: vec![Crowd::default(); graph.ranks()],
        }
    }

    pub(crate) fn can_wait(&self, message: u32) -> bool {
        let known = &self.graph.messages[message as usize];
        !known.is_synchronous && self.openings[message as usize] <= known.post
    }

    /// Gives `note` a rank and the messages that can wait there, for each time at which one of them is
    /// of an epoch that `is_watched`. A barrier is taken to stand before `epochs`, and one after.
    pub(crate) fn sweep(
        &mut self,
        epochs: Range<usize>,
        is_watched: impl Fn(usize) -> bool,
        mut note: impl FnMut(usize, u32),
    ) {
        let (graph, all) = (self.graph, self.epochs);
        let steps = all
            .steps(epochs.clone())
            .iter()
            .map(|&number| (number, graph.step(number)));
        let watched = |unit| u32::from(is_watched(all.of_unit(unit)));
        for (_, step) in steps.clone() {
            if step.kind == Kind::Received && self.can_wait(step.unit) {
                let opening = self.openings[step.unit as usize];
                let crowd = match all.of_unit(graph.step(opening).unit) < epochs.start {
                    true => &mut self.waiting[usize::from(step.rank)],
                    false => &mut self.arriving[opening as usize],
                };
                crowd.all += 1;
                crowd.watched += watched(step.unit);
            }
        }
        for (number, step) in steps {
            let leaves = step.kind == Kind::Received && self.can_wait(step.unit);
            let more = std::mem::take(&mut self.arriving[number as usize]);
            let crowd = &mut self.waiting[usize::from(step.rank)];
            crowd.all += more.all;
            crowd.watched += more.watched;
            if crowd.watched > 0 {
                note(step.rank.into(), crowd.all);
            }
            if leaves {
                crowd.all -= 1;
                crowd.watched -= watched(step.unit);
            }
        }
    }

    /// Whether every message that a cycle needs buffered finds one of `buffers` free, with no barrier
    /// among `epochs`. Then the first epoch that is unfinished can always go on. Other messages may
    /// crowd a rank as they like while no such message can be there.
    pub(crate) fn suffices(&mut self, epochs: Range<usize>, buffers: &[u32]) -> bool {
        let (all, mut suffices) = (self.epochs, true);
        self.sweep(
            epochs,
            |epoch| all.is_cyclic[epoch],
            |rank, load| suffices &= load <= buffers[rank],
        );
        suffices
    }
}
