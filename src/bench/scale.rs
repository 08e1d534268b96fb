//! The simulator on many processors. These figures are in wall time, as it may use several threads.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Target::{AtLeast, AtMost};
use super::speed::memory;
use super::workloads::{Readings, build};
use super::{Bench, Error, Figure, Step, unwritable};
use crate::firmware::{LoadError, Program};
use crate::run::{self, Cache, Options, System};
use crate::{Plan, firmware};

const PROGRAM: (&str, &str) = ("main.rs", include_str!("programs/crowd.rs"));

fn source(bench: &Bench) -> Result<PathBuf, Error> {
    let folder = firmware::unpack(bench.cache, &[PROGRAM]).map_err(run::Error::from)?;
    Ok(folder.join(PROGRAM.0))
}

/// A mesh of processors that run `program`.
fn mesh(
    program: &Path,
    ranks: usize,
    options: Options,
    bench: &mut Bench,
) -> Result<System, Error> {
    let name = program.file_name().unwrap_or_default().display();
    let description = format!(
        "name = 'bench'\nnetwork.topology = 'mesh'\n\
         [[ranks]]\nkind = 'processor'\ncount = {ranks}\nprogram = '{name}'\nmemory = '16MiB'\n"
    );
    let plan = Plan::parse(&description, program.with_file_name("system.toml"));
    build(plan.map_err(run::Error::from)?, options, bench)
}

/// Runs `work`, and gives its seconds and its cycles.
fn time(work: &str, ranks: usize, flat: bool, bench: &mut Bench) -> Result<(f64, u64), Error> {
    let options = Options {
        arguments: vec![work.into()],
        flat,
        ..Options::default()
    };
    let system = mesh(&source(bench)?, ranks, options, bench)?;
    let start = Instant::now();
    let cycles = Readings::of(&system)?.report.cycles.0;
    Ok((start.elapsed().as_secs_f64(), cycles))
}

/// It comes first, and goes from the fewest ranks to the most, as the peak of memory never falls.
pub(super) fn all_reduce(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("an all-reduce on up to 1,024 processors"));
    let mut figures = Vec::new();
    for ranks in [16, 128, 1024] {
        let (seconds, cycles) = time("all_reduce", ranks, false, bench)?;
        let name = |quantity| format!("all_reduce_{ranks}_{quantity}");
        figures.push(Figure::new(name("seconds"), seconds, "seconds"));
        figures.push(Figure::new(name("cycles"), cycles as f64, "cycles"));
        figures.extend(memory("VmHWM:").map(|bytes| Figure::new(name("memory"), bytes, "bytes")));
    }
    Ok(figures)
}

pub(super) fn speedups(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("64 processors, against a flat model"));
    let mut speedup = |name: &'static str, work, least| {
        let (usual, flat) = (time(work, 64, false, bench)?, time(work, 64, true, bench)?);
        match usual.1 == flat.1 {
            true => Ok(Figure::new(name, flat.0 / usual.0, "ratio").target(AtLeast(least))),
            false => Err(Error::Wrong(format!(
                "{} cycles, but {} when flat",
                usual.1, flat.1
            ))),
        }
    };
    Ok(vec![
        speedup("sim_speedup_sparse", "token", 8.0)?,
        speedup("sim_speedup_busy", "compute", 1.0)?,
    ])
}

/// The program is compiled beforehand, so that its time does not hide the model's.
pub(super) fn cold_builds(bench: &mut Bench) -> Result<Vec<Figure>, Error> {
    (bench.progress)(Step::Measuring("builds with an empty cache"));
    let program = Program::build(&source(bench)?, bench.cache, |_| {});
    let program = program.map_err(|error| run::Error::from(LoadError::from(error)))?;
    let mut seconds = |ranks| {
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let elf = folder.path().join("main.elf");
        fs::write(&elf, program.elf()).map_err(unwritable)?;
        let cache = &Cache::at(folder.path().join("cache")).map_err(run::Error::from)?;
        let (progress, start) = (&mut *bench.progress, Instant::now());
        mesh(
            &elf,
            ranks,
            Options::default(),
            &mut Bench { cache, progress },
        )?;
        Ok::<_, Error>(start.elapsed().as_secs_f64())
    };
    let (few, many) = (seconds(16)?, seconds(256)?);
    Ok(vec![
        Figure::new("cold_build_ratio", many / few, "ratio").target(AtMost(2.0)),
        Figure::new("cold_build_16", few, "seconds"),
    ])
}
