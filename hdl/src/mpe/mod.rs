//! The message-passing engine.

pub mod ports;
