//! Finds the lowest member of a set. Combinational.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Pick {
    pub(super) set: Signal<In, Bits<16>>,
    /// Zero if the set is empty.
    pub(super) lowest: Signal<Out, Bits<4>>,
    /// The set of that member alone, or the empty set.
    pub(super) only: Signal<Out, Bits<16>>,
    numbers: Vec<Parameter<Bits<4>>>,
    found: Signal<Local, Bit>,
}

impl Pick {
    /// For sets of numbers below `count`.
    pub(super) fn new(count: usize) -> Self {
        Self {
            numbers: (0..count).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Pick {
    verilog_module!("dma_pick", "Finds the lowest member of a set.", |pick| pick
        .numbers
        .len()
        .to_string());

    #[hdl_gen]
    fn update(&mut self) {
        self.lowest.next = 0.into();
        self.only.next = 0.into();
        self.found.next = false;
        for k in 0..self.numbers.len() {
            if self.set.val().get_bit(k) && !self.found.val() {
                self.found.next = true;
                self.lowest.next = self.numbers[k].val();
                self.only.next = self.only.val().replace_bit(k, true);
            }
        }
    }
}
