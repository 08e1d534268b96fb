//! Ends each frame with its CRC. A word takes one cycle, and the output is a register.
//!
//! After 255 words in a row it leaves one cycle empty, so that the other end keeps up even if its
//! clock is 0.3% slower.

use super::crc::{Crc, INITIAL};
use crate::prelude::*;
use crate::stream::{PacketIn, PacketOut};

#[derive(LogicBlock, Default)]
pub(super) struct Sealer {
    pub(super) clock: Signal<In, Domain>,
    pub(super) frames: PacketIn,
    pub(super) sealed: PacketOut,
    pub(super) idle: Signal<Out, Bit>,
    step: Crc,
    crc: Reg<Bits<32>>,
    /// The CRC goes next.
    closing: Reg<Bit>,
    streak: Reg<Bits<8>>,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    may_send: Signal<Local, Bit>,
    initial: Parameter<Bits<32>>,
}

impl Sealer {
    pub(super) fn new() -> Self {
        Self {
            crc: Reg::new(INITIAL.to_bits()),
            word: Reg::data(),
            last: Reg::data(),
            initial: Parameter::of(INITIAL),
            ..Self::default()
        }
    }
}

impl Logic for Sealer {
    verilog_module!("sealer", "Ends each frame with its CRC.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, crc, closing, streak, valid, word, last);
        self.sealed.tvalid.next = self.valid.q.val();
        self.sealed.tdata.next = self.word.q.val();
        self.sealed.tlast.next = self.last.q.val();
        self.idle.next = !self.valid.q.val() && !self.closing.q.val();
        self.step.before.next = self.crc.q.val();
        self.step.word.next = self.frames.tdata.val();

        self.may_send.next =
            (self.sealed.tready.val() || !self.valid.q.val()) && !self.streak.q.val().all();
        self.frames.tready.next = self.may_send.val() && !self.closing.q.val();
        self.streak.d.next = 0.into();
        if self.may_send.val() && (self.closing.q.val() || self.frames.tvalid.val()) {
            self.streak.d.next = self.streak.q.val() + 1;
            self.valid.d.next = true;
            self.last.d.next = self.closing.q.val();
            self.word.d.next = self.frames.tdata.val();
            self.crc.d.next = self.step.after.val();
            self.closing.d.next = self.frames.tlast.val();
            if self.closing.q.val() {
                self.word.d.next = !self.crc.q.val();
                self.crc.d.next = self.initial.val();
                self.closing.d.next = false;
            }
        } else if self.sealed.tready.val() {
            self.valid.d.next = false;
        }
    }
}
