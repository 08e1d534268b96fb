//! The ports by which a tile's RAM serves its processor. Addresses count 32-bit words.
//!
//! Reading beyond the RAM is harmless, and gives no particular value. So does fetching a word in
//! the cycle in which it is written.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

use crate::prelude::*;

/// Fetches, which never wait, and loads and stores, which may.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "ProcessorServer"]
pub struct ProcessorClient {
    /// Fetches the word at `fetch_address`.
    pub fetch_enable: Signal<Out, Bit>,
    /// Which word.
    pub fetch_address: Signal<Out, Bits<30>>,
    /// The word, from the next cycle until the next fetch.
    pub fetch_data: Signal<In, Bits<32>>,
    /// Asks to load or store. It may be withdrawn.
    pub data_valid: Signal<Out, Bit>,
    /// The RAM takes the request in this cycle.
    pub data_ready: Signal<In, Bit>,
    /// Which word.
    pub data_address: Signal<Out, Bits<30>>,
    /// Bit `k` stores byte `k`. A load has none set.
    pub store_strobe: Signal<Out, Bits<4>>,
    /// The bytes to store.
    pub store_data: Signal<Out, Bits<32>>,
    /// The word loaded, for the one cycle after the handshake.
    pub load_data: Signal<In, Bits<32>>,
}

/// The RAM's side of [`ProcessorClient`].
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "ProcessorClient"]
pub struct ProcessorServer {
    pub fetch_enable: Signal<In, Bit>,
    pub fetch_address: Signal<In, Bits<30>>,
    pub fetch_data: Signal<Out, Bits<32>>,
    pub data_valid: Signal<In, Bit>,
    pub data_ready: Signal<Out, Bit>,
    pub data_address: Signal<In, Bits<30>>,
    pub store_strobe: Signal<In, Bits<4>>,
    pub store_data: Signal<In, Bits<32>>,
    pub load_data: Signal<Out, Bits<32>>,
}
