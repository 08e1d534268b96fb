//! The Verilog back end.

mod structure;
