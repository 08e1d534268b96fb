//! A [`Tap`] in a stream of messages, for a built-in kernel in a simulator.

use rankwire_protocol::codes::TilePort;

use super::{MessageIn, MessageOut};
use crate::prelude::*;
use crate::tap::Tap;

#[derive(LogicBlock, Default)]
pub(crate) struct MessageTap {
    pub(crate) clock: Signal<In, Domain>,
    pub(crate) rank: Signal<In, Bits<10>>,
    pub(crate) cycles: Signal<In, Bits<64>>,
    pub(crate) peer: Signal<In, Bits<10>>,
    pub(crate) arriving: MessageIn,
    pub(crate) leaving: MessageOut,
    pub(crate) at_rest: Signal<Out, Bit>,
    tap: Tap,
    port: Parameter<Bits<3>>,
    index: Parameter<Bits<3>>,
}

impl MessageTap {
    pub(crate) fn new(port: TilePort, index: usize) -> Self {
        Self {
            port: Parameter::of(port.code()),
            index: Parameter::of(index),
            ..Self::default()
        }
    }
}

impl Logic for MessageTap {
    verilog_module!(
        "message_tap",
        "A tap in a stream of messages. Not for synthesis."
    );

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tap);
        self.tap.rank.next = self.rank.val();
        self.tap.cycles.next = self.cycles.val();
        self.tap.port.next = self.port.val();
        self.tap.index.next = self.index.val();
        self.tap.peer.next = self.peer.val();
        self.tap.any_source.next = false;
        self.tap.any_tag.next = false;
        self.at_rest.next = self.tap.at_rest.val();

        self.tap.source_tvalid.next = self.arriving.tvalid.val();
        self.arriving.tready.next = self.tap.source_tready.val();
        self.leaving.tvalid.next = self.tap.sink_tvalid.val();
        self.tap.sink_tready.next = self.leaving.tready.val();

        self.tap.tdata.next = self.arriving.tdata.val();
        self.tap.tkeep.next = self.arriving.tkeep.val();
        self.tap.tlast.next = self.arriving.tlast.val();
        self.tap.length.next = self.arriving.length.val();
        self.tap.tag.next = self.arriving.tag.val();
        self.leaving.tdata.next = self.arriving.tdata.val();
        self.leaving.tkeep.next = self.arriving.tkeep.val();
        self.leaving.tlast.next = self.arriving.tlast.val();
        self.leaving.length.next = self.arriving.length.val();
        self.leaving.tag.next = self.arriving.tag.val();
    }
}
