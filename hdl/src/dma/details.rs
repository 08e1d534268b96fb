//! Keeps the ID of each request, and the envelope of a receive or take, until its event is read.
//!
//! It takes an envelope in every cycle, and reports the answer to a take in the next.

use rankwire_protocol::words::ticket;

use super::DmaConfig;
use super::streams::{ReportOut, Slot};
use crate::mpe::ports::EnvelopeIn;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Details {
    pub(super) clock: Signal<In, Domain>,
    /// A request gets a slot.
    pub(super) admitted: Signal<In, Bit>,
    pub(super) admitted_slot: Signal<In, Slot>,
    pub(super) admitted_id: Signal<In, Bits<16>>,
    pub(super) envelope: EnvelopeIn,
    pub(super) report: ReportOut,

    /// The rest tell of this slot, within the cycle.
    pub(super) slot: Signal<In, Slot>,
    pub(super) id: Signal<Out, Bits<16>>,
    pub(super) source: Signal<Out, Bits<10>>,
    pub(super) key: Signal<Out, Bits<32>>,
    pub(super) ticket: Signal<Out, Bits<32>>,

    ids: LutRam<16, 5>,
    keys: LutRam<32, 5>,
    /// The ticket above the source.
    senders: LutRam<42, 5>,
    answered: Reg<Bit>,
    answer: Reg<Bits<5>>,
    length: Reg<Bits<32>>,

    answers: Signal<Local, Bit>,
    row: Signal<Local, Slot>,
    take_slot: Parameter<Slot>,
    ticket_mask: Parameter<Bits<32>>,
    outcome: Outcomes,
}

impl Details {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            ids: LutRam::new(2 * config.slots()),
            keys: LutRam::new(config.slots()),
            senders: LutRam::new(config.slots()),
            take_slot: Parameter::of(config.take_slot()),
            ticket_mask: Parameter::ones(
                (ticket::BUFFERED.offset + ticket::BUFFERED.width) as usize,
            ),
            ..Self::default()
        }
    }
}

impl Logic for Details {
    verilog_module!("dma_details", "Keeps IDs and envelopes for events.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, answered, answer, length);
        clock!(self, clock, ids, keys, senders);
        self.ids.write_enable.next = self.admitted.val();
        self.ids.write_address.next = self.admitted_slot.val();
        self.ids.write_data.next = self.admitted_id.val();

        self.envelope.tready.next = true;
        self.answers.next = self.envelope.outcome.val() != self.outcome.received.val();
        self.row.next = bit_cast::<5, 3>(self.envelope.lane.val());
        if self.answers.val() {
            self.row.next = self.take_slot.val();
        }
        self.keys.write_enable.next = self.envelope.tvalid.val();
        self.keys.write_address.next = self.row.val();
        self.keys.write_data.next = self.envelope.key.val();
        self.senders.write_enable.next = self.envelope.tvalid.val();
        self.senders.write_address.next = self.row.val();
        self.senders.write_data.next = bit_cast::<42, 10>(self.envelope.source.val())
            | (bit_cast::<42, 32>(self.envelope.ticket.val() & self.ticket_mask.val()) << 10);

        if self.envelope.tvalid.val() && self.answers.val() {
            self.answered.d.next = true;
            self.answer.d.next = self.envelope.outcome.val();
            self.length.d.next = self.envelope.length.val();
        } else if self.report.tready.val() {
            self.answered.d.next = false;
        }
        self.report.tvalid.next = self.answered.q.val();
        self.report.outcome.next = self.answer.q.val();
        self.report.truncated.next = false;
        self.report.slot.next = self.take_slot.val();
        self.report.bytes.next = self.length.q.val();

        self.ids.read_address.next = self.slot.val();
        self.keys.read_address.next = self.slot.val();
        self.senders.read_address.next = self.slot.val();
        self.id.next = self.ids.read_data.val();
        self.key.next = self.keys.read_data.val();
        self.source.next = self.senders.read_data.val().get_bits::<10>(0);
        self.ticket.next = self.senders.read_data.val().get_bits::<32>(10) & self.ticket_mask.val();
    }
}
