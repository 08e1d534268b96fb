//! The DMA between a processor's RAM and its MPE. `docs/dma.md` is its manual.
//!
//! A request has a *slot* from its issue until its event is read, and its descriptor stays in that
//! row of the table. Queues, lanes and events hold only slots.
//!
//! ```text
//!                                    +-> queue -> sender -> planner -> reader <- RAM
//! register_file -> check -> slots ---+
//!       ^                            +-> queue -> receiver             writer -> RAM
//!       +--- events <- reports from queues, sender, writer, details and notices
//! ```

mod check;
mod config;
mod details;
mod events;
pub(crate) mod funnel;
mod mover;
mod notices;
mod pick;
mod planner;
mod pool;
mod queue;
mod reader;
mod receiver;
mod register_file;
mod ring;
mod sender;
mod slots;
mod streams;
mod table;
mod writer;

pub use config::DmaConfig;
pub use mover::Dma;
