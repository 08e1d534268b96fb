//! Builds programs for the soft processor, loads them, and reads what they leave in RAM.
//!
//! One program serves every rank and every size of RAM. What is public here is what the errors and
//! reports of a [run](crate::run) hold.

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
#[doc(hidden)]
pub mod sysroot;

pub(crate) use c::CCompiler;
pub use error::{ElfFault, Error, ImageError};
pub(crate) use program::Form;
pub use program::Step;
#[doc(hidden)]
pub use program::{Boot, Program, Site};
pub use programs::LoadError;
pub(crate) use programs::Programs;
pub use rankwire_protocol::boot::Call;
pub use rankwire_protocol::machine::Cause;
pub use record::{Direction, Trap, Wait};
pub(crate) use rustc::Variant;
pub(crate) use rustc::unpack;
pub use symbols::Frame;
pub(crate) use symbols::Symbols;
