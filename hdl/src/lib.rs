//! rankwire's hardware blocks in rust-hdl, and their Verilog back end.

pub mod cells;
pub mod memory;
pub mod prelude;
