//! Wires, which in a four-state simulator also turn unknown bits into zeros.
//!
//! Some fields of an event, and the bytes beside a write's, hold no particular value and may come
//! from RAM that was never written. Bus models and protocol checkers stop at such a word.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Known {
    pub(super) given: Signal<In, Bits<32>>,
    pub(super) word: Signal<Out, Bits<32>>,
}

impl Logic for Known {
    verilog_module!("axi_known", "Wires that simulate unknown bits as zeros.");

    #[hdl_gen]
    fn update(&mut self) {
        self.word.next = 0.into();
        for k in 0..32 {
            // Verilog's `if` takes an unknown condition as false.
            if self.given.val().get_bit(k) {
                self.word.next = self.word.val().replace_bit(k, true);
            }
        }
    }
}
