//! Reads a record of four words from RAM: a descriptor of the ring, or a piece of a chain.
//!
//! A record is held from the eighth cycle after `start`, if the RAM does not stall.

use super::streams::{Record, Size};
use crate::memory::ReadClient;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    Checking,
    Reading,
    Holding,
}

#[derive(LogicBlock, Default)]
pub(super) struct Fetcher {
    pub(super) clock: Signal<In, Domain>,
    pub(super) memory_size: Signal<In, Bits<32>>,
    pub(super) ram: ReadClient,

    pub(super) idle: Signal<Out, Bit>,
    /// Reads `wanted`. Only while `idle`.
    pub(super) start: Signal<In, Bit>,
    pub(super) wanted: Signal<In, Record>,
    /// It is a piece, whose address may count from `anchor`. That must hold while it is read.
    pub(super) wants_piece: Signal<In, Bit>,
    pub(super) anchor: Signal<In, Size>,

    /// The outputs below are valid, until `release`.
    pub(super) holding: Signal<Out, Bit>,
    pub(super) release: Signal<In, Bit>,
    pub(super) record: Signal<Out, Record>,
    pub(super) is_piece: Signal<Out, Bit>,
    /// The words mean nothing: the record is outside the RAM, or else there was a `bus_error`.
    pub(super) failed: Signal<Out, Bit>,
    pub(super) bus_error: Signal<Out, Bit>,
    pub(super) head: Signal<Out, Bits<32>>,
    pub(super) address: Signal<Out, Bits<32>>,
    pub(super) size: Signal<Out, Bits<32>>,
    pub(super) key: Signal<Out, Bits<32>>,

    state: Reg<State>,
    place: Reg<Record>,
    piece: Reg<Bit>,
    outside: Reg<Bit>,
    errored: Reg<Bit>,
    asking: Reg<Bit>,
    asked: Reg<Bits<2>>,
    answered: Reg<Bits<2>>,
    /// What the address counts from.
    origin: Reg<Size>,
    first: Reg<Bits<32>>,
    second: Reg<Bits<32>>,
    third: Reg<Bits<32>>,
    fourth: Reg<Bits<32>>,

    answer: Signal<Local, Bits<32>>,
}

impl Logic for Fetcher {
    verilog_module!("dma_fetcher", "Reads a descriptor or a piece from RAM.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, place, piece, outside, errored);
        dff_setup!(self, clock, asking, asked, answered, origin);
        dff_setup!(self, clock, first, second, third, fourth);
        match self.state.q.val() {
            State::Idle => {
                self.place.d.next = self.wanted.val();
                self.piece.d.next = self.wants_piece.val();
                if self.start.val() {
                    self.state.d.next = State::Checking;
                }
            }
            State::Checking => {
                // The RAM is a whole number of KiB.
                self.outside.d.next = self.place.q.val().get_bits::<22>(6)
                    >= self.memory_size.val().get_bits::<22>(10);
                self.errored.d.next = false;
                self.asking.d.next = !self.outside.d.val();
                self.state.d.next = State::Reading;
            }
            State::Reading => {
                if self.outside.q.val()
                    || (self.ram.read_data_valid.val() && self.answered.q.val().all())
                {
                    self.state.d.next = State::Holding;
                }
            }
            State::Holding => {
                if self.release.val() {
                    self.state.d.next = State::Idle;
                }
            }
        }

        self.ram.read_valid.next = self.asking.q.val();
        self.ram.read_address.next = (bit_cast::<30, 24>(self.place.q.val().get_bits::<24>(0))
            << 2)
            | bit_cast::<30, 2>(self.asked.q.val());
        self.ram.read_following.next = bit_cast::<7, 2>(!self.asked.q.val());
        if self.asking.q.val() && self.ram.read_ready.val() {
            self.asked.d.next = self.asked.q.val() + 1;
            self.asking.d.next = !self.asked.q.val().all();
        }

        self.answer.next = self.ram.read_data.val();
        self.origin.d.next = self.anchor.val();
        if self.ram.read_data_valid.val() {
            self.answered.d.next = self.answered.q.val() + 1;
            self.errored.d.next = self.errored.q.val() || self.ram.read_error.val();
            match self.answered.q.val().index() {
                0 => self.first.d.next = self.answer.val(),
                1 => {
                    self.second.d.next = self.answer.val() + bit_cast::<32, 29>(self.origin.q.val())
                }
                2 => self.third.d.next = self.answer.val(),
                _ => self.fourth.d.next = self.answer.val(),
            }
        }
        if !self.piece.q.val() || !self.first.d.val().get_value_piece_relative() {
            self.origin.d.next = 0.into();
        }

        self.idle.next = self.state.q.val() == State::Idle;
        self.holding.next = self.state.q.val() == State::Holding;
        self.record.next = self.place.q.val();
        self.is_piece.next = self.piece.q.val();
        self.failed.next = self.outside.q.val() || self.errored.q.val();
        self.bus_error.next = self.errored.q.val();
        self.head.next = self.first.q.val();
        self.address.next = self.second.q.val();
        self.size.next = self.third.q.val();
        self.key.next = self.fourth.q.val();
    }
}
