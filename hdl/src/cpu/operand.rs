//! One source operand: a copy of the register file, forwarding, and the execute stage's register.
//!
//! Results are forwarded while an instruction decodes, so that the execute stage starts from a
//! register. A late result, which exists only in the retire stage, costs its next user one cycle.

use crate::prelude::*;

#[derive(LogicBlock)]
pub(super) struct Operand {
    pub(super) clock: Signal<In, Domain>,
    /// The register that the decode stage names, and whether it really reads it.
    pub(super) source: Signal<In, Bits<5>>,
    pub(super) needed: Signal<In, Bit>,
    /// Take the execute stage's result whatever `source` says.
    pub(super) chain: Signal<In, Bit>,
    pub(super) advance: Signal<In, Bit>,
    /// The execute stage spends this cycle waiting for late results.
    pub(super) refill: Signal<In, Bit>,

    pub(super) execute_writes: Signal<In, Bit>,
    pub(super) execute_is_late: Signal<In, Bit>,
    pub(super) execute_register: Signal<In, Bits<5>>,
    pub(super) execute_value: Signal<In, Bits<32>>,
    pub(super) retire_writes: Signal<In, Bit>,
    pub(super) retire_register: Signal<In, Bits<5>>,
    pub(super) retire_value: Signal<In, Bits<32>>,

    /// On `advance`, the value will not be right until a `refill`.
    pub(super) will_wait: Signal<Out, Bit>,
    pub(super) value: Signal<Out, Bits<32>>,

    from_execute: Signal<Local, Bit>,
    from_retire: Signal<Local, Bit>,
    registers: LutRam<32, 5>,
    held: Reg<Bits<32>>,
    stale: Reg<Bit>,
}

impl Default for Operand {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            source: Signal::default(),
            needed: Signal::default(),
            chain: Signal::default(),
            advance: Signal::default(),
            refill: Signal::default(),
            execute_writes: Signal::default(),
            execute_is_late: Signal::default(),
            execute_register: Signal::default(),
            execute_value: Signal::default(),
            retire_writes: Signal::default(),
            retire_register: Signal::default(),
            retire_value: Signal::default(),
            will_wait: Signal::default(),
            value: Signal::default(),
            from_execute: Signal::default(),
            from_retire: Signal::default(),
            registers: LutRam::new(32),
            held: Reg::data(),
            stale: Reg::data(),
        }
    }
}

impl Logic for Operand {
    verilog_module!("operand", "A register file's read port, with forwarding.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, stale);
        clock!(self, clock, registers);
        self.registers.write_enable.next = self.retire_writes.val();
        self.registers.write_address.next = self.retire_register.val();
        self.registers.write_data.next = self.retire_value.val();
        self.registers.read_address.next = self.source.val();

        self.from_execute.next = self.chain.val()
            || (self.execute_writes.val() && self.execute_register.val() == self.source.val());
        self.from_retire.next =
            self.retire_writes.val() && self.retire_register.val() == self.source.val();
        self.will_wait.next = self.execute_is_late.val()
            && self.from_execute.val()
            && (self.needed.val() || self.chain.val());

        if self.advance.val() {
            self.stale.d.next = self.execute_is_late.val() && self.from_execute.val();
        }
        if self.advance.val() || (self.refill.val() && self.stale.q.val()) {
            if self.from_execute.val() && !self.refill.val() {
                self.held.d.next = self.execute_value.val();
            } else if self.from_retire.val() || self.refill.val() {
                self.held.d.next = self.retire_value.val();
            } else {
                self.held.d.next = self.registers.read_data.val();
            }
        }
        self.value.next = self.held.q.val();
    }
}
