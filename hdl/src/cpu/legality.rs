//! Finds the illegal instructions that only their upper bits betray. Combinational.
//!
//! A block RAM gives its word too late in the cycle for the decoder to look at all of it. So these
//! instructions enter the execute stage as the legal ones that they resemble, and are caught here
//! while their address is being added, which takes as long.

use crate::prelude::*;

/// What is still to be checked of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub(super) enum Doubt {
    None,
    /// The `funct7` of an operation on two registers.
    Operation,
    /// That of a shift by an immediate.
    Shift,
    /// That it is `ecall`, `ebreak`, `wfi` or `mret`.
    System,
    Csr,
}

#[derive(LogicBlock, Default)]
pub(super) struct Legality {
    pub(super) doubt: Signal<In, Doubt>,
    /// Bits 31 to 20.
    pub(super) upper: Signal<In, Bits<12>>,
    pub(super) funct3: Signal<In, Bits<3>>,
    /// Both `rs1` and `rd` are `x0`.
    pub(super) no_registers: Signal<In, Bit>,
    pub(super) csr_allowed: Signal<In, Bit>,
    pub(super) illegal: Signal<Out, Bit>,

    funct7: Signal<Local, Bits<7>>,
    /// It is `funct7` zero, `sub`, `sra` or `srai`.
    is_basic: Signal<Local, Bit>,
}

impl Logic for Legality {
    verilog_module!("legality", "Finds illegal upper bits of an instruction.");

    #[hdl_gen]
    fn update(&mut self) {
        self.funct7.next = self.upper.val().get_bits::<7>(5);
        self.is_basic.next = self.funct7.val() == 0
            || (self.funct7.val() == 0x20 && (self.funct3.val() == 0 || self.funct3.val() == 5));
        match self.doubt.val() {
            Doubt::Operation => self.illegal.next = !self.is_basic.val() && self.funct7.val() != 1,
            Doubt::Shift => self.illegal.next = !self.is_basic.val(),
            Doubt::System => {
                self.illegal.next = !self.no_registers.val()
                    || self.funct3.val().any()
                    || (self.upper.val().get_bits::<11>(1).any()
                        && self.upper.val() != 0x105
                        && self.upper.val() != 0x302)
            }
            Doubt::Csr => self.illegal.next = !self.csr_allowed.val(),
            _ => self.illegal.next = false,
        }
    }
}
