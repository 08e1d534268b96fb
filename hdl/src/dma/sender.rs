//! Gives each send a lane and its command, and reports how it ended.
//!
//! It starts a send every second cycle, in the cycle in which the descriptor is offered if a lane
//! is free. A status is reported in the cycle after it comes. A faulty send needs no lane.

use super::DmaConfig;
use super::pick::Pick;
use super::streams::{DescriptorIn, ReportOut, SPARE_SLOT, Slot};
use crate::mpe::ports::{Lane, Lanes, SendCommandOut, SendStatusIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Sender {
    pub(super) clock: Signal<In, Domain>,
    pub(super) descriptor: DescriptorIn,
    pub(super) command: SendCommandOut,
    pub(super) status: SendStatusIn,
    pub(super) spill: Signal<Out, Bit>,
    pub(super) report: ReportOut,

    /// The descriptor's data is to be read for `start_lane`.
    pub(super) start: Signal<Out, Bit>,
    pub(super) start_lane: Signal<Out, Lane>,
    /// The lanes in use, from the cycle after `start`.
    pub(super) in_use: Signal<Out, Lanes>,
    /// Asks how many packets of `spilled_lane` have left the MPE.
    pub(super) spilled: Signal<Out, Bit>,
    pub(super) spilled_lane: Signal<Out, Lane>,
    pub(super) packets_sent: Signal<In, Bits<20>>,
    pub(super) at_rest: Signal<Out, Bit>,

    busy: Reg<Lanes>,
    /// A free lane, chosen ahead so that a command holds still.
    has_lane: Reg<Bit>,
    lane: Reg<Lane>,
    ids: LutRam<16, 4>,
    ended: Reg<Bit>,
    ended_slot: Reg<Slot>,
    ended_outcome: Reg<Bits<5>>,
    ended_spilled: Reg<Bit>,

    free: Pick,
    sound: Signal<Local, Bit>,
    resumes: Signal<Local, Bit>,
    rejecting: Signal<Local, Bit>,
    reporting: Signal<Local, Bit>,
    id: Signal<Local, Bits<16>>,
    next_busy: Signal<Local, Lanes>,
    all_lanes: Parameter<Lanes>,
    spare_slot: Parameter<Slot>,
    operation: Operations,
    outcome: Outcomes,
}

impl Sender {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            all_lanes: Parameter::ones(config.lanes),
            spare_slot: Parameter::of(SPARE_SLOT),
            ..Self::default()
        }
    }
}

impl Logic for Sender {
    verilog_module!("dma_sender", "Starts sends, and reports their ends.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, busy, has_lane, lane);
        dff_setup!(self, clock, ended, ended_slot, ended_outcome, ended_spilled);
        clock!(self, clock, ids);
        self.sound.next = self.descriptor.tvalid.val() && !self.descriptor.fault.val().any();
        self.id.next = self.descriptor.head.val().get_value_head_id();
        self.resumes.next =
            self.descriptor.head.val().get_value_head_operation() == self.operation.resume.val();
        self.free.lanes.next = !self.busy.q.val() & self.all_lanes.val();
        self.spill.next = self.sound.val() && !self.free.only.val().any();

        self.command.tvalid.next = self.sound.val() && self.has_lane.q.val();
        self.command.lane.next = self.lane.q.val();
        self.command.peer.next = self.descriptor.head.val().get_value_head_peer();
        self.command.key.next = self.descriptor.key.val();
        self.command.length.next = bit_cast::<32, 29>(self.descriptor.size.val());
        self.command.handle.next = self.id.val();
        self.command.managed.next = true;
        self.command.resume.next = self.resumes.val();
        self.command.synchronous.next = !self.resumes.val()
            && self
                .descriptor
                .head
                .val()
                .get_value_head_synchronous_or_any_source();
        self.command.restart.next = !self.resumes.val()
            && self
                .descriptor
                .head
                .val()
                .get_value_head_restart_or_any_tag();
        self.start.next = self.command.tvalid.val() && self.command.tready.val();
        self.start_lane.next = self.lane.q.val();
        if self.has_lane.q.val() {
            self.has_lane.d.next = !self.start.val();
        } else {
            self.has_lane.d.next = self.free.only.val().any();
            self.lane.d.next = self.free.lane.val();
        }

        self.rejecting.next =
            self.descriptor.tvalid.val() && !self.sound.val() && !self.ended.q.val();
        self.descriptor.tready.next = self.start.val() || self.rejecting.val();
        self.ids.write_enable.next = self.command.tvalid.val() || self.rejecting.val();
        self.ids.write_address.next = self.spare_slot.val();
        if self.sound.val() {
            self.ids.write_address.next = bit_cast::<4, 3>(self.lane.q.val());
        }
        self.ids.write_data.next = self.id.val();

        self.reporting.next = self.ended.q.val() && self.report.tready.val();
        self.status.tready.next = !self.ended.q.val() && !self.rejecting.val();
        if self.rejecting.val() {
            self.ended.d.next = true;
            self.ended_slot.d.next = self.spare_slot.val();
            self.ended_outcome.d.next = self.descriptor.fault.val();
        } else if self.status.tvalid.val() && self.status.tready.val() {
            self.ended.d.next = true;
            self.ended_slot.d.next = bit_cast::<4, 3>(self.status.lane.val());
            self.ended_outcome.d.next = self.status.outcome.val();
            self.ended_spilled.d.next = self.status.outcome.val() == self.outcome.spilled.val();
        } else if self.reporting.val() {
            self.ended.d.next = false;
            self.ended_spilled.d.next = false;
        }
        self.spilled.next = self.ended_spilled.q.val();
        self.spilled_lane.next = self.ended_slot.q.val().get_bits::<3>(0);
        self.ids.read_address.next = self.ended_slot.q.val();
        self.report.tvalid.next = self.ended.q.val();
        self.report.outcome.next = self.ended_outcome.q.val();
        self.report.truncated.next = false;
        self.report.slotted.next = false;
        self.report.subject.next = self.ids.read_data.val();
        self.report.bytes.next = bit_cast::<32, 20>(self.packets_sent.val()) << 8;

        self.next_busy.next = self.busy.q.val();
        if self.start.val() {
            self.next_busy.next = self
                .next_busy
                .val()
                .replace_bit(self.lane.q.val().index(), true);
        }
        if self.reporting.val() && self.ended_slot.q.val() < self.spare_slot.val() {
            self.next_busy.next = self
                .next_busy
                .val()
                .replace_bit(self.spilled_lane.val().index(), false);
        }
        self.busy.d.next = self.next_busy.val() & self.all_lanes.val();
        self.in_use.next = self.busy.q.val();

        self.at_rest.next = !self.descriptor.tready.val()
            && (self.has_lane.q.val() || !self.free.only.val().any())
            && (self.ended.q.val() || !self.status.tvalid.val());
    }
}
