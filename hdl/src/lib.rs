//! rankwire's hardware blocks in rust-hdl, and their Verilog back end.

// Its cure is a match guard, which `#[hdl_gen]` drops.
#![allow(clippy::collapsible_match)]

pub mod axi;
pub mod board;
pub mod bridge;
pub mod cells;
pub mod cpu;
pub mod dma;
pub mod engine;
pub mod fields;
pub mod instruments;
pub mod lint;
pub mod memory;
pub mod mpe;
pub mod network;
pub mod prelude;
pub mod rma;
pub mod stream;
pub mod tap;
pub mod tile;
pub mod timer;
pub mod verilog;
mod word_port;

/// This crate's `src` folder, from which users' kernels are built without a checkout.
pub static SOURCES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");

/// This crate's `Cargo.toml`, for its dependencies.
pub const MANIFEST: &str = include_str!("../Cargo.toml");
