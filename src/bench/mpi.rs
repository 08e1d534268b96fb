//! MPI's calls from ordinary C, on the systems that `run -n` makes.

use std::fs;
use std::path::Path;
use std::time::{Instant, SystemTime};

use super::Target::{AtLeast, AtMost};
use super::workloads::{Readings, system};
use super::{Bench, Error, Figure, Step, unwritable};
use crate::firmware::{self, LoadError, Program};
use crate::{Plan, run};

const CALLS: (&str, &str) = ("main.c", include_str!("programs/mpi.c"));
const ALGORITHMS: (&str, &str) = ("main.rs", include_str!("programs/algorithms.rs"));
const RING: &str = include_str!("../../examples/ring/main.c");

/// How often each call is made in a row.
const ROUNDS: u32 = 8;
/// The bytes of the ping-pong's messages.
pub(super) const SIZES: [u32; 8] = [4, 16, 64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10];
/// The words of every message with a layout.
const LAYOUT_WORDS: f64 = 1024.0;
/// Each collective with two algorithms, its ranks, and bytes on either side of its limit.
const LIMITS: [(&str, u32, [u32; 2]); 4] = [
    ("broadcast", 16, [1024, 4096]),
    ("gather", 16, [256, 1024]),
    ("all_gather", 12, [256, 1024]),
    ("all_reduce", 16, [64, 256]),
];

fn readings(
    (name, text): (&str, &str),
    ranks: usize,
    arguments: &[&str],
    bench: &mut Bench,
) -> Result<Readings, Error> {
    let folder = firmware::unpack(bench.cache, &[(name, text)]).map_err(run::Error::from)?;
    readings_at(&folder.join(name), ranks, arguments, bench)
}

fn readings_at(
    program: &Path,
    ranks: usize,
    arguments: &[&str],
    bench: &mut Bench,
) -> Result<Readings, Error> {
    let plan = Plan::processors(ranks, program, None, None).map_err(run::Error::from)?;
    Readings::of(&system(plan, arguments, bench)?)
}

/// Runs a part of `mpi.c`, and gives the cycles of one round of each span.
fn rounds(
    part: &'static str,
    ranks: usize,
    bench: &mut Bench,
) -> Result<impl Fn(&str) -> Result<f64, Error> + use<>, Error> {
    let readings = readings(CALLS, ranks, &[part, &ROUNDS.to_string()], bench)?;
    Ok(move |span: &str| Ok(readings.span(span)? / f64::from(ROUNDS)))
}

pub(super) fn half_trip_name(bytes: u32) -> String {
    format!("mpi_half_trip_{bytes}")
}

pub(super) fn ping_pong(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("a ping-pong"));
    let round = rounds("sizes", 2, bench)?;
    let half_trip = |bytes| round(&format!("ping_pong_{bytes}")).map(|cycles| cycles / 2.0);
    let [shortest, .., longest] = SIZES;
    let efficiency = f64::from(longest / 4) / half_trip(longest)?;
    let mut figures = vec![
        Figure::new("mpi_latency", half_trip(shortest)?, "cycles").target(AtMost(160.0)),
        Figure::new("mpi_efficiency", efficiency, "words/cycle").target(AtLeast(0.96)),
        Figure::new("mpi_latency_split", round("split_4")? / 2.0, "cycles"),
    ];
    for bytes in SIZES {
        figures.push(Figure::new(
            half_trip_name(bytes),
            half_trip(bytes)?,
            "cycles",
        ));
    }
    Ok(figures)
}

pub(super) fn layouts(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("datatypes with gaps"));
    let round = rounds("layouts", 2, bench)?;
    let mut figures = Vec::new();
    for layout in ["vector", "indexed"] {
        for block in [4, 16, 64] {
            let efficiency = 2.0 * LAYOUT_WORDS / round(&format!("{layout}_{block}"))?;
            let name = format!("mpi_{layout}_{block}");
            figures.push(Figure::new(name, efficiency, "words/cycle"));
        }
    }
    Ok(figures)
}

pub(super) fn collectives(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("collectives on 16 ranks"));
    let round = rounds("collectives", 16, bench)?;
    Ok(vec![
        Figure::new("mpi_barrier_16", round("barrier_16")?, "cycles").target(AtMost(700.0)),
        Figure::new("mpi_allreduce_16", round("allreduce_16")?, "cycles").target(AtMost(1000.0)),
    ])
}

pub(super) fn algorithms(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("the collectives' algorithms"));
    let mut figures = Vec::new();
    for (name, ranks, sizes) in LIMITS {
        let [ranks, below, above] = [ranks, sizes[0], sizes[1]].map(|it| it.to_string());
        let readings = readings(ALGORITHMS, 16, &[name, &ranks, &below, &above], bench)?;
        for bytes in sizes {
            for algorithm in ["short", "long"] {
                let cycles = readings.span(&format!("{algorithm}_{bytes}"))?;
                let name = format!("{name}_{bytes}_{algorithm}");
                figures.push(Figure::new(name, cycles, "cycles"));
            }
        }
    }
    Ok(figures)
}

pub(super) fn ring(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("the token ring"));
    let program = Program::from_source("main.c", RING, bench.cache, |_| {});
    let program = program.map_err(|error| run::Error::from(LoadError::from(error)))?;
    let bytes = Figure::new("mpi_ring_bytes", program.size().into(), "bytes");

    readings(("main.c", RING), 2, &[], bench)?;
    // No cache has met this text.
    let stamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let changed = format!("{RING}long long stamp = {};\n", stamp.as_nanos());
    let file = tempfile::NamedTempFile::with_suffix(".c").map_err(unwritable)?;
    fs::write(&file, changed).map_err(unwritable)?;
    let start = Instant::now();
    readings_at(file.path(), 2, &[], bench)?;
    let rerun = Figure::new("mpi_rerun", start.elapsed().as_secs_f64(), "seconds");
    Ok(vec![
        bytes.target(AtMost(40_960.0)),
        rerun.target(AtMost(3.0)),
    ])
}
