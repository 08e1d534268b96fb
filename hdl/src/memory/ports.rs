//! The ports by which a tile's RAM serves its DMA. Addresses count 32-bit words.
//!
//! A request takes effect in the cycle in which `valid` and `ready` are both high. `ready` may
//! depend on this cycle's `valid` and address of either port, so neither of those may depend on a
//! `ready`. The client keeps addresses within the RAM.
//!
//! Requests come in *runs* of consecutive words, so that a bridge can turn them into the bursts of a
//! bus. The client may pause within a run, but never for a peer or for software, and only reset
//! abandons one. A tile's RAM ignores runs, never fails, and lands each write at once.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

use crate::prelude::*;

/// Reads the RAM, at up to a word a cycle.
///
/// A server that is slower than two cycles keeps `read_ready` low until it has the word. It may
/// fetch a whole run once it sees the first request.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "ReadServer"]
pub struct ReadClient {
    /// Asks for the word at `read_address`.
    pub read_valid: Signal<Out, Bit>,
    /// The RAM takes the request in this cycle.
    pub read_ready: Signal<In, Bit>,
    /// Which word.
    pub read_address: Signal<Out, Bits<30>>,
    /// How many more words its run has, up to 64.
    pub read_following: Signal<Out, Bits<7>>,
    /// A constant. While it is high, a request stands until it is taken, and a run is finished
    /// before another starts. Otherwise short runs break into long ones, which is faster.
    pub read_whole_runs: Signal<In, Bit>,
    /// The word, from a register, for the one cycle that comes two cycles after the handshake.
    pub read_data: Signal<In, Bits<32>>,
    /// High in that cycle.
    pub read_data_valid: Signal<In, Bit>,
    /// With `read_data_valid`: the word could not be read. The rest of its run is still asked for.
    pub read_error: Signal<In, Bit>,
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
    /// See [`ReadClient::read_following`].
    pub read_following: Signal<In, Bits<7>>,
    /// See [`ReadClient::read_whole_runs`].
    pub read_whole_runs: Signal<Out, Bit>,
    /// See [`ReadClient::read_data`].
    pub read_data: Signal<Out, Bits<32>>,
    /// See [`ReadClient::read_data_valid`].
    pub read_data_valid: Signal<Out, Bit>,
    /// See [`ReadClient::read_error`].
    pub read_error: Signal<Out, Bit>,
}

/// Writes the RAM, at up to a word a cycle. Any read sees a write that has landed.
///
/// A run has any length. A write stands until it is taken.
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
    /// With `write_valid`: this write ends its run. Without: the run, if any, has ended with the
    /// write before. Every run is ended in one of these ways before the client waits for it to land.
    pub write_last: Signal<Out, Bit>,
    /// Every write taken in an earlier cycle has landed or failed. It depends on no output of this
    /// cycle, and once high stays so until a write is taken.
    pub write_landed: Signal<In, Bit>,
    /// A pulse, while `write_landed` is low: a write that was taken since it was last high failed.
    pub write_error: Signal<In, Bit>,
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
    /// See [`WriteClient::write_last`].
    pub write_last: Signal<In, Bit>,
    /// See [`WriteClient::write_landed`].
    pub write_landed: Signal<Out, Bit>,
    /// See [`WriteClient::write_error`].
    pub write_error: Signal<Out, Bit>,
}

/// A loader's way into the RAM, for use while the tile is in reset.
#[derive(Clone, Debug, Default, LogicInterface)]
pub struct LoadIn {
    /// Writes a whole word on this edge.
    pub write: Signal<In, Bit>,
    /// It counts words.
    pub address: Signal<In, Bits<30>>,
    /// The word.
    pub data: Signal<In, Bits<32>>,
}
