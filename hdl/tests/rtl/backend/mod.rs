//! The Verilog back end.

mod lint;
mod output;
mod parameters;
mod random;
mod refusals;
mod structure;
mod traps;
