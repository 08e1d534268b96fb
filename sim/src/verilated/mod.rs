//! Verilog compiled by Verilator and driven from safe Rust.
//!
//! The `verilated` crate does not build against Verilator 5, so this module stands in for it. A
//! [`Build`] wraps Verilator's C++ in a generated shim and compiles both to a shared [`Library`],
//! from which any number of independent [`Model`]s are made. Ports are read and written in the
//! model's own memory; only evaluation calls into C++. An [`Assembly`] makes a library of several
//! builds.
//!
//! ```
//! use rankwire_sim::{cache::Cache, verilated::Build};
//!
//! let verilog = "module counter(input clk, rst, input [7:0] step, output reg [7:0] count);
//!                    always @(posedge clk) count <= rst ? 0 : count + step;
//!                endmodule";
//! let library = Build::new("counter").source("counter.v", verilog).compile(&Cache::open()?)?;
//! let mut model = library.instantiate();
//! model.reset();
//! model.set("step", 3);
//! model.tick();
//! assert_eq!(model.get("count"), 3);
//! # Ok::<(), rankwire_sim::verilated::Error>(())
//! ```
//!
//! Sources are trusted as a build script is: C++, and Verilog that calls it, can do anything.

mod assembly;
mod build;
mod compiler;
mod ffi;
mod model;
mod part;
mod ports;
mod spread;
mod waves;
mod wiring;

use std::io;
use std::path::PathBuf;

pub use assembly::{Assembly, Connection, Delay, Member};
pub use build::{Build, Mode, Progress};
pub use model::{Halt, Library, Model, Port, PortKey};
pub use ports::{Direction, PortInfo};
pub use spread::Processes;
pub(crate) use spread::stride;
pub use waves::WaveFormat;

use crate::{cache, tools};

/// Why a model cannot be built, loaded or recorded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Verilator or the C++ compiler is not installed.
    #[error(transparent)]
    Missing(#[from] tools::Missing),
    /// Verilator or the C++ compiler refused the sources.
    #[error(transparent)]
    Failed(#[from] tools::Failed),
    /// The cache cannot be written.
    #[error(transparent)]
    Cache(#[from] cache::Error),
    /// A source's name cannot be used.
    #[error(
        "`{0}` cannot name a source: give each its own relative path, \
         of letters, digits, `_`, `-` and `.`, without `..`"
    )]
    SourceName(String),
    /// The compiled library does not load.
    #[error("cannot load the model {path}: {cause}")]
    Load {
        /// The shared library.
        path: PathBuf,
        /// What the loader said.
        cause: String,
    },
    /// A wave file's extension names no format.
    #[error("cannot tell the wave format of {0}: end its name with .fst or .vcd")]
    WaveExtension(PathBuf),
    /// A wave file cannot be written.
    #[error("cannot write waves to {path}: {cause}")]
    Waves {
        /// The wave file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
}
