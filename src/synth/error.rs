//! Why the flow stopped without a report.

use std::path::PathBuf;

use rankwire_sim::{cache, tools};

use super::Overflow;
use crate::{description, generate};

/// Why the flow stopped without a report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The board does not suit the system.
    #[error(transparent)]
    Board(#[from] description::Error),
    /// The system's RAM alone is more than the FPGA has.
    #[error(transparent)]
    DoesNotFit(#[from] Overflow),
    /// The system cannot be generated, or its folder written.
    #[error(transparent)]
    Generate(#[from] generate::Error),
    /// A tool is missing.
    #[error(transparent)]
    Missing(#[from] tools::Missing),
    /// A tool failed.
    #[error(transparent)]
    Failed(#[from] tools::Failed),
    /// The cache cannot be used.
    #[error(transparent)]
    Cache(#[from] cache::Error),
    /// What a tool wrote is not in the form that rankwire knows.
    #[error(
        "cannot make sense of {path}: {cause}; `rankwire setup synth` installs tools that are known to work"
    )]
    Unreadable {
        /// The tool's file.
        path: PathBuf,
        /// What is amiss.
        cause: String,
    },
}
