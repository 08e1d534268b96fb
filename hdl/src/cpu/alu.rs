//! Arithmetic, logic, shifts, addresses and branch conditions, each within the execute stage's one cycle.

use super::immediate::Opcode;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Unit {
    Sum,
    Less,
    Bitwise,
    Shift,
    Relative,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Bitwise {
    Xor,
    Second,
    Or,
    And,
}

#[derive(LogicBlock, Default)]
pub(super) struct Alu {
    pub(super) clock: Signal<In, Domain>,
    /// The instruction being decoded, taken on `advance`.
    pub(super) instruction: Signal<In, Bits<32>>,
    pub(super) opcode: Signal<In, Opcode>,
    pub(super) advance: Signal<In, Bit>,

    pub(super) funct3: Signal<In, Bits<3>>,
    pub(super) a: Signal<In, Bits<32>>,
    pub(super) b: Signal<In, Bits<32>>,
    pub(super) immediate: Signal<In, Bits<32>>,
    /// `pc + immediate`.
    pub(super) relative_address: Signal<In, Bits<32>>,
    pub(super) result: Signal<Out, Bits<32>>,
    /// `a + immediate`, for a load, a store, `jalr`, `addi` or a stack check.
    pub(super) based_address: Signal<Out, Bits<32>>,
    /// A branch would be taken.
    pub(super) condition: Signal<Out, Bit>,

    unit: Reg<Unit>,
    bitwise: Reg<Bitwise>,
    use_immediate: Reg<Bit>,
    /// Complements the second operand, to subtract it or to shift left by it.
    invert: Reg<Bit>,
    is_signed: Reg<Bit>,

    function: Signal<Local, Bits<3>>,
    second: Signal<Local, Bits<32>>,
    /// The addends, with a carry below them and a sign above.
    augend: Signal<Local, Bits<34>>,
    addend: Signal<Local, Bits<34>>,
    sum: Signal<Local, Bits<34>>,
    /// Every shift is a right shift of this.
    funnel: Signal<Local, Bits<63>>,
    shifted: Signal<Local, Bits<63>>,
}

impl Logic for Alu {
    verilog_module!("alu", "Arithmetic, logic, shifts and branch conditions.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unit, bitwise, use_immediate, invert, is_signed);
        self.function.next = self.instruction.val().get_bits::<3>(12);
        if self.advance.val() {
            self.use_immediate.d.next =
                self.opcode.val() != Opcode::Op && self.opcode.val() != Opcode::Branch;
            self.unit.d.next = Unit::Bitwise;
            self.bitwise.d.next = Bitwise::Second;
            self.invert.d.next = false;
            self.is_signed.d.next = self.instruction.val().get_bit(30);
            if self.opcode.val() == Opcode::Branch {
                self.invert.d.next = true;
                self.is_signed.d.next = !self.function.val().get_bit(1);
            } else if self.opcode.val() == Opcode::Auipc {
                self.unit.d.next = Unit::Relative;
            } else if self.opcode.val() == Opcode::Op || self.opcode.val() == Opcode::OpImm {
                match self.function.val().index() {
                    0 => {
                        self.unit.d.next = Unit::Sum;
                        self.invert.d.next =
                            self.opcode.val() == Opcode::Op && self.instruction.val().get_bit(30);
                    }
                    1 => {
                        self.unit.d.next = Unit::Shift;
                        self.invert.d.next = true;
                    }
                    4 => self.bitwise.d.next = Bitwise::Xor,
                    5 => self.unit.d.next = Unit::Shift,
                    6 => self.bitwise.d.next = Bitwise::Or,
                    7 => self.bitwise.d.next = Bitwise::And,
                    _ => {
                        self.unit.d.next = Unit::Less;
                        self.invert.d.next = true;
                        self.is_signed.d.next = !self.function.val().get_bit(0);
                    }
                }
            }
        }

        self.second.next = self.b.val();
        if self.use_immediate.q.val() {
            self.second.next = self.immediate.val();
        }
        if self.invert.q.val() {
            self.second.next = !self.second.val();
        }

        self.augend.next = (bit_cast::<34, 32>(self.a.val()) << 1) | 1;
        self.augend.next = self
            .augend
            .val()
            .replace_bit(33, self.is_signed.q.val() && self.a.val().get_bit(31));
        self.addend.next = bit_cast::<34, 32>(self.second.val()) << 1;
        self.addend.next = self.addend.val().replace_bit(0, self.invert.q.val());
        self.addend.next = self
            .addend
            .val()
            .replace_bit(33, !self.is_signed.q.val() || self.second.val().get_bit(31));
        self.sum.next = self.augend.val() + self.addend.val();
        self.based_address.next = self.sum.val().get_bits::<32>(1);

        if self.invert.q.val() {
            self.funnel.next = bit_cast::<63, 32>(self.a.val()) << 31;
        } else if self.is_signed.q.val() && self.a.val().get_bit(31) {
            self.funnel.next = bit_cast::<63, 32>(self.a.val()) | 0x7FFF_FFFF_0000_0000_u64;
        } else {
            self.funnel.next = bit_cast::<63, 32>(self.a.val());
        }
        // The longest step comes first, so that each has fewer bits left to move.
        self.shifted.next = self.funnel.val() >> (self.second.val().get_bits::<5>(0) & 16);
        self.shifted.next = self.shifted.val() >> (self.second.val().get_bits::<5>(0) & 8);
        self.shifted.next = self.shifted.val() >> (self.second.val().get_bits::<5>(0) & 4);
        self.shifted.next = self.shifted.val() >> (self.second.val().get_bits::<5>(0) & 2);
        self.shifted.next = self.shifted.val() >> (self.second.val().get_bits::<5>(0) & 1);

        match self.unit.q.val() {
            Unit::Sum => self.result.next = self.sum.val().get_bits::<32>(1),
            Unit::Less => self.result.next = bit_cast::<32, 1>(self.sum.val().get_bits::<1>(33)),
            Unit::Shift => self.result.next = self.shifted.val().get_bits::<32>(0),
            Unit::Bitwise => match self.bitwise.q.val() {
                Bitwise::Xor => self.result.next = self.a.val() ^ self.second.val(),
                Bitwise::Or => self.result.next = self.a.val() | self.second.val(),
                Bitwise::And => self.result.next = self.a.val() & self.second.val(),
                _ => self.result.next = self.second.val(),
            },
            _ => self.result.next = self.relative_address.val(),
        }

        if self.funct3.val().get_bit(2) {
            self.condition.next = self.sum.val().get_bit(33) ^ self.funct3.val().get_bit(0);
        } else {
            self.condition.next = (self.a.val() == self.b.val()) ^ self.funct3.val().get_bit(0);
        }
    }
}
