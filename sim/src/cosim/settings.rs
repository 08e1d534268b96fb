//! What differs between runs of one model.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use rankwire_protocol::Rank;

use super::{Cycles, Error};
use crate::verilated::Model;

/// The module that is generated for simulation.
const TOP: &str = "rankwire_system";

/// What a simulation records, checks and upsets. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The waves to record, for which the model must have been built.
    pub waves: Option<Waves>,
    /// The monitor judges every link and kernel port.
    pub check: bool,
    /// Those stall at random. Whether one may open depends only on this seed, the port and the time.
    pub jitter: Option<u64>,
    /// That of each link between devices.
    pub latencies: Vec<u64>,
    /// What those damage or lose. Which beats depends only on the seed of `jitter` and the time.
    pub noise: Noise,
    /// Some of them by number, each with the time from which it loses all.
    pub cuts: Vec<(usize, Cycles)>,
}

/// The share of a link's beats that go wrong: half are lost, and half have one bit flipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Noise(pub(super) u64);

impl Noise {
    /// `None` unless `share` is from 0 to 1.
    pub fn new(share: f64) -> Option<Self> {
        let threshold = (share * f64::from(u32::MAX)).ceil() as u64;
        (0.0..=1.0).contains(&share).then_some(Self(threshold))
    }
}

/// Which signals to record, when and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waves {
    /// A `.fst` or `.vcd` file.
    pub path: PathBuf,
    /// The first and the last cycle. Cycle 0 includes the reset before it.
    pub cycles: RangeInclusive<Cycles>,
    /// The ranks whose tiles are recorded, with the clock and the time. None stands for everything.
    pub ranks: Vec<Rank>,
}

impl Waves {
    /// Every signal, for the whole run.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            cycles: Cycles(0)..=Cycles(u64::MAX),
            ranks: Vec::new(),
        }
    }

    /// Call it before the one cycle of reset.
    pub(super) fn record(&self, model: &mut Model) -> Result<(), Error> {
        let [first, last] = [self.cycles.start().0, self.cycles.end().0];
        let cycles = first.saturating_add((first > 0).into())..=last.saturating_add(1);
        let tiles = self.ranks.iter().map(|rank| format!("{TOP}.rank{rank}"));
        let mut scopes: Vec<_> = tiles.collect();
        if !scopes.is_empty() {
            scopes.extend(["clk".into(), "cycles".into()]);
        }
        model.limit_waves(cycles, &scopes)?;
        Ok(model.record_waves(&self.path)?)
    }
}
