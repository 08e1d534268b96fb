//! Decodes the fetched instruction, and holds the result for the execute stage.
//!
//! The outputs named `next_` describe the instruction being decoded, within the cycle. The others
//! are registers, which take that instruction on `advance`. Little of the cycle is left when the
//! instruction comes, so no register depends on many of its bits: see [`Legality`].

use super::cause::Exception;
use super::immediate::{Immediate, Opcode};
use super::legality::{Doubt, Legality};
use crate::prelude::*;

/// The work that an instruction asks for.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub(super) enum Kind {
    Compute,
    Branch,
    Jump,
    /// `mret`.
    Return,
    Load,
    Store,
    Multiply,
    Divide,
    Csr,
    /// `wfi`.
    Wait,
    /// Raises `cause` and does nothing else.
    Trap,
    /// No instruction, but a step that tests the value just written to `sp`.
    StackCheck,
}

#[derive(LogicBlock, Default)]
pub(super) struct Decoder {
    pub(super) clock: Signal<In, Domain>,
    pub(super) instruction: Signal<In, Bits<32>>,
    /// The instruction came from outside the RAM, so its bits mean nothing.
    pub(super) outside: Signal<In, Bit>,
    /// If the execute stage has a CSR instruction, it is a legal one.
    pub(super) csr_allowed: Signal<In, Bit>,
    pub(super) advance: Signal<In, Bit>,
    /// On `advance`, take a stack check and not the instruction.
    pub(super) insert_check: Signal<In, Bit>,

    pub(super) next_opcode: Signal<Out, Opcode>,
    pub(super) next_immediate: Signal<Out, Bits<32>>,
    pub(super) next_reads_a: Signal<Out, Bit>,
    pub(super) next_reads_b: Signal<Out, Bit>,

    pub(super) kind: Signal<Out, Kind>,
    /// It must trap, whatever its kind. This comes late in the cycle, and never with the kind of a
    /// load, a store, a jump or a branch.
    pub(super) illegal: Signal<Out, Bit>,
    pub(super) cause: Signal<Out, Exception>,
    /// The field `rs1`.
    pub(super) source: Signal<Out, Bits<5>>,
    pub(super) funct3: Signal<Out, Bits<3>>,
    pub(super) immediate: Signal<Out, Bits<32>>,
    /// The register written, or zero.
    pub(super) destination: Signal<Out, Bits<5>>,
    /// The instruction's address is `pc + immediate`, and not `rs1 + immediate`.
    pub(super) relative: Signal<Out, Bit>,
    /// `rs1 + immediate` is the new `sp`.
    pub(super) checks_stack: Signal<Out, Bit>,
    /// It writes `sp` in any other way, so a stack check must follow.
    pub(super) needs_check: Signal<Out, Bit>,

    fields: Immediate,
    legality: Legality,
    opcode: Signal<Local, Opcode>,
    function: Signal<Local, Bits<3>>,
    rd: Signal<Local, Bits<5>>,
    decoded: Signal<Local, Kind>,
    known: Signal<Local, Bit>,
    doubt: Signal<Local, Doubt>,
    raised: Signal<Local, Exception>,
    has_result: Signal<Local, Bit>,
    is_addi: Signal<Local, Bit>,

    held_kind: Reg<Kind>,
    /// Its opcode and `funct3` exist.
    held_known: Reg<Bit>,
    held_doubt: Reg<Doubt>,
    held_source: Reg<Bits<5>>,
    held_cause: Reg<Exception>,
    held_funct3: Reg<Bits<3>>,
    held_immediate: Reg<Bits<32>>,
    held_destination: Reg<Bits<5>>,
    held_relative: Reg<Bit>,
    held_checks_stack: Reg<Bit>,
    held_needs_check: Reg<Bit>,
}

impl Logic for Decoder {
    verilog_module!("decoder", "Decodes an instruction for the execute stage.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            held_kind,
            held_known,
            held_doubt,
            held_source,
            held_cause,
            held_funct3,
            held_immediate,
            held_destination,
            held_relative,
            held_checks_stack,
            held_needs_check
        );
        self.fields.instruction.next = self.instruction.val();
        self.opcode.next = self.fields.opcode.val();
        self.function.next = self.instruction.val().get_bits::<3>(12);
        self.rd.next = self.instruction.val().get_bits::<5>(7);

        self.decoded.next = Kind::Compute;
        self.known.next = true;
        self.doubt.next = Doubt::None;
        match self.opcode.val() {
            Opcode::Lui => {}
            Opcode::Auipc => {}
            Opcode::Jal => self.decoded.next = Kind::Jump,
            Opcode::Jalr => {
                self.decoded.next = Kind::Jump;
                self.known.next = self.function.val() == 0;
            }
            Opcode::Branch => {
                self.decoded.next = Kind::Branch;
                self.known.next = self.function.val() != 2 && self.function.val() != 3;
            }
            Opcode::Load => {
                self.decoded.next = Kind::Load;
                self.known.next = self.function.val() != 3 && (self.function.val() & 6) != 6;
            }
            Opcode::Store => {
                self.decoded.next = Kind::Store;
                self.known.next = self.function.val() != 3 && !self.function.val().get_bit(2);
            }
            Opcode::OpImm => {
                if (self.function.val() & 3) == 1 {
                    self.doubt.next = Doubt::Shift;
                }
            }
            Opcode::Op => {
                self.doubt.next = Doubt::Operation;
                if self.instruction.val().get_bit(25) && self.function.val().get_bit(2) {
                    self.decoded.next = Kind::Divide;
                } else if self.instruction.val().get_bit(25) {
                    self.decoded.next = Kind::Multiply;
                }
            }
            Opcode::MiscMem => {
                // Accesses are in order already. `fence.i` fetches its successor again.
                self.known.next = (self.function.val() & 6) == 0;
                if self.function.val().get_bit(0) {
                    self.decoded.next = Kind::Jump;
                }
            }
            Opcode::System => {
                self.doubt.next = Doubt::System;
                if (self.function.val() & 3) != 0 {
                    self.decoded.next = Kind::Csr;
                    self.doubt.next = Doubt::Csr;
                } else if self.instruction.val().get_bit(21) {
                    self.decoded.next = Kind::Return;
                } else if self.instruction.val().get_bit(22) {
                    self.decoded.next = Kind::Wait;
                } else {
                    self.decoded.next = Kind::Trap;
                }
            }
            _ => self.known.next = false,
        }
        self.raised.next = Exception::EnvironmentCall;
        if self.instruction.val().get_bit(20) {
            self.raised.next = Exception::Breakpoint;
        }

        self.next_opcode.next = self.opcode.val();
        self.next_immediate.next = self.fields.value.val();
        self.next_reads_a.next = !self.outside.val()
            && self.opcode.val() != Opcode::Lui
            && self.opcode.val() != Opcode::Auipc
            && self.opcode.val() != Opcode::Jal;
        self.next_reads_b.next = !self.outside.val()
            && (self.opcode.val() == Opcode::Op
                || self.opcode.val() == Opcode::Store
                || self.opcode.val() == Opcode::Branch);
        self.has_result.next = self.opcode.val() != Opcode::Store
            && self.opcode.val() != Opcode::Branch
            && self.opcode.val() != Opcode::MiscMem;
        self.is_addi.next = self.opcode.val() == Opcode::OpImm && self.function.val() == 0;

        if self.advance.val() {
            self.held_kind.d.next = self.decoded.val();
            self.held_known.d.next =
                self.known.val() && self.instruction.val().get_bits::<2>(0).all();
            self.held_doubt.d.next = self.doubt.val();
            self.held_source.d.next = self.instruction.val().get_bits::<5>(15);
            self.held_cause.d.next = self.raised.val();
            self.held_funct3.d.next = self.function.val();
            self.held_immediate.d.next = self.fields.value.val();
            self.held_destination.d.next = 0.into();
            if self.has_result.val() {
                self.held_destination.d.next = self.rd.val();
            }
            self.held_relative.d.next = self.opcode.val() == Opcode::Jal
                || self.opcode.val() == Opcode::Branch
                || self.opcode.val() == Opcode::MiscMem;
            self.held_checks_stack.d.next = self.rd.val() == 2 && self.is_addi.val();
            self.held_needs_check.d.next =
                self.rd.val() == 2 && self.has_result.val() && !self.is_addi.val();

            if self.insert_check.val() || self.outside.val() {
                self.held_kind.d.next = Kind::Trap;
                if self.insert_check.val() {
                    self.held_kind.d.next = Kind::StackCheck;
                }
                self.held_known.d.next = true;
                self.held_doubt.d.next = Doubt::None;
                self.held_cause.d.next = Exception::FetchFault;
                self.held_immediate.d.next = 0.into();
                self.held_destination.d.next = 0.into();
                self.held_relative.d.next = !self.insert_check.val();
                self.held_checks_stack.d.next = self.insert_check.val();
                self.held_needs_check.d.next = false;
            }
        }

        self.kind.next = self.held_kind.q.val();
        self.cause.next = self.held_cause.q.val();
        if !self.held_known.q.val() {
            self.kind.next = Kind::Trap;
            self.cause.next = Exception::Illegal;
        }
        self.legality.doubt.next = self.held_doubt.q.val();
        self.legality.upper.next = self.held_immediate.q.val().get_bits::<12>(0);
        self.legality.funct3.next = self.held_funct3.q.val();
        self.legality.no_registers.next =
            self.held_source.q.val() == 0 && self.held_destination.q.val() == 0;
        self.legality.csr_allowed.next = self.csr_allowed.val();
        self.illegal.next = self.legality.illegal.val();
        self.source.next = self.held_source.q.val();
        self.funct3.next = self.held_funct3.q.val();
        self.immediate.next = self.held_immediate.q.val();
        self.destination.next = self.held_destination.q.val();
        self.relative.next = self.held_relative.q.val();
        self.checks_stack.next = self.held_checks_stack.q.val();
        self.needs_check.next = self.held_needs_check.q.val();
    }
}
