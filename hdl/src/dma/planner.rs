//! Cuts the sends in progress into packets, and takes them in turn.
//!
//! A lane gets a turn only while the MPE holds fewer than two of its packets, so no burst waits for
//! a peer. The first burst is offered three cycles after `start`, and the next is ready as soon as
//! a burst of two cycles or more is taken.

use super::DmaConfig;
use super::pick::Pick;
use super::streams::{Address, BurstOut, Size};
use crate::mpe::ports::{Lane, Lanes};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Planner {
    pub(super) clock: Signal<In, Domain>,
    pub(super) start: Signal<In, Bit>,
    pub(super) start_lane: Signal<In, Lane>,
    pub(super) address: Signal<In, Address>,
    pub(super) size: Signal<In, Size>,
    /// A lane that leaves this set is forgotten.
    pub(super) in_use: Signal<In, Lanes>,
    pub(super) drained: Signal<In, Lanes>,
    pub(super) burst: BurstOut,
    /// While this is high, planning waits and `packets_sent` tells of `spilled_lane`.
    pub(super) spilled: Signal<In, Bit>,
    pub(super) spilled_lane: Signal<In, Lane>,
    pub(super) packets_sent: Signal<Out, Bits<20>>,
    pub(super) at_rest: Signal<Out, Bit>,

    bases: LutRam<28, 3>,
    /// The size less one, whose top bit marks an empty message.
    last_bytes: LutRam<29, 3>,
    /// How many packets have been planned, in the lanes that have `begun`.
    packets: LutRam<20, 3>,
    begun: Reg<Lanes>,
    finished: Reg<Lanes>,
    /// The lanes with one packet or more that has not left the MPE, and those with two.
    holds_one: Reg<Lanes>,
    holds_two: Reg<Lanes>,

    chosen: Reg<Bit>,
    lane: Reg<Lane>,
    lane_set: Reg<Lanes>,
    /// The lanes that have had a turn in this round.
    served: Reg<Lanes>,
    valid: Reg<Bit>,
    burst_lane: Reg<Lane>,
    base: Reg<Address>,
    packet: Reg<Bits<20>>,
    last_byte: Reg<Bits<8>>,
    last: Reg<Bit>,
    empty: Reg<Bit>,
    continues: Reg<Bit>,
    /// The burst's lane, in the cycle after it was planned.
    just_planned: Reg<Lanes>,

    turn: Pick,
    eligible: Signal<Local, Lanes>,
    planning: Signal<Local, Bit>,
    planned: Signal<Local, Lanes>,
    gained: Signal<Local, Lanes>,
    lost: Signal<Local, Lanes>,
    done: Signal<Local, Lanes>,
    row: Signal<Local, Lane>,
    count: Signal<Local, Bits<20>>,
    step: Signal<Local, Bits<20>>,
    all_lanes: Parameter<Lanes>,
    address_mask: Parameter<Size>,
    packet_mask: Parameter<Bits<20>>,
}

impl Planner {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            all_lanes: Parameter::ones(config.lanes),
            address_mask: Parameter::of((1_u32 << 28) | ((1 << config.address_bits()) - 1)),
            packet_mask: Parameter::ones(config.address_bits() - 8),
            ..Self::default()
        }
    }
}

impl Logic for Planner {
    verilog_module!(
        "dma_planner",
        "Cuts sends into packets, and takes them in turn."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            begun,
            finished,
            holds_one,
            holds_two,
            just_planned
        );
        dff_setup!(self, clock, chosen, lane, lane_set, served);
        dff_setup!(
            self, clock, valid, burst_lane, base, packet, last_byte, last, empty, continues
        );
        clock!(self, clock, bases, last_bytes, packets);
        self.bases.write_enable.next = self.start.val();
        self.bases.write_address.next = self.start_lane.val();
        self.bases.write_data.next = self.address.val();
        self.last_bytes.write_enable.next = self.start.val();
        self.last_bytes.write_address.next = self.start_lane.val();
        self.last_bytes.write_data.next = (self.size.val() - 1) & self.address_mask.val();

        // Choose a lane. What the last plan did to its lane is counted here, a cycle late.
        self.done.next = self.finished.q.val();
        if self.last.q.val() {
            self.done.next = self.finished.q.val() | self.just_planned.q.val();
        }
        self.eligible.next = self.in_use.val()
            & !self.done.val()
            & !self.holds_two.q.val()
            & !(self.holds_one.q.val() & self.just_planned.q.val());
        self.turn.lanes.next = self.eligible.val();
        if (self.eligible.val() & !self.served.q.val()).any() {
            self.turn.lanes.next = self.eligible.val() & !self.served.q.val();
        }
        self.planning.next = self.chosen.q.val()
            && !self.spilled.val()
            && (!self.valid.q.val() || self.burst.tready.val());
        if self.chosen.q.val() {
            self.chosen.d.next = !self.planning.val();
        } else if self.eligible.val().any() {
            self.chosen.d.next = true;
            self.lane.d.next = self.turn.lane.val();
            self.lane_set.d.next = self.turn.only.val();
        }

        // One adder counts a packet as planned, or takes off those that a spill discards.
        self.row.next = self.lane.q.val();
        self.step.next = 1.into();
        if self.spilled.val() {
            self.row.next = self.spilled_lane.val();
            self.step.next = (!bits::<20>(1)).replace_bit(
                0,
                !self
                    .holds_two
                    .q
                    .val()
                    .get_bit(self.spilled_lane.val().index()),
            );
        }
        self.packets.read_address.next = self.row.val();
        self.count.next = 0.into();
        if self.spilled.val() || (self.begun.q.val() & self.lane_set.q.val()).any() {
            self.count.next = self.packets.read_data.val() & self.packet_mask.val();
        }
        self.packets_sent.next = (self.count.val() + self.step.val()) & self.packet_mask.val();
        self.packets.write_enable.next = self.planning.val();
        self.packets.write_address.next = self.lane.q.val();
        self.packets.write_data.next = self.packets_sent.val();

        // Plan its next packet.
        self.bases.read_address.next = self.lane.q.val();
        self.last_bytes.read_address.next = self.lane.q.val();
        self.valid.d.next = self.planning.val() || (self.valid.q.val() && !self.burst.tready.val());
        self.planned.next = 0.into();
        if self.planning.val() {
            self.planned.next = self.lane_set.q.val() & self.all_lanes.val();
            self.burst_lane.d.next = self.lane.q.val();
            self.base.d.next = self.bases.read_data.val();
            self.packet.d.next = self.count.val();
            self.last_byte.d.next = self.last_bytes.read_data.val().get_bits::<8>(0);
            self.empty.d.next = self.last_bytes.read_data.val().get_bit(28);
            self.last.d.next = self.last_bytes.read_data.val().get_bit(28)
                || self.count.val() == self.last_bytes.read_data.val().get_bits::<20>(8);
            self.continues.d.next = self.lane.q.val() == self.burst_lane.q.val()
                && (self.begun.q.val() & self.lane_set.q.val()).any();
            self.served.d.next = self.served.q.val() | self.planned.val();
            if (self.served.q.val() & self.planned.val()).any() {
                self.served.d.next = self.planned.val();
            }
        }
        self.just_planned.d.next = self.planned.val();
        self.burst.tvalid.next = self.valid.q.val();
        self.burst.lane.next = self.burst_lane.q.val();
        self.burst.base.next = self.base.q.val();
        self.burst.packet.next = self.packet.q.val();
        self.burst.last.next = self.last.q.val();
        self.burst.empty.next = self.empty.q.val();
        self.burst.continues.next = self.continues.q.val();
        self.burst.last_byte.next = 255.into();
        if self.last.q.val() {
            self.burst.last_byte.next = self.last_byte.q.val();
        }

        self.gained.next = self.just_planned.q.val() & !self.drained.val();
        self.lost.next = self.drained.val() & !self.just_planned.q.val();
        self.begun.d.next = self.in_use.val() & (self.begun.q.val() | self.just_planned.q.val());
        self.finished.d.next = self.in_use.val() & self.done.val();
        self.holds_one.d.next = self.in_use.val()
            & (self.gained.val()
                | self.holds_two.q.val()
                | (self.holds_one.q.val() & !self.lost.val()));
        self.holds_two.d.next = self.in_use.val()
            & ((self.holds_one.q.val() & self.gained.val())
                | (self.holds_two.q.val() & !self.lost.val()));

        self.at_rest.next = !(self.just_planned.q.val() | self.drained.val()).any()
            && (self.chosen.q.val() || !self.eligible.val().any())
            && (!self.chosen.q.val() || self.spilled.val() || self.valid.q.val());
    }
}
