//! What `--check` costs in time and memory, on a system whose links are busy throughout.

use std::io;
use std::ops::ControlFlow;
use std::time::Duration;

use rankwire_protocol::Rank;

use super::speed::{cpu_time, memory};
use super::workloads::{CHATTER, Readings};
use super::{Bench, Error, Figure, Step, Target};
use crate::run::{Console, Cycles, Observer, Outcome, Stream};

/// The two runs take turns this often. Each one's least CPU time counts.
const ROUNDS: usize = 5;
/// By then every queue and table has its size.
const WARM: Cycles = Cycles(50_000);

pub(super) fn measure(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("the cost of checking"));
    let mut build = |rounds: &str, check| {
        CHATTER.build_with(bench, |options| {
            options.arguments = vec![rounds.into()];
            options.check = check;
        })
    };
    let systems = [build("10", false)?, build("10", true)?];
    let mut times = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        for (system, time) in systems.iter().zip(&mut times) {
            let start = cpu_time();
            Readings::of(system)?;
            *time = (cpu_time() - start).min(*time);
        }
    }
    let ratio = Figure::new(
        "check_cost_ratio",
        times[1].div_duration_f64(times[0]),
        "ratio",
    );

    let mut gauge = Gauge::default();
    let report = build("120", true)?.run(&mut gauge)?;
    if report.outcome != Outcome::Finished {
        return Err(Error::Wrong(format!("\n{report}")));
    }
    let growth = gauge
        .warm
        .map(|warm| Figure::new("check_memory_growth", gauge.most - warm, "bytes"));
    Ok([ratio.target(Target::AtMost(1.3))]
        .into_iter()
        .chain(growth)
        .collect())
}

/// Follows the resident memory through a run.
#[derive(Default)]
struct Gauge {
    warm: Option<f64>,
    most: f64,
}

impl Console for Gauge {
    fn print(&mut self, _: Rank, _: Stream, _: &[u8]) -> io::Result<()> {
        Ok(())
    }
}

impl Observer for Gauge {
    fn progress(&mut self, cycles: Cycles) -> ControlFlow<()> {
        if let Some(resident) = memory("VmRSS:").filter(|_| cycles >= WARM) {
            self.warm.get_or_insert(resident);
            self.most = self.most.max(resident);
        }
        ControlFlow::Continue(())
    }
}
