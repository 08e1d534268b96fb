//! The DMA between a processor's RAM and its MPE. `docs/dma.md` is its manual.
//!
//! A request has a *slot* from its issue until its event is read, and its descriptor stays in that
//! row of the table. Queues, lanes and events hold only slots.
//!
//! Byte `n` of a message is at `base + n`, for `n` below `limit`. A chain moves both on with each
//! piece, so the planner and the writer count through it as through any other message.
//!
//! ```text
//! RAM -> fetcher <- ring, chains      +-> queue -> sender -> planner -> reader <- RAM
//!           v                         |
//! register_file -> intake -> slots ---+
//!       ^                             +-> queue -> receiver             writer -> RAM
//!       +--- events <- reports from queues, sender, writer, details and notices
//!              +-> completions -> RAM
//! ```

mod chains;
mod check;
mod completions;
mod config;
mod descriptor_ring;
mod details;
mod events;
mod fetcher;
pub(crate) mod funnel;
mod intake;
mod mover;
mod notices;
mod open_fifo;
mod pick;
mod planner;
mod pool;
mod queue;
mod read_share;
mod reader;
mod receiver;
mod register_file;

mod sender;
mod slots;
mod streams;
mod table;
mod writer;

pub use config::DmaConfig;
pub use mover::Dma;
