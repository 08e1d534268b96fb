//! Builds programs for the soft processor, loads them, and reads what they leave in RAM.
//!
//! One [`Program`] serves every rank and every size of RAM; [`Program::image`] fits it to a system.

mod c;
mod elf;
mod error;
mod package;
mod probes;
mod program;
mod programs;
mod record;
mod rustc;
mod symbols;
pub mod sysroot;

pub use c::CCompiler;
pub use error::{ElfFault, Error, ImageError};
pub(crate) use program::Form;
pub use program::{Boot, Program, Site, Step};
pub use programs::{LoadError, Programs};
pub use rankwire_protocol::boot::Call;
pub use record::{Direction, Trap, Wait};
pub use rustc::Variant;
pub(crate) use rustc::unpack;
pub use symbols::Frame;
pub(crate) use symbols::Symbols;
