//! Multiplies: four partial products in the execute stage, and their sum in the retire stage.
//!
//! It takes an instruction every cycle, and the result comes one cycle after `start`.

use super::product::Product;
use crate::prelude::*;

#[derive(LogicBlock)]
pub(super) struct Multiplier {
    pub(super) clock: Signal<In, Domain>,
    pub(super) start: Signal<In, Bit>,
    /// 0 `mul`, 1 `mulh`, 2 `mulhsu`, 3 `mulhu`.
    pub(super) function: Signal<In, Bits<2>>,
    pub(super) a: Signal<In, Bits<32>>,
    pub(super) b: Signal<In, Bits<32>>,
    pub(super) result: Signal<Out, Bits<32>>,

    /// The halves of `a` and `b`, each with a sign bit.
    a_low: Signal<Local, Bits<17>>,
    a_high: Signal<Local, Bits<17>>,
    b_low: Signal<Local, Bits<17>>,
    b_high: Signal<Local, Bits<17>>,
    /// Low by low, high by low, low by high, high by high.
    multipliers: [Product; 4],
    partial: [Reg<Bits<34>>; 4],
    wants_high: Reg<Bit>,
    cross: Signal<Local, Bits<48>>,
    /// Bits 63 to 16 of the product.
    upper: Signal<Local, Bits<48>>,
}

impl Default for Multiplier {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            start: Signal::default(),
            function: Signal::default(),
            a: Signal::default(),
            b: Signal::default(),
            result: Signal::default(),
            a_low: Signal::default(),
            a_high: Signal::default(),
            b_low: Signal::default(),
            b_high: Signal::default(),
            multipliers: Default::default(),
            partial: std::array::from_fn(|_| Reg::data()),
            wants_high: Reg::data(),
            cross: Signal::default(),
            upper: Signal::default(),
        }
    }
}

impl Logic for Multiplier {
    verilog_module!("multiplier", "A 32 by 32 multiplier in two stages.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, wants_high);
        self.a_low.next = bit_cast::<17, 16>(self.a.val().get_bits::<16>(0));
        self.b_low.next = bit_cast::<17, 16>(self.b.val().get_bits::<16>(0));
        self.a_high.next = bit_cast::<17, 16>(self.a.val().get_bits::<16>(16));
        self.b_high.next = bit_cast::<17, 16>(self.b.val().get_bits::<16>(16));
        if self.a.val().get_bit(31) && self.function.val() != 3 {
            self.a_high.next = self.a_high.val() | 0x1_0000;
        }
        if self.b.val().get_bit(31) && !self.function.val().get_bit(1) {
            self.b_high.next = self.b_high.val() | 0x1_0000;
        }
        self.multipliers[0].a.next = self.a_low.val();
        self.multipliers[0].b.next = self.b_low.val();
        self.multipliers[1].a.next = self.a_high.val();
        self.multipliers[1].b.next = self.b_low.val();
        self.multipliers[2].a.next = self.a_low.val();
        self.multipliers[2].b.next = self.b_high.val();
        self.multipliers[3].a.next = self.a_high.val();
        self.multipliers[3].b.next = self.b_high.val();

        for k in 0..4 {
            self.partial[k].clock.next = self.clock.val();
            self.partial[k].d.next = self.partial[k].q.val();
            if self.start.val() {
                self.partial[k].d.next = self.multipliers[k].product.val();
            }
        }
        if self.start.val() {
            self.wants_high.d.next = self.function.val().any();
        }

        self.cross.next = bit_cast::<48, 34>(self.partial[1].q.val() + self.partial[2].q.val());
        if self.cross.val().get_bit(33) {
            self.cross.next = self.cross.val() | 0xFFFC_0000_0000_u64;
        }
        self.upper.next = self.cross.val()
            + ((bit_cast::<48, 34>(self.partial[3].q.val()) << 16)
                | bit_cast::<48, 16>(self.partial[0].q.val().get_bits::<16>(16)));
        if self.wants_high.q.val() {
            self.result.next = self.upper.val().get_bits::<32>(16);
        } else {
            self.result.next = (self.upper.val().get_bits::<32>(0) << 16)
                | bit_cast::<32, 16>(self.partial[0].q.val().get_bits::<16>(0));
        }
    }
}
