//! Keeps whole envelopes, and gives them to the client.
//!
//! There is a record for each slot of the table, counted from the bottom, and for each lane,
//! counted from the top. So a match never waits for the client to take the one before.

use super::wires::{HeaderIn, VerdictIn};
use super::{Buffer, Slot};
use crate::mpe::MpeConfig;
use crate::mpe::ports::{EnvelopeOut, Lane, Lanes};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Teller {
    pub(super) clock: Signal<In, Domain>,
    pub(super) header: HeaderIn,
    /// A lane that is `matched` is told as soon as may be.
    pub(super) verdict: VerdictIn,
    /// Records the header in `spare`, with its buffer if it has one.
    pub(super) keep: Signal<In, Bit>,
    pub(super) spare: Signal<In, Slot>,
    pub(super) buffered: Signal<In, Bit>,
    pub(super) buffer: Signal<In, Buffer>,

    /// Tells the record in `slot`, with this outcome and the verdict's lane. Only while `clear`.
    pub(super) tell: Signal<In, Bit>,
    pub(super) slot: Signal<In, Slot>,
    pub(super) outcome: Signal<In, Bits<5>>,
    pub(super) envelope: EnvelopeOut,
    /// The record in `slot` while `clear`, or with `recall` that of the verdict's lane, just matched.
    pub(super) recall: Signal<In, Bit>,
    pub(super) record_source: Signal<Out, Bits<10>>,
    pub(super) record_key: Signal<Out, Bits<32>>,
    pub(super) record_ticket: Signal<Out, Bits<32>>,
    /// The lanes whose envelope has yet to be offered.
    pub(super) untold: Signal<Out, Lanes>,
    /// The client has taken every envelope.
    pub(super) clear: Signal<Out, Bit>,
    pub(super) busy: Signal<Out, Bit>,

    sources: LutRam<10, 6>,
    keys: LutRam<32, 6>,
    lengths: LutRam<32, 6>,
    tickets: LutRam<32, 6>,
    waiting: Reg<Lanes>,
    valid: Reg<Bit>,
    told_outcome: Reg<Bits<5>>,
    told_lane: Reg<Lane>,
    source: Reg<Bits<10>>,
    key: Reg<Bits<32>>,
    length: Reg<Bits<32>>,
    ticket: Reg<Bits<32>>,

    writing: Signal<Local, Bit>,
    write_address: Signal<Local, Bits<6>>,
    read_address: Signal<Local, Bits<6>>,
    new_ticket: Signal<Local, Bits<32>>,
    next_lane: Signal<Local, Lane>,
    still_waiting: Signal<Local, Lanes>,
    numbers: Vec<Parameter<Lane>>,
    /// The bits that a ticket can have, which lets synthesis drop the rest.
    ticket_mask: Parameter<Bits<32>>,
    codes: Outcomes,
}

impl Teller {
    pub(super) fn new(config: &MpeConfig) -> Self {
        use rankwire_protocol::words::ticket;
        let records = config.envelopes + config.lanes;
        let buffers = config.buffers.next_power_of_two() as u32 - 1;
        Self {
            sources: LutRam::new(records),
            keys: LutRam::new(records),
            lengths: LutRam::new(records),
            tickets: LutRam::new(records),
            numbers: (0..config.lanes).map(Parameter::of).collect(),
            ticket_mask: Parameter::of(
                ticket::HANDLE.put(ticket::HANDLE.max())
                    | ticket::BUFFER.put(buffers)
                    | ticket::BUFFERED.flag(config.buffers > 0),
            ),
            ..Self::default()
        }
    }
}

impl Logic for Teller {
    verilog_module!(
        "mpe_teller",
        "Keeps whole envelopes, and gives them to the client."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, waiting, valid, told_outcome, told_lane);
        dff_setup!(self, clock, source, key, length, ticket);
        clock!(self, clock, sources, keys, lengths, tickets);
        self.writing.next = self.keep.val() || self.verdict.matched.val();
        self.write_address.next = bit_cast::<6, 5>(self.spare.val());
        if self.verdict.matched.val() {
            self.write_address.next = !bit_cast::<6, 3>(self.verdict.lane.val());
        }
        self.new_ticket.next = 0.into();
        self.new_ticket
            .next
            .set_value_ticket_handle(self.header.terms.val().get_value_terms_handle());
        self.new_ticket
            .next
            .set_value_ticket_buffer(bit_cast::<8, 6>(self.buffer.val()));
        self.new_ticket
            .next
            .set_value_ticket_buffered(self.buffered.val());
        self.sources.write_enable.next = self.writing.val();
        self.sources.write_address.next = self.write_address.val();
        self.sources.write_data.next = self.header.source.val();
        self.keys.write_enable.next = self.writing.val();
        self.keys.write_address.next = self.write_address.val();
        self.keys.write_data.next = self.header.key.val();
        self.lengths.write_enable.next = self.writing.val();
        self.lengths.write_address.next = self.write_address.val();
        self.lengths.write_data.next = self.header.length.val();
        self.tickets.write_enable.next = self.writing.val();
        self.tickets.write_address.next = self.write_address.val();
        self.tickets.write_data.next = self.new_ticket.val() & self.ticket_mask.val();

        self.next_lane.next = 0.into();
        for k in 0..self.numbers.len() {
            if self.waiting.q.val().get_bit(k) {
                self.next_lane.next = self.numbers[k].val();
            }
        }
        if self.recall.val() {
            self.next_lane.next = self.verdict.lane.val();
        }
        self.still_waiting.next = 0.into();
        for k in 0..self.numbers.len() {
            self.still_waiting.next = self.still_waiting.val().replace_bit(
                k,
                (self.verdict.matched.val() && self.verdict.lane.val() == self.numbers[k].val())
                    || (self.waiting.q.val().get_bit(k)
                        && (self.valid.q.val() || self.next_lane.val() != self.numbers[k].val())),
            );
        }
        self.waiting.d.next = self.still_waiting.val();
        self.read_address.next = bit_cast::<6, 5>(self.slot.val());
        if self.waiting.q.val().any() {
            self.read_address.next = !bit_cast::<6, 3>(self.next_lane.val());
        }
        self.sources.read_address.next = self.read_address.val();
        self.keys.read_address.next = self.read_address.val();
        self.lengths.read_address.next = self.read_address.val();
        self.tickets.read_address.next = self.read_address.val();
        self.record_source.next = self.sources.read_data.val();
        self.record_key.next = self.keys.read_data.val();
        self.record_ticket.next = self.tickets.read_data.val() & self.ticket_mask.val();

        self.valid.d.next = (self.valid.q.val() && !self.envelope.tready.val())
            || (!self.valid.q.val() && (self.waiting.q.val().any() || self.tell.val()));
        if !self.valid.q.val() && self.valid.d.val() {
            self.source.d.next = self.sources.read_data.val();
            self.key.d.next = self.keys.read_data.val();
            self.length.d.next = self.lengths.read_data.val();
            self.ticket.d.next = self.record_ticket.val();
            self.told_outcome.d.next = self.outcome.val();
            self.told_lane.d.next = self.verdict.lane.val();
            if self.waiting.q.val().any() {
                self.told_outcome.d.next = self.codes.received.val();
                self.told_lane.d.next = self.next_lane.val();
            }
        }
        self.envelope.tvalid.next = self.valid.q.val();
        self.envelope.outcome.next = self.told_outcome.q.val();
        self.envelope.lane.next = self.told_lane.q.val();
        self.envelope.source.next = self.source.q.val();
        self.envelope.key.next = self.key.q.val();
        self.envelope.length.next = self.length.q.val();
        self.envelope.ticket.next = self.ticket.q.val();
        self.untold.next = self.waiting.q.val();
        self.clear.next = !self.valid.q.val() && !self.waiting.q.val().any();
        self.busy.next = self.valid.d.val() != self.valid.q.val();
    }
}
