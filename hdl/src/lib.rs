//! rankwire's hardware blocks in rust-hdl, and their Verilog back end.

pub mod cells;
pub mod cpu;
pub mod fields;
pub mod memory;
pub mod mpe;
pub mod prelude;
pub mod stream;
pub mod timer;
pub mod verilog;
