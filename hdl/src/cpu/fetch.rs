//! Chooses the next instruction's address. The RAM answers in the following cycle.
//!
//! The RAM's output register is the decode stage's instruction register: it holds while `enable`
//! is low. A jump has its target decoding in the next cycle, so nothing needs predicting.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Fetch {
    pub(super) clock: Signal<In, Domain>,
    pub(super) memory_size: Signal<In, Bits<32>>,
    /// Keep the instruction being decoded. Never high with `jump` or `restart`.
    pub(super) hold: Signal<In, Bit>,
    pub(super) jump: Signal<In, Bit>,
    pub(super) jump_address: Signal<In, Bits<30>>,
    /// After reset, a trap or `mret`.
    pub(super) restart: Signal<In, Bit>,
    pub(super) restart_address: Signal<In, Bits<30>>,

    pub(super) enable: Signal<Out, Bit>,
    pub(super) address: Signal<Out, Bits<30>>,
    /// The byte address of the instruction being decoded.
    pub(super) pc: Signal<Out, Bits<32>>,
    /// That address is beyond the RAM.
    pub(super) outside: Signal<Out, Bit>,

    chosen: Signal<Local, Bits<30>>,
    word: Reg<Bits<30>>,
}

impl Logic for Fetch {
    verilog_module!("fetch", "The program counter.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, word);
        if self.jump.val() {
            self.chosen.next = self.jump_address.val();
        } else if self.restart.val() {
            self.chosen.next = self.restart_address.val();
        } else {
            self.chosen.next = self.word.q.val() + 1;
        }
        if !self.hold.val() {
            self.word.d.next = self.chosen.val();
        }
        self.enable.next = !self.hold.val();
        self.address.next = self.chosen.val();
        self.pc.next = bit_cast::<32, 30>(self.word.q.val()) << 2;
        self.outside.next = self.word.q.val().get_bits::<3>(27).any()
            || self.word.q.val().get_bits::<19>(8) >= self.memory_size.val().get_bits::<19>(10);
    }
}
