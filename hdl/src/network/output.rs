//! An output of a switch: takes whole packets from the inputs in turn, into a register.
//!
//! A packet's first word is chosen and moved in one cycle, so it can directly follow another's
//! last. Each vector has a bit for each input.

use super::bus::BUS_BITS;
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
    /// It has no word, and can take none.
    pub(super) idle: Signal<Out, Bit>,
    arbiter: Arbiter,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    masked: Vec<Signal<Local, Bits<32>>>,
    last_input: Parameter<Bits<5>>,
    chosen: Signal<Local, Bits<32>>,
    /// Where each input's word lies in `words`.
    offsets: Vec<Parameter<Bits<10>>>,
}

impl Output {
    pub(super) fn new(inputs: usize) -> Self {
        Self {
            arbiter: Arbiter::new(inputs),
            word: Reg::data(),
            last: Reg::data(),
            last_input: Parameter::of(inputs - 1),
            masked: vec![Signal::default(); inputs],
            offsets: (0..inputs).map(|k| Parameter::of(32 * k)).collect(),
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

        // At most one word is not masked, so XOR does what OR would. But synthesis cannot regroup
        // it with the pairs, and so gives five words the least that they need: three LUTs a bit.
        self.chosen.next = 0.into();
        for k in 0..self.masked.len() {
            self.masked[k].next = 0.into();
            if self.arbiter.grant.val().get_bit(k) {
                self.masked[k].next = self
                    .words
                    .val()
                    .get_bits::<32>(self.offsets[k].val().index());
            }
            if k & 1 == 1 {
                self.chosen.next =
                    self.chosen.val() ^ (self.masked[k - 1].val() | self.masked[k].val());
            } else if k == self.last_input.val().index() && self.arbiter.grant.val().get_bit(k) {
                self.chosen.next = self
                    .words
                    .val()
                    .get_bits::<32>(self.offsets[k].val().index());
            }
        }
        if self.arbiter.serve.val() && self.arbiter.granted.val() {
            self.word.d.next = self.chosen.val();
            self.last.d.next = self.arbiter.finish.val();
        }
    }
}
