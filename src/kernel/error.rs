//! Why a kernel cannot be a rank.

use std::io;
use std::path::{Path, PathBuf};

use rankwire_protocol::Rank;
use rankwire_sim::{cache, tools, verilated};

/// Why a kernel cannot be a rank.
#[derive(Debug, thiserror::Error)]
#[error("the kernel of rank {rank} {fault}")]
#[non_exhaustive]
pub struct Error {
    /// The first rank that has it.
    pub rank: Rank,
    /// What is wrong.
    pub fault: Fault,
}

/// What is wrong with a kernel. Its message follows "the kernel of rank 3".
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Its ports do not suit its description, in each of these ways.
    #[error("does not fit its description:\n  {}", .0.join("\n  "))]
    Ports(Vec<String>),
    /// Verilator, Cargo or the back end refuses it, in these words.
    #[error("does not build:\n{0}")]
    Refused(String),
    /// One of its files cannot be read.
    #[error("needs {path}, which cannot be read: {cause}")]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// It opens a file by a name that cannot be kept.
    #[error("opens \"{}\", {reason}", name.escape_debug())]
    Data {
        /// The name, as in the Verilog.
        name: String,
        /// Why not, and the cure.
        reason: &'static str,
    },
    /// A tool is not installed.
    #[error("cannot be read: {0}")]
    Missing(#[from] tools::Missing),
    /// The cache cannot be used.
    #[error("cannot be read: {0}")]
    Cache(#[from] cache::Error),
}

impl Fault {
    /// For `map_err`: blames an I/O error on `path`.
    pub(super) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Unreadable {
            path: path.to_owned(),
            cause,
        }
    }
}

impl From<verilated::Error> for Fault {
    fn from(error: verilated::Error) -> Self {
        match error {
            verilated::Error::Missing(error) => error.into(),
            verilated::Error::Cache(error) => error.into(),
            other => Self::Refused(other.to_string()),
        }
    }
}
