//! A processor tile's RAM.

mod arbiter;
mod bank;
mod banks;
mod host;
mod image;
mod ports;
mod processor_port;
mod storage_port;
mod tile_memory;

pub use host::HOST_RAM_CPP;
pub use image::{ImageTooLarge, bank_images};
pub use ports::{LoadIn, ReadClient, ReadServer, WriteClient, WriteServer};
pub use processor_port::{ProcessorClient, ProcessorServer};
pub use tile_memory::{Storage, TileMemory};

/// Word `w` is in bank `w % BANKS`.
const BANKS: usize = 4;
