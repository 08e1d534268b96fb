//! Tells which CSR an instruction names, and whether it may use it so. Combinational.

use crate::prelude::*;
use rankwire_protocol::machine::{CSR_CODE_LIMIT, CSR_STACK_LIMIT};

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub(super) enum Csr {
    /// One of those that must exist but may read as zero.
    Zero,
    Status,
    Isa,
    InterruptEnable,
    TrapVector,
    Scratch,
    ExceptionPc,
    TrapCause,
    TrapValue,
    InterruptPending,
    StackLimit,
    CodeLimit,
    Cycle,
    CycleHigh,
    Instret,
    InstretHigh,
}

#[derive(LogicBlock)]
pub(super) struct CsrDecoder {
    pub(super) number: Signal<In, Bits<12>>,
    /// The instruction writes.
    pub(super) modifies: Signal<In, Bit>,
    pub(super) csr: Signal<Out, Csr>,
    pub(super) allowed: Signal<Out, Bit>,
    exists: Signal<Local, Bit>,
    stack_limit: Constant<Bits<12>>,
    code_limit: Constant<Bits<12>>,
}

impl Default for CsrDecoder {
    fn default() -> Self {
        Self {
            csr: Signal::default(),
            allowed: Signal::default(),
            number: Signal::default(),
            exists: Signal::default(),
            modifies: Signal::default(),
            stack_limit: Constant::new(CSR_STACK_LIMIT.to_bits()),
            code_limit: Constant::new(CSR_CODE_LIMIT.to_bits()),
        }
    }
}

impl Logic for CsrDecoder {
    verilog_module!("csr_decoder", "Tells which CSR an instruction names.");

    #[hdl_gen]
    fn update(&mut self) {
        self.exists.next = true;
        self.csr.next = Csr::Zero;
        match self.number.val().index() {
            0x300 => self.csr.next = Csr::Status,
            0x301 => self.csr.next = Csr::Isa,
            0x304 => self.csr.next = Csr::InterruptEnable,
            0x305 => self.csr.next = Csr::TrapVector,
            0x340 => self.csr.next = Csr::Scratch,
            0x341 => self.csr.next = Csr::ExceptionPc,
            0x342 => self.csr.next = Csr::TrapCause,
            0x343 => self.csr.next = Csr::TrapValue,
            0x344 => self.csr.next = Csr::InterruptPending,
            0xB00 => self.csr.next = Csr::Cycle,
            0xB02 => self.csr.next = Csr::Instret,
            0xB80 => self.csr.next = Csr::CycleHigh,
            0xB82 => self.csr.next = Csr::InstretHigh,
            0xC00 => self.csr.next = Csr::Cycle,
            0xC01 => self.csr.next = Csr::Cycle,
            0xC02 => self.csr.next = Csr::Instret,
            0xC80 => self.csr.next = Csr::CycleHigh,
            0xC81 => self.csr.next = Csr::CycleHigh,
            0xC82 => self.csr.next = Csr::InstretHigh,
            _ => {
                if self.number.val() == self.stack_limit.val() {
                    self.csr.next = Csr::StackLimit;
                } else if self.number.val() == self.code_limit.val() {
                    self.csr.next = Csr::CodeLimit;
                } else {
                    // mstatush; the event selectors and their counters; the identities.
                    self.exists.next = self.number.val() == 0x310
                        || (self.number.val() & 0xFE0) == 0x320
                        || (self.number.val() & 0xF60) == 0xB00
                        || self.number.val() == 0xF11
                        || (self.number.val() & 0xFFE) == 0xF12
                        || (self.number.val() & 0xFFE) == 0xF14;
                }
            }
        }
        self.allowed.next = self.exists.val()
            && !(self.modifies.val() && self.number.val().get_bits::<2>(10).all());
    }
}
