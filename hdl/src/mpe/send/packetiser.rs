//! Turns the lanes' bids into packets on the request channel, the longest unserved first.
//!
//! A bid's first word is on the link two cycles later. The next bid is chosen during a packet's
//! last word, so there is no gap between packets.

use super::docket::Docket;
use super::wires::{BidIn, FetchOut, LetterIn, TurnOut};
use crate::mpe::age::AgeOrder;
use crate::mpe::ports::{Lane, Lanes, MAX_LANES};
use crate::mpe::{PartialBytes, Position};
use crate::prelude::*;
use crate::stream::PacketOut;

#[derive(LogicBlock, Default)]
pub(super) struct Packetiser {
    pub(super) clock: Signal<In, Domain>,
    pub(super) bids: Vec<BidIn>,
    pub(super) free: Signal<In, Lanes>,
    /// The lane that it serves, if any.
    pub(super) served: Signal<Out, Lanes>,
    pub(super) turn: TurnOut,
    pub(super) fetch: FetchOut,
    pub(super) letter: LetterIn,
    pub(super) link: PacketOut,
    pub(super) busy: Signal<Out, Bit>,

    /// The word that goes to the output register next, if any.
    at_route: Reg<Bit>,
    at_key: Reg<Bit>,
    at_terms: Reg<Bit>,
    at_length: Reg<Bit>,
    at_payload: Reg<Bit>,
    order: AgeOrder<MAX_LANES>,
    dockets: Vec<Docket>,
    lane: Reg<Lane>,
    started: Reg<Bit>,
    drained: Reg<Bit>,
    leaving: Reg<Bit>,
    /// The words fetched, which is one more than those sent.
    fetched: Reg<Bits<7>>,
    /// In the last page: the full words, whether that is all, and whether one more has been fetched.
    full_words: Reg<Bits<7>>,
    even: Reg<Bit>,
    passed: Reg<Bit>,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,

    wanted: Signal<Local, Lanes>,
    /// The bid that won.
    offers: Signal<Local, Bit>,
    streams: Signal<Local, Bit>,
    flows: Signal<Local, Bit>,
    restart: Signal<Local, Bit>,
    remote: Signal<Local, Bits<4>>,
    page: Signal<Local, Bit>,
    has_page: Signal<Local, Bit>,
    ended: Signal<Local, Bit>,
    position: Signal<Local, Position>,
    partial: Signal<Local, PartialBytes>,
    /// Its page ends the message.
    closes: Signal<Local, Bit>,
    advance: Signal<Local, Bit>,
    choosing: Signal<Local, Bit>,
    /// The word after this one, if any.
    to_key: Signal<Local, Bit>,
    to_terms: Signal<Local, Bit>,
    to_length: Signal<Local, Bit>,
    to_payload: Signal<Local, Bit>,
    ending: Signal<Local, Bit>,
    at_end: Signal<Local, Bit>,
    spent: Signal<Local, Bit>,
    /// The `length` word gives the bytes in the page, not those declared.
    counting: Signal<Local, Bit>,
    /// The fields that the outbox does not keep.
    fields: Signal<Local, Bits<32>>,
    stored: Signal<Local, Bits<32>>,
    kind: Kinds,
}

impl Packetiser {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            bids: vec![BidIn::default(); lanes],
            order: AgeOrder::new(lanes),
            dockets: (0..lanes).map(|_| Docket::default()).collect(),
            word: Reg::data(),
            ..Self::default()
        }
    }
}

impl Logic for Packetiser {
    verilog_module!("mpe_packetiser", "Sends the lanes' packets in turn.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, at_route, at_key, at_terms, at_length);
        dff_setup!(self, clock, at_payload, lane, started, drained, leaving);
        dff_setup!(self, clock, fetched, full_words, even, passed);
        dff_setup!(self, clock, valid, word, last);
        clock!(self, clock, order);
        self.wanted.next = 0.into();
        self.served.next = 0.into();
        self.offers.next = false;
        self.streams.next = false;
        self.flows.next = false;
        self.restart.next = false;
        self.remote.next = 0.into();
        self.page.next = false;
        self.has_page.next = false;
        self.ended.next = false;
        self.position.next = 0.into();
        self.partial.next = 0.into();
        for k in 0..self.bids.len() {
            self.wanted.next = self.wanted.val().replace_bit(k, self.bids[k].wanted.val());
            self.served.next = self
                .served
                .val()
                .replace_bit(k, self.dockets[k].kept.wanted.val());
            self.offers.next = self.offers.val() | self.dockets[k].kept.offers.val();
            self.streams.next = self.streams.val() | self.dockets[k].kept.streams.val();
            self.flows.next = self.flows.val() | self.dockets[k].kept.flows.val();
            self.restart.next = self.restart.val() | self.dockets[k].kept.restart.val();
            self.remote.next = self.remote.val() | self.dockets[k].kept.remote.val();
            self.page.next = self.page.val() | self.dockets[k].kept.page.val();
            self.has_page.next = self.has_page.val() | self.dockets[k].kept.has_page.val();
            self.ended.next = self.ended.val() | self.dockets[k].kept.ended.val();
            self.position.next = self.position.val() | self.dockets[k].kept.position.val();
            self.partial.next = self.partial.val() | self.dockets[k].kept.partial.val();
        }
        self.closes.next = self.ended.val() && !self.has_page.val();
        self.turn.started.next = self.started.q.val();
        self.turn.data.next = self.flows.val() && self.has_page.val();
        self.turn.last.next = self.flows.val() && !self.has_page.val();
        self.turn.pause.next = self.streams.val() && !self.flows.val();
        self.turn.drained.next = self.drained.q.val();
        self.turn.leaving.next = self.leaving.q.val();

        // Which word follows.
        self.full_words.d.next = self
            .position
            .val()
            .replace_bit(6, self.position.val().get_bit(6) != self.page.val());
        self.even.d.next = !self.partial.val().any();
        self.at_end.next = self.fetched.q.val() == self.full_words.q.val();
        self.spent.next = self.fetched.q.val().get_bit(6)
            || (!self.has_page.val()
                && (self.passed.q.val() || (self.at_end.val() && self.even.q.val())));
        self.to_key.next = self.at_route.q.val() && self.offers.val();
        self.to_terms.next = self.at_key.q.val()
            || (self.at_route.q.val() && !self.offers.val() && !self.streams.val());
        self.to_length.next = (self.at_terms.q.val() && self.offers.val())
            || (self.at_route.q.val() && self.turn.last.val());
        self.counting.next = self.at_length.q.val() && self.closes.val();
        self.to_payload.next = (self.at_route.q.val() && self.turn.data.val())
            || (!self.spent.val() && (self.at_payload.q.val() || self.counting.val()));
        self.ending.next = !(self.to_key.val()
            || self.to_terms.val()
            || self.to_length.val()
            || self.to_payload.val());

        // This word.
        self.advance.next = !self.valid.q.val() || self.link.tready.val();
        self.fetch.enable.next = self.advance.val();
        self.fetch.lane.next = self.lane.q.val();
        self.fetch.position.next = self.fetched.q.val().replace_bit(6, self.page.val());
        self.fetch.part.next = bits::<2>(0)
            .replace_bit(0, self.at_key.q.val() || self.at_length.q.val())
            .replace_bit(1, self.at_terms.q.val() || self.at_length.q.val());
        self.stored.next = self.letter.header.val();
        self.fields.next = 0.into();
        if self.at_route.q.val() {
            self.fields
                .next
                .set_value_route_lane(bit_cast::<4, 3>(self.lane.q.val()));
            if self.streams.val() {
                self.fields.next.set_value_route_lane(self.remote.val());
            }
            if self.offers.val() {
                self.fields.next.set_value_route_kind(self.kind.offer.val());
            } else if self.turn.data.val() {
                self.fields.next.set_value_route_kind(self.kind.data.val());
            } else if self.turn.last.val() {
                self.fields.next.set_value_route_kind(self.kind.last.val());
            } else if self.turn.pause.val() {
                self.fields.next.set_value_route_kind(self.kind.pause.val());
            } else {
                self.fields
                    .next
                    .set_value_route_kind(self.kind.resume.val());
            }
        }
        if self.at_terms.q.val() && self.offers.val() {
            self.fields.next.set_value_terms_eager(self.closes.val());
            self.fields.next.set_value_terms_restart(self.restart.val());
        } else if self.at_terms.q.val() {
            self.stored.next.set_value_terms_synchronous(false);
        }
        if self.at_payload.q.val() {
            self.stored.next = self.letter.payload.val();
        }
        if self.counting.val() {
            self.stored.next = (bit_cast::<32, 7>(self.full_words.q.val()) << 2)
                | bit_cast::<32, 2>(self.partial.val());
        }
        self.link.tvalid.next = self.valid.q.val();
        self.link.tdata.next = self.word.q.val();
        self.link.tlast.next = self.last.q.val();
        self.busy.next = self.served.val().any() || self.valid.q.val();

        // The next packet. A lane that is served, or free, goes to the back of the queue.
        self.choosing.next = self.advance.val() && self.ending.val();
        self.order.among.next = self.wanted.val();
        self.order.entrant.next = self.served.val() | self.free.val();
        for k in 0..self.bids.len() {
            self.dockets[k].clock.next = self.clock.val();
            self.dockets[k].choosing.next = self.choosing.val();
            self.dockets[k].wins.next = self.order.oldest.val().get_bit(k);
            BidIn::link(&mut self.bids[k], &mut self.dockets[k].bid);
        }
        if self.choosing.val() {
            self.lane.d.next = self.order.number.val().get_bits::<3>(0);
        }
        self.started.d.next = self.choosing.val() && self.wanted.val().any();
        self.drained.d.next = self.advance.val()
            && self.turn.data.val()
            && self.fetched.q.val().get_bits::<6>(0) == 32;
        self.leaving.d.next =
            (self.drained.q.val() || self.leaving.q.val()) && !self.choosing.val();
        if self.advance.val() {
            self.valid.d.next = self.served.val().any();
            self.word.d.next = self.stored.val() | self.fields.val();
            self.last.d.next = self.ending.val();
            self.at_route.d.next = self.started.d.val();
            self.at_key.d.next = self.to_key.val();
            self.at_terms.d.next = self.to_terms.val();
            self.at_length.d.next = self.to_length.val();
            self.at_payload.d.next = self.to_payload.val();
            self.passed.d.next = self.at_end.val() && self.to_payload.val();
            self.fetched.d.next = 0.into();
            if self.to_payload.val() {
                self.fetched.d.next = self.fetched.q.val() + 1;
            }
        }
    }
}
