//! rankwire makes an FPGA a small MPI machine.

pub mod bench;
pub mod board;
pub mod conform;
mod crates;
pub mod description;
pub mod firmware;
pub mod generate;
pub mod kernel;
pub mod load;
mod picture;
pub mod plan;
mod prose;
pub mod run;
mod size;
pub mod synth;

pub use picture::picture;
pub use plan::Plan;
pub use rankwire_buffers as buffers;
pub use rankwire_protocol::{Rank, Tag};
pub use size::{Size, SizeError};
