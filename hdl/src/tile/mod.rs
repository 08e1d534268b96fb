//! The tiles: each is one rank, with a link to the network.

mod adder;
mod core_tap;
mod processor;
mod registers;

pub use adder::{AdderConfig, AdderTile};
pub use processor::{ProcessorConfig, ProcessorTile};
pub use registers::{ConsoleIn, ConsoleOut};
