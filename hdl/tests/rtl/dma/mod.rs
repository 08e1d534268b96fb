//! The DMA, and the processor tile around it.
//!
//! In a `Cluster` the test plays only the processors. With a `Lone` DMA it plays the MPE and the
//! RAM too, and so can misbehave.

mod bounds;
mod bus_errors;
mod chains;
mod cluster;
mod completions;
mod garbage;
mod lone;
mod memory;
mod outcomes;
mod processor;
mod registers;
mod ring;
mod tile;
mod traffic;
mod transfers;
