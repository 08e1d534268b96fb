//! Drives and takes a model's streams, with gaps and back-pressure. A value has `N` signals.

use fastrand::Rng;

use super::{one_in, pick};
use crate::monitor::{Breach, Monitor, PortId, Rule, Sample, Word};
use crate::verilated::{Model, Port};

/// How a stream is held up: after one word in `odds`, for up to `longest` cycles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pace {
    odds: u32,
    longest: u32,
}

impl Pace {
    pub(super) const FULL: Self = Self::new(1, 0);

    pub(super) const fn new(odds: u32, longest: u32) -> Self {
        Self { odds, longest }
    }

    pub(super) fn any(rng: &mut Rng) -> Self {
        let (odds, longest) = pick(rng, &[(1, 0), (1, 0), (2, 1), (1, 3), (4, 12), (24, 90)]);
        Self::new(odds, longest)
    }

    fn gap(self, rng: &mut Rng) -> u32 {
        if self.longest > 0 && one_in(rng, self.odds) {
            rng.u32(..=self.longest)
        } else {
            0
        }
    }
}

/// A stream's ports. A signal that the design lacks is `None`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ports<const N: usize> {
    pub(super) valid: Port,
    pub(super) ready: Port,
    pub(super) signals: [Option<Port>; N],
}

/// A stream into the model. While it offers nothing, its signals hold junk.
#[derive(Debug)]
pub(super) struct Source<const N: usize> {
    ports: Ports<N>,
    pace: Pace,
    gap: u32,
    pub(super) offered: Option<[u32; N]>,
    stale: bool,
}

impl<const N: usize> Source<N> {
    pub(super) fn new(ports: Ports<N>, pace: Pace) -> Self {
        Self {
            ports,
            pace,
            gap: 0,
            offered: None,
            stale: true,
        }
    }

    /// Starts with a gap of so many cycles.
    pub(super) fn after(self, gap: u32) -> Self {
        Self { gap, ..self }
    }

    pub(super) fn is_free(&self) -> bool {
        self.offered.is_none() && self.gap == 0
    }

    pub(super) fn in_gap(&self) -> bool {
        self.gap > 0
    }

    pub(super) fn offer(&mut self, value: [u32; N]) {
        (self.offered, self.stale) = (Some(value), true);
    }

    /// Sets the model's inputs, and says whether they have changed.
    pub(super) fn drive(&mut self, model: &mut Model, rng: &mut Rng) -> bool {
        if self.stale {
            model.set_bit(self.ports.valid, self.offered.is_some());
            let value = self
                .offered
                .unwrap_or_else(|| [(); N].map(|()| rng.u32(..)));
            for (port, value) in self.ports.signals.iter().zip(value) {
                port.iter().for_each(|&port| model.set(port, value.into()));
            }
        }
        std::mem::take(&mut self.stale)
    }

    /// What is offered at this edge, and whether it is taken.
    pub(super) fn sample(&mut self, model: &Model, rng: &mut Rng) -> Option<([u32; N], bool)> {
        self.gap = self.gap.saturating_sub(1);
        let (value, taken) = (self.offered?, model.is_high(self.ports.ready));
        if taken {
            (self.offered, self.stale, self.gap) = (None, true, self.pace.gap(rng));
        }
        Some((value, taken))
    }
}

/// What a [`Sink`] is offered at an edge.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offered<const N: usize> {
    pub(super) value: [u32; N],
    /// It was not offered at the edge before.
    pub(super) fresh: bool,
    pub(super) taken: bool,
}

/// Shows the monitor one edge of a [`Sink`]. `word` is the offer's value, as the monitor reads it.
pub(super) fn report<const N: usize>(
    monitor: &mut Monitor,
    id: PortId,
    cycle: u64,
    offered: Option<Offered<N>>,
    word: Word,
) -> Result<(), Box<Breach>> {
    let sample = Sample {
        cycle,
        valid: offered.is_some(),
        ready: offered.is_some_and(|it| it.taken),
        word,
    };
    monitor.sample(id, &sample)?;
    if offered.is_some_and(|it| it.fresh && !it.taken) {
        monitor.coverage.note(Rule::ValidFirst);
    }
    Ok(())
}

/// A stream out of the model. A stall ends only once a word has waited, as a sink's may.
#[derive(Debug)]
pub(super) struct Sink<const N: usize> {
    ports: Ports<N>,
    pace: Pace,
    stall: u32,
    ready: Option<bool>,
    /// A word was offered at the latest edge, and not taken.
    pub(super) waiting: bool,
    /// It takes nothing for now, whatever its pace.
    pub(super) blocked: bool,
}

impl<const N: usize> Sink<N> {
    pub(super) fn new(ports: Ports<N>, pace: Pace) -> Self {
        Self {
            ports,
            pace,
            stall: pace.longest.min(2),
            ready: None,
            waiting: false,
            blocked: false,
        }
    }

    /// Ends all back-pressure, and says whether there was some.
    pub(super) fn relent(&mut self) -> bool {
        self.pace = Pace::FULL;
        std::mem::take(&mut self.stall) > 0
    }

    /// Sets `tready`, and says whether it has changed.
    pub(super) fn drive(&mut self, model: &mut Model) -> bool {
        let ready = self.stall == 0 && !self.blocked;
        let changed = self.ready.replace(ready) != Some(ready);
        if changed {
            model.set_bit(self.ports.ready, ready);
        }
        changed
    }

    /// A signal that the design lacks has its value in `absent`.
    pub(super) fn sample(
        &mut self,
        model: &Model,
        absent: [u32; N],
        rng: &mut Rng,
    ) -> Option<Offered<N>> {
        let fresh = !std::mem::take(&mut self.waiting);
        if !model.is_high(self.ports.valid) {
            return None;
        }
        let read =
            |k: usize| self.ports.signals[k].map_or(absent[k], |port| model.get(port) as u32);
        let (value, taken) = (std::array::from_fn(read), self.ready == Some(true));
        self.stall = if taken {
            self.pace.gap(rng)
        } else {
            self.stall.saturating_sub(1)
        };
        self.waiting = !taken;
        Some(Offered {
            value,
            fresh,
            taken,
        })
    }
}
