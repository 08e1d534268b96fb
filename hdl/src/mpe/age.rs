//! Remembers in which order entries came, and finds the oldest of any set within the cycle.
//!
//! It keeps a bit for each pair of entries, so they may leave in any order and nothing shifts.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct AgeOrder<const MOST: usize> {
    pub(super) clock: Signal<In, Domain>,
    /// The entries that become the youngest.
    pub(super) entrant: Signal<In, Bits<MOST>>,
    /// Entries that have all entered.
    pub(super) among: Signal<In, Bits<MOST>>,
    /// The bit of the oldest of `among`, and its number.
    pub(super) oldest: Signal<Out, Bits<MOST>>,
    pub(super) number: Signal<Out, Bits<5>>,
    /// The entries that are younger than some other of `among`.
    pub(super) beaten: Signal<Out, Bits<MOST>>,
    /// For each entry, which of the lower ones are older.
    elders: Vec<Reg<Bits<MOST>>>,
    remaining: Signal<Local, Bits<MOST>>,
    lower: Vec<Parameter<Bits<MOST>>>,
    numbers: Vec<Parameter<Bits<5>>>,
}

impl<const MOST: usize> AgeOrder<MOST> {
    pub(super) fn new(entries: usize) -> Self {
        Self {
            elders: (0..entries).map(|_| Reg::data()).collect(),
            lower: (0..entries)
                .map(|k| Parameter::of((1_u64 << k) - 1))
                .collect(),
            numbers: (0..entries).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl<const MOST: usize> Logic for AgeOrder<MOST> {
    verilog_module!("age_order", "Finds the oldest of a set of entries.");

    #[hdl_gen]
    fn update(&mut self) {
        self.beaten.next = 0.into();
        for k in 0..self.elders.len() {
            self.elders[k].clock.next = self.clock.val();
            self.remaining.next = self.elders[k].q.val();
            for j in 0..self.elders.len() {
                if j < k && self.entrant.val().get_bit(j) {
                    self.remaining.next = self.remaining.val().replace_bit(j, false);
                }
            }
            if self.entrant.val().get_bit(k) {
                self.remaining.next = self.lower[k].val();
            }
            self.elders[k].d.next = self.remaining.val() & self.lower[k].val();
            self.beaten.next = self
                .beaten
                .val()
                .replace_bit(k, (self.among.val() & self.elders[k].q.val()).any());
            if self.among.val().get_bit(k) {
                self.beaten.next =
                    self.beaten.val() | (self.lower[k].val() & !self.elders[k].q.val());
            }
        }
        self.oldest.next = self.among.val() & !self.beaten.val();

        self.number.next = 0.into();
        for k in 0..self.elders.len() {
            if self.oldest.val().get_bit(k) {
                self.number.next = self.number.val() | self.numbers[k].val();
            }
        }
    }
}
