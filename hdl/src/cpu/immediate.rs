//! Tells an instruction's major opcode and gathers its immediate. Combinational.

use crate::prelude::*;

/// The major opcodes of RV32IM, named as in the specification.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub(super) enum Opcode {
    Unknown,
    Load,
    MiscMem,
    OpImm,
    Auipc,
    Store,
    Op,
    Lui,
    Branch,
    Jalr,
    Jal,
    System,
}

#[derive(LogicBlock, Default)]
pub(super) struct Immediate {
    pub(super) instruction: Signal<In, Bits<32>>,
    pub(super) opcode: Signal<Out, Opcode>,
    /// Sign-extended. For a fence it is 4, as `fence.i` runs as a jump to the next instruction.
    pub(super) value: Signal<Out, Bits<32>>,
    sign: Signal<Local, Bits<32>>,
    /// Bits 30 to 20, and 11 to 7, each moved down to bit 0.
    high: Signal<Local, Bits<32>>,
    low: Signal<Local, Bits<32>>,
}

impl Logic for Immediate {
    verilog_module!("immediate", "Finds an instruction's opcode and immediate.");

    #[hdl_gen]
    fn update(&mut self) {
        // The two lowest bits are the same in all of them, and the decoder checks those apart.
        match self.instruction.val().get_bits::<5>(2).index() {
            0b0_0000 => self.opcode.next = Opcode::Load,
            0b0_0011 => self.opcode.next = Opcode::MiscMem,
            0b0_0100 => self.opcode.next = Opcode::OpImm,
            0b0_0101 => self.opcode.next = Opcode::Auipc,
            0b0_1000 => self.opcode.next = Opcode::Store,
            0b0_1100 => self.opcode.next = Opcode::Op,
            0b0_1101 => self.opcode.next = Opcode::Lui,
            0b1_1000 => self.opcode.next = Opcode::Branch,
            0b1_1001 => self.opcode.next = Opcode::Jalr,
            0b1_1011 => self.opcode.next = Opcode::Jal,
            0b1_1100 => self.opcode.next = Opcode::System,
            _ => self.opcode.next = Opcode::Unknown,
        }

        self.sign.next = 0.into();
        if self.instruction.val().get_bit(31) {
            self.sign.next = 0xFFFF_F800_u64.into();
        }
        self.high.next = (self.instruction.val() >> 20) & 0x7FF;
        self.low.next = (self.instruction.val() >> 7) & 0x1F;

        // These test only the opcode bits that tell the legal formats apart.
        if (self.instruction.val() & 0x14) == 0x14 {
            // lui, auipc
            self.value.next = self.instruction.val() & 0xFFFF_F000_u64;
        } else if (self.instruction.val() & 0x48) == 0x48 {
            // jal
            self.value.next = (self.sign.val() & 0xFFF0_0000_u64)
                | (self.instruction.val() & 0xF_F000)
                | ((self.high.val() & 1) << 11)
                | (self.high.val() & 0x7FE);
        } else if self.instruction.val().get_bit(3) {
            // fence
            self.value.next = 4.into();
        } else if (self.instruction.val() & 0x54) == 0x40 {
            // branch
            self.value.next = (self.sign.val() & 0xFFFF_F000_u64)
                | ((self.low.val() & 1) << 11)
                | (self.high.val() & 0x7E0)
                | (self.low.val() & 0x1E);
        } else if (self.instruction.val() & 0x70) == 0x20 {
            // store
            self.value.next = self.sign.val() | (self.high.val() & 0x7E0) | self.low.val();
        } else {
            self.value.next = self.sign.val() | self.high.val();
        }
    }
}
