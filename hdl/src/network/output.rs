//! An output of a switch: takes whole packets from the inputs in turn, into a register.
//!
//! A packet's first word is chosen and moved in one cycle, so it can directly follow another's
//! last. Each vector has a bit for each input.

use super::bus::BUS_BITS;
use super::pick::Pick;
use crate::cells::Arbiter;
use crate::prelude::*;
use crate::stream::PacketOut;

#[derive(LogicBlock, Default)]
pub(super) struct Output {
    pub(super) clock: Signal<In, Domain>,
    /// The inputs whose word waits for this output.
    pub(super) requests: Signal<In, Bits<32>>,
    pub(super) words: Signal<In, Bits<BUS_BITS>>,
    pub(super) lasts: Signal<In, Bits<32>>,
    /// The input whose word moves in this cycle, if any.
    pub(super) taken: Signal<Out, Bits<32>>,
    pub(super) packets: PacketOut,
    /// It holds no word, and has none to take.
    pub(super) idle: Signal<Out, Bit>,
    arbiter: Arbiter,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    pick: Pick,
}

impl Output {
    pub(super) fn new(inputs: usize) -> Self {
        Self {
            arbiter: Arbiter::new(inputs),
            word: Reg::data(),
            last: Reg::data(),
            pick: Pick::new(inputs),
            ..Self::default()
        }
    }
}

impl Logic for Output {
    verilog_module!(
        "switch_output",
        "Takes whole packets from the inputs in turn."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, valid, word, last);
        clock!(self, clock, arbiter);
        self.packets.tvalid.next = self.valid.q.val();
        self.packets.tdata.next = self.word.q.val();
        self.packets.tlast.next = self.last.q.val();

        self.arbiter.requests.next = self.requests.val();
        self.arbiter.serve.next = self.packets.tready.val() || !self.valid.q.val();
        self.arbiter.finish.next = (self.arbiter.grant.val() & self.lasts.val()).any();
        self.idle.next = !self.valid.q.val() && !self.arbiter.granted.val();
        self.taken.next = 0.into();
        if self.arbiter.serve.val() {
            self.taken.next = self.arbiter.grant.val();
            self.valid.d.next = self.arbiter.granted.val();
        }

        self.pick.words.next = self.words.val();
        self.pick.choice.next = self.arbiter.grant.val();
        if self.arbiter.serve.val() && self.arbiter.granted.val() {
            self.word.d.next = self.pick.word.val();
            self.last.d.next = self.arbiter.finish.val();
        }
    }
}
