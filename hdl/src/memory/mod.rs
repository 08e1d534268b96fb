//! A processor tile's RAM.

mod ports;

pub use ports::{ReadClient, ReadServer, WriteClient, WriteServer};
