//! Runs the conformance benches of [`rankwire_sim::conform`] on a user's MPE or kernels.

mod files;
mod kernels;
mod mpe;
mod report;

use std::io;
use std::path::PathBuf;

use rankwire_sim::conform::Outcome;
use rankwire_sim::verilated::{self, Library, Mode, Model, WaveFormat};

pub(crate) use files::Design;
pub(crate) use kernels::kernels;
pub(crate) use mpe::{GivenSizes, mpe};
pub(crate) use report::{Report, Suite};

use crate::kernel::{self, Alone};
use crate::run::{self, Cache, Step};

/// Which cases run, and how.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Options {
    /// Chooses every case's random numbers.
    pub(crate) seed: u64,
    /// How many of each random case there are.
    pub(crate) rounds: usize,
    /// The name of the only case to run.
    pub(crate) case: Option<String>,
    /// A `.fst` or `.vcd` file, in which to record that case.
    pub(crate) waves: Option<PathBuf>,
}

impl Options {
    /// The most rounds.
    pub(crate) const MAX_ROUNDS: usize = 10_000;

    /// The rounds among which the wanted cases are.
    fn reach(&self) -> usize {
        if self.case.is_some() {
            Self::MAX_ROUNDS
        } else {
            self.rounds.min(Self::MAX_ROUNDS)
        }
    }

    fn wants(&self, name: &str) -> bool {
        self.case.as_ref().is_none_or(|case| case == name)
    }

    fn compile(
        &self,
        alone: &Alone,
        cache: &Cache,
        progress: &mut dyn FnMut(Step),
    ) -> Result<Library, Error> {
        let waves = self.waves.as_deref();
        let format = waves
            .map(WaveFormat::of)
            .transpose()
            .map_err(run::Error::from)?;
        waves.map(run::check_writable).transpose()?;
        let build = alone.build.clone().mode(Mode::Fast).waves(format);
        Ok(build.compile_with_progress(cache, |step| progress(Step::Model(step)))?)
    }

    /// Runs a case on a new model, with waves if they are wanted.
    fn record(
        &self,
        mut model: Model,
        alone: &Alone,
        case: impl FnOnce(&mut Model) -> Outcome,
    ) -> Result<Outcome, Error> {
        alone.furnish(&mut model);
        self.waves
            .iter()
            .try_for_each(|path| model.record_waves(path))?;
        let outcome = case(&mut model);
        model.close_waves()?;
        Ok(outcome)
    }

    fn no_such_case(&self, known: impl Iterator<Item = String>) -> Error {
        let name = self.case.clone().unwrap_or_default();
        let known: Vec<_> = known.collect();
        let advice =
            crate::prose::suggestion(&name, &known.iter().map(String::as_str).collect::<Vec<_>>());
        Error::Case { name, advice }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 1,
            rounds: rankwire_sim::conform::mpe::Case::ROUNDS,
            case: None,
            waves: None,
        }
    }
}

/// Why a bench cannot run.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// A file list cannot be read, or makes no sense.
    #[error("cannot use the file list {path}: {cause}")]
    List {
        /// The list.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// The MPE's sources are at fault.
    #[error("the module `{0}` {1}")]
    Module(String, kernel::Fault),
    /// Its ports are amiss, in each of these ways.
    #[error("the module `{0}` lacks the ports of `rankwire generate --block mpe`:\n  {list}", list = .1.join("\n  "))]
    Ports(String, Vec<String>),
    /// There is nothing to test.
    #[error("{0}")]
    Nothing(&'static str),
    /// No case has that name.
    #[error("there is no case {}: {advice}", crate::prose::quoted(name))]
    Case {
        /// The name.
        name: String,
        /// What may be meant.
        advice: String,
    },
    /// A kernel or a model cannot be built, or waves cannot be written.
    #[error(transparent)]
    Run(#[from] run::Error),
}

impl From<verilated::Error> for Error {
    fn from(error: verilated::Error) -> Self {
        Self::Run(error.into())
    }
}

impl From<kernel::Error> for Error {
    fn from(error: kernel::Error) -> Self {
        Self::Run(error.into())
    }
}
