//! The control and status registers.
//!
//! A CSR instruction reads and writes in the execute stage, so the very next instruction feels it.
//! A trap is recorded one cycle after the execute stage raised it.

use super::cause::{CauseTable, Exception};
use super::csr_decoder::{Csr, CsrDecoder};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct CsrFile {
    pub(super) clock: Signal<In, Domain>,
    pub(super) cycles: Signal<In, Bits<64>>,
    pub(super) irq: Signal<In, Bit>,
    pub(super) retired: Signal<In, Bit>,

    /// The execute stage's instruction has this CSR number, and this in `rs1`.
    pub(super) number: Signal<In, Bits<12>>,
    pub(super) literal: Signal<In, Bits<5>>,
    /// If it is a CSR instruction, it is a legal one. If not, it writes nothing.
    pub(super) allowed: Signal<Out, Bit>,
    pub(super) execute: Signal<In, Bit>,
    pub(super) funct3: Signal<In, Bits<3>>,
    pub(super) a: Signal<In, Bits<32>>,
    pub(super) result: Signal<Out, Bits<32>>,
    pub(super) mret: Signal<In, Bit>,

    pub(super) trap: Signal<In, Bit>,
    pub(super) trap_cause: Signal<In, Exception>,
    pub(super) trap_pc: Signal<In, Bits<30>>,
    pub(super) trap_value: Signal<In, Bits<32>>,

    /// Word addresses.
    pub(super) handler: Signal<Out, Bits<30>>,
    pub(super) resume: Signal<Out, Bits<30>>,
    /// Bits 28 to 6 of each limit.
    pub(super) stack_limit: Signal<Out, Bits<23>>,
    pub(super) code_limit: Signal<Out, Bits<23>>,
    /// `wfi` may end.
    pub(super) wake: Signal<Out, Bit>,
    /// The instruction in the execute stage must give way to the interrupt.
    pub(super) preempt: Signal<Out, Bit>,

    decoder: CsrDecoder,
    causes: CauseTable,

    status_mie: Reg<Bit>,
    status_mpie: Reg<Bit>,
    meie: Reg<Bit>,
    mtvec: Reg<Bits<30>>,
    mscratch: Reg<Bits<32>>,
    mepc: Reg<Bits<30>>,
    mcause: Reg<Bits<32>>,
    mtval: Reg<Bits<32>>,
    mstacklimit: Reg<Bits<23>>,
    mcodelimit: Reg<Bits<23>>,
    minstret: Reg<Bits<32>>,
    minstreth: Reg<Bits<32>>,
    /// An instruction that writes `minstret` is not counted in it.
    uncounted: Reg<Bit>,
    preempting: Reg<Bit>,

    writes: Signal<Local, Bit>,
    old: Signal<Local, Bits<32>>,
    operand: Signal<Local, Bits<32>>,
    written: Signal<Local, Bits<32>>,
    next_mie: Signal<Local, Bit>,
    next_meie: Signal<Local, Bit>,
}

impl Logic for CsrFile {
    verilog_module!("csr_file", "The control and status registers.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            status_mie,
            status_mpie,
            meie,
            mtvec,
            mscratch,
            mepc,
            mcause,
            mtval,
            mstacklimit,
            mcodelimit,
            minstret,
            minstreth,
            uncounted,
            preempting
        );
        self.writes.next = !self.funct3.val().get_bit(1) || self.literal.val().any();
        self.decoder.number.next = self.number.val();
        self.decoder.modifies.next = self.writes.val();
        self.allowed.next = self.decoder.allowed.val();
        self.causes.exception.next = self.trap_cause.val();

        self.old.next = 0.into();
        match self.decoder.csr.val() {
            Csr::Status => {
                // MPP is always machine mode.
                self.old.next = bits::<32>(0x1800).replace_bit(3, self.status_mie.q.val());
                self.old.next = self.old.val().replace_bit(7, self.status_mpie.q.val());
            }
            // RV32, with I and M.
            Csr::Isa => self.old.next = 0x4000_1100.into(),
            Csr::InterruptEnable => {
                self.old.next = self.old.val().replace_bit(11, self.meie.q.val())
            }
            Csr::InterruptPending => self.old.next = self.old.val().replace_bit(11, self.irq.val()),
            Csr::TrapVector => self.old.next = bit_cast::<32, 30>(self.mtvec.q.val()) << 2,
            Csr::Scratch => self.old.next = self.mscratch.q.val(),
            Csr::ExceptionPc => self.old.next = bit_cast::<32, 30>(self.mepc.q.val()) << 2,
            Csr::TrapCause => self.old.next = self.mcause.q.val() & 0x8000_001F_u64,
            Csr::TrapValue => self.old.next = self.mtval.q.val(),
            Csr::StackLimit => self.old.next = bit_cast::<32, 23>(self.mstacklimit.q.val()) << 6,
            Csr::CodeLimit => self.old.next = bit_cast::<32, 23>(self.mcodelimit.q.val()) << 6,
            Csr::Cycle => self.old.next = self.cycles.val().get_bits::<32>(0),
            Csr::CycleHigh => self.old.next = self.cycles.val().get_bits::<32>(32),
            Csr::Instret => self.old.next = self.minstret.q.val(),
            Csr::InstretHigh => self.old.next = self.minstreth.q.val(),
            _ => {}
        }
        self.result.next = self.old.val();

        self.operand.next = self.a.val();
        if self.funct3.val().get_bit(2) {
            self.operand.next = bit_cast::<32, 5>(self.literal.val());
        }
        if !self.funct3.val().get_bit(1) {
            self.written.next = self.operand.val();
        } else if self.funct3.val().get_bit(0) {
            self.written.next = self.old.val() & !self.operand.val();
        } else {
            self.written.next = self.old.val() | self.operand.val();
        }

        self.uncounted.d.next = false;
        if self.retired.val() && !self.uncounted.q.val() {
            self.minstret.d.next = self.minstret.q.val() + 1;
            if self.minstret.q.val().all() {
                self.minstreth.d.next = self.minstreth.q.val() + 1;
            }
        }

        self.next_mie.next = self.status_mie.q.val();
        self.next_meie.next = self.meie.q.val();
        // One that does not exist selects no register, so only those that are read-only need a guard.
        if self.execute.val() && self.writes.val() && !self.number.val().get_bits::<2>(10).all() {
            match self.decoder.csr.val() {
                Csr::Status => {
                    self.next_mie.next = self.written.val().get_bit(3);
                    self.status_mpie.d.next = self.written.val().get_bit(7);
                }
                Csr::InterruptEnable => self.next_meie.next = self.written.val().get_bit(11),
                Csr::TrapVector => self.mtvec.d.next = self.written.val().get_bits::<30>(2),
                Csr::Scratch => self.mscratch.d.next = self.written.val(),
                Csr::ExceptionPc => self.mepc.d.next = self.written.val().get_bits::<30>(2),
                Csr::TrapCause => self.mcause.d.next = self.written.val(),
                Csr::TrapValue => self.mtval.d.next = self.written.val(),
                Csr::StackLimit => self.mstacklimit.d.next = self.written.val().get_bits::<23>(6),
                Csr::CodeLimit => self.mcodelimit.d.next = self.written.val().get_bits::<23>(6),
                Csr::Instret => {
                    self.minstret.d.next = self.written.val();
                    self.uncounted.d.next = true;
                }
                Csr::InstretHigh => {
                    self.minstreth.d.next = self.written.val();
                    self.uncounted.d.next = true;
                }
                _ => {}
            }
        }
        if self.mret.val() {
            self.next_mie.next = self.status_mpie.q.val();
            self.status_mpie.d.next = true;
        }
        if self.trap.val() {
            self.next_mie.next = false;
            self.status_mpie.d.next = self.status_mie.q.val();
            self.mepc.d.next = self.trap_pc.val();
            self.mcause.d.next = self.causes.mcause.val();
            self.mtval.d.next = self.trap_value.val();
        }
        self.status_mie.d.next = self.next_mie.val();
        self.meie.d.next = self.next_meie.val();
        self.preempting.d.next = self.next_mie.val() && self.next_meie.val() && self.irq.val();

        self.handler.next = self.mtvec.q.val();
        self.resume.next = self.mepc.q.val();
        self.stack_limit.next = self.mstacklimit.q.val();
        self.code_limit.next = self.mcodelimit.q.val();
        self.wake.next = self.meie.q.val() && self.irq.val();
        self.preempt.next = self.preempting.q.val();
    }
}
