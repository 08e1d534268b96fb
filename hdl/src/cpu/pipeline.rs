//! The processor's three stages, wired together.
//!
//! *Decode* takes the instruction straight from the RAM and reads its operands. *Execute*
//! computes, addresses the RAM, and resolves jumps and traps. *Retire* writes the result.
//! An instruction takes one cycle, a taken jump or branch two, and a division 34. Using the result
//! of a load, product, division or CSR read in the very next instruction costs one more.

use super::access::Access;
use super::alu::Alu;
use super::control::Control;
use super::csr::CsrFile;
use super::decoder::{Decoder, Kind};
use super::divider::Divider;
use super::fetch::Fetch;
use super::guard::Guard;
use super::immediate::Opcode;
use super::multiplier::Multiplier;
use super::operand::Operand;
use super::retire::Retire;
use crate::memory::ProcessorClient;
use crate::prelude::*;

/// A pipelined RV32IM processor with machine-mode traps.
#[derive(LogicBlock, Default)]
pub struct Core {
    /// Clock and reset. `io_read` and `io_write` mean nothing while reset is high.
    pub clock: Signal<In, Domain>,
    /// The RAM's bytes: a multiple of 1 KiB up to 256 MiB, constant while running.
    pub memory_size: Signal<In, Bits<32>>,
    /// What `cycle`, `mcycle` and `time` read.
    pub cycles: Signal<In, Bits<64>>,
    /// The interrupt line: the level of `mip.MEIP`. Drive it from a register.
    pub interrupt: Signal<In, Bit>,
    /// The processor is in `wfi`, and nothing in it changes until `interrupt` does.
    pub asleep: Signal<Out, Bit>,
    /// To the RAM.
    pub ram: ProcessorClient,

    /// Reads a tile register: once for each load, in program order.
    pub io_read: Signal<Out, Bit>,
    /// Writes a tile register: once for each store, in program order.
    pub io_write: Signal<Out, Bit>,
    /// Which register, counting words from the first.
    pub io_address: Signal<Out, Bits<9>>,
    /// What `io_write` writes.
    pub io_write_data: Signal<Out, Bits<32>>,
    /// Sampled one cycle after `io_read`.
    pub io_read_data: Signal<In, Bits<32>>,

    /// An instruction retires. This and the next three are for observers, and may be left open.
    pub retired: Signal<Out, Bit>,
    /// Its address; while `asleep`, that of the `wfi`.
    pub retired_pc: Signal<Out, Bits<32>>,
    /// The register that it writes, or zero.
    pub retired_register: Signal<Out, Bits<5>>,
    /// What it writes there.
    pub retired_value: Signal<Out, Bits<32>>,

    fetch: Fetch,
    decoder: Decoder,
    operands: [Operand; 2],
    control: Control,
    alu: Alu,
    multiplier: Multiplier,
    divider: Divider,
    guard: Guard,
    access: Access,
    csrs: CsrFile,
    retire: Retire,

    kind: Signal<Local, Kind>,
    a: Signal<Local, Bits<32>>,
    b: Signal<Local, Bits<32>>,
    based_address: Signal<Local, Bits<32>>,
    relative_address: Signal<Local, Bits<32>>,
    address: Signal<Local, Bits<32>>,
}

impl Logic for Core {
    verilog_module!(
        "core",
        "A pipelined RV32IM processor with machine-mode traps."
    );

    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, fetch, decoder, control, alu, multiplier, divider, access, csrs, retire
        );

        // Decode.
        self.decoder.instruction.next = self.ram.fetch_data.val();
        self.decoder.outside.next = self.fetch.outside.val();
        self.decoder.csr_allowed.next = self.csrs.allowed.val();
        self.decoder.advance.next = self.control.advance.val();
        self.decoder.insert_check.next = self.control.insert_check.val();
        self.alu.instruction.next = self.ram.fetch_data.val();
        self.alu.opcode.next = self.decoder.next_opcode.val();
        if self.control.insert_check.val() {
            // It finds the address `sp + 0`, as a load would.
            self.alu.opcode.next = Opcode::Load;
        }
        self.alu.advance.next = self.control.advance.val();
        self.access.instruction.next = self.ram.fetch_data.val();
        self.access.next_immediate.next = self.decoder.next_immediate.val();
        self.access.advance.next = self.control.advance.val();

        self.kind.next = self.decoder.kind.val();
        self.operands[0].source.next = self.ram.fetch_data.val().get_bits::<5>(15);
        self.operands[0].needed.next = self.decoder.next_reads_a.val();
        self.operands[0].chain.next = self.control.insert_check.val();
        self.operands[1].source.next = self.ram.fetch_data.val().get_bits::<5>(20);
        self.operands[1].needed.next = self.decoder.next_reads_b.val();
        self.operands[1].chain.next = false;
        for k in 0..2 {
            self.operands[k].clock.next = self.clock.val();
            self.operands[k].advance.next = self.control.advance.val();
            self.operands[k].refill.next = self.control.refill.val();
            self.operands[k].execute_writes.next =
                self.control.valid.val() && self.decoder.destination.val().any();
            self.operands[k].execute_is_late.next = self.kind.val() != Kind::Compute;
            self.operands[k].execute_register.next = self.decoder.destination.val();
            self.operands[k].execute_value.next = self.alu.result.val();
            self.operands[k].retire_writes.next = self.retire.writes.val();
            self.operands[k].retire_register.next = self.retire.register.val();
            self.operands[k].retire_value.next = self.retire.value.val();
        }
        self.control.decode_pc.next = self.fetch.pc.val();
        // A reader of `instret` lets its predecessor retire. Two bits of its number are enough.
        self.control.will_wait.next = self.operands[0].will_wait.val()
            || self.operands[1].will_wait.val()
            || (!self.fetch.outside.val()
                && self.decoder.next_opcode.val() == Opcode::System
                && self.ram.fetch_data.val().get_bit(31)
                && self.ram.fetch_data.val().get_bit(21));

        // Execute: addresses.
        self.a.next = self.operands[0].value.val();
        self.b.next = self.operands[1].value.val();
        self.based_address.next = self.alu.based_address.val();
        self.relative_address.next = self.control.pc.val() + self.decoder.immediate.val();
        self.address.next = self.based_address.val();
        if self.decoder.relative.val() {
            self.address.next = self.relative_address.val();
        }
        if self.kind.val() == Kind::Jump {
            self.address.next = self.address.val().replace_bit(0, false);
        }
        self.guard.address.next = self.based_address.val();
        self.guard.memory_size.next = self.memory_size.val();
        self.guard.code_limit.next = self.csrs.code_limit.val();
        self.guard.stack_limit.next = self.csrs.stack_limit.val();

        // Execute: arithmetic.
        self.alu.funct3.next = self.decoder.funct3.val();
        self.alu.a.next = self.a.val();
        self.alu.b.next = self.b.val();
        self.alu.immediate.next = self.decoder.immediate.val();
        self.alu.relative_address.next = self.relative_address.val();
        self.multiplier.start.next = self.kind.val() == Kind::Multiply;
        self.multiplier.function.next = self.decoder.funct3.val().get_bits::<2>(0);
        self.multiplier.a.next = self.a.val();
        self.multiplier.b.next = self.b.val();
        self.divider.run.next = self.control.go.val() && self.kind.val() == Kind::Divide;
        self.divider.function.next = self.decoder.funct3.val().get_bits::<2>(0);
        self.divider.dividend.next = self.a.val();
        self.divider.divisor.next = self.b.val();

        // Execute: loads and stores.
        self.access.load.next = self.control.go.val() && self.kind.val() == Kind::Load;
        self.access.store.next = self.control.go.val() && self.kind.val() == Kind::Store;
        self.access.size.next = self.decoder.funct3.val().get_bits::<2>(0);
        self.access.address.next = self.based_address.val();
        self.access.data.next = self.b.val();
        self.access.readable.next = self.guard.readable.val();
        self.access.writable.next = self.guard.writable.val();
        self.access.is_io.next = self.guard.is_io.val();
        self.access.ram_ready.next = self.ram.data_ready.val();
        self.ram.data_valid.next = self.access.ram_valid.val();
        self.ram.data_address.next = self.based_address.val().get_bits::<30>(2);
        self.ram.store_strobe.next = self.access.ram_strobe.val();
        self.ram.store_data.next = self.access.ram_data.val();
        self.io_read.next = self.access.io_read.val();
        self.io_write.next = self.access.io_write.val();
        self.io_address.next = self.access.io_address.val();
        self.io_write_data.next = self.b.val();

        // Execute: CSRs and control.
        self.csrs.cycles.next = self.cycles.val();
        self.csrs.irq.next = self.interrupt.val();
        self.csrs.execute.next = self.control.go.val() && self.kind.val() == Kind::Csr;
        self.csrs.mret.next = self.control.mret.val();
        self.csrs.number.next = self.decoder.immediate.val().get_bits::<12>(0);
        self.csrs.literal.next = self.decoder.source.val();
        self.csrs.funct3.next = self.decoder.funct3.val();
        self.csrs.a.next = self.a.val();
        self.control.kind.next = self.kind.val();
        self.control.illegal.next = self.decoder.illegal.val();
        self.control.decoded_cause.next = self.decoder.cause.val();
        self.control.needs_check.next = self.decoder.needs_check.val();
        self.control.address.next = self.address.val();
        self.control.condition.next = self.alu.condition.val();
        self.control.access_stall.next = self.access.stall.val();
        self.control.access_fault.next = self.access.fault.val();
        self.control.misaligned.next = self.access.misaligned.val();
        self.control.stack_overflow.next =
            self.decoder.checks_stack.val() && self.guard.overflows.val();
        self.control.divided.next = self.divider.done.val();
        self.control.wake.next = self.csrs.wake.val();
        self.control.preempt.next = self.csrs.preempt.val();
        self.asleep.next = self.control.asleep.val();

        // Fetch.
        self.fetch.memory_size.next = self.memory_size.val();
        self.fetch.hold.next = self.control.hold_fetch.val();
        self.fetch.jump.next = self.control.jump.val();
        self.fetch.jump_address.next = self.address.val().get_bits::<30>(2);
        self.fetch.restart.next = self.control.restart.val();
        self.fetch.restart_address.next = self.csrs.handler.val();
        if self.control.returned.val() {
            self.fetch.restart_address.next = self.csrs.resume.val();
        }
        self.ram.fetch_enable.next = self.fetch.enable.val();
        self.ram.fetch_address.next = self.fetch.address.val();

        // Retire.
        self.retire.commit.next = self.control.commit.val();
        self.retire.kind.next = self.kind.val();
        self.retire.funct3.next = self.decoder.funct3.val();
        self.retire.byte_offset.next = self.based_address.val().get_bits::<2>(0);
        self.retire.io_read.next = self.access.io_read.val();
        self.retire.destination.next = self.decoder.destination.val();
        match self.kind.val() {
            // The decode stage always holds the next instruction in sequence.
            Kind::Jump => self.retire.result.next = self.fetch.pc.val(),
            Kind::Divide => self.retire.result.next = self.divider.result.val(),
            Kind::Csr => self.retire.result.next = self.csrs.result.val(),
            _ => self.retire.result.next = self.alu.result.val(),
        }
        self.retire.ram_data.next = self.ram.load_data.val();
        self.retire.io_data.next = self.io_read_data.val();
        self.retire.product.next = self.multiplier.result.val();
        self.csrs.retired.next = self.retire.retired.val();
        self.csrs.trap.next = self.control.trapped.val();
        self.csrs.trap_cause.next = self.control.trap_cause.val();
        self.csrs.trap_pc.next = self.control.last_pc.val().get_bits::<30>(2);
        self.csrs.trap_value.next = self.control.trap_value.val();
        self.retired.next = self.retire.retired.val();
        self.retired_pc.next = self.control.last_pc.val();
        self.retired_register.next = self.retire.register.val();
        self.retired_value.next = self.retire.value.val();
    }
}
