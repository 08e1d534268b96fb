//! Builds a plan's programs and model, runs them together, and reports what happened.
//!
//! The [crate] opens with an example.

mod alarms;
mod deadlock;
mod embedded;
mod examine;
mod fold;
mod follow;
mod host;
mod json;
mod model;
mod observer;
mod polling;
mod profile;
mod report;
mod seat;
mod session;
mod summary;
mod system;
mod traffic;
mod written;

use std::io;
use std::path::PathBuf;

pub use deadlock::{Deadlock, Mismatch, NearMiss, Unmatched};
pub use embedded::Embedded;
pub(crate) use embedded::demo;
pub use host::Input;
pub use observer::{Observer, Transcript};
pub use polling::Warning;
pub use profile::{CallTime, Profile, RankTime};
pub use rankwire_sim::cache::{Cache, Error as CacheError};
pub use rankwire_sim::cosim::{
    Amount, Console, Cycles, Fault, Link, Noise, Span, Stream, Traffic, Waves,
};
pub use rankwire_sim::monitor::{Breach, Rule};
pub use rankwire_sim::verilated::Processes;
pub use report::{Outcome, Place, Ram, RankReport, Report, State, Waits};
pub use seat::Message;
pub use session::Session;
pub use system::{Options, Step, System};
pub use written::{check_writable, write_whole};

use rankwire_sim::{cache, cosim, verilated};

use crate::{description, firmware, generate, kernel};

/// Why a run did not start, or broke off. A rank that fails is no error, but an [`Outcome`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A built-in description is faulty.
    #[error(transparent)]
    Description(#[from] description::Error),
    /// A program does not build, or does not fit.
    #[error(transparent)]
    Firmware(#[from] firmware::LoadError),
    /// A kernel does not build, or does not suit its rank.
    #[error(transparent)]
    Kernel(#[from] kernel::Error),
    /// There is no Verilog.
    #[error(transparent)]
    Generate(#[from] generate::Error),
    /// The model does not build.
    #[error(transparent)]
    Model(#[from] verilated::Error),
    /// The simulation broke off.
    #[error(transparent)]
    Simulation(#[from] cosim::Error),
    /// The cache cannot be used.
    #[error(transparent)]
    Cache(#[from] cache::Error),
    /// The run ended while a [`Session`] waited for it.
    #[error("the run ended before the host had done:\n{0}")]
    Ended(Box<Report>),
    /// A [`Session`] was asked to use a port that the system does not have.
    #[error("{0}")]
    NoPort(String),
    /// The waves are limited to a rank that does not exist, or to no cycle.
    #[error("cannot limit the waves: {0}")]
    WaveLimits(String),
    /// A link that is to be cut does not exist, or there is none to be noisy.
    #[error("{0}")]
    NoLink(String),
    /// Several processes were to run a flat model.
    #[error("a flat model, which waves need too, cannot be spread over processes")]
    FlatSpread,
    /// A trace or a timeline was asked for, and would lack a processor's calls.
    #[error(
        "cannot follow the calls of rank {0}: its program must be built with rankwire's library, \
         and keep its debug information"
    )]
    NoProbes(crate::Rank),
    /// The folder for the programs' files cannot be opened.
    #[error("cannot give the programs the folder {path}: {cause}")]
    NoFolder {
        /// The folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file that was asked for cannot be written.
    #[error("cannot write {path}: {cause}")]
    Unwritable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// Whether the cause is an outside tool that is not installed.
    pub fn is_missing_tool(&self) -> bool {
        matches!(
            self,
            Self::Model(verilated::Error::Missing(_))
                | Self::Firmware(firmware::LoadError::Build(firmware::Error::Missing(_)))
                | Self::Kernel(kernel::Error {
                    fault: kernel::Fault::Missing(_),
                    ..
                })
        )
    }
}
