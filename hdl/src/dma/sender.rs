//! Gives each send a lane and its command, and reports how it ended.
//!
//! A status is reported in the cycle after it comes, or for a spill once its packets are counted.
//! That of a chained or failed send may wait until the planner has let go of it.

use super::DmaConfig;
use super::pool::Pool;
use super::streams::{DescriptorIn, ReportOut, Slot};
use crate::mpe::ports::{Lane, Lanes, SendCommandOut, SendStatusIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Sender {
    pub(super) clock: Signal<In, Domain>,
    pub(super) has_lane: Signal<Out, Bit>,
    pub(super) free_lane: Signal<Out, Lane>,
    /// Gives that lane to the send whose descriptor comes next.
    pub(super) start: Signal<In, Bit>,
    pub(super) start_slot: Signal<In, Slot>,
    /// From the cycle after `start`, until the send is reported.
    pub(super) in_use: Signal<Out, Lanes>,
    pub(super) descriptor: DescriptorIn,
    pub(super) command: SendCommandOut,

    pub(super) status: SendStatusIn,
    /// It holds the status of `ended_lane`.
    pub(super) has_status: Signal<Out, Bit>,
    pub(super) ended_lane: Signal<Out, Lane>,
    /// That status is `Spilled`, and needs to know how many packets have left the MPE.
    pub(super) spilled: Signal<Out, Bit>,
    pub(super) counted: Signal<In, Bit>,
    pub(super) packets_sent: Signal<In, Bits<20>>,
    /// Of that lane: the planner still works for it; its send failed; and did so by a bus error.
    pub(super) occupied: Signal<In, Bit>,
    pub(super) failed: Signal<In, Bit>,
    pub(super) bus_error: Signal<In, Bit>,
    pub(super) report: ReportOut,
    /// But for what is started, counted or reported.
    pub(super) at_rest: Signal<Out, Bit>,

    lanes: Pool,
    slots: LutRam<5, 3>,
    command_lane: Reg<Lane>,
    ended: Reg<Bit>,
    status_lane: Reg<Lane>,
    status_outcome: Reg<Bits<5>>,
    status_spilled: Reg<Bit>,

    resumes: Signal<Local, Bit>,
    reporting: Signal<Local, Bit>,
    operation: Operations,
    outcome: Outcomes,
}

impl Sender {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            lanes: Pool::new(config.lanes),
            ..Self::default()
        }
    }
}

impl Logic for Sender {
    verilog_module!("dma_sender", "Starts sends, and reports their ends.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            command_lane,
            ended,
            status_lane,
            status_outcome,
            status_spilled
        );
        clock!(self, clock, lanes, slots);
        self.has_lane.next = self.lanes.any_free.val();
        self.free_lane.next = self.lanes.free.val().get_bits::<3>(0);
        self.in_use.next = self.lanes.lent.val().get_bits::<8>(0);
        self.lanes.lend.next = self.start.val();
        self.slots.write_enable.next = self.start.val();
        self.slots.write_address.next = self.free_lane.val();
        self.slots.write_data.next = self.start_slot.val();
        if self.start.val() {
            self.command_lane.d.next = self.free_lane.val();
        }

        self.resumes.next =
            self.descriptor.head.val().get_value_head_operation() == self.operation.resume.val();
        self.command.tvalid.next = self.descriptor.tvalid.val();
        self.descriptor.tready.next = self.command.tready.val();
        self.command.lane.next = self.command_lane.q.val();
        self.command.peer.next = self.descriptor.head.val().get_value_head_peer();
        self.command.key.next = self.descriptor.key.val();
        self.command.length.next = bit_cast::<32, 29>(self.descriptor.size.val());
        self.command.handle.next = self.descriptor.head.val().get_value_head_id();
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

        self.has_status.next = self.ended.q.val();
        self.ended_lane.next = self.status_lane.q.val();
        self.spilled.next = self.ended.q.val() && self.status_spilled.q.val();
        self.slots.read_address.next = self.ended_lane.val();
        self.report.tvalid.next =
            self.ended.q.val() && self.spilled.val() == self.counted.val() && !self.occupied.val();
        self.report.outcome.next = self.status_outcome.q.val();
        if self.failed.val() && self.status_outcome.q.val() == self.outcome.sent.val() {
            self.report.outcome.next = self.outcome.bad_chain.val();
            if self.bus_error.val() {
                self.report.outcome.next = self.outcome.bus_error.val();
            }
        }
        self.report.truncated.next = false;
        self.report.slot.next = self.slots.read_data.val();
        self.report.bytes.next = bit_cast::<32, 20>(self.packets_sent.val()) << 8;
        self.reporting.next = self.report.tvalid.val() && self.report.tready.val();
        self.lanes.give_back.next = self.reporting.val();
        self.lanes.given_back.next = bit_cast::<4, 3>(self.ended_lane.val());

        self.status.tready.next = !self.ended.q.val();
        if self.status.tvalid.val() && self.status.tready.val() {
            // A status for a free lane would release some other request's slot.
            self.ended.d.next = self.in_use.val().get_bit(self.status.lane.val().index());
            self.status_lane.d.next = self.status.lane.val();
            self.status_outcome.d.next = self.status.outcome.val();
            self.status_spilled.d.next = self.status.outcome.val() == self.outcome.spilled.val();
        } else if self.reporting.val() {
            self.ended.d.next = false;
        }

        self.at_rest.next = !((self.command.tvalid.val() && self.command.tready.val())
            || (self.status.tvalid.val() && self.status.tready.val()));
    }
}
