//! Cuts the sends in progress into packets, and takes them in turn.
//!
//! A lane gets a turn only while the MPE holds fewer than two of its packets, so no burst waits for
//! a peer. A burst takes three cycles to plan, while the one before is read. The first is offered
//! four cycles after `start`.

use super::DmaConfig;
use super::pick::Pick;
use super::streams::{Address, BurstOut, FetchOut, Size, Slot};
use crate::mpe::ports::{Lane, Lanes};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Choosing,
    Fetching,
    Planning,
    /// The adder is lent to a send that has spilled.
    Counting,
}

#[derive(LogicBlock, Default)]
pub(super) struct Planner {
    pub(super) clock: Signal<In, Domain>,
    pub(super) start: Signal<In, Bit>,
    pub(super) start_lane: Signal<In, Lane>,
    pub(super) start_slot: Signal<In, Slot>,
    /// A lane that leaves this set is forgotten.
    pub(super) in_use: Signal<In, Lanes>,
    pub(super) drained: Signal<In, Lanes>,
    pub(super) fetch: FetchOut,
    /// From the table.
    pub(super) address: Signal<In, Address>,
    pub(super) size: Signal<In, Size>,
    pub(super) empty: Signal<In, Bit>,
    pub(super) burst: BurstOut,
    /// Asks for the `packets_sent` of `spilled_lane`, which hold from `counted` until it falls.
    pub(super) spilled: Signal<In, Bit>,
    pub(super) spilled_lane: Signal<In, Lane>,
    pub(super) counted: Signal<Out, Bit>,
    pub(super) packets_sent: Signal<Out, Bits<20>>,
    /// But for what is started or fetched.
    pub(super) at_rest: Signal<Out, Bit>,

    slots: LutRam<5, 3>,
    /// How many packets have been planned, in the lanes that have `begun`.
    packets: LutRam<20, 3>,
    begun: Reg<Lanes>,
    finished: Reg<Lanes>,
    /// The lanes with one packet or more that has not left the MPE, and those with two.
    holds_one: Reg<Lanes>,
    holds_two: Reg<Lanes>,

    state: Reg<State>,
    turn: Pick,
    lane: Reg<Lane>,
    next_base: Reg<Address>,
    next_size: Reg<Size>,
    next_empty: Reg<Bit>,
    next_packet: Reg<Bits<20>>,

    valid: Reg<Bit>,
    burst_lane: Reg<Lane>,
    base: Reg<Address>,
    packet: Reg<Bits<20>>,
    last_byte: Reg<Bits<8>>,
    last: Reg<Bit>,
    is_empty: Reg<Bit>,
    continues: Reg<Bit>,

    eligible: Signal<Local, Lanes>,
    /// Those after the lane that had the last turn.
    favoured: Signal<Local, Lanes>,
    has_begun: Signal<Local, Bit>,
    planning: Signal<Local, Bit>,
    planned: Signal<Local, Lanes>,
    step: Signal<Local, Bits<21>>,
    sum: Signal<Local, Bits<21>>,
    is_last: Signal<Local, Bit>,
    gained: Signal<Local, Lanes>,
    lost: Signal<Local, Lanes>,
    packet_mask: Parameter<Bits<20>>,
}

impl Planner {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            turn: Pick::new(config.lanes),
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
            self, clock, begun, finished, holds_one, holds_two, state, lane
        );
        dff_setup!(self, clock, next_base, next_size, next_empty, next_packet);
        dff_setup!(
            self, clock, valid, burst_lane, base, packet, last_byte, last
        );
        dff_setup!(self, clock, is_empty, continues);
        clock!(self, clock, slots, packets);
        self.slots.write_enable.next = self.start.val();
        self.slots.write_address.next = self.start_lane.val();
        self.slots.write_data.next = self.start_slot.val();
        self.slots.read_address.next = self.lane.q.val();
        self.fetch.slot.next = self.slots.read_data.val();
        self.fetch.tvalid.next = self.state.q.val() == State::Fetching;
        self.packets.read_address.next = self.lane.q.val();
        self.has_begun.next = self.begun.q.val().get_bit(self.lane.q.val().index());
        if self.fetch.tvalid.val() {
            self.next_base.d.next = self.address.val();
            self.next_size.d.next = self.size.val();
            self.next_empty.d.next = self.empty.val();
            self.next_packet.d.next = self.packets.read_data.val() & self.packet_mask.val();
        }
        if self.fetch.tvalid.val() && !self.has_begun.val() {
            self.next_packet.d.next = 0.into();
        }

        self.eligible.next = self.in_use.val() & !self.finished.q.val() & !self.holds_two.q.val();
        self.favoured.next = self.eligible.val() & (!bits::<8>(1) << self.burst_lane.q.val());
        self.turn.set.next = bit_cast::<16, 8>(self.eligible.val());
        if self.favoured.val().any() {
            self.turn.set.next = bit_cast::<16, 8>(self.favoured.val());
        }
        self.planning.next = false;
        self.counted.next = false;
        self.at_rest.next = !self.drained.val().any();
        match self.state.q.val() {
            State::Choosing => {
                if self.spilled.val() || self.eligible.val().any() {
                    self.at_rest.next = false;
                    self.state.d.next = State::Fetching;
                    self.lane.d.next = self.turn.lowest.val().get_bits::<3>(0);
                }
                if self.spilled.val() {
                    self.lane.d.next = self.spilled_lane.val();
                }
            }
            State::Fetching => {
                // Only a spill fetches a lane that can have no turn.
                if !self.eligible.val().get_bit(self.lane.q.val().index()) {
                    self.state.d.next = State::Counting;
                } else if self.fetch.tready.val() {
                    self.state.d.next = State::Planning;
                }
            }
            State::Planning => {
                self.planning.next = !self.valid.q.val() || self.burst.tready.val();
                self.at_rest.next = self.at_rest.val() && self.valid.q.val();
                if self.planning.val() {
                    self.state.d.next = State::Choosing;
                }
            }
            State::Counting => {
                self.counted.next = self.spilled.val();
                if !self.spilled.val() {
                    self.at_rest.next = false;
                    self.state.d.next = State::Choosing;
                }
            }
        }

        // One adder counts a packet as planned, or takes off the one or two that a spill discards.
        self.step.next = 1.into();
        if self.state.q.val() == State::Counting {
            self.step.next = (!bits::<21>(0)).replace_bit(
                0,
                !self.holds_two.q.val().get_bit(self.lane.q.val().index()),
            );
        }
        self.sum.next = bit_cast::<21, 20>(self.next_packet.q.val()) + self.step.val();
        self.packets_sent.next = self.sum.val().get_bits::<20>(0) & self.packet_mask.val();
        self.packets.write_enable.next = self.planning.val();
        self.packets.write_address.next = self.lane.q.val();
        self.packets.write_data.next = self.packets_sent.val();

        // The packets so far cover the size, whose low byte counts only as being zero or not.
        self.is_last.next = (bit_cast::<22, 21>(self.sum.val()) << 1)
            >= self
                .next_size
                .q
                .val()
                .get_bits::<22>(7)
                .replace_bit(0, self.next_size.q.val().get_bits::<8>(0).any());
        self.valid.d.next = self.planning.val() || (self.valid.q.val() && !self.burst.tready.val());
        self.planned.next = 0.into();
        if self.planning.val() {
            self.planned.next = bits::<8>(1) << self.lane.q.val();
            self.burst_lane.d.next = self.lane.q.val();
            self.base.d.next = self.next_base.q.val();
            self.packet.d.next = self.next_packet.q.val();
            self.is_empty.d.next = self.next_empty.q.val();
            self.last.d.next = self.is_last.val();
            self.last_byte.d.next = self.next_size.q.val().get_bits::<8>(0) - 1;
            self.continues.d.next =
                self.has_begun.val() && self.lane.q.val() == self.burst_lane.q.val();
        }
        if self.planning.val() && !self.is_last.val() {
            self.last_byte.d.next = 255.into();
        }
        self.burst.tvalid.next = self.valid.q.val();
        self.burst.lane.next = self.burst_lane.q.val();
        self.burst.base.next = self.base.q.val();
        self.burst.packet.next = self.packet.q.val();
        self.burst.last_byte.next = self.last_byte.q.val();
        self.burst.last.next = self.last.q.val();
        self.burst.empty.next = self.is_empty.q.val();
        self.burst.continues.next = self.continues.q.val();

        self.begun.d.next = self.in_use.val() & (self.begun.q.val() | self.planned.val());
        self.finished.d.next = self.in_use.val() & self.finished.q.val();
        if self.is_last.val() {
            self.finished.d.next = self.in_use.val() & (self.finished.q.val() | self.planned.val());
        }
        self.gained.next = self.planned.val() & !self.drained.val();
        self.lost.next = self.drained.val() & !self.planned.val();
        self.holds_one.d.next = self.in_use.val()
            & (self.gained.val()
                | self.holds_two.q.val()
                | (self.holds_one.q.val() & !self.lost.val()));
        self.holds_two.d.next = self.in_use.val()
            & ((self.holds_one.q.val() & self.gained.val())
                | (self.holds_two.q.val() & !self.lost.val()));
    }
}
