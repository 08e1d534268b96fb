//! The processor's side of the block.
//!
//! A read is answered in the next cycle, and `read_data` is zero at all other times. A command
//! takes effect in the cycle after its write, by when its sums are known.

use rankwire_protocol::RMA_OPERATIONS;

use super::RmaConfig;
use super::streams::{ChangeOut, OperationOut};
use crate::cells::Fifo;
use crate::fields::{Registers, RmaActions, Verdicts};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct RmaRegisters {
    pub(super) clock: Signal<In, Domain>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) memory_size: Signal<In, Bits<32>>,
    pub(super) read: Signal<In, Bit>,
    pub(super) write: Signal<In, Bit>,
    pub(super) index: Signal<In, Bits<9>>,
    pub(super) write_data: Signal<In, Bits<32>>,
    pub(super) read_data: Signal<Out, Bits<32>>,
    pub(super) interrupt: Signal<Out, Bit>,
    /// Offered for one cycle, and only while there is room for it and its verdict.
    pub(super) operation: OperationOut,
    /// The oldest operation's, for one cycle; otherwise zero.
    pub(super) verdict: Signal<In, Bits<3>>,
    pub(super) change: ChangeOut,
    pub(super) draining: Signal<In, Bit>,
    pub(super) at_rest: Signal<Out, Bit>,

    address: Reg<Bits<32>>,
    size: Reg<Bits<32>>,
    offset: Reg<Bits<32>>,
    key: Reg<Bits<32>>,
    floor: Reg<Bits<32>>,
    command: Reg<Bits<32>>,
    commanded: Reg<Bit>,
    /// Where the command's data ends in RAM, and in the region.
    reach: Reg<Bits<33>>,
    stop: Reg<Bits<33>>,
    /// Puts and gets whose verdicts have not been read.
    outstanding: Reg<Bits<5>>,
    overrun: Reg<Bit>,
    enabled: Reg<Bit>,
    raised: Reg<Bit>,
    answer: Reg<Bits<32>>,
    verdicts: Fifo<3>,

    action: Signal<Local, Bits<2>>,
    registering: Signal<Local, Bit>,
    /// The command lets the network write to its data.
    exposes: Signal<Local, Bit>,
    usable: Signal<Local, Bit>,
    status: Signal<Local, Bits<32>>,
    regions: Parameter<Bits<6>>,
    most: Parameter<Bits<5>>,
    register: Registers,
    act: RmaActions,
    code: Verdicts,
}

impl RmaRegisters {
    pub(super) fn new(config: &RmaConfig) -> Self {
        Self {
            verdicts: Fifo::new(RMA_OPERATIONS as usize),
            regions: Parameter::of(config.regions),
            most: Parameter::of(RMA_OPERATIONS),
            ..Self::default()
        }
    }
}

impl Logic for RmaRegisters {
    verilog_module!("rma_registers", "The registers for puts, gets and regions.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, address, size, offset, key, floor, command);
        dff_setup!(self, clock, commanded, reach, stop, outstanding, overrun);
        dff_setup!(self, clock, enabled, raised, answer);
        clock!(self, clock, verdicts);
        self.commanded.d.next = false;
        if self.write.val() {
            if self.index.val() == self.register.rma_address.val() {
                self.address.d.next = self.write_data.val();
            } else if self.index.val() == self.register.rma_size.val() {
                self.size.d.next = self.write_data.val();
            } else if self.index.val() == self.register.rma_offset.val() {
                self.offset.d.next = self.write_data.val();
            } else if self.index.val() == self.register.rma_key.val() {
                self.key.d.next = self.write_data.val();
            } else if self.index.val() == self.register.write_floor.val() {
                self.floor.d.next = self.write_data.val();
            } else if self.index.val() == self.register.rma_interrupt.val() {
                self.enabled.d.next = self.write_data.val().get_bit(0);
            } else if self.index.val() == self.register.rma_command.val() {
                self.command.d.next = self.write_data.val();
                self.commanded.d.next = true;
            }
        }
        self.reach.d.next =
            bit_cast::<33, 32>(self.address.q.val()) + bit_cast::<33, 32>(self.size.q.val());
        self.stop.d.next =
            bit_cast::<33, 32>(self.offset.q.val()) + bit_cast::<33, 32>(self.size.q.val());

        self.action.next = self.command.q.val().get_value_rma_command_action();
        self.registering.next = self.action.val() == self.act.register.val();
        self.operation.get.next = self.action.val() == self.act.get.val();
        self.change.readable.next = self.command.q.val().get_value_rma_command_read();
        self.change.writable.next = self.command.q.val().get_value_rma_command_write();
        self.exposes.next =
            self.operation.get.val() || (self.registering.val() && self.change.writable.val());
        self.usable.next = !self.size.q.val().any()
            || (self.reach.q.val() <= bit_cast::<33, 32>(self.memory_size.val())
                && (!self.exposes.val() || self.address.q.val() >= self.floor.q.val()));

        self.change.valid.next = self.commanded.q.val()
            && (self.registering.val() || self.action.val() == self.act.withdraw.val());
        self.change.fill.next = self.registering.val() && self.usable.val();
        self.change.key.next = self.key.q.val();
        self.change.address.next = self.address.q.val().get_bits::<28>(0);
        self.change.bytes.next = self.size.q.val().get_bits::<29>(0);

        self.operation.tvalid.next = false;
        if self.commanded.q.val() && !self.change.valid.val() {
            self.operation.tvalid.next = self.outstanding.q.val() != self.most.val();
            self.overrun.d.next = self.overrun.q.val() || !self.operation.tvalid.val();
        }
        self.operation.peer.next = self.command.q.val().get_value_rma_command_peer();
        self.operation.address.next = self.change.address.val();
        self.operation.key.next = self.key.q.val();
        self.operation.start.next = self.offset.q.val();
        self.operation.stop.next = self.stop.q.val().get_bits::<32>(0);
        self.operation.fault.next = 0.into();
        if !self.usable.val() {
            self.operation.fault.next = self.code.bad_address.val();
        } else if bit_cast::<11, 10>(self.operation.peer.val()) >= self.ranks.val() {
            self.operation.fault.next = self.code.bad_rank.val();
        } else if self.stop.q.val().get_bit(32) {
            self.operation.fault.next = self.code.out_of_range.val();
        }

        self.verdicts.write.next = self.verdict.val().any();
        self.verdicts.write_data.next = self.verdict.val();
        self.verdicts.read.next = self.read.val()
            && self.index.val() == self.register.rma_verdict.val()
            && !self.verdicts.empty.val();
        if self.operation.tvalid.val() && !self.verdicts.read.val() {
            self.outstanding.d.next = self.outstanding.q.val() + 1;
        } else if self.verdicts.read.val() && !self.operation.tvalid.val() {
            self.outstanding.d.next = self.outstanding.q.val() - 1;
        }

        self.status.next = 0.into();
        self.status
            .next
            .set_value_rma_status_regions(self.regions.val());
        self.status
            .next
            .set_value_rma_status_draining(self.change.valid.val() || self.draining.val());
        self.status
            .next
            .set_value_rma_status_overrun(self.overrun.d.val());
        self.answer.d.next = 0.into();
        if self.verdicts.read.val() {
            self.answer.d.next = bit_cast::<32, 3>(self.verdicts.read_data.val());
        } else if self.read.val() && self.index.val() == self.register.rma_status.val() {
            self.answer.d.next = self.status.val();
        }
        self.read_data.next = self.answer.q.val();

        self.raised.d.next = self.enabled.q.val() && !self.verdicts.empty.val();
        self.interrupt.next = self.raised.q.val();
        self.at_rest.next = !self.commanded.q.val() && self.raised.q.val() == self.raised.d.val();
    }
}
