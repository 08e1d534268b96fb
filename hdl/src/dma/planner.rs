//! Cuts the sends in progress into packets, and takes them in turn.
//!
//! A lane gets a turn only while the MPE holds fewer than two of its packets, so no burst waits for
//! a peer. A burst takes three cycles to plan, while the one before is read. The first is offered
//! four cycles after `start`.
//!
//! A packet of a chain is a burst for each piece, and keeps the turn until it is whole. The next
//! piece is fetched while the last burst of this one is read.

use super::DmaConfig;
use super::pick::Pick;
use super::streams::{Address, AdvanceOut, BurstOut, FetchOut, RowIn, Size, Slot};
use crate::mpe::ports::{Lane, Lanes};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Choosing,
    Fetching,
    Planning,
    /// To the chain's next piece.
    Advancing,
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
    pub(super) row: RowIn,
    pub(super) advance: AdvanceOut,
    pub(super) burst: BurstOut,
    /// The reader has nothing in flight.
    pub(super) reader_idle: Signal<In, Bit>,
    /// The lanes whose messages it has ended at a bus error.
    pub(super) unreadable: Signal<In, Lanes>,

    /// The MPE has ended the send of `ended_lane`. The next three are as the sender's.
    pub(super) ended: Signal<In, Bit>,
    pub(super) ended_lane: Signal<In, Lane>,
    pub(super) occupied: Signal<Out, Bit>,
    pub(super) failed: Signal<Out, Bit>,
    pub(super) bus_error: Signal<Out, Bit>,
    /// Asks for that lane's `packets_sent`, which hold from `counted` until it falls.
    pub(super) spilled: Signal<In, Bit>,

    pub(super) counted: Signal<Out, Bit>,
    pub(super) packets_sent: Signal<Out, Bits<20>>,
    /// But for what is started or fetched.
    pub(super) at_rest: Signal<Out, Bit>,

    slots: LutRam<5, 3>,
    /// How many packets have been planned, in the lanes that have `begun`.
    packets: LutRam<20, 3>,
    begun: Reg<Lanes>,
    finished: Reg<Lanes>,
    /// The lanes whose chains are broken, and those where a bus error did that.
    broken: Reg<Lanes>,
    broken_by_bus: Reg<Lanes>,
    /// The lanes with one packet or more that has not left the MPE, and those with two.
    holds_one: Reg<Lanes>,
    holds_two: Reg<Lanes>,

    state: Reg<State>,
    turn: Pick,
    lane: Reg<Lane>,
    /// The turn is for a spill.
    counting: Reg<Bit>,
    next_base: Reg<Address>,
    next_limit: Reg<Size>,
    next_more: Reg<Bit>,
    next_broken: Reg<Bit>,
    next_bus_error: Reg<Bit>,
    next_packet: Reg<Bits<20>>,
    /// How much of that packet has been planned.
    next_byte: Reg<Bits<8>>,

    valid: Reg<Bit>,
    burst_lane: Reg<Lane>,
    base: Reg<Address>,
    packet: Reg<Bits<20>>,
    first_byte: Reg<Bits<8>>,
    last_byte: Reg<Bits<8>>,
    last: Reg<Bit>,
    is_empty: Reg<Bit>,
    continues: Reg<Bit>,
    /// The last burst ended its piece.
    ended_piece: Reg<Bit>,

    eligible: Signal<Local, Lanes>,
    /// Those after the lane that had the last turn.
    favoured: Signal<Local, Lanes>,
    has_begun: Signal<Local, Bit>,
    planning: Signal<Local, Bit>,
    planned: Signal<Local, Lanes>,
    step: Signal<Local, Bits<21>>,
    sum: Signal<Local, Bits<21>>,
    /// The piece ends within this packet; it has no bytes left; another follows it.
    ends_piece: Signal<Local, Bit>,
    exhausted: Signal<Local, Bit>,
    goes_on: Signal<Local, Bit>,
    is_last: Signal<Local, Bit>,
    ends_packet: Signal<Local, Bit>,
    unread: Signal<Local, Bit>,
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
        dff_setup!(
            self,
            clock,
            counting,
            next_base,
            next_limit,
            next_packet,
            next_byte
        );
        dff_setup!(
            self,
            clock,
            next_more,
            next_broken,
            next_bus_error,
            broken,
            broken_by_bus
        );
        dff_setup!(
            self, clock, valid, burst_lane, base, packet, last_byte, last
        );
        dff_setup!(self, clock, first_byte, is_empty, continues, ended_piece);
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
            self.next_base.d.next = self.row.base.val().get_bits::<28>(0);
            self.next_limit.d.next = self.row.limit.val();
            if self.row.unopened.val() {
                self.next_limit.d.next = 0.into();
            }
            self.next_more.d.next = self.row.more.val();
            self.next_broken.d.next = self.row.broken.val();
            self.next_bus_error.d.next = self.row.bus_error.val();
            self.next_packet.d.next = self.packets.read_data.val() & self.packet_mask.val();
        }
        if self.fetch.tvalid.val() && !self.has_begun.val() {
            self.next_packet.d.next = 0.into();
        }

        // One adder counts a packet as planned, or takes off the one or two that a spill discards.
        self.step.next = 1.into();
        if self.counting.q.val() {
            self.step.next = (!bits::<21>(0)).replace_bit(
                0,
                !self.holds_two.q.val().get_bit(self.lane.q.val().index()),
            );
        }
        self.sum.next = bit_cast::<21, 20>(self.next_packet.q.val()) + self.step.val();
        self.packets_sent.next = self.sum.val().get_bits::<20>(0) & self.packet_mask.val();

        // The packets so far cover the limit, whose low byte counts only as being zero or not.
        self.ends_piece.next = (bit_cast::<22, 21>(self.sum.val()) << 1)
            >= self
                .next_limit
                .q
                .val()
                .get_bits::<22>(7)
                .replace_bit(0, self.next_limit.q.val().get_bits::<8>(0).any());
        self.exhausted.next = self.ends_piece.val()
            && self.next_limit.q.val().get_bits::<8>(0) == self.next_byte.q.val()
            && self.next_limit.q.val().get_bit(8) == self.next_packet.q.val().get_bit(0);
        self.goes_on.next =
            self.ends_piece.val() && self.next_more.q.val() && !self.next_broken.q.val();
        self.is_last.next =
            self.next_broken.q.val() || (self.ends_piece.val() && !self.next_more.q.val());
        self.ends_packet.next =
            !self.goes_on.val() || !self.next_limit.q.val().get_bits::<8>(0).any();

        // Bursts that were planned past a bus error must be gone before their lane is used again.
        self.unread.next =
            self.ended.val() && self.unreadable.val().get_bit(self.ended_lane.val().index());
        self.failed.next =
            self.unread.val() || self.broken.q.val().get_bit(self.ended_lane.val().index());
        self.bus_error.next = self.unread.val()
            || self
                .broken_by_bus
                .q
                .val()
                .get_bit(self.ended_lane.val().index());
        self.occupied.next = (self.state.q.val() != State::Choosing
            && !self.counting.q.val()
            && self.lane.q.val() == self.ended_lane.val())
            || (self.unread.val() && (self.valid.q.val() || !self.reader_idle.val()));

        self.eligible.next = self.in_use.val()
            & !self.finished.q.val()
            & !self.holds_two.q.val()
            & !self.unreadable.val();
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
                if self.spilled.val() || (self.eligible.val().any() && !self.unread.val()) {
                    self.at_rest.next = false;
                    self.state.d.next = State::Fetching;
                    self.counting.d.next = self.spilled.val();
                    self.lane.d.next = self.turn.lowest.val().get_bits::<3>(0);
                }
                if self.spilled.val() {
                    self.lane.d.next = self.ended_lane.val();
                }
            }
            State::Fetching => {
                if self.counting.q.val() {
                    self.state.d.next = State::Counting;
                } else if !self.in_use.val().get_bit(self.lane.q.val().index()) {
                    self.state.d.next = State::Choosing;
                } else if self.fetch.tready.val() {
                    self.state.d.next = State::Planning;
                }
            }
            State::Planning => {
                if !self.valid.q.val() || self.burst.tready.val() {
                    self.at_rest.next = false;
                    self.planning.next = !(self.exhausted.val() && self.goes_on.val());
                    self.state.d.next = State::Choosing;
                    self.next_byte.d.next = 0.into();
                    if self.goes_on.val() {
                        self.state.d.next = State::Advancing;
                        self.next_byte.d.next = self.next_limit.q.val().get_bits::<8>(0);
                    }
                }
            }
            State::Advancing => {
                if self.advance.tready.val() {
                    self.state.d.next = State::Choosing;
                    if self.next_byte.q.val().any() {
                        self.state.d.next = State::Fetching;
                    }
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
        self.advance.tvalid.next = self.state.q.val() == State::Advancing;
        self.advance.slot.next = self.slots.read_data.val();

        self.packets.write_enable.next = self.planning.val() && self.ends_packet.val();
        self.packets.write_address.next = self.lane.q.val();
        self.packets.write_data.next = self.packets_sent.val();

        self.valid.d.next = self.planning.val() || (self.valid.q.val() && !self.burst.tready.val());
        self.planned.next = 0.into();
        if self.planning.val() && self.ends_packet.val() {
            self.planned.next = bits::<8>(1) << self.lane.q.val();
        }
        if self.planning.val() {
            self.burst_lane.d.next = self.lane.q.val();
            self.ended_piece.d.next = self.ends_piece.val();
            self.continues.d.next = self.has_begun.val()
                && self.lane.q.val() == self.burst_lane.q.val()
                && !self.ended_piece.q.val();
        }
        if !self.valid.q.val() || self.burst.tready.val() {
            self.base.d.next = self.next_base.q.val();
            self.packet.d.next = self.next_packet.q.val();
            self.is_empty.d.next = self.exhausted.val() || self.next_broken.q.val();
            self.last.d.next = self.is_last.val();
            self.first_byte.d.next = self.next_byte.q.val();
            self.last_byte.d.next = self.next_limit.q.val().get_bits::<8>(0) - 1;
            if !self.ends_piece.val() {
                self.last_byte.d.next = 255.into();
            }
        }
        self.burst.first_byte.next = self.first_byte.q.val();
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
        self.broken.d.next = self.in_use.val() & self.broken.q.val();
        self.broken_by_bus.d.next = self.in_use.val() & self.broken_by_bus.q.val();
        if self.next_broken.q.val() {
            self.broken.d.next = self.in_use.val() & (self.broken.q.val() | self.planned.val());
        }
        if self.next_bus_error.q.val() {
            self.broken_by_bus.d.next =
                self.in_use.val() & (self.broken_by_bus.q.val() | self.planned.val());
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
