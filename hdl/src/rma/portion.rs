//! Says how much of a range its first packet carries, from the cycle after `load`.

use rankwire_protocol::RMA_PACKET_BYTES;

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Portion {
    pub(super) clock: Signal<In, Domain>,
    pub(super) load: Signal<In, Bit>,
    pub(super) start: Signal<In, Bits<32>>,
    pub(super) stop: Signal<In, Bits<32>>,
    /// The range ends before it starts, and the other outputs mean nothing.
    pub(super) backwards: Signal<Out, Bit>,
    pub(super) bytes: Signal<Out, Bits<11>>,
    /// That is the whole range.
    pub(super) last: Signal<Out, Bit>,
    length: Reg<Bits<33>>,
    full: Parameter<Bits<11>>,
}

impl Portion {
    pub(super) fn new() -> Self {
        Self {
            full: Parameter::of(RMA_PACKET_BYTES),
            ..Self::default()
        }
    }
}

impl Logic for Portion {
    verilog_module!("rma_portion", "How much of a range one packet carries.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, length);
        if self.load.val() {
            self.length.d.next =
                bit_cast::<33, 32>(self.stop.val()) - bit_cast::<33, 32>(self.start.val());
        }
        self.backwards.next = self.length.q.val().get_bit(32);
        self.bytes.next = self.length.q.val().get_bits::<11>(0);
        self.last.next =
            !self.length.q.val().get_bits::<21>(11).any() && self.bytes.val() <= self.full.val();
        if !self.last.val() {
            self.bytes.next = self.full.val();
        }
    }
}
