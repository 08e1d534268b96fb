//! Co-simulation of rankwire systems under Verilator.

pub mod cache;
pub mod conform;
pub mod cosim;
pub mod monitor;
pub mod tools;
pub mod trace;
pub mod verilated;
