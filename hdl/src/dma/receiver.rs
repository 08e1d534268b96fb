//! Commands the MPE to receive, claim, take and withdraw.
//!
//! A withdrawal only marks the lane of the receive that it names, so any number fit. It is
//! commanded once no earlier descriptor is left.

use super::DmaConfig;
use super::pick::Pick;
use super::streams::DescriptorIn;
use crate::mpe::ports::{Lane, Lanes, ReceiveCommandOut};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Receiver {
    pub(super) clock: Signal<In, Domain>,
    /// Of the descriptor that is issued.
    pub(super) id: Signal<In, Bits<16>>,
    /// The lane that it gets, if it is a receive.
    pub(super) opened: Signal<In, Lanes>,
    pub(super) withdraw: Signal<In, Bit>,
    /// The lanes whose receives are outstanding.
    pub(super) outstanding: Signal<In, Lanes>,

    pub(super) descriptor: DescriptorIn,
    pub(super) no_descriptors: Signal<In, Bit>,
    pub(super) command: ReceiveCommandOut,
    /// The lane whose receive or claim the MPE takes now.
    pub(super) posted: Signal<Out, Lanes>,
    /// But for what is issued.
    pub(super) at_rest: Signal<Out, Bit>,

    ids: Vec<Reg<Bits<16>>>,
    unwanted: Reg<Lanes>,
    withdrawing: Reg<Bit>,
    withdrawn_lane: Reg<Lane>,

    next_unwanted: Pick,
    named: Signal<Local, Lanes>,
    still_unwanted: Signal<Local, Lanes>,
    starts_withdrawing: Signal<Local, Bit>,
    operation: Operations,
}

impl Receiver {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            ids: (0..config.lanes).map(|_| Reg::default()).collect(),
            next_unwanted: Pick::new(config.lanes),
            ..Self::default()
        }
    }
}

impl Logic for Receiver {
    verilog_module!("dma_receiver", "Commands the MPE's receiving half.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unwanted, withdrawing, withdrawn_lane);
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
        self.next_unwanted.set.next = bit_cast::<16, 8>(self.unwanted.q.val());
        self.starts_withdrawing.next =
            self.unwanted.q.val().any() && self.no_descriptors.val() && !self.withdrawing.q.val();
        self.still_unwanted.next = self.unwanted.q.val();
        if self.starts_withdrawing.val() {
            self.withdrawing.d.next = true;
            self.withdrawn_lane.d.next = self.next_unwanted.lowest.val().get_bits::<3>(0);
            self.still_unwanted.next =
                self.unwanted.q.val() & !self.next_unwanted.only.val().get_bits::<8>(0);
        } else if self.command.tready.val() {
            self.withdrawing.d.next = false;
        }
        // The mark goes when the lane is released, lest it hit the next receive there.
        self.unwanted.d.next =
            (self.still_unwanted.val() | self.named.val()) & self.outstanding.val();

        self.command.tvalid.next = self.withdrawing.q.val() || self.descriptor.tvalid.val();
        self.descriptor.tready.next = self.command.tready.val() && !self.withdrawing.q.val();
        self.command.operation.next = self.descriptor.head.val().get_value_head_operation();
        self.command.lane.next = self.descriptor.slot.val().get_bits::<3>(0);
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

        // The take's slot is no lane's number, so it falls outside the set.
        self.posted.next = 0.into();
        if self.descriptor.tvalid.val() && self.descriptor.tready.val() {
            self.posted.next =
                (bits::<8>(1) << self.descriptor.slot.val()) & self.outstanding.val();
        }

        self.at_rest.next = !(self.starts_withdrawing.val()
            || (self.command.tvalid.val() && self.command.tready.val()));
    }
}
