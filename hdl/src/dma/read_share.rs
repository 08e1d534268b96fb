//! Shares the RAM's read port between payload and records, without a cycle's delay.
//!
//! Records go first, and break into a run of payload if the RAM allows it.

use crate::memory::{ReadClient, ReadServer};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct ReadShare {
    pub(super) clock: Signal<In, Domain>,
    pub(super) payload: ReadServer,
    pub(super) records: ReadServer,
    pub(super) ram: ReadClient,

    /// A run of payload must first be finished.
    in_run: Reg<Bit>,
    /// Whose turn it was, one and two cycles ago.
    were_records: Reg<Bits<2>>,

    records_turn: Signal<Local, Bit>,
}

impl Logic for ReadShare {
    verilog_module!("dma_read_share", "Shares the RAM's read port.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_run, were_records);
        // A record is asked for without a pause, so it keeps the port by going first.
        self.records_turn.next = self.records.read_valid.val() && !self.in_run.q.val();
        self.ram.read_valid.next = self.records_turn.val() || self.payload.read_valid.val();
        self.ram.read_address.next = self.payload.read_address.val();
        self.ram.read_following.next = self.payload.read_following.val();
        if self.records_turn.val() {
            self.ram.read_address.next = self.records.read_address.val();
            self.ram.read_following.next = self.records.read_following.val();
        } else if self.payload.read_valid.val() {
            self.in_run.d.next = self.ram.read_whole_runs.val()
                && (!self.ram.read_ready.val() || self.payload.read_following.val().any());
        }
        self.records.read_ready.next = self.ram.read_ready.val() && self.records_turn.val();
        self.payload.read_ready.next = self.ram.read_ready.val() && !self.records_turn.val();

        self.were_records.d.next =
            (self.were_records.q.val() << 1).replace_bit(0, self.records_turn.val());
        self.records.read_data_valid.next =
            self.ram.read_data_valid.val() && self.were_records.q.val().get_bit(1);
        self.payload.read_data_valid.next =
            self.ram.read_data_valid.val() && !self.were_records.q.val().get_bit(1);
        self.records.read_data.next = self.ram.read_data.val();
        self.payload.read_data.next = self.ram.read_data.val();
        self.records.read_error.next = self.ram.read_error.val();
        self.payload.read_error.next = self.ram.read_error.val();
        self.records.read_whole_runs.next = self.ram.read_whole_runs.val();
        self.payload.read_whole_runs.next = self.ram.read_whole_runs.val();
    }
}
