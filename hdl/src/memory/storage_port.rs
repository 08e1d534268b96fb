//! The port between the arbiter and either form of storage. Addresses count 32-bit words.
//!
//! Nothing waits here, and each read answers in the next cycle. Of the `data`, `read` and `write`
//! accesses, no two are enabled for one bank at once.

// `LogicInterface` derives public methods.
#![allow(unreachable_pub)]

use crate::prelude::*;

#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "StorageServer"]
pub(super) struct StorageClient {
    pub(super) fetch_enable: Signal<Out, Bit>,
    pub(super) fetch_address: Signal<Out, Bits<30>>,
    pub(super) fetch_data: Signal<In, Bits<32>>,
    pub(super) data_enable: Signal<Out, Bit>,
    pub(super) data_address: Signal<Out, Bits<30>>,
    pub(super) store_strobe: Signal<Out, Bits<4>>,
    pub(super) store_data: Signal<Out, Bits<32>>,
    pub(super) load_data: Signal<In, Bits<32>>,
    pub(super) read_enable: Signal<Out, Bit>,
    pub(super) read_address: Signal<Out, Bits<30>>,
    pub(super) read_data: Signal<In, Bits<32>>,
    pub(super) write_enable: Signal<Out, Bit>,
    pub(super) write_address: Signal<Out, Bits<30>>,
    pub(super) write_strobe: Signal<Out, Bits<4>>,
    pub(super) write_data: Signal<Out, Bits<32>>,
}

#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "StorageClient"]
pub(super) struct StorageServer {
    pub(super) fetch_enable: Signal<In, Bit>,
    pub(super) fetch_address: Signal<In, Bits<30>>,
    pub(super) fetch_data: Signal<Out, Bits<32>>,
    pub(super) data_enable: Signal<In, Bit>,
    pub(super) data_address: Signal<In, Bits<30>>,
    pub(super) store_strobe: Signal<In, Bits<4>>,
    pub(super) store_data: Signal<In, Bits<32>>,
    pub(super) load_data: Signal<Out, Bits<32>>,
    pub(super) read_enable: Signal<In, Bit>,
    pub(super) read_address: Signal<In, Bits<30>>,
    pub(super) read_data: Signal<Out, Bits<32>>,
    pub(super) write_enable: Signal<In, Bit>,
    pub(super) write_address: Signal<In, Bits<30>>,
    pub(super) write_strobe: Signal<In, Bits<4>>,
    pub(super) write_data: Signal<In, Bits<32>>,
}
