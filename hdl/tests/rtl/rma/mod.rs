//! The block for registered memory. `tests/system/rma.rs` runs it in tiles, with firmware.

mod garbage;
mod node;
mod sharing;
mod transfers;
