//! Divides, a bit a cycle: `done` comes in the 34th cycle of `run`.
//!
//! The inputs must hold meanwhile. Dropping `run` abandons the division.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Divider {
    pub(super) clock: Signal<In, Domain>,
    pub(super) run: Signal<In, Bit>,
    /// 0 `div`, 1 `divu`, 2 `rem`, 3 `remu`.
    pub(super) function: Signal<In, Bits<2>>,
    pub(super) dividend: Signal<In, Bits<32>>,
    pub(super) divisor: Signal<In, Bits<32>>,
    pub(super) done: Signal<Out, Bit>,
    pub(super) result: Signal<Out, Bits<32>>,

    started: Reg<Bit>,
    steps: Reg<Bits<6>>,
    /// The dividend's magnitude leaves at the top as the quotient's enters below.
    quotient: Reg<Bits<32>>,
    remainder: Reg<Bits<32>>,
    negative_result: Reg<Bit>,

    negative_dividend: Signal<Local, Bit>,
    negative_divisor: Signal<Local, Bit>,
    /// One negator serves the dividend at the start and the result at the end.
    negate: Signal<Local, Bit>,
    plain: Signal<Local, Bits<32>>,
    negated: Signal<Local, Bits<32>>,
    shifted: Signal<Local, Bits<32>>,
    /// Minus the divisor's magnitude, with a carry below it and a sign above.
    addend: Signal<Local, Bits<34>>,
    trial: Signal<Local, Bits<34>>,
}

impl Logic for Divider {
    verilog_module!("divider", "A restoring divider, one bit a cycle.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            started,
            steps,
            quotient,
            remainder,
            negative_result
        );
        self.negative_dividend.next =
            !self.function.val().get_bit(0) && self.dividend.val().get_bit(31);
        self.negative_divisor.next =
            !self.function.val().get_bit(0) && self.divisor.val().get_bit(31);

        self.negate.next = self.negative_result.q.val();
        if !self.started.q.val() {
            self.negate.next = self.negative_dividend.val();
            self.plain.next = self.dividend.val();
        } else if self.function.val().get_bit(1) {
            self.plain.next = self.remainder.q.val();
        } else {
            self.plain.next = self.quotient.q.val();
        }
        if self.negate.val() {
            self.plain.next = !self.plain.val();
        }
        self.negated.next = self.plain.val() + self.negate.val();

        self.shifted.next = (self.remainder.q.val() << 1) | (self.quotient.q.val() >> 31);
        self.addend.next = bit_cast::<34, 32>(self.divisor.val()) << 1;
        if !self.negative_divisor.val() {
            self.addend.next = !self.addend.val();
        }
        self.trial.next = ((bit_cast::<34, 32>(self.shifted.val()) << 1) | 1)
            + (self.addend.val() | 0x2_0000_0000_u64);

        self.started.d.next = self.run.val() && !self.steps.q.val().get_bit(5);
        self.steps.d.next = 0.into();
        if self.run.val() && !self.started.q.val() {
            self.quotient.d.next = self.negated.val();
            self.remainder.d.next = 0.into();
            // Dividing by zero leaves a quotient of all ones, whatever the signs.
            self.negative_result.d.next = self.negative_dividend.val();
            if !self.function.val().get_bit(1) {
                self.negative_result.d.next = (self.negative_dividend.val()
                    ^ self.negative_divisor.val())
                    && self.divisor.val().any();
            }
        } else if self.run.val() {
            if !self.steps.q.val().get_bit(5) {
                self.steps.d.next = self.steps.q.val() + 1;
            }
            if self.trial.val().get_bit(33) {
                self.quotient.d.next = self.quotient.q.val() << 1;
                self.remainder.d.next = self.shifted.val();
            } else {
                self.quotient.d.next = (self.quotient.q.val() << 1) | 1;
                self.remainder.d.next = self.trial.val().get_bits::<32>(1);
            }
        }
        self.done.next = self.steps.q.val().get_bit(5);
        self.result.next = self.negated.val();
    }
}
