//! A simulated system that takes arrays and gives some back.

use std::io;
use std::ops::ControlFlow;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use rankwire::plan::Topology;
use rankwire::run::{
    self, Cache, Console, Cycles, Embedded, Observer, Options, Outcome, Span, Stream, System,
};
use rankwire::{Rank, Size};

use super::Error;

/// What a rank's program, its stack and the library's records take of its RAM, at most.
const RESERVED: u64 = 384 << 10;

pub(crate) struct Machine(System);

/// For each processor, its arrays in order.
pub(crate) type Arrays = Vec<Vec<Vec<u8>>>;

/// What a run gave.
pub(crate) struct Harvest {
    pub(crate) arrays: Arrays,
    pub(crate) spans: Vec<Span>,
}

/// Refuses data of which one rank would hold more than it can.
pub(crate) fn check_fit(bytes: u64, memory: Size) -> Result<(), Error> {
    let needed = bytes + RESERVED;
    if needed <= u64::from(memory.bytes()) {
        return Ok(());
    }
    Err(Error::BadInput(format!(
        "the data is too large for the ranks: one needs {} KiB of RAM, and has {memory}; \
         raise -n or --memory",
        needed.div_ceil(1024)
    )))
}

/// The network for so many ranks.
pub(crate) fn topology(ranks: usize) -> &'static str {
    match ranks <= Topology::Crossbar.max_ranks() {
        true => Topology::Crossbar.name(),
        false => Topology::Mesh.name(),
    }
}

/// Shows only on a terminal.
fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(200));
    spinner
}

impl Machine {
    pub(crate) fn build(system: Embedded) -> Result<Self, Error> {
        let (cache, spinner) = (Cache::open().map_err(run::Error::from)?, spinner());
        let step = |step: run::Step| spinner.set_message(step.to_string());
        Ok(Self(System::build(
            system.plan(&cache)?,
            Options::default(),
            &cache,
            step,
        )?))
    }

    /// `None` if it has not finished after `limit` cycles.
    pub(crate) fn run_within(
        &self,
        arrays: Arrays,
        limit: Cycles,
    ) -> Result<Option<Harvest>, Error> {
        let mut porter = Porter {
            results: vec![Vec::new(); arrays.len()],
            supplies: arrays.into_iter().map(Vec::into_iter).collect(),
            said: Vec::new(),
            spinner: spinner(),
            limit,
        };
        let report = self.0.run(&mut porter)?;
        match report.outcome {
            Outcome::Interrupted => Ok(None),
            Outcome::Finished => Ok(Some(Harvest {
                arrays: porter.results,
                spans: report.spans,
            })),
            _ => {
                let said = String::from_utf8_lossy(&porter.said);
                Err(Error::Failed(format!(
                    "the ranks did not finish:\n{said}{report}"
                )))
            }
        }
    }

    pub(crate) fn run(&self, arrays: Arrays) -> Result<Harvest, Error> {
        let harvest = self.run_within(arrays, Cycles(u64::MAX))?;
        Ok(harvest.expect("no run lasts so long"))
    }
}

struct Porter {
    supplies: Vec<std::vec::IntoIter<Vec<u8>>>,
    results: Arrays,
    said: Vec<u8>,
    spinner: ProgressBar,
    limit: Cycles,
}

impl Console for Porter {
    fn print(&mut self, _: Rank, _: Stream, text: &[u8]) -> io::Result<()> {
        self.said.extend(text);
        Ok(())
    }

    fn supply(&mut self, rank: Rank) -> Option<Vec<u8>> {
        self.supplies[rank.get() as usize].next()
    }

    fn collect(&mut self, rank: Rank, array: Vec<u8>) {
        self.results[rank.get() as usize].push(array);
    }
}

impl Observer for Porter {
    fn progress(&mut self, cycles: Cycles) -> ControlFlow<()> {
        self.spinner
            .set_message(format!("simulating: cycle {cycles}"));
        match cycles < self.limit {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}
