//! Runs a program on the emitted Verilog, through the library.
//!
//! Each distinct set of hardware costs a model build, so prefer those that other tests use: two
//! processors, or the example's. Programs, arguments and sizes of RAM cost none.

use rankwire::Plan;
use rankwire::run::{Cache, Cycles, Options, Outcome, Report, System, Transcript, Warning};

use crate::support::Project;

/// Stops a test that would otherwise never end.
const LIMIT: Cycles = Cycles(20_000_000);

/// A whole program, whose `main` has `world` and `rank` at hand and then does `body`.
pub(crate) fn program(body: &str) -> String {
    format!(
        "#![no_std]\n#![no_main]\n#![allow(unused)]\nuse rankwire_firmware::prelude::*;\n\
         entry!(main);\nfn main() {{\nlet world = world();\nlet rank = world.rank();\n{body}\n}}\n"
    )
}

/// The description of `count` processors that run `main.rs`. `keys` are more lines for them, and
/// may go on with further ranks.
pub(crate) fn processors(count: usize, keys: &str) -> String {
    format!(
        "name = \"test\"\n[[ranks]]\nkind = \"processor\"\ncount = {count}\n\
         program = \"main.rs\"\n{keys}\n"
    )
}

/// The example's hardware: three processors, and an adder between ranks 1 and 2 with `keys`.
pub(crate) fn with_adder(keys: &str) -> String {
    let adder = "[[ranks]]\nkind = \"vector-adder\"\ninputs = [1, 2]\noutputs = [1, 2]";
    processors(3, &format!("memory = \"256KiB\"\n{adder}\n{keys}"))
}

/// What a run gave.
#[derive(Debug, PartialEq)]
pub(crate) struct Run {
    pub(crate) report: Report,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    pub(crate) warnings: Vec<Warning>,
}

impl Run {
    /// Runs the program `source` on `count` processors.
    #[track_caller]
    pub(crate) fn on(count: usize, source: &str) -> Self {
        Self::of(&processors(count, ""), source)
    }

    /// Runs a description whose `main.rs` is `source`.
    #[track_caller]
    pub(crate) fn of(description: &str, source: &str) -> Self {
        Self::with(description, source, Options::default())
    }

    #[track_caller]
    pub(crate) fn with(description: &str, source: &str, options: Options) -> Self {
        let project = Project::new();
        project.write("main.rs", source);
        let plan = Plan::parse(description, project.path("system.toml")).unwrap();
        Self::of_plan(plan, options)
    }

    #[track_caller]
    pub(crate) fn of_plan(plan: Plan, mut options: Options) -> Self {
        options.max_cycles.get_or_insert(LIMIT);
        let system = System::build(plan, options, &Cache::open().unwrap(), |_| {});
        let system = system.unwrap_or_else(|error| panic!("{error}"));
        let mut transcript = Transcript::default();
        Self {
            report: system.run(&mut transcript).unwrap(),
            stdout: String::from_utf8_lossy(&transcript.stdout).into(),
            stderr: String::from_utf8_lossy(&transcript.stderr).into(),
            warnings: transcript.warnings,
        }
    }

    /// Asserts its outcome.
    #[track_caller]
    pub(crate) fn ends(self, outcome: Outcome) -> Self {
        let Self {
            report,
            stdout,
            stderr,
            ..
        } = &self;
        assert_eq!(report.outcome, outcome, "\n{stdout}{stderr}{report}");
        self
    }

    /// Asserts that it finished, and returns standard output.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        self.ends(Outcome::Finished).stdout
    }
}
