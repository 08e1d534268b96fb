//! The figures that depend on the host: the simulator's speed and memory.

use std::fs;
use std::time::Duration;

use rankwire_sim::cosim;
use rustix::time::{ClockId, clock_gettime};

use super::workloads::{Readings, TWO_OUTPUTS};
use super::{Bench, Error, Figure, Step, Target};
use crate::run;

/// The loops take turns this often. Each one's least CPU time counts, since a busy host only adds.
const ROUNDS: usize = 7;

pub(super) fn measure(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("the simulator's speed"));
    let flat = TWO_OUTPUTS.build_with(bench, |options| options.flat = true)?;
    let system = TWO_OUTPUTS.build(bench)?;
    let ([mut ours, mut bare, mut usual], mut cycles) = ([Duration::MAX; 3], 0);
    for _ in 0..ROUNDS {
        // Ours includes loading, the ranks' output and the report; the bare loop has none of them.
        let start = cpu_time();
        cycles = Readings::of(&flat)?.report.cycles.0;
        ours = ours.min(cpu_time() - start);

        let start = cpu_time();
        Readings::of(&system)?;
        usual = usual.min(cpu_time() - start);

        let mut model = flat.start()?.into_model();
        let start = cpu_time();
        let halted = |halt| run::Error::from(cosim::Error::Halted(halt));
        model
            .call("bare_loop", &[cycles], &mut [])
            .map_err(halted)?;
        bare = bare.min(cpu_time() - start);
    }

    let ratio = Figure::new("cosim_speed_ratio", bare.div_duration_f64(ours), "ratio");
    let speed = (cycles as f64 / usual.as_secs_f64()).round();
    let speed = Figure::new("cosim_speed", speed, "cycles/s");
    let memory = memory("VmHWM:").map(|bytes| Figure::new("host_peak_memory", bytes, "bytes"));
    let figures = [ratio.target(Target::AtLeast(0.9)), speed];
    Ok(figures.into_iter().chain(memory).collect())
}

/// How long this thread has run.
pub(super) fn cpu_time() -> Duration {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.try_into().expect("CPU time is not negative")
}

/// The bytes under this heading of the process's status, where Linux's `/proc` gives that.
pub(super) fn memory(heading: &str) -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(heading))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
}
