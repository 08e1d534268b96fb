//! Moves a chained request on to its next piece.
//!
//! A piece replaces the range in the request's row of the table, and its link replaces the key. One
//! that makes no sense marks the row as broken. A request is answered once the row is written, in
//! its twelfth cycle at the earliest.

use super::DmaConfig;
use super::streams::{AdvanceIn, FetchOut, Record, RowIn, Size, Slot};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    LookingUp,
    Starting,
    Fetching,
}

#[derive(LogicBlock, Default)]
pub(super) struct Chains {
    pub(super) clock: Signal<In, Domain>,
    pub(super) gather: AdvanceIn,
    pub(super) scatter: AdvanceIn,
    pub(super) fetch: FetchOut,
    pub(super) row: RowIn,

    /// The piece at `wanted` should be fetched, and is.
    pub(super) wants: Signal<Out, Bit>,
    pub(super) wanted: Signal<Out, Record>,
    pub(super) started: Signal<In, Bit>,
    /// Where the piece before ends, in RAM and in the message.
    pub(super) anchor: Signal<Out, Size>,
    pub(super) position: Signal<Out, Size>,
    /// From the fetcher.
    pub(super) record: Signal<In, Record>,
    pub(super) flags: Signal<In, Bits<32>>,
    pub(super) size: Signal<In, Bits<32>>,
    pub(super) link: Signal<In, Bits<32>>,
    /// Where in the message that piece ends.
    pub(super) new_limit: Signal<In, Size>,

    /// Whose piece it is.
    pub(super) slot: Signal<Out, Slot>,
    pub(super) for_receive: Signal<Out, Bit>,
    /// Of the piece of the last cycle: another must follow it; its link or its size is wrong.
    pub(super) more: Signal<Out, Bit>,
    pub(super) broken: Signal<Out, Bit>,
    pub(super) stored: Signal<In, Bit>,
    pub(super) at_rest: Signal<Out, Bit>,

    state: Reg<State>,
    scattering: Reg<Bit>,
    held_slot: Reg<Slot>,
    /// One of these is zero, so that they can be or-ed.
    first_piece: Reg<Record>,
    linked_piece: Reg<Record>,
    base: Reg<Size>,
    limit: Reg<Size>,
    total: Reg<Size>,
    short: Reg<Bit>,
    too_long: Reg<Bit>,
    unlinked: Reg<Bit>,
    misaligned: Reg<Bit>,
    backward: Reg<Bit>,

    may_repeat: Signal<Local, Bit>,
    size_mask: Parameter<Size>,
}

impl Chains {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            size_mask: Parameter::ones(config.address_bits() + 1),
            ..Self::default()
        }
    }
}

impl Logic for Chains {
    verilog_module!(
        "dma_chains",
        "Moves a chained request on to its next piece."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            state,
            scattering,
            held_slot,
            first_piece,
            linked_piece
        );
        dff_setup!(self, clock, base, limit, total, short, too_long);
        dff_setup!(self, clock, unlinked, misaligned, backward);
        self.at_rest.next = false;
        match self.state.q.val() {
            State::Idle => {
                // They take turns, lest one long run of empty pieces hold up the other.
                if self.scatter.tvalid.val()
                    && !(self.gather.tvalid.val() && self.scattering.q.val())
                {
                    self.scattering.d.next = true;
                    self.held_slot.d.next = self.scatter.slot.val();
                    self.state.d.next = State::LookingUp;
                } else if self.gather.tvalid.val() {
                    self.scattering.d.next = false;
                    self.held_slot.d.next = self.gather.slot.val();
                    self.state.d.next = State::LookingUp;
                } else {
                    self.at_rest.next = true;
                }
            }
            State::LookingUp => {
                self.base.d.next = self.row.base.val();
                self.limit.d.next = self.row.limit.val();
                self.total.d.next = self.row.size.val();
                self.first_piece.d.next = bit_cast::<28, 25>(self.row.base.val().get_bits::<25>(4));
                self.linked_piece.d.next = self.row.key.val().get_bits::<28>(4);
                if self.row.unopened.val() {
                    self.limit.d.next = 0.into();
                    self.linked_piece.d.next = 0.into();
                } else {
                    self.first_piece.d.next = 0.into();
                }
                if self.fetch.tready.val() {
                    self.state.d.next = State::Starting;
                }
            }
            State::Starting => {
                if self.started.val() {
                    self.state.d.next = State::Fetching;
                }
            }
            State::Fetching => {
                if self.stored.val() {
                    self.state.d.next = State::Idle;
                }
            }
        }
        self.fetch.tvalid.next = self.state.q.val() == State::LookingUp;
        self.fetch.slot.next = self.held_slot.q.val();
        self.wants.next = self.state.q.val() == State::Starting;
        self.wanted.next = self.first_piece.q.val() | self.linked_piece.q.val();
        self.anchor.next = (self.base.q.val() + self.limit.q.val()) & self.size_mask.val();
        self.position.next = self.limit.q.val();
        self.slot.next = self.held_slot.q.val();
        self.for_receive.next = self.scattering.q.val();
        self.gather.tready.next = self.stored.val() && !self.scattering.q.val();
        self.scatter.tready.next = self.stored.val() && self.scattering.q.val();

        // Links only rise, so no chain can loop but a stride, which uses up the message.
        self.may_repeat.next = self.flags.val().get_value_piece_relative() && self.size.val().any();
        if self.state.q.val() == State::Fetching {
            self.short.d.next = self.new_limit.val() != self.total.q.val();
            self.too_long.d.next = self.total.q.val() < self.new_limit.val();
            self.unlinked.d.next = !self.link.val().any();
            self.misaligned.d.next = self.link.val().get_bits::<4>(0).any();
            self.backward.d.next = self
                .link
                .val()
                .get_bits::<29>(3)
                .replace_bit(0, self.may_repeat.val())
                < ((bit_cast::<29, 28>(self.record.val()) << 1) | 1);
        }
        self.more.next = self.short.q.val();
        self.broken.next =
            self.too_long.q.val() || self.misaligned.q.val() || self.backward.q.val();
        if self.unlinked.q.val() {
            self.broken.next = self.short.q.val();
        }
    }
}
