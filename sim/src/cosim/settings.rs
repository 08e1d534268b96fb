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
}

/// Which signals to record, when and where.
#[derive(Clone, Debug, PartialEq, Eq)]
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
