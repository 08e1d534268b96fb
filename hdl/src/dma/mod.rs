//! The DMA between a processor's RAM and its MPE. `docs/dma.md` is its manual.
//!
//! ```text
//!                                          +-> sender -> planner -> reader <- RAM
//! register_file -> check -> descriptors ---+
//!       ^                                  +-> receiver ----------> writer -> RAM
//!       +---------- events <- reports from sender, receiver, writer, details and notices
//! ```

mod check;
mod config;
mod descriptors;
mod details;
mod events;
mod funnel;
mod mover;
mod notices;
mod pick;
mod planner;
mod reader;
mod receiver;
mod register_file;
mod ring;
mod sender;
mod streams;
mod writer;

pub use config::DmaConfig;
pub use mover::Dma;
