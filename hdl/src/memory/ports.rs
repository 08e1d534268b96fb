//! The ports by which a tile's RAM serves its DMA. Addresses count 32-bit words.
//!
//! A request takes effect in the cycle in which `valid` and `ready` are both high. `ready` may
//! depend on this cycle's `valid` and address of either port, so neither of those may depend on a
//! `ready`. The client keeps addresses within the RAM.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

use crate::prelude::*;

/// Reads the RAM, at up to a word a cycle.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "ReadServer"]
pub struct ReadClient {
    /// Asks for the word at `read_address`.
    pub read_valid: Signal<Out, Bit>,
    /// The RAM takes the request in this cycle.
    pub read_ready: Signal<In, Bit>,
    /// Which word.
    pub read_address: Signal<Out, Bits<30>>,
    /// The word, from a register, for the one cycle that comes two cycles after the handshake.
    pub read_data: Signal<In, Bits<32>>,
    /// High in that cycle.
    pub read_data_valid: Signal<In, Bit>,
}

/// The RAM's side of [`ReadClient`].
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "ReadClient"]
pub struct ReadServer {
    /// See [`ReadClient::read_valid`].
    pub read_valid: Signal<In, Bit>,
    /// See [`ReadClient::read_ready`].
    pub read_ready: Signal<Out, Bit>,
    /// See [`ReadClient::read_address`].
    pub read_address: Signal<In, Bits<30>>,
    /// See [`ReadClient::read_data`].
    pub read_data: Signal<Out, Bits<32>>,
    /// See [`ReadClient::read_data_valid`].
    pub read_data_valid: Signal<Out, Bit>,
}

/// Writes the RAM, at up to a word a cycle. Any read in a later cycle sees the write.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "WriteServer"]
pub struct WriteClient {
    /// Offers `write_data` for `write_address`.
    pub write_valid: Signal<Out, Bit>,
    /// The RAM takes the word in this cycle.
    pub write_ready: Signal<In, Bit>,
    /// Which word.
    pub write_address: Signal<Out, Bits<30>>,
    /// Its bytes, little-endian.
    pub write_data: Signal<Out, Bits<32>>,
    /// Bit `k` enables byte `k`.
    pub write_strobe: Signal<Out, Bits<4>>,
}

/// The RAM's side of [`WriteClient`].
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "WriteClient"]
pub struct WriteServer {
    /// See [`WriteClient::write_valid`].
    pub write_valid: Signal<In, Bit>,
    /// See [`WriteClient::write_ready`].
    pub write_ready: Signal<Out, Bit>,
    /// See [`WriteClient::write_address`].
    pub write_address: Signal<In, Bits<30>>,
    /// See [`WriteClient::write_data`].
    pub write_data: Signal<In, Bits<32>>,
    /// See [`WriteClient::write_strobe`].
    pub write_strobe: Signal<In, Bits<4>>,
}
