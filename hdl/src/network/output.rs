//! An output of a switch: takes whole packets from the inputs in turn, into a register.
//!
//! A packet's first word is chosen and moved in one cycle, so it can directly follow another's
//! last. Each vector has a bit for each input.

use super::PORT_BITS;
use super::bus::BUS_BITS;
use crate::cells::Arbiter;
use crate::prelude::*;
use crate::stream::PacketOut;

#[derive(LogicBlock)]
pub(super) struct Output {
    pub(super) clock: Signal<In, Domain>,
    /// The inputs whose word waits for this output.
    pub(super) requests: Signal<In, Bits<32>>,
    pub(super) words: Signal<In, Bits<BUS_BITS>>,
    pub(super) lasts: Signal<In, Bits<32>>,
    /// The input whose word moves in this cycle, if any.
    pub(super) taken: Signal<Out, Bits<32>>,
    pub(super) packets: PacketOut,
    arbiter: Arbiter,
    /// The arbiter's previous winner has not finished its packet.
    in_packet: Reg<Bit>,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    granted: Signal<Local, Bit>,
    ends: Signal<Local, Bit>,
}

impl Output {
    pub(super) fn new(inputs: usize) -> Self {
        Self {
            clock: Signal::default(),
            requests: Signal::default(),
            words: Signal::default(),
            lasts: Signal::default(),
            taken: Signal::default(),
            packets: PacketOut::default(),
            arbiter: Arbiter::new(inputs),
            in_packet: Reg::default(),
            valid: Reg::default(),
            word: Reg::data(),
            last: Reg::data(),
            granted: Signal::default(),
            ends: Signal::default(),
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
        dff_setup!(self, clock, in_packet, valid, word, last);
        clock!(self, clock, arbiter);
        self.packets.tvalid.next = self.valid.q.val();
        self.packets.tdata.next = self.word.q.val();
        self.packets.tlast.next = self.last.q.val();

        self.arbiter.requests.next = self.requests.val();
        self.arbiter.hold.next = self.in_packet.q.val();
        self.granted.next = self.arbiter.grant.val().any();
        self.ends.next = (self.arbiter.grant.val() & self.lasts.val()).any();
        if self.granted.val() {
            self.in_packet.d.next = true;
        }

        self.taken.next = 0.into();
        if self.packets.tready.val() || !self.valid.q.val() {
            self.taken.next = self.arbiter.grant.val();
            self.valid.d.next = self.granted.val();
            self.last.d.next = self.ends.val();
            self.word.d.next = self.words.val().get_bits::<32>(
                (bit_cast::<10, PORT_BITS>(self.arbiter.winner.val()) << 5).index(),
            );
            if self.ends.val() {
                self.in_packet.d.next = false;
            }
        }
    }
}
