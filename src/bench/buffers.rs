//! Plans of buffers against the delay-free allocation, and the planner's own speed.

use std::fs;
use std::io::{self, BufReader, Read};
use std::time::Instant;

use super::Target::{AtLeast, AtMost};
use super::speed::memory;
use super::workloads::{Readings, build, options, system};
use super::{Bench, Error, Figure, Step, unwritable};
use crate::buffers::{self, Analysis};
use crate::run::Embedded;

const PROGRAMS: Embedded = Embedded {
    description: "name = 'bench'\nranks = [{ kind = 'processor', program = 'main.rs', count = 8 }]",
    files: &[("main.rs", include_str!("programs/buffers.rs"))],
};

fn wrong(cause: impl ToString) -> Error {
    Error::Wrong(cause.to_string())
}

pub(super) fn plans(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("four programs under their plans"));
    let (described, mut figures) = (PROGRAMS.plan(bench.cache)?, Vec::new());
    for program in ["halo", "ring_shift", "transpose", "phased"] {
        let (trace, mut options) = (
            tempfile::NamedTempFile::new().map_err(unwritable)?,
            options(&[program]),
        );
        options.trace = Some(trace.path().to_owned());
        Readings::of(&build(described.clone().ample(), options, bench)?)?;
        let analysis = Analysis::read(&fs::read(&trace).map_err(wrong)?[..]).map_err(wrong)?;

        let total = |plan: &buffers::Plan| f64::from(plan.buffers.iter().sum::<u32>());
        let (planned, free) = (analysis.plan().clone(), analysis.delay_free_plan());
        let saving = Figure::new(
            format!("{program}_saving"),
            total(&free) / total(&planned),
            "ratio",
        );
        figures.push(if program == "phased" {
            saving.target(AtLeast(4.0))
        } else {
            saving
        });
        for (name, plan) in [("plan", planned), ("delay_free", free)] {
            let bytes: u32 = plan
                .buffers
                .iter()
                .zip(&plan.eager)
                .map(|(count, each)| count * each)
                .sum();
            let counts = [
                (total(&plan), "buffers"),
                (bytes.into(), "bytes"),
                (plan.barriers[0].len() as f64, "barriers"),
            ];
            let plan = described.clone().with_buffers(plan).map_err(wrong)?;
            let cycles = Readings::of(&system(plan, &[program], bench)?)?
                .report
                .cycles
                .0 as f64;
            let values = counts.into_iter().chain([(cycles, "cycles")]);
            figures.extend(
                values.map(|(value, unit)| {
                    Figure::new(format!("{program}_{name}_{unit}"), value, unit)
                }),
            );
        }
    }
    Ok(figures)
}

/// The same text, so many times over.
struct Repeated<'a> {
    text: &'a [u8],
    rest: &'a [u8],
    times: usize,
}

impl Read for Repeated<'_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        if self.rest.is_empty() && self.times > 0 {
            (self.rest, self.times) = (self.text, self.times - 1);
        }
        self.rest.read(room)
    }
}

/// A halo exchange on 64 ranks, and then a report from each to the first.
fn round() -> Vec<String> {
    let event = |rank: usize, op: &str, peer: usize| {
        format!(
            "{{\"rank\":{rank},\"op\":\"{op}\",\"peer\":{},\"tag\":0,\"bytes\":64}}\n",
            peer % 64
        )
    };
    let halo =
        |rank| ["send", "recv"].map(|op| [1, 63].map(|distance| event(rank, op, rank + distance)));
    let report = |rank| [event(rank, "send", 0), event(0, "recv", rank)];
    ((0..64)
        .flat_map(halo)
        .flatten()
        .chain((1..64).flat_map(report)))
    .collect()
}

pub(super) fn planner(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("the planner, on ten million events"));
    let (lines, text) = (round().len(), round().concat());
    let seconds = |events: usize| {
        let (started, times) = (Instant::now(), events.div_ceil(lines));
        let trace = Repeated {
            text: text.as_bytes(),
            rest: &[],
            times,
        };
        let analysis = Analysis::read(BufReader::new(trace)).map_err(wrong)?;
        serde_json::to_string(analysis.plan()).map_err(wrong)?;
        match analysis.plan().buffers == [2; 64] {
            true => Ok(started.elapsed().as_secs_f64()),
            false => Err(wrong("a halo exchange needs two buffers on each rank")),
        }
    };
    let (million, peak) = (seconds(1_000_000)?, memory("VmHWM:"));
    let peak = peak.map(|bytes| {
        Figure::new("million_events_memory", bytes, "bytes").target(AtMost(f64::from(1 << 30)))
    });
    let figures = [
        Figure::new("million_events_seconds", million, "seconds").target(AtMost(10.0)),
        Figure::new(
            "tenfold_events_ratio",
            seconds(10_000_000)? / million,
            "ratio",
        )
        .target(AtMost(15.0)),
    ];
    Ok(figures.into_iter().chain(peak).collect())
}
