//! The two AXI ports. Each signal has the name and meaning that the AMBA AXI specification gives it.

use crate::prelude::*;

/// An AXI4-Lite subordinate with 4 KiB of addresses.
#[derive(Clone, Debug, Default, LogicInterface)]
pub(super) struct LiteSubordinate {
    pub(super) awaddr: Signal<In, Bits<12>>,
    pub(super) awprot: Signal<In, Bits<3>>,
    pub(super) awvalid: Signal<In, Bit>,
    pub(super) awready: Signal<Out, Bit>,
    pub(super) wdata: Signal<In, Bits<32>>,
    pub(super) wstrb: Signal<In, Bits<4>>,
    pub(super) wvalid: Signal<In, Bit>,
    pub(super) wready: Signal<Out, Bit>,
    pub(super) bresp: Signal<Out, Bits<2>>,
    pub(super) bvalid: Signal<Out, Bit>,
    pub(super) bready: Signal<In, Bit>,
    pub(super) araddr: Signal<In, Bits<12>>,
    pub(super) arprot: Signal<In, Bits<3>>,
    pub(super) arvalid: Signal<In, Bit>,
    pub(super) arready: Signal<Out, Bit>,
    pub(super) rdata: Signal<Out, Bits<32>>,
    pub(super) rresp: Signal<Out, Bits<2>>,
    pub(super) rvalid: Signal<Out, Bit>,
    pub(super) rready: Signal<In, Bit>,
}

/// An AXI4 manager.
#[derive(Clone, Debug, Default, LogicInterface)]
pub(super) struct Manager {
    pub(super) awid: Signal<Out, Bit>,
    pub(super) awaddr: Signal<Out, Bits<32>>,
    pub(super) awlen: Signal<Out, Bits<8>>,
    pub(super) awsize: Signal<Out, Bits<3>>,
    pub(super) awburst: Signal<Out, Bits<2>>,
    pub(super) awlock: Signal<Out, Bit>,
    pub(super) awcache: Signal<Out, Bits<4>>,
    pub(super) awprot: Signal<Out, Bits<3>>,
    pub(super) awvalid: Signal<Out, Bit>,
    pub(super) awready: Signal<In, Bit>,
    pub(super) wdata: Signal<Out, Bits<32>>,
    pub(super) wstrb: Signal<Out, Bits<4>>,
    pub(super) wlast: Signal<Out, Bit>,
    pub(super) wvalid: Signal<Out, Bit>,
    pub(super) wready: Signal<In, Bit>,
    pub(super) bid: Signal<In, Bit>,
    pub(super) bresp: Signal<In, Bits<2>>,
    pub(super) bvalid: Signal<In, Bit>,
    pub(super) bready: Signal<Out, Bit>,
    pub(super) arid: Signal<Out, Bit>,
    pub(super) araddr: Signal<Out, Bits<32>>,
    pub(super) arlen: Signal<Out, Bits<8>>,
    pub(super) arsize: Signal<Out, Bits<3>>,
    pub(super) arburst: Signal<Out, Bits<2>>,
    pub(super) arlock: Signal<Out, Bit>,
    pub(super) arcache: Signal<Out, Bits<4>>,
    pub(super) arprot: Signal<Out, Bits<3>>,
    pub(super) arvalid: Signal<Out, Bit>,
    pub(super) arready: Signal<In, Bit>,
    pub(super) rid: Signal<In, Bit>,
    pub(super) rdata: Signal<In, Bits<32>>,
    pub(super) rresp: Signal<In, Bits<2>>,
    pub(super) rlast: Signal<In, Bit>,
    pub(super) rvalid: Signal<In, Bit>,
    pub(super) rready: Signal<Out, Bit>,
}
