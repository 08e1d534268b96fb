//! Picks one word from a bus. Combinational.
//!
//! A few words are each masked by their bit, which is smallest and fastest in logic. Many are
//! indexed, as simulating a mask for every pair of a large switch's ports would be slow.

use super::PORT_BITS;
use super::bus::BUS_BITS;
use crate::prelude::*;

/// The most words that are masked.
const FEW: usize = 8;

#[derive(LogicBlock, Default)]
pub(super) struct Pick {
    pub(super) words: Signal<In, Bits<BUS_BITS>>,
    /// The bit of the word to pick. `word` means nothing unless exactly one is set.
    pub(super) choice: Signal<In, Bits<32>>,
    pub(super) word: Signal<Out, Bits<32>>,
    /// Of few words: each one, or zero.
    masked: Vec<Signal<Local, Bits<32>>>,
    offsets: Vec<Parameter<Bits<10>>>,
    last: Parameter<Bits<PORT_BITS>>,
    /// Of many: for each binary digit of a word's number, the words that have it set.
    digits: Vec<Parameter<Bits<32>>>,
    number: Signal<Local, Bits<10>>,
    indexed: Parameter<Bit>,
}

impl Pick {
    pub(super) fn new(words: usize) -> Self {
        if words <= FEW {
            return Self {
                masked: vec![Signal::default(); words],
                offsets: (0..words).map(|k| Parameter::of(32 * k)).collect(),
                last: Parameter::of(words - 1),
                ..Self::default()
            };
        }
        let having = |digit: usize| (0..words).map(|k| (k >> digit & 1) << k).sum::<usize>();
        Self {
            digits: (0..clog2(words)).map(having).map(Parameter::of).collect(),
            indexed: Parameter::new(true),
            ..Self::default()
        }
    }
}

impl Logic for Pick {
    verilog_module!("pick", "Picks one word from a bus.");

    #[hdl_gen]
    fn update(&mut self) {
        // At most one word is not masked, so XOR does what OR would. But synthesis cannot regroup
        // it with the pairs, and so gives five words the least that they need: three LUTs a bit.
        self.word.next = 0.into();
        for k in 0..self.masked.len() {
            self.masked[k].next = 0.into();
            if self.choice.val().get_bit(k) {
                self.masked[k].next = self
                    .words
                    .val()
                    .get_bits::<32>(self.offsets[k].val().index());
            }
            if k & 1 == 1 {
                self.word.next =
                    self.word.val() ^ (self.masked[k - 1].val() | self.masked[k].val());
            } else if k == self.last.val().index() && self.choice.val().get_bit(k) {
                self.word.next = self
                    .words
                    .val()
                    .get_bits::<32>(self.offsets[k].val().index());
            }
        }

        self.number.next = 0.into();
        for k in 0..self.digits.len() {
            self.number.next = self
                .number
                .val()
                .replace_bit(k, (self.choice.val() & self.digits[k].val()).any());
        }
        if self.indexed.val() {
            self.word.next = self
                .words
                .val()
                .get_bits::<32>((self.number.val() << 5).index());
        }
    }
}
