//! Shows that the conformance bench can fail: it must catch mutants of the MPE's Verilog.

mod schemata;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rankwire_hdl::mpe::{Mpe, MpeConfig};
use rankwire_hdl::verilog;
use rankwire_sim::cache::Cache;
use rankwire_sim::conform::mpe::{Case, Sizes};
use rankwire_sim::verilated::{Build, Library, Mode};
use schemata::Schemata;

/// Paragraphs of mutants that the bench cannot catch, each under its reason.
const SURVIVORS: &str = include_str!("survivors.txt");

struct Mutants {
    names: Vec<String>,
    library: Library,
    sizes: Sizes,
}

impl Mutants {
    fn build() -> Self {
        let config = MpeConfig::default();
        let design = verilog::emit(&Mpe::new(&config)).unwrap();
        let top = design.top().name();
        let files = design
            .modules()
            .iter()
            .map(|it| (it.file_name(), it.text().to_owned()));
        let Schemata { files, names, .. } = Schemata::of(top, files);
        let build = Build::new(top).sources(files).mode(Mode::Fast);
        let MpeConfig {
            lanes,
            envelopes,
            buffers,
            eager,
        } = config;
        let sizes = Sizes {
            lanes,
            envelopes,
            buffers,
            eager,
        };
        Self {
            names,
            library: build.compile(&Cache::open().unwrap()).unwrap(),
            sizes,
        }
    }

    /// The first case that fails on a mutant, and how. These are the cases of `rankwire conform`.
    fn catch(&self, mutant: usize) -> Option<String> {
        Case::all(Case::ROUNDS).find_map(|case| {
            let mut model = case.power_up(&self.library, 1);
            model.set("mutant", mutant as u64);
            let failure = case.run(&mut model, self.sizes, 1).failure?;
            Some(format!("{}: {failure}", case.name()))
        })
    }

    /// The names of those among `mutants` that pass every case.
    fn survivors(&self, mutants: &[usize]) -> BTreeSet<&str> {
        let next = AtomicUsize::new(0);
        let work = || {
            let taken = std::iter::from_fn(|| mutants.get(next.fetch_add(1, Ordering::Relaxed)));
            let alive = taken.filter(|&&mutant| {
                let caught = self.catch(mutant);
                let how = caught
                    .as_ref()
                    .map_or("survives", |how| how.lines().next().unwrap_or_default());
                println!("{}\t{how}", self.names[mutant - 1]);
                caught.is_none()
            });
            alive
                .map(|mutant| self.names[mutant - 1].as_str())
                .collect::<Vec<_>>()
        };
        thread::scope(|scope| {
            let threads = 0..thread::available_parallelism().map_or(1, usize::from);
            let workers: Vec<_> = threads.map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap())
                .collect()
        })
    }
}

fn explained() -> BTreeSet<&'static str> {
    let mut names = BTreeSet::new();
    for paragraph in SURVIVORS.split_terminator("\n\n") {
        assert!(
            paragraph.starts_with("# "),
            "no reason is given for:\n{paragraph}"
        );
        names.extend(paragraph.lines().filter(|line| !line.starts_with('#')));
    }
    names
}

#[test]
fn the_bench_passes_the_mpe_and_catches_a_sample_of_its_mutants() {
    let (mutants, explained) = (Mutants::build(), explained());
    assert_eq!(mutants.catch(0), None);
    let doomed =
        (1..=mutants.names.len()).filter(|mutant| !explained.contains(&*mutants.names[mutant - 1]));
    let sample: Vec<_> = doomed.step_by(40).collect();
    assert!(sample.len() > 10);
    assert_eq!(mutants.survivors(&sample), BTreeSet::new());
}

#[test]
#[ignore = "takes minutes: `make mutants`"]
fn the_bench_catches_nine_mutants_in_ten_and_the_rest_are_explained() {
    let (mutants, explained) = (Mutants::build(), explained());
    assert_eq!(mutants.catch(0), None);
    let all: Vec<_> = (1..=mutants.names.len()).collect();
    let survivors = mutants.survivors(&all);
    let caught = all.len() - survivors.len();
    println!(
        "caught {caught} of {} mutants: {:.1}%",
        all.len(),
        100.0 * caught as f64 / all.len() as f64
    );
    survivors
        .difference(&explained)
        .for_each(|name| println!("unexplained: {name}"));
    explained
        .difference(&survivors)
        .for_each(|name| println!("explained, but no survivor: {name}"));
    assert!(survivors == explained, "mend the bench, or survivors.txt");
    assert!(10 * caught >= 9 * all.len());
}
