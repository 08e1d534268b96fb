//! From a plan to a bitstream: Yosys, a check that the netlist fits, nextpnr and ecppack.
//!
//! Each tool runs in the cache, under a key made of all that it reads. `docs/synthesis.md` says what
//! the report means.
//!
//! ```
//! use rankwire::board::Board;
//! use rankwire::run::Cache;
//! use rankwire::{Plan, synth};
//!
//! let plan = Plan::load("examples/vector-add/system.toml")?;
//! let board = Board::find("ulx3s-85f")?.at_mhz(40.0);
//! let design = synth::Design::new(plan, &board, &Cache::open()?, |_| {})?;
//! assert_eq!(design.pinout().mhz(), 40.0);
//! // `design.build` would now run the tools.
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod area;
pub(crate) mod block;
mod error;
mod fit;
mod netlist;
mod nextpnr;
mod process;
mod report;
mod table;
mod timing;
mod yosys;

use std::fmt;
use std::path::Path;

pub use error::Error;
pub use fit::Overflow;
pub(crate) use fit::check_ram;
use rankwire_sim::cache::Cache;
use rankwire_sim::tools::YOSYS;
pub use report::{BlockArea, ClockTiming, Crossing, Outcome, Report, TileArea, TimedPath};
#[doc(hidden)]
pub use yosys::Synthesised;

use crate::board::{Board, Family, Pinout};
use crate::generate::{self, Output, Synthesis};
use crate::kernel::Kernels;
use crate::{Plan, run};
use nextpnr::Nextpnr;

/// The seed of the placer, unless another is chosen.
pub const DEFAULT_SEED: u32 = 1;

/// What the flow is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Build a program or a kernel.
    Building(run::Step),
    /// Run this tool, at this stage of its work.
    Running(&'static str, &'static str),
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Building(step) => step.fmt(f),
            Self::Running(tool, stage) => write!(f, "{tool}: {stage}"),
        }
    }
}

/// One of the modules around a system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Layer {
    /// `NAME_board`, which has no PLL, and so can be simulated.
    Board,
    /// `NAME_pads`, the whole chip.
    Pads,
}

/// A system on a board, with its Verilog and constraints, before any tool of the flow has run.
#[derive(Debug)]
pub struct Design {
    plan: Plan,
    pinout: Pinout,
    output: Output,
}

impl Design {
    /// Checks that the RAM fits and that every port has its pins, and builds the programs. A system
    /// on several devices has a design for each of [`Plan::devices`].
    pub fn new(
        plan: Plan,
        board: &Board,
        cache: &Cache,
        mut progress: impl FnMut(Step),
    ) -> Result<Self, Error> {
        if plan.spans_devices() {
            return Err(generate::Error::SeveralDevices.into());
        }
        check_ram(&plan, board)?;
        let mut progress = |step| progress(Step::Building(step));
        let kernels = Kernels::load(&plan, cache, || progress(run::Step::Kernel));
        let kernels = kernels.map_err(generate::Error::from)?;
        let pinout = Pinout::new(&plan, &kernels, board)?;
        let output = generate::chip(&plan, &kernels, &pinout, cache, progress)?;
        Ok(Self {
            plan,
            pinout,
            output,
        })
    }

    /// Its pins and clocks.
    pub fn pinout(&self) -> &Pinout {
        &self.pinout
    }

    /// What a folder gets of it before any tool has run.
    pub fn output(&self) -> &Output {
        &self.output
    }

    /// Runs Yosys alone, with `layer` as the top module.
    #[doc(hidden)]
    pub fn synthesise(
        &self,
        layer: Layer,
        cache: &Cache,
        mut progress: impl FnMut(Step),
    ) -> Result<Synthesised, Error> {
        let top = match layer {
            Layer::Board => generate::board_module_name(self.plan.name()),
            Layer::Pads => self.output.top().into(),
        };
        let script = Synthesis {
            output: &self.output,
            family: self.pinout.board.part.family,
            top: &top,
        };
        let files = self.output.files().collect::<Vec<_>>();
        Synthesised::new(&files, &script.to_string(), &top, cache, &mut progress)
    }

    /// Runs the flow as far as it goes, and brings `folder` up to date with all that it made.
    ///
    /// Only an [`Outcome::Bitstream`] leaves one there: an older one goes before any tool starts.
    pub fn build(
        &self,
        folder: &Path,
        seed: u32,
        cache: &Cache,
        mut progress: impl FnMut(Step),
    ) -> Result<Report, Error> {
        let nextpnr = self.tools()?;
        let mut output = self.output.clone();
        output.write(folder)?;
        let report = self.run(nextpnr, seed, &mut output, cache, &mut progress)?;
        output.add_product("report.txt", report.to_string().into())?;
        output.add_product("report.json", report.json().into())?;
        output.write(folder)?;
        Ok(report)
    }

    /// [`Self::build`], with no folder.
    pub(crate) fn measure(
        &self,
        cache: &Cache,
        progress: &mut dyn FnMut(Step),
    ) -> Result<Report, Error> {
        let mut unwritten = self.output.clone();
        self.run(self.tools()?, DEFAULT_SEED, &mut unwritten, cache, progress)
    }

    /// Finds every tool before the first spends minutes.
    fn tools(&self) -> Result<Option<Nextpnr>, Error> {
        YOSYS.find()?;
        match self.pinout.board.part.family {
            Family::Ecp5 => Ok(Some(Nextpnr::find()?)),
            Family::Artix7 => Ok(None),
        }
    }

    fn run(
        &self,
        nextpnr: Option<Nextpnr>,
        seed: u32,
        output: &mut Output,
        cache: &Cache,
        progress: &mut dyn FnMut(Step),
    ) -> Result<Report, Error> {
        let synthesised = self.synthesise(Layer::Pads, cache, &mut *progress)?;
        output.add_product("yosys.log", synthesised.log()?)?;
        let netlist = synthesised.read()?;
        let names = netlist.names(&self.output);
        let owners = area::owners(&netlist, &names);
        let tiles = area::by_tile(&netlist, &owners, &self.plan);
        let mut report = Report::new(&self.plan, &self.pinout.board, tiles);
        if let Some(overflow) = fit::check(&report, &self.plan) {
            report.outcome = Outcome::DoesNotFit(overflow);
        } else if let Some(nextpnr) = nextpnr {
            let routed = nextpnr.chip(&synthesised, &self.pinout, seed, cache, progress)?;
            output.add_product("nextpnr.log", routed.log()?)?;
            (report.clocks, report.crossings) =
                routed.timing()?.judge(&self.pinout, &names, &owners);
            report.outcome = Outcome::MissedTiming;
            if report.misses().next().is_none() {
                let name = format!("{}.bit", self.plan.name());
                output.add_product(&name, nextpnr.pack(&routed, cache, progress)?)?;
                report.outcome = Outcome::Bitstream;
            }
        }
        Ok(report)
    }

    /// The shell's command that loads the bitstream in `folder` into the board.
    pub(crate) fn programming_command(&self, folder: &Path) -> String {
        let board = self.pinout.board.programmer.as_ref();
        let board = board.map_or(String::new(), |board| format!("--board {board} "));
        let bitstream = folder.join(format!("{}.bit", self.plan.name()));
        format!("openFPGALoader {board}{}", shell_word(&bitstream))
    }

    /// The shell's command that takes `folder` to a bitstream, where open tools cannot.
    pub(crate) fn vivado_command(&self, folder: &Path) -> String {
        let script = shell_word(&folder.join("vivado.tcl"));
        format!("vivado -mode batch -source {script}")
    }
}

fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    let quoted = shlex::Quoter::new().allow_nul(true).quote(&path);
    quoted.expect("only a NUL is refused").into()
}
