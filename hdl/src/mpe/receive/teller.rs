//! Keeps whole envelopes, and gives them to the client.
//!
//! There is a record for each slot of the table, counted from the bottom, and for each lane,
//! counted from the top. So a match never waits for the client to take the one before. A record's
//! `key` and `length` share a RAM, so it takes two cycles to write, and two to read.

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

    /// Turns to the record in `slot`, if it is `clear`.
    pub(super) seek: Signal<In, Bit>,
    pub(super) slot: Signal<In, Slot>,
    /// Tells that record, with this outcome and the verdict's lane.
    pub(super) tell: Signal<In, Bit>,
    pub(super) outcome: Signal<In, Bits<5>>,
    pub(super) envelope: EnvelopeOut,
    /// That record, or in the cycle after a match the lane's.
    pub(super) record_source: Signal<Out, Bits<10>>,
    pub(super) record_key: Signal<Out, Bits<32>>,
    pub(super) record_ticket: Signal<Out, Bits<32>>,
    /// The lanes whose envelope is not sure to be offered in the next cycle.
    pub(super) untold: Signal<Out, Lanes>,
    /// The client has taken every envelope.
    pub(super) clear: Signal<Out, Bit>,
    pub(super) busy: Signal<Out, Bit>,

    words: LutRam<32, 7>,
    /// From the bottom: the handle, the source, whether it is buffered, and where.
    origins: LutRam<33, 6>,
    /// The second cycle of a write, and of a read.
    writing_length: Reg<Bit>,
    written: Reg<Bits<6>>,
    reading_length: Reg<Bit>,
    waiting: Reg<Lanes>,
    /// The record that is read, and whether it is a waiting lane's.
    record: Reg<Bits<6>>,
    of_lane: Reg<Bit>,
    valid: Reg<Bit>,
    told_outcome: Reg<Bits<5>>,
    told_lane: Reg<Lane>,
    source: Reg<Bits<10>>,
    key: Reg<Bits<32>>,
    length: Reg<Bits<32>>,
    ticket: Reg<Bits<32>>,

    /// The first cycle of a write.
    writing: Signal<Local, Bit>,
    write_address: Signal<Local, Bits<6>>,
    following: Signal<Local, Bits<6>>,
    lane: Signal<Local, Lane>,
    /// It begins to read an envelope for the client, and that is a waiting lane's.
    telling: Signal<Local, Bit>,
    telling_lane: Signal<Local, Bit>,
    still_waiting: Signal<Local, Lanes>,
    numbers: Vec<Parameter<Lane>>,
    lane_records: Vec<Parameter<Bits<6>>>,
    /// The bits that a buffer's number can have, which lets synthesis drop the rest.
    buffer_mask: Parameter<Buffer>,
    codes: Outcomes,
}

impl Teller {
    pub(super) fn new(config: &MpeConfig) -> Self {
        let records = config.envelopes + config.lanes;
        Self {
            words: LutRam::new(2 * records),
            origins: LutRam::new(records),
            numbers: (0..config.lanes).map(Parameter::of).collect(),
            lane_records: (0..config.lanes).map(|k| Parameter::of(63 - k)).collect(),
            buffer_mask: Parameter::of(config.buffers.next_power_of_two() - 1),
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
        dff_setup!(self, clock, waiting, record, of_lane);
        dff_setup!(self, clock, valid, told_outcome, told_lane);
        dff_setup!(self, clock, source, key, length, ticket);
        dff_setup!(self, clock, writing_length, written, reading_length);
        clock!(self, clock, words, origins);
        self.writing.next = self.keep.val() || self.verdict.matched.val();
        self.write_address.next = bit_cast::<6, 5>(self.spare.val());
        if self.verdict.matched.val() {
            self.write_address.next = !bit_cast::<6, 3>(self.verdict.lane.val());
        }
        self.writing_length.d.next = self.writing.val();
        self.written.d.next = self.write_address.val();
        self.words.write_enable.next = self.writing.val() || self.writing_length.q.val();
        self.words.write_address.next = bit_cast::<7, 6>(self.write_address.val()) << 1;
        if self.writing_length.q.val() {
            self.words.write_address.next = (bit_cast::<7, 6>(self.written.q.val()) << 1) | 1;
        }
        self.words.write_data.next = self.header.queued.val();
        self.origins.write_enable.next = self.writing.val();
        self.origins.write_address.next = self.write_address.val();
        self.origins.write_data.next =
            (bit_cast::<33, 16>(self.header.terms.val().get_value_terms_handle())
                | (bit_cast::<33, 10>(self.header.source.val()) << 16)
                | (bit_cast::<33, 6>(self.buffer.val()) << 27))
                .replace_bit(26, self.buffered.val());

        self.lane.next = !self.record.q.val().get_bits::<3>(0);
        self.telling_lane.next = self.of_lane.q.val()
            && !self.reading_length.q.val()
            && !self.valid.q.val()
            && !self.verdict.matched.val();
        self.telling.next = self.telling_lane.val() || self.tell.val();
        self.reading_length.d.next = self.telling.val();
        self.of_lane.d.next = self.verdict.matched.val() || self.waiting.q.val().any();
        self.following.next = bit_cast::<6, 5>(self.slot.val());
        self.still_waiting.next = 0.into();
        for k in 0..self.numbers.len() {
            if self.waiting.q.val().get_bit(k) {
                self.following.next = self.lane_records[k].val();
            }
            self.still_waiting.next = self.still_waiting.val().replace_bit(
                k,
                (self.verdict.matched.val() && self.verdict.lane.val() == self.numbers[k].val())
                    || (self.waiting.q.val().get_bit(k)
                        && !(self.telling_lane.val() && self.lane.val() == self.numbers[k].val())),
            );
        }
        self.waiting.d.next = self.still_waiting.val();
        if self.verdict.matched.val() {
            self.record.d.next = self.write_address.val();
        } else if !self.telling.val() && (self.seek.val() || self.waiting.q.val().any()) {
            self.record.d.next = self.following.val();
        }
        self.words.read_address.next = (bit_cast::<7, 6>(self.record.q.val()) << 1)
            .replace_bit(0, self.reading_length.q.val());
        self.origins.read_address.next = self.record.q.val();
        self.record_source.next = self.origins.read_data.val().get_bits::<10>(16);
        self.record_key.next = self.words.read_data.val();
        self.record_ticket.next = 0.into();
        self.record_ticket
            .next
            .set_value_ticket_handle(self.origins.read_data.val().get_bits::<16>(0));
        self.record_ticket
            .next
            .set_value_ticket_buffered(self.origins.read_data.val().get_bit(26));
        self.record_ticket
            .next
            .set_value_ticket_buffer(bit_cast::<8, 6>(
                self.origins.read_data.val().get_bits::<6>(27) & self.buffer_mask.val(),
            ));

        self.valid.d.next =
            self.reading_length.q.val() || (self.valid.q.val() && !self.envelope.tready.val());
        if self.reading_length.q.val() {
            self.length.d.next = self.words.read_data.val();
        }
        if self.telling.val() {
            self.source.d.next = self.record_source.val();
            self.key.d.next = self.words.read_data.val();
            self.ticket.d.next = self.record_ticket.val();
            self.told_outcome.d.next = self.outcome.val();
            self.told_lane.d.next = self.verdict.lane.val();
            if self.of_lane.q.val() {
                self.told_outcome.d.next = self.codes.received.val();
                self.told_lane.d.next = self.lane.val();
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
        self.clear.next =
            !self.valid.q.val() && !self.reading_length.q.val() && !self.waiting.q.val().any();
        self.busy.next = self.valid.q.val() && self.envelope.tready.val();
    }
}
