//! Cuts one word out of two consecutive ones, at any byte. Combinational.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(crate) struct Funnel {
    pub(crate) earlier: Signal<In, Bits<32>>,
    pub(crate) later: Signal<In, Bits<32>>,
    /// How many bytes come from the top of `earlier`. The rest are the lowest of `later`.
    pub(crate) carried: Signal<In, Bits<2>>,
    pub(crate) word: Signal<Out, Bits<32>>,
    /// The five bytes that remain once the higher bit of `carried` has chosen.
    coarse: Signal<Local, Bits<40>>,
    both: Signal<Local, Bits<64>>,
}

impl Logic for Funnel {
    verilog_module!("dma_funnel", "Cuts one word out of two, at any byte.");

    #[hdl_gen]
    fn update(&mut self) {
        self.both.next =
            (bit_cast::<64, 32>(self.later.val()) << 32) | bit_cast::<64, 32>(self.earlier.val());
        self.coarse.next = self.both.val().get_bits::<40>(24);
        if self.carried.val().get_bit(1) {
            self.coarse.next = self.both.val().get_bits::<40>(8);
        }
        self.word.next = self.coarse.val().get_bits::<32>(8);
        if self.carried.val().get_bit(0) {
            self.word.next = self.coarse.val().get_bits::<32>(0);
        }
    }
}
