//! Words over a few pins, lowest bits first. Every pin is next to a register.
//!
//! A word's beats follow each other without a gap, and `tlast` is high in a frame's last beat alone.
//! So a receiver that has lost count finds it again at the next gap or frame. Only the low bits of
//! the pins' `tdata` are used.

use super::{BeatIn, BeatOut};
use crate::prelude::*;
use crate::stream::PacketIn;

/// Sends each word in as many cycles as it needs.
#[derive(LogicBlock, Default)]
pub struct Serialiser {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// The words.
    pub words: PacketIn,
    /// Their beats.
    pub pins: BeatOut,
    /// It holds nothing.
    pub at_rest: Signal<Out, Bit>,
    valid: Reg<Bit>,
    last: Reg<Bit>,
    word: Reg<Bits<32>>,
    closes: Reg<Bit>,
    /// The beats after this one.
    left: Reg<Bits<5>>,
    further_beats: Parameter<Bits<5>>,
    width: Parameter<Bits<6>>,
    used: Parameter<Bits<32>>,
}

impl Serialiser {
    /// For so many pins of data, which divide 32.
    pub fn new(width: usize) -> Self {
        Self {
            further_beats: Parameter::of(32 / width - 1),
            width: Parameter::of(width),
            used: Parameter::ones(width),
            ..Self::default()
        }
    }
}

impl Logic for Serialiser {
    verilog_module!("serialiser", "Sends words over a few pins.", |it| it
        .width
        .val()
        .index()
        .to_string());

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, valid, last, word, closes, left);
        self.pins.tvalid.next = self.valid.q.val();
        self.pins.tlast.next = self.last.q.val();
        self.pins.tdata.next = self.word.q.val() & self.used.val();
        self.at_rest.next = !self.valid.q.val();
        self.words.tready.next = self.left.q.val() == 0;
        self.word.d.next = self.word.q.val() >> self.width.val();
        if self.left.q.val() != 0 {
            self.left.d.next = self.left.q.val() - 1;
        } else {
            self.valid.d.next = self.words.tvalid.val();
            self.closes.d.next = self.words.tvalid.val() && self.words.tlast.val();
            if self.words.tvalid.val() {
                self.word.d.next = self.words.tdata.val();
                self.left.d.next = self.further_beats.val();
            }
        }
        self.last.d.next = self.closes.d.val() && self.left.d.val() == 0;
    }
}

/// Gathers beats into words, by the clock that came with them.
#[derive(LogicBlock, Default)]
pub struct Deserialiser {
    /// The sender's clock, and a reset that follows it.
    pub clock: Signal<In, Domain>,
    /// The beats.
    pub pins: BeatIn,
    /// Their words.
    pub words: BeatOut,
    /// It holds nothing.
    pub at_rest: Signal<Out, Bit>,
    valid: Reg<Bit>,
    last: Reg<Bit>,
    beat: Reg<Bits<32>>,
    /// The word so far, and its beats.
    earlier: Reg<Bits<32>>,
    count: Reg<Bits<5>>,
    further_beats: Parameter<Bits<5>>,
    width: Parameter<Bits<6>>,
    top: Parameter<Bits<6>>,
}

impl Deserialiser {
    /// For so many pins of data, which divide 32.
    pub fn new(width: usize) -> Self {
        Self {
            further_beats: Parameter::of(32 / width - 1),
            width: Parameter::of(width),
            top: Parameter::of(32 - width),
            ..Self::default()
        }
    }
}

impl Logic for Deserialiser {
    verilog_module!("deserialiser", "Gathers words from a few pins.", |it| it
        .width
        .val()
        .index()
        .to_string());

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, valid, last, beat, earlier, count);
        self.valid.d.next = self.pins.tvalid.val();
        self.last.d.next = self.pins.tlast.val();
        self.beat.d.next = self.pins.tdata.val();
        self.at_rest.next = !self.valid.q.val() && self.count.q.val() == 0;

        self.words.tvalid.next = self.valid.q.val()
            && (self.last.q.val() || self.count.q.val() == self.further_beats.val());
        self.words.tlast.next = self.last.q.val();
        self.words.tdata.next =
            (self.beat.q.val() << self.top.val()) | (self.earlier.q.val() >> self.width.val());
        self.count.d.next = 0.into();
        if self.valid.q.val() && !self.words.tvalid.val() {
            self.earlier.d.next = self.words.tdata.val();
            self.count.d.next = self.count.q.val() + 1;
        }
    }
}
