//! The tiles: each is one rank, with a link to the network.

mod adder;

pub use adder::{AdderConfig, AdderTile};
