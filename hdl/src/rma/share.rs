//! Lets two clients take turns, by the word, at one of the RAM's ports. It adds no cycle.
//!
//! It is for a tile's RAM, which ignores runs, never fails and lands each write at once.

use crate::memory::{ReadClient, ReadServer, WriteClient, WriteServer};
use crate::prelude::*;

/// Chooses between two clients. While both ask, they alternate.
#[derive(LogicBlock, Default)]
struct Turn {
    clock: Signal<In, Domain>,
    first_asks: Signal<In, Bit>,
    second_asks: Signal<In, Bit>,
    ready: Signal<In, Bit>,
    asks: Signal<Out, Bit>,
    second_goes: Signal<Out, Bit>,
    second_went: Reg<Bit>,
}

impl Logic for Turn {
    verilog_module!("rma_turn", "Chooses between two clients of a RAM's port.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, second_went);
        self.asks.next = self.first_asks.val() || self.second_asks.val();
        self.second_goes.next =
            self.second_asks.val() && !(self.first_asks.val() && self.second_went.q.val());
        if self.asks.val() && self.ready.val() {
            self.second_went.d.next = self.second_goes.val();
        }
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct ReadShare {
    pub(super) clock: Signal<In, Domain>,
    pub(super) first: ReadServer,
    pub(super) second: ReadServer,
    pub(super) ram: ReadClient,
    turn: Turn,
    /// The reads of one and of two cycles ago were the second client's.
    reading: Reg<Bit>,
    answering: Reg<Bit>,
}

impl Logic for ReadShare {
    verilog_module!("rma_read_share", "Shares a RAM's read port.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, reading, answering);
        clock!(self, clock, turn);
        self.turn.first_asks.next = self.first.read_valid.val();
        self.turn.second_asks.next = self.second.read_valid.val();
        self.turn.ready.next = self.ram.read_ready.val();
        self.ram.read_valid.next = self.turn.asks.val();
        self.ram.read_following.next = 0.into();
        self.ram.read_address.next = self.first.read_address.val();
        if self.turn.second_goes.val() {
            self.ram.read_address.next = self.second.read_address.val();
        }
        self.first.read_ready.next = self.ram.read_ready.val() && !self.turn.second_goes.val();
        self.second.read_ready.next = self.ram.read_ready.val() && self.turn.second_goes.val();

        self.reading.d.next = self.turn.second_goes.val();
        self.answering.d.next = self.reading.q.val();
        self.first.read_data.next = self.ram.read_data.val();
        self.second.read_data.next = self.ram.read_data.val();
        self.first.read_whole_runs.next = false;
        self.second.read_whole_runs.next = false;
        self.first.read_error.next = false;
        self.second.read_error.next = false;
        self.first.read_data_valid.next = self.ram.read_data_valid.val() && !self.answering.q.val();
        self.second.read_data_valid.next = self.ram.read_data_valid.val() && self.answering.q.val();
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct WriteShare {
    pub(super) clock: Signal<In, Domain>,
    pub(super) first: WriteServer,
    pub(super) second: WriteServer,
    pub(super) ram: WriteClient,
    turn: Turn,
}

impl Logic for WriteShare {
    verilog_module!("rma_write_share", "Shares a RAM's write port.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, turn);
        self.turn.first_asks.next = self.first.write_valid.val();
        self.turn.second_asks.next = self.second.write_valid.val();
        self.turn.ready.next = self.ram.write_ready.val();
        self.ram.write_valid.next = self.turn.asks.val();
        self.ram.write_last.next = true;
        self.first.write_landed.next = true;
        self.second.write_landed.next = true;
        self.first.write_error.next = false;
        self.second.write_error.next = false;
        if self.turn.second_goes.val() {
            self.ram.write_address.next = self.second.write_address.val();
            self.ram.write_data.next = self.second.write_data.val();
            self.ram.write_strobe.next = self.second.write_strobe.val();
        } else {
            self.ram.write_address.next = self.first.write_address.val();
            self.ram.write_data.next = self.first.write_data.val();
            self.ram.write_strobe.next = self.first.write_strobe.val();
        }
        self.first.write_ready.next = self.ram.write_ready.val() && !self.turn.second_goes.val();
        self.second.write_ready.next = self.ram.write_ready.val() && self.turn.second_goes.val();
    }
}
