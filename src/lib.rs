//! rankwire makes an FPGA a small MPI machine.

pub mod bench;
pub mod description;
pub mod firmware;
pub mod generate;
pub mod kernel;
pub mod plan;
mod prose;
pub mod run;
mod size;

pub use plan::Plan;
pub use size::{Size, SizeError};
