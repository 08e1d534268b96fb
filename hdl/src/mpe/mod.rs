//! The message-passing engine. `docs/mpe.md` is its manual.

mod config;
mod engine;
pub mod ports;

pub use config::MpeConfig;
pub use engine::Mpe;
