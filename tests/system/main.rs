//! Tests of the whole toolkit.

mod axi;
mod bench;
mod blocks;
mod checking;
mod command_line;
mod compile;
mod debugging;
mod description;
mod engines;
mod firmware;
mod generate;
mod instruments;
mod kernels;
mod lint;
mod outcomes;
mod output_folder;
mod platform;
mod proofs;
mod rma;
mod run;
mod session;
mod simulate;
mod support;
mod tracing;
mod traffic;
