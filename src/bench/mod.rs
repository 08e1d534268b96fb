//! Measured figures, as `rankwire bench` and the applications print them.
//!
//! The command measures the emitted Verilog, at default parameters and with real firmware.
//! `docs/performance.md` says what each figure means. Those in cycles are deterministic.

mod buffers;
mod figure;
mod latency;
mod link;
mod mpi;
mod network;
mod plot;
mod rbm;
mod scale;
mod speed;
mod synth;
mod watching;
mod workloads;

use std::{fmt, io};

pub use figure::{Figure, Table, Target};
pub(crate) use plot::plot;

use crate::run::{self, Cache};

/// Figures that are measured together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    /// The engine, the DMA, the adder, the processor and the simulator.
    Core,
    /// What it costs a processor to move data.
    Issue,
    /// MPI's calls, from C.
    Mpi,
    /// Plans of buffers, and the time that it takes to make one.
    Buffers,
    /// The networks, and the simulator on many ranks. It takes many minutes.
    Scale,
    /// Area and clock on the ECP5. It takes many minutes.
    Synth,
}

impl Group {
    /// Each of them.
    pub(crate) const ALL: [Self; 6] = [
        Self::Core,
        Self::Issue,
        Self::Mpi,
        Self::Buffers,
        Self::Scale,
        Self::Synth,
    ];

    /// Its name on the command line.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Issue => "issue",
            Self::Mpi => "mpi",
            Self::Buffers => "buffers",
            Self::Scale => "scale",
            Self::Synth => "synth",
        }
    }

    /// Builds what it needs and measures. Figures with a target come first.
    pub(crate) fn measure(
        self,
        cache: &Cache,
        mut progress: impl FnMut(Step),
    ) -> Result<Vec<Figure>, Error> {
        let mut bench = Bench {
            cache,
            progress: &mut progress,
        };
        let mut figures = Vec::new();
        let parts: &[Part] = match self {
            Self::Core => &[
                latency::measure,
                workloads::dma,
                workloads::vector_add,
                workloads::cpi,
                speed::measure,
                watching::checking,
                watching::tracing,
            ],
            Self::Issue => &[
                rbm::measure,
                workloads::chain,
                workloads::put,
                workloads::overlap,
            ],
            Self::Mpi => &[
                mpi::ping_pong,
                mpi::collectives,
                mpi::ring,
                mpi::layouts,
                mpi::algorithms,
            ],
            Self::Buffers => &[buffers::planner, buffers::plans],
            Self::Scale => &[
                scale::all_reduce,
                network::mesh,
                link::measure,
                network::loads,
                scale::speedups,
                scale::cold_builds,
            ],
            Self::Synth => &[synth::blocks, synth::rma, synth::system],
        };
        for part in parts {
            figures.extend(part(&mut bench)?);
        }
        figures.sort_by_key(|figure| figure.target.is_none());
        Ok(figures)
    }
}

/// What a benchmark is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// Measure this.
    Measuring(&'static str),
    /// Build something for it.
    Building(run::Step),
    /// Take a whole system through the flow.
    Synthesising(crate::synth::Step),
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Measuring(subject) => write!(f, "measuring {subject}"),
            Self::Building(step) => step.fmt(f),
            Self::Synthesising(step) => step.fmt(f),
        }
    }
}

/// Why there are no figures.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// A system does not build or run.
    #[error(transparent)]
    Run(#[from] run::Error),
    /// The flow stopped.
    #[error(transparent)]
    Synth(#[from] crate::synth::Error),
    /// A benchmark ran, and its data or its ending was wrong.
    #[error("a benchmark went wrong, so its figure would mean nothing: {0}")]
    Wrong(String),
}

fn unwritable(cause: io::Error) -> Error {
    Error::Wrong(format!("it cannot write a temporary file: {cause}"))
}

/// Measures some of a group's figures.
type Part = fn(&mut Bench) -> Result<Vec<Figure>, Error>;

/// What every measurement needs.
struct Bench<'a> {
    cache: &'a Cache,
    progress: &'a mut dyn FnMut(Step),
}
