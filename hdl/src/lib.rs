//! rankwire's hardware blocks in rust-hdl, and their Verilog back end.

// Its cure is a match guard, which `#[hdl_gen]` drops.
#![allow(clippy::collapsible_match)]

pub mod axi;
pub mod cells;
pub mod cpu;
pub mod dma;
pub mod engine;
pub mod fields;
pub mod lint;
pub mod memory;
pub mod mpe;
pub mod network;
pub mod prelude;
pub mod rma;
pub mod stream;
pub mod tile;
pub mod timer;
pub mod verilog;
mod word_port;
