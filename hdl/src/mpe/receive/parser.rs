//! Consumes the request channel, and splits each packet into a header and beats of payload.
//!
//! `Data`, `Last` and `Pause` never wait. An `Offer` or a `Resume` waits for the matcher, one or
//! two cycles if that is idle. `tready` is a register, which falls with the header's last word.

use super::Tail;
use super::wires::{BeatOut, HeaderOut, WordOut};
use crate::mpe::Index;
use crate::mpe::format::{Oversize, RouteCheck};
use crate::prelude::*;
use crate::stream::PacketIn;

#[derive(LogicBlock, Default)]
pub(super) struct RequestParser {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) link: PacketIn,
    pub(super) header: HeaderOut,
    /// The matcher answers the waiting header in the next cycle, for which it stays as it is.
    pub(super) taken: Signal<In, Bit>,
    pub(super) beat: BeatOut,
    pub(super) payload: WordOut,
    pub(super) malformed: Signal<Out, Bit>,
    pub(super) busy: Signal<Out, Bit>,

    /// The word that comes next. If none, the rest of the packet is dropped.
    at_route: Reg<Bit>,
    at_key: Reg<Bit>,
    at_terms: Reg<Bit>,
    at_length: Reg<Bit>,
    at_payload: Reg<Bit>,
    /// The lanes compare a resume's handle; the header waits; or neither.
    comparing: Reg<Bit>,
    waiting: Reg<Bit>,
    ready: Reg<Bit>,
    /// The cycle after the header is done with.
    opening: Reg<Bit>,
    /// The packet's kind.
    offer: Reg<Bit>,
    resume: Reg<Bit>,
    streams: Reg<Bit>,
    full: Reg<Bit>,
    pause: Reg<Bit>,
    route: Reg<Bits<32>>,
    key: Reg<Bits<32>>,
    terms: Reg<Bits<32>>,
    /// The `key` word passes through `length` into `queued`, which saves a multiplexer.
    length: Reg<Bits<32>>,
    queued: Reg<Bits<32>>,
    /// The `route` word is sound, and a payload is announced that no packet could hold.
    addressed: Reg<Bit>,
    oversized: Reg<Bit>,
    /// The number of the payload's last byte, and of the word that comes next.
    last_byte: Reg<Bits<8>>,
    index: Reg<Index>,
    /// A word came, and `tlast` was not as the header said.
    heard: Reg<Bit>,
    misshapen: Reg<Bit>,
    valid: Reg<Bit>,
    beat_index: Reg<Index>,
    closes: Reg<Bit>,
    data: Reg<Bits<32>>,
    hollow: Reg<Bit>,
    tail: Reg<Tail>,
    last: Reg<Bit>,
    check: RouteCheck,
    oversize: Oversize,

    word: Signal<Local, Bits<32>>,
    code: Signal<Local, Bits<6>>,
    hearing: Signal<Local, Bit>,
    /// The word is the `route` of a `Data`, or of a `Pause`.
    data_route: Signal<Local, Bit>,
    pause_route: Signal<Local, Bit>,
    /// The word that should follow it, if any.
    to_key: Signal<Local, Bit>,
    to_terms: Signal<Local, Bit>,
    to_length: Signal<Local, Bit>,
    to_payload: Signal<Local, Bit>,
    /// The packet's `length` is that of its payload.
    carries: Signal<Local, Bit>,
    spent: Signal<Local, Bit>,
    sound: Signal<Local, Bit>,
    released: Signal<Local, Bit>,
    kind: Kinds,
}

impl RequestParser {
    pub(super) fn new() -> Self {
        Self {
            at_route: Reg::new(true),
            ready: Reg::new(true),
            check: RouteCheck::new(),
            last_byte: Reg::data(),
            index: Reg::data(),
            data: Reg::data(),
            tail: Reg::data(),
            ..Self::default()
        }
    }
}

impl Logic for RequestParser {
    verilog_module!("mpe_request_parser", "Consumes the request channel.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, at_route, at_key, at_terms, at_length);
        dff_setup!(self, clock, at_payload, comparing, waiting, ready, opening);
        dff_setup!(self, clock, offer, resume, streams, full, pause);
        dff_setup!(self, clock, route, key, terms, length, addressed, oversized);
        dff_setup!(self, clock, queued, last_byte, index, heard, misshapen);
        dff_setup!(
            self, clock, valid, beat_index, closes, data, hollow, tail, last
        );
        self.link.tready.next = self.ready.q.val();
        self.hearing.next = self.link.tvalid.val() && self.ready.q.val();
        self.word.next = self.link.tdata.val();
        self.code.next = self.word.val().get_value_route_kind();
        self.check.rank.next = self.rank.val();
        self.check.ranks.next = self.ranks.val();
        self.check.word.next = self.word.val();
        self.oversize.bytes.next = self.word.val().get_value_length_bytes();

        // Which word follows.
        self.data_route.next = self.at_route.q.val() && self.code.val() == self.kind.data.val();
        self.pause_route.next = self.at_route.q.val() && self.code.val() == self.kind.pause.val();
        self.carries.next = self.streams.q.val() || self.terms.q.val().get_value_terms_eager();
        self.spent.next = self.index.q.val() == self.last_byte.q.val().get_bits::<6>(2);
        self.to_key.next = self.at_route.q.val() && self.code.val() == self.kind.offer.val();
        self.to_terms.next = self.at_key.q.val()
            || (self.at_route.q.val() && self.code.val() == self.kind.resume.val());
        self.to_length.next = (self.at_terms.q.val() && self.offer.q.val())
            || (self.at_route.q.val() && self.code.val() == self.kind.last.val());
        self.to_payload.next = self.data_route.val()
            || (self.at_payload.q.val() && !self.spent.val())
            || (self.at_length.q.val()
                && self.carries.val()
                && self.oversize.bytes.val().get_bits::<9>(0).any());
        if self.hearing.val() {
            self.at_route.d.next = self.link.tlast.val();
            self.at_key.d.next = self.to_key.val() && !self.link.tlast.val();
            self.at_terms.d.next = self.to_terms.val() && !self.link.tlast.val();
            self.at_length.d.next = self.to_length.val() && !self.link.tlast.val();
            self.at_payload.d.next = self.to_payload.val() && !self.link.tlast.val();
        }
        self.heard.d.next = self.hearing.val();
        self.misshapen.d.next = self.link.tlast.val()
            == (self.to_key.val()
                || self.to_terms.val()
                || self.to_length.val()
                || self.to_payload.val());

        // The header.
        if self.hearing.val() && self.at_route.q.val() {
            self.route.d.next = self.word.val();
            self.offer.d.next = self.to_key.val();
            self.resume.d.next = self.to_terms.val();
            self.streams.d.next = self.to_length.val() || self.data_route.val();
            self.full.d.next = self.data_route.val();
            self.pause.d.next = self.pause_route.val();
            self.addressed.d.next = self.check.sound.val();
        }
        if self.at_key.q.val() || (self.at_terms.q.val() && self.resume.q.val()) {
            self.key.d.next = self.word.val();
        }
        if self.at_terms.q.val() {
            self.terms.d.next = self.word.val();
        }
        if self.at_key.q.val() || self.at_length.q.val() {
            self.length.d.next = self.word.val();
        }
        if self.at_terms.q.val() || self.opening.q.val() {
            self.queued.d.next = self.length.q.val();
        }
        if self.at_length.q.val() {
            self.last_byte.d.next = self.oversize.bytes.val().get_bits::<8>(0) - 1;
            self.oversized.d.next = self.carries.val()
                && (self.oversize.over.val() || self.word.val().get_value_length_unknown());
        }
        if self.hearing.val() && self.at_route.q.val() {
            self.last_byte.d.next = 255.into();
            self.oversized.d.next = false;
        }

        self.sound.next = self.addressed.q.val() && !self.oversized.q.val();
        self.released.next = self.waiting.q.val() && (self.taken.val() || !self.sound.val());
        self.comparing.d.next = self.hearing.val() && self.at_terms.q.val() && self.resume.q.val();
        self.waiting.d.next = self.comparing.q.val()
            || (self.hearing.val() && self.at_length.q.val() && self.offer.q.val())
            || (self.waiting.q.val() && !self.released.val());
        self.ready.d.next = !self.comparing.d.val() && !self.waiting.d.val();
        self.opening.d.next = self.released.val()
            || (self.hearing.val()
                && (self.data_route.val()
                    || self.pause_route.val()
                    || (self.at_length.q.val() && self.streams.q.val())));

        self.header.source.next = self.route.q.val().get_value_route_source();
        self.header.lane.next = self.route.q.val().get_value_route_lane();
        self.header.key.next = self.key.q.val();
        self.header.terms.next = self.terms.q.val();
        self.header.length.next = self.length.q.val();
        self.header.queued.next = self.queued.q.val();
        self.header.offer.next = self.offer.q.val();
        self.header.pending.next = !self.ready.q.val();
        self.header.waiting.next = self.waiting.q.val() && self.sound.val();
        self.header.opening.next = self.opening.q.val();
        self.header.streams.next = self.opening.q.val() && self.sound.val() && self.streams.q.val();
        self.header.pauses.next = self.opening.q.val() && self.sound.val() && self.pause.q.val();
        self.malformed.next = self.heard.q.val()
            && (self.misshapen.q.val()
                || !self.sound.val()
                || !(self.offer.q.val()
                    || self.resume.q.val()
                    || self.streams.q.val()
                    || self.pause.q.val()));

        // The payload. A packet that is cut short ends its message.
        if !self.at_payload.q.val() {
            self.index.d.next = 0.into();
        } else if self.hearing.val() {
            self.index.d.next = self.index.q.val() + 1;
        }
        self.valid.d.next = (self.at_payload.q.val() && self.hearing.val())
            || (!self.at_payload.q.val() && self.opening.q.val());
        self.beat_index.d.next = self.index.q.val();
        self.closes.d.next = !self.at_payload.q.val() || self.spent.val() || self.link.tlast.val();
        self.data.d.next = self.word.val();
        self.hollow.d.next = !self.at_payload.q.val();
        self.tail.d.next = 3.into();
        if self.spent.val() {
            self.tail.d.next = self.last_byte.q.val().get_bits::<2>(0);
        }
        self.last.d.next = self.closes.d.val()
            && !(self.full.q.val() && self.spent.val() && self.at_payload.q.val());

        self.beat.valid.next = self.valid.q.val();
        self.beat.index.next = self.beat_index.q.val();
        self.beat.closes.next = self.closes.q.val();
        self.payload.data.next = self.data.q.val();
        self.payload.hollow.next = self.hollow.q.val();
        self.payload.tail.next = self.tail.q.val();
        self.payload.last.next = self.last.q.val();
        self.busy.next = !self.ready.q.val() || self.valid.q.val();
    }
}
