//! What `--check` and `--trace` cost in time and memory, each on the work that is hardest for it.

use std::io;
use std::ops::ControlFlow;
use std::time::Duration;

use rankwire_protocol::Rank;

use super::speed::{cpu_time, memory};
use super::workloads::{CHATTER, EXCHANGE, Readings, Workload};
use super::{Bench, Error, Figure, Step, Target};
use crate::run::{self, Console, Cycles, Observer, Options, Outcome, Stream};

/// The two runs take turns this often. Each one's least CPU time counts.
const ROUNDS: usize = 5;
/// By then every queue and table has its size.
const WARM: Cycles = Cycles(50_000);

pub(super) fn checking(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("the cost of checking"));
    let names = ["check_cost_ratio", "check_memory_growth"];
    cost(bench, &CHATTER, 10, names, |options| options.check = true)
}

pub(super) fn tracing(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("the cost of tracing"));
    let file = tempfile::NamedTempFile::new().map_err(|cause| run::Error::Unwritable {
        path: std::env::temp_dir(),
        cause,
    })?;
    let names = ["trace_cost_ratio", "trace_memory_growth"];
    cost(bench, &EXCHANGE, 200, names, |options| {
        options.trace = Some(file.path().into())
    })
}

/// Times `rounds` of a workload, plain and under `watch`, and weighs twelve times as many.
fn cost(
    bench: &mut Bench,
    workload: &Workload,
    rounds: u32,
    [ratio, growth]: [&'static str; 2],
    watch: impl Fn(&mut Options),
) -> Result<Vec<Figure>, Error> {
    let mut build = |rounds: u32, is_watched| {
        workload.build_with(bench, |options| {
            options.arguments = vec![rounds.to_string()];
            if is_watched {
                watch(options);
            }
        })
    };
    let systems = [build(rounds, false)?, build(rounds, true)?];
    let mut times = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        for (system, time) in systems.iter().zip(&mut times) {
            let start = cpu_time();
            Readings::of(system)?;
            *time = (cpu_time() - start).min(*time);
        }
    }
    let ratio = Figure::new(ratio, times[1].div_duration_f64(times[0]), "ratio");

    let mut gauge = Gauge::default();
    let report = build(12 * rounds, true)?.run(&mut gauge)?;
    if report.outcome != Outcome::Finished {
        return Err(Error::Wrong(format!("\n{report}")));
    }
    let growth = gauge
        .warm
        .map(|warm| Figure::new(growth, gauge.most - warm, "bytes"));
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
