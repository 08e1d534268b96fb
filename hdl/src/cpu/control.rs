//! Decides the fate of the instruction in the execute stage: it waits, commits or traps.
//!
//! Every trap is raised there, before the instruction has had any effect. In the next cycle the
//! trap is recorded and the fetch restarts, as it does after `mret` and after reset.

use super::cause::Exception;
use super::decoder::Kind;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Control {
    pub(super) clock: Signal<In, Domain>,
    /// The instruction being decoded must spend its first cycle of execution waiting.
    pub(super) will_wait: Signal<In, Bit>,
    pub(super) decode_pc: Signal<In, Bits<32>>,

    pub(super) kind: Signal<In, Kind>,
    pub(super) illegal: Signal<In, Bit>,
    pub(super) decoded_cause: Signal<In, Exception>,
    pub(super) needs_check: Signal<In, Bit>,
    /// Where it jumps, loads or stores, or the new `sp`.
    pub(super) address: Signal<In, Bits<32>>,
    pub(super) condition: Signal<In, Bit>,
    pub(super) access_stall: Signal<In, Bit>,
    pub(super) access_fault: Signal<In, Bit>,
    pub(super) misaligned: Signal<In, Bit>,
    pub(super) stack_overflow: Signal<In, Bit>,
    pub(super) divided: Signal<In, Bit>,
    pub(super) wake: Signal<In, Bit>,
    pub(super) preempt: Signal<In, Bit>,

    /// The execute stage holds an instruction, from this address.
    pub(super) valid: Signal<Out, Bit>,
    pub(super) pc: Signal<Out, Bits<32>>,
    /// It waits for a late result.
    pub(super) refill: Signal<Out, Bit>,
    /// It may act. This depends on registers only.
    pub(super) go: Signal<Out, Bit>,
    pub(super) commit: Signal<Out, Bit>,
    pub(super) jump: Signal<Out, Bit>,
    pub(super) mret: Signal<Out, Bit>,
    /// The execute stage takes its next instruction, or a stack check if `insert_check`.
    pub(super) advance: Signal<Out, Bit>,
    pub(super) insert_check: Signal<Out, Bit>,
    pub(super) hold_fetch: Signal<Out, Bit>,
    pub(super) asleep: Signal<Out, Bit>,

    /// These tell of the previous cycle's instruction.
    pub(super) last_pc: Signal<Out, Bits<32>>,
    pub(super) restart: Signal<Out, Bit>,
    pub(super) returned: Signal<Out, Bit>,
    pub(super) trapped: Signal<Out, Bit>,
    pub(super) trap_cause: Signal<Out, Exception>,
    pub(super) trap_value: Signal<Out, Bits<32>>,

    occupied: Reg<Bit>,
    waiting: Reg<Bit>,
    execute_pc: Reg<Bits<32>>,
    retire_pc: Reg<Bits<32>>,
    /// Low in a cycle of restarting, and so after reset, when `mtvec` is the reset vector.
    flowing: Reg<Bit>,
    was_return: Reg<Bit>,
    was_trap: Reg<Bit>,
    was_sleeping: Reg<Bit>,
    cause: Reg<Exception>,
    value: Reg<Bits<32>>,

    interrupted: Signal<Local, Bit>,
    acting: Signal<Local, Bit>,
    jumping: Signal<Local, Bit>,
    returning: Signal<Local, Bit>,
    sleeping: Signal<Local, Bit>,
    checking: Signal<Local, Bit>,
    stalling: Signal<Local, Bit>,
    trapping: Signal<Local, Bit>,
}

impl Logic for Control {
    verilog_module!("control", "Stalls, jumps and traps.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            occupied,
            waiting,
            execute_pc,
            retire_pc,
            flowing,
            was_return,
            was_trap,
            was_sleeping,
            cause,
            value
        );
        self.interrupted.next = self.preempt.val() && self.kind.val() != Kind::StackCheck;
        self.acting.next =
            self.occupied.q.val() && !self.waiting.q.val() && !self.interrupted.val();
        self.jumping.next = self.acting.val()
            && (self.kind.val() == Kind::Jump
                || (self.kind.val() == Kind::Branch && self.condition.val()));
        self.returning.next =
            self.acting.val() && self.kind.val() == Kind::Return && !self.illegal.val();
        self.sleeping.next = self.acting.val() && self.kind.val() == Kind::Wait && !self.wake.val();
        self.checking.next = self.occupied.q.val() && self.needs_check.val();
        self.stalling.next = (self.occupied.q.val() && self.waiting.q.val())
            || self.access_stall.val()
            || self.sleeping.val()
            || (self.acting.val() && self.kind.val() == Kind::Divide && !self.divided.val());
        self.trapping.next = (self.occupied.q.val() && self.interrupted.val())
            || (self.acting.val() && (self.kind.val() == Kind::Trap || self.stack_overflow.val()))
            || (self.acting.val() && self.illegal.val())
            || self.access_fault.val()
            || (self.jumping.val() && self.address.val().get_bit(1));

        self.flowing.d.next = !self.trapping.val() && !self.returning.val();
        self.occupied.d.next = self.flowing.q.val()
            && !self.trapping.val()
            && !self.returning.val()
            && (!self.jumping.val() || self.checking.val());
        self.waiting.d.next = !self.stalling.val() && self.will_wait.val();
        if !self.stalling.val() && !self.checking.val() {
            self.execute_pc.d.next = self.decode_pc.val();
        }
        self.retire_pc.d.next = self.execute_pc.q.val();
        self.was_return.d.next = self.returning.val();
        self.was_trap.d.next = self.trapping.val();
        self.was_sleeping.d.next = self.sleeping.val();

        match self.kind.val() {
            Kind::Trap => self.cause.d.next = self.decoded_cause.val(),
            Kind::Jump => self.cause.d.next = Exception::MisalignedFetch,
            Kind::Branch => self.cause.d.next = Exception::MisalignedFetch,
            Kind::Load => {
                self.cause.d.next = Exception::LoadFault;
                if self.misaligned.val() {
                    self.cause.d.next = Exception::MisalignedLoad;
                }
            }
            Kind::Store => {
                self.cause.d.next = Exception::StoreFault;
                if self.misaligned.val() {
                    self.cause.d.next = Exception::MisalignedStore;
                }
            }
            _ => self.cause.d.next = Exception::StackOverflow,
        }
        if self.interrupted.val() {
            self.cause.d.next = Exception::Interrupt;
        } else if self.illegal.val() {
            self.cause.d.next = Exception::Illegal;
        }
        self.value.d.next = self.address.val();
        if self.interrupted.val()
            || self.illegal.val()
            || (self.kind.val() == Kind::Trap && self.decoded_cause.val() != Exception::FetchFault)
        {
            self.value.d.next = 0.into();
        }

        self.valid.next = self.occupied.q.val();
        self.pc.next = self.execute_pc.q.val();
        self.refill.next = self.occupied.q.val() && self.waiting.q.val();
        self.go.next = self.acting.val();
        self.commit.next = self.acting.val() && !self.stalling.val() && !self.trapping.val();
        self.jump.next = self.jumping.val();
        self.mret.next = self.returning.val();
        self.advance.next = !self.stalling.val();
        self.insert_check.next = self.checking.val();
        self.hold_fetch.next =
            self.stalling.val() || (self.checking.val() && self.kind.val() != Kind::Jump);
        // The first cycle of sleep lets the retire stage settle.
        self.asleep.next = self.sleeping.val() && self.was_sleeping.q.val();

        self.last_pc.next = self.retire_pc.q.val();
        self.restart.next = !self.flowing.q.val();
        self.returned.next = self.was_return.q.val();
        self.trapped.next = self.was_trap.q.val();
        self.trap_cause.next = self.cause.q.val();
        self.trap_value.next = self.value.q.val();
    }
}
