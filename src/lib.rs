//! rankwire makes an FPGA a small MPI machine.

pub mod description;
pub mod firmware;
pub mod generate;
pub mod plan;
mod prose;
mod size;

pub use plan::Plan;
pub use size::{Size, SizeError};
