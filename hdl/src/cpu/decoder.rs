//! Decodes the fetched instruction, and holds the result for the execute stage.
//!
//! The outputs named `next_` describe the instruction being decoded, within the cycle. The others
//! are registers, which take that instruction on `advance`.

use super::cause::Exception;
use super::immediate::{Immediate, Opcode};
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
    /// If it is a CSR instruction, it is a legal one.
    pub(super) csr_allowed: Signal<In, Bit>,
    pub(super) advance: Signal<In, Bit>,
    /// On `advance`, take a stack check and not the instruction.
    pub(super) insert_check: Signal<In, Bit>,

    pub(super) next_opcode: Signal<Out, Opcode>,
    pub(super) next_immediate: Signal<Out, Bits<32>>,
    pub(super) next_reads_a: Signal<Out, Bit>,
    pub(super) next_reads_b: Signal<Out, Bit>,

    pub(super) kind: Signal<Out, Kind>,
    pub(super) cause: Signal<Out, Exception>,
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
    opcode: Signal<Local, Opcode>,
    function: Signal<Local, Bits<3>>,
    funct7: Signal<Local, Bits<7>>,
    rd: Signal<Local, Bits<5>>,
    decoded: Signal<Local, Kind>,
    raised: Signal<Local, Exception>,
    has_result: Signal<Local, Bit>,
    is_addi: Signal<Local, Bit>,

    held_kind: Reg<Kind>,
    /// Kept apart from the kind, as it is the last thing that decoding learns.
    held_csr_allowed: Reg<Bit>,
    held_cause: Reg<Exception>,
    held_funct3: Reg<Bits<3>>,
    held_immediate: Reg<Bits<32>>,
    held_destination: Reg<Bits<5>>,
    held_relative: Reg<Bit>,
    held_checks_stack: Reg<Bit>,
    held_needs_check: Reg<Bit>,
}

#[expect(clippy::collapsible_match, reason = "`hdl_gen` drops match guards")]
impl Logic for Decoder {
    verilog_module!("decoder", "Decodes an instruction for the execute stage.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            held_kind,
            held_csr_allowed,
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
        self.funct7.next = self.instruction.val().get_bits::<7>(25);
        self.rd.next = self.instruction.val().get_bits::<5>(7);

        self.decoded.next = Kind::Trap;
        self.raised.next = Exception::Illegal;
        match self.opcode.val() {
            Opcode::Lui => self.decoded.next = Kind::Compute,
            Opcode::Auipc => self.decoded.next = Kind::Compute,
            Opcode::Jal => self.decoded.next = Kind::Jump,
            Opcode::Jalr => {
                if self.function.val() == 0 {
                    self.decoded.next = Kind::Jump;
                }
            }
            Opcode::Branch => {
                if self.function.val() != 2 && self.function.val() != 3 {
                    self.decoded.next = Kind::Branch;
                }
            }
            Opcode::Load => {
                if self.function.val() != 3 && (self.function.val() & 6) != 6 {
                    self.decoded.next = Kind::Load;
                }
            }
            Opcode::Store => {
                if self.function.val() != 3 && !self.function.val().get_bit(2) {
                    self.decoded.next = Kind::Store;
                }
            }
            Opcode::OpImm => {
                // Only the shifts constrain funct7.
                if (self.function.val() & 3) != 1
                    || self.funct7.val() == 0
                    || (self.funct7.val() == 0x20 && self.function.val() == 5)
                {
                    self.decoded.next = Kind::Compute;
                }
            }
            Opcode::Op => {
                if self.funct7.val() == 0
                    || (self.funct7.val() == 0x20
                        && (self.function.val() == 0 || self.function.val() == 5))
                {
                    self.decoded.next = Kind::Compute;
                } else if self.funct7.val() == 1 && self.function.val().get_bit(2) {
                    self.decoded.next = Kind::Divide;
                } else if self.funct7.val() == 1 {
                    self.decoded.next = Kind::Multiply;
                }
            }
            Opcode::MiscMem => {
                // Accesses are in order already. `fence.i` fetches its successor again.
                if self.function.val() == 0 {
                    self.decoded.next = Kind::Compute;
                } else if self.function.val() == 1 {
                    self.decoded.next = Kind::Jump;
                }
            }
            Opcode::System => {
                if (self.function.val() & 3) != 0 {
                    self.decoded.next = Kind::Csr;
                } else if self.instruction.val().get_bits::<13>(7) == 0 {
                    match self.instruction.val().get_bits::<12>(20).index() {
                        0x000 => self.raised.next = Exception::EnvironmentCall,
                        0x001 => self.raised.next = Exception::Breakpoint,
                        0x105 => self.decoded.next = Kind::Wait,
                        0x302 => self.decoded.next = Kind::Return,
                        _ => {}
                    }
                }
            }
            _ => {}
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
            self.held_csr_allowed.d.next = self.csr_allowed.val();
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
                self.held_cause.d.next = Exception::FetchFault;
                self.held_immediate.d.next = 0.into();
                self.held_destination.d.next = 0.into();
                self.held_relative.d.next = !self.insert_check.val();
                self.held_checks_stack.d.next = self.insert_check.val();
                self.held_needs_check.d.next = false;
            }
        }

        self.kind.next = self.held_kind.q.val();
        if self.held_kind.q.val() == Kind::Csr && !self.held_csr_allowed.q.val() {
            self.kind.next = Kind::Trap;
        }
        self.cause.next = self.held_cause.q.val();
        self.funct3.next = self.held_funct3.q.val();
        self.immediate.next = self.held_immediate.q.val();
        self.destination.next = self.held_destination.q.val();
        self.relative.next = self.held_relative.q.val();
        self.checks_stack.next = self.held_checks_stack.q.val();
        self.needs_check.next = self.held_needs_check.q.val();
    }
}
