//! The stretches of a run that the programs want measured.

use super::{Cycles, Traffic};

/// From when the first processor begins a measurement until the last has ended it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// When it began.
    pub start: Cycles,
    /// How long it lasted.
    pub cycles: Cycles,
    /// What was sent meanwhile.
    pub traffic: Traffic,
}

#[derive(Default)]
pub(super) struct Spans {
    pub(super) complete: Vec<Span>,
    /// The time and the traffic at the start of the present one.
    pub(super) begun: Option<(Cycles, Traffic)>,
    /// The processors that have ended it.
    pub(super) ended: usize,
}

impl Spans {
    pub(super) fn close(&mut self, now: Cycles, traffic: &Traffic) {
        self.ended = 0;
        self.complete
            .extend(self.begun.take().map(|(start, earlier)| Span {
                start,
                cycles: Cycles(now.0 - start.0),
                traffic: traffic.since(&earlier),
            }));
    }
}
