//! Co-simulation of rankwire systems under Verilator.
//!
//! This crate is a part of `rankwire`, which re-exports the types that are meant for its users. All
//! else here may change in any release.

pub mod cache;
pub mod conform;
pub mod cosim;
pub mod monitor;
pub mod tools;
pub mod trace;
pub mod verilated;
