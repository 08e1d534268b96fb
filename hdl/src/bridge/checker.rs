//! Takes frames apart, a word a cycle, and judges each in the cycle after its last word.
//!
//! A packet's words are passed on before that, for whoever takes them to keep or to discard. Any
//! input leaves it ready for a new frame after the next `tlast`.

use rankwire_protocol::serial::CRC_RESIDUE;

use super::crc::{Crc, INITIAL};
use super::{BeatIn, BeatOut};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Checker {
    pub(super) clock: Signal<In, Domain>,
    pub(super) frames: BeatIn,
    /// Of the frame that is arriving, or has just ended.
    pub(super) header: Signal<Out, Bits<32>>,
    pub(super) packet: BeatOut,
    /// A frame has ended. It is sound, and it had a packet.
    pub(super) ended: Signal<Out, Bit>,
    pub(super) sound: Signal<Out, Bit>,
    pub(super) carried: Signal<Out, Bit>,
    step: Crc,
    crc: Reg<Bits<32>>,
    within: Reg<Bit>,
    first: Reg<Bits<32>>,
    /// A word is known to be the packet's, and not the CRC, only when another follows.
    holding: Reg<Bit>,
    held: Reg<Bits<32>>,
    closed: Reg<Bit>,
    had_packet: Reg<Bit>,
    initial: Parameter<Bits<32>>,
    residue: Parameter<Bits<32>>,
}

impl Checker {
    pub(super) fn new() -> Self {
        Self {
            crc: Reg::data(),
            first: Reg::data(),
            held: Reg::data(),
            initial: Parameter::of(INITIAL),
            residue: Parameter::of(CRC_RESIDUE),
            ..Self::default()
        }
    }
}

impl Logic for Checker {
    verilog_module!("frame_checker", "Takes frames apart, and checks their CRC.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, crc, within, first, holding, held, closed, had_packet
        );
        self.header.next = self.first.q.val();
        self.ended.next = self.closed.q.val();
        self.sound.next = self.closed.q.val()
            && self.crc.q.val() == self.residue.val()
            && !self.first.q.val().get_value_frame_later();
        self.carried.next = self.had_packet.q.val();
        self.packet.tvalid.next = self.frames.tvalid.val() && self.holding.q.val();
        self.packet.tdata.next = self.held.q.val();
        self.packet.tlast.next = self.frames.tlast.val();

        self.step.before.next = self.initial.val();
        if self.within.q.val() {
            self.step.before.next = self.crc.q.val();
        }
        self.step.word.next = self.frames.tdata.val();
        self.closed.d.next = false;
        if self.frames.tvalid.val() {
            self.crc.d.next = self.step.after.val();
            self.held.d.next = self.frames.tdata.val();
            self.within.d.next = !self.frames.tlast.val();
            self.holding.d.next = self.within.q.val() && !self.frames.tlast.val();
            // One word alone is no frame, though a zero would pass for the CRC of nothing.
            self.closed.d.next = self.within.q.val() && self.frames.tlast.val();
            self.had_packet.d.next = self.holding.q.val();
            if !self.within.q.val() {
                self.first.d.next = self.frames.tdata.val();
            }
        }
    }
}
