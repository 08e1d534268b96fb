//! The Verilog back end: rust-hdl blocks to readable, deterministic Verilog-2005.
//!
//! ```
//! use rankwire_hdl::{cells::Ram, verilog};
//!
//! let design = verilog::emit(&Ram::<32, 10>::new(1024))?;
//! assert_eq!(design.top().name(), "rankwire_ram_1024x32");
//! # Ok::<(), verilog::Error>(())
//! ```
//!
//! `hierarchy` walks the blocks, children first. For each distinct one, `scope` declares its nets,
//! `kernel` and `value` run its kernel symbolically to give each net a `process` of its own,
//! `loops` checks the `netlist`, and `print` and `logic` write it. `design` gathers the modules.

mod design;
mod error;
mod expr;
mod hierarchy;
mod kernel;
mod layout;
mod logic;
mod loops;
mod module_names;
mod names;
mod netlist;
mod operator;
mod parameters;
mod print;
mod process;
mod scope;
mod statement;
mod syntax;
mod value;

pub use design::{DEFAULT_PREFIX, Design, Module, Port, PortDirection, emit, emit_all};
pub use error::{Error, Fault};
pub(crate) use hierarchy::REGISTER;
#[doc(hidden)]
pub use names::{NameError, check_identifier, is_keyword};
