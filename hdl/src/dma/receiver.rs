//! Gives each receive a lane, and commands the MPE to receive, claim, take and withdraw.
//!
//! A receive has its lane from the cycle of its issue until its event is read, so its descriptor
//! never waits for one. A withdrawal only marks the lane, so any number fit; it is commanded once
//! no earlier descriptor is left.

use super::DmaConfig;
use super::pick::Pick;
use super::streams::{DescriptorIn, ReportOut, SPARE_SLOT, Slot};
use crate::mpe::ports::{Lane, Lanes, ReceiveCommandOut};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Receiver {
    pub(super) clock: Signal<In, Domain>,
    /// A descriptor with this `id` is issued.
    pub(super) receive: Signal<In, Bit>,
    pub(super) take: Signal<In, Bit>,
    pub(super) withdraw: Signal<In, Bit>,
    pub(super) id: Signal<In, Bits<16>>,
    /// The receive or take has got `slot`. Otherwise it is lost, and `overrun` is high.
    pub(super) admitted: Signal<Out, Bit>,
    pub(super) slot: Signal<Out, Slot>,
    pub(super) overrun: Signal<Out, Bit>,
    /// The event of this slot is read.
    pub(super) release: Signal<In, Bit>,
    pub(super) released_slot: Signal<In, Slot>,

    pub(super) descriptor: DescriptorIn,
    pub(super) no_descriptors: Signal<In, Bit>,
    pub(super) command: ReceiveCommandOut,
    /// Of faulty descriptors.
    pub(super) report: ReportOut,
    /// But for what is issued or reported.
    pub(super) at_rest: Signal<Out, Bit>,

    busy: Reg<Lanes>,
    taking: Reg<Bit>,
    ids: Vec<Reg<Bits<16>>>,
    unwanted: Reg<Lanes>,
    withdrawing: Reg<Bit>,
    withdrawn_lane: Reg<Lane>,

    free: Pick,
    next_unwanted: Pick,
    opened: Signal<Local, Lanes>,
    named: Signal<Local, Lanes>,
    kept: Signal<Local, Lanes>,
    still_unwanted: Signal<Local, Lanes>,
    faulty: Signal<Local, Bit>,
    starts_withdrawing: Signal<Local, Bit>,
    all_lanes: Parameter<Lanes>,
    spare_slot: Parameter<Slot>,
    operation: Operations,
}

impl Receiver {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            ids: (0..config.lanes).map(|_| Reg::default()).collect(),
            all_lanes: Parameter::ones(config.lanes),
            spare_slot: Parameter::of(SPARE_SLOT),
            ..Self::default()
        }
    }
}

impl Logic for Receiver {
    verilog_module!("dma_receiver", "Gives receives their lanes and commands.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            busy,
            taking,
            unwanted,
            withdrawing,
            withdrawn_lane
        );
        self.free.lanes.next = !self.busy.q.val() & self.all_lanes.val();
        self.opened.next = 0.into();
        if self.receive.val() {
            self.opened.next = self.free.only.val();
        }
        self.slot.next = bit_cast::<4, 3>(self.free.lane.val());
        if self.take.val() {
            self.slot.next = self.spare_slot.val();
        }
        self.admitted.next = self.opened.val().any() || (self.take.val() && !self.taking.q.val());
        self.overrun.next = (self.receive.val() || self.take.val()) && !self.admitted.val();

        self.kept.next = self.busy.q.val();
        self.taking.d.next = self.taking.q.val() || self.take.val();
        if self.release.val() && self.released_slot.val() >= self.spare_slot.val() {
            self.taking.d.next = self.take.val() && !self.taking.q.val();
        } else if self.release.val() {
            self.kept.next = self
                .busy
                .q
                .val()
                .replace_bit(self.released_slot.val().get_bits::<3>(0).index(), false);
        }
        self.busy.d.next = (self.kept.val() | self.opened.val()) & self.all_lanes.val();

        self.named.next = 0.into();
        for k in 0..self.ids.len() {
            self.ids[k].clock.next = self.clock.val();
            self.ids[k].d.next = self.ids[k].q.val();
            if self.opened.val().get_bit(k) {
                self.ids[k].d.next = self.id.val();
            }
            self.named.next = self.named.val().replace_bit(
                k,
                self.withdraw.val() && self.ids[k].q.val() == self.id.val(),
            );
        }
        self.next_unwanted.lanes.next = self.unwanted.q.val();
        self.starts_withdrawing.next =
            self.unwanted.q.val().any() && self.no_descriptors.val() && !self.withdrawing.q.val();
        self.still_unwanted.next = self.unwanted.q.val();
        if self.starts_withdrawing.val() {
            self.withdrawing.d.next = true;
            self.withdrawn_lane.d.next = self.next_unwanted.lane.val();
            self.still_unwanted.next = self.unwanted.q.val() & !self.next_unwanted.only.val();
        } else if self.command.tready.val() {
            self.withdrawing.d.next = false;
        }
        // The mark goes with the lane's release, lest it hit the next receive there.
        self.unwanted.d.next = (self.still_unwanted.val() | self.named.val()) & self.kept.val();

        self.faulty.next = self.descriptor.fault.val().any();
        self.command.tvalid.next =
            self.withdrawing.q.val() || (self.descriptor.tvalid.val() && !self.faulty.val());
        self.command.operation.next = self.descriptor.head.val().get_value_head_operation();
        self.command.lane.next = self.descriptor.lane.val();
        if self.withdrawing.q.val() {
            self.command.operation.next = self.operation.withdraw.val();
            self.command.lane.next = self.withdrawn_lane.q.val();
        }
        self.command.peer.next = self.descriptor.head.val().get_value_head_peer();
        self.command.key.next = self.descriptor.key.val();
        self.command.any_source.next = self
            .descriptor
            .head
            .val()
            .get_value_head_synchronous_or_any_source();
        self.command.any_tag.next = self
            .descriptor
            .head
            .val()
            .get_value_head_restart_or_any_tag();
        self.command.capacity.next = bit_cast::<31, 29>(self.descriptor.size.val());

        self.report.tvalid.next = self.descriptor.tvalid.val() && self.faulty.val();
        self.report.outcome.next = self.descriptor.fault.val();
        self.report.truncated.next = false;
        self.report.slotted.next = true;
        self.report.subject.next = bit_cast::<16, 3>(self.descriptor.lane.val());
        self.report.bytes.next = 0.into();
        self.descriptor.tready.next = self.command.tready.val() && !self.withdrawing.q.val();
        if self.faulty.val() {
            self.descriptor.tready.next = self.report.tready.val();
        }

        self.at_rest.next = !self.starts_withdrawing.val()
            && !(self.command.tvalid.val() && self.command.tready.val());
    }
}
