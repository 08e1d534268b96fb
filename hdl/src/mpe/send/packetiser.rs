//! Turns the lanes' bids into packets on the request channel, round robin.
//!
//! A bid's first word is on the link two cycles later. The next bid is chosen during a packet's
//! last word, so there is no gap between packets.

use super::wires::{BidIn, FetchOut, LetterIn, TurnOut};
use crate::mpe::format::RouteWord;
use crate::mpe::ports::{Lane, Lanes};
use crate::mpe::rotation::Rotation;
use crate::mpe::{Index, PacketBytes};
use crate::prelude::*;
use crate::stream::PacketOut;

#[derive(LogicBlock, Default)]
pub(super) struct Packetiser {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) bids: Vec<BidIn>,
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
    active: Reg<Bit>,
    /// The bid that won.
    lane: Reg<Lane>,
    offers: Reg<Bit>,
    streams: Reg<Bit>,
    flows: Reg<Bit>,
    closes: Reg<Bit>,
    page: Reg<Bit>,
    started: Reg<Bit>,
    drained: Reg<Bit>,
    leaving: Reg<Bit>,
    /// The words fetched, which is one more than those sent.
    fetched: Reg<Bits<7>>,
    /// The client's last word: its index, whether it has no bytes, and whether it has been fetched.
    last_index: Reg<Index>,
    hollow: Reg<Bit>,
    passed: Reg<Bit>,
    /// Each is zero except in its own step, so that an OR chooses among them. A `length` word is
    /// the one `declared`, or the bytes `counted` in the last page.
    key: Reg<Bits<32>>,
    terms: Reg<Bits<32>>,
    declared: Reg<Bits<32>>,
    counted: Reg<PacketBytes>,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    rotation: Rotation,
    route: RouteWord,

    wanted: Signal<Local, Lanes>,
    advance: Signal<Local, Bit>,
    /// The word after this one, if any.
    to_key: Signal<Local, Bit>,
    to_terms: Signal<Local, Bit>,
    to_length: Signal<Local, Bit>,
    to_payload: Signal<Local, Bit>,
    ending: Signal<Local, Bit>,
    /// The word to fetch is the client's last, or there is none with bytes.
    at_last: Signal<Local, Bit>,
    spent: Signal<Local, Bit>,
    remote: Signal<Local, Bits<4>>,
    restart: Signal<Local, Bit>,
    new_terms: Signal<Local, Bits<32>>,
    chosen: Signal<Local, Bits<32>>,
    numbers: Vec<Parameter<Lane>>,
    kind: Kinds,
}

impl Packetiser {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            bids: vec![BidIn::default(); lanes],
            rotation: Rotation::new(lanes),
            route: RouteWord::new(),
            key: Reg::data(),
            terms: Reg::data(),
            declared: Reg::data(),
            counted: Reg::data(),
            word: Reg::data(),
            numbers: (0..lanes).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Packetiser {
    verilog_module!("mpe_packetiser", "Sends the lanes' packets, round robin.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, at_route, at_key, at_terms, at_length);
        dff_setup!(self, clock, at_payload, active, started, drained, leaving);
        dff_setup!(self, clock, lane, offers, streams, flows, closes, page);
        dff_setup!(self, clock, fetched, last_index, hollow, passed);
        dff_setup!(self, clock, key, terms, declared, counted);
        dff_setup!(self, clock, valid, word, last);
        self.link.tvalid.next = self.valid.q.val();
        self.link.tdata.next = self.word.q.val();
        self.link.tlast.next = self.last.q.val();
        self.advance.next = !self.valid.q.val() || self.link.tready.val();
        self.turn.active.next = self.active.q.val();
        self.turn.lane.next = self.lane.q.val();
        self.turn.started.next = self.started.q.val();
        self.turn.data.next = self.flows.q.val() && !self.closes.q.val();
        self.turn.last.next = self.flows.q.val() && self.closes.q.val();
        self.turn.pause.next = self.streams.q.val() && !self.flows.q.val();
        self.turn.drained.next = self.drained.q.val();
        self.turn.leaving.next = self.leaving.q.val();
        self.fetch.enable.next = self.advance.val() && self.active.q.val();
        self.fetch.lane.next = self.lane.q.val();
        self.fetch.page.next = self.page.q.val();
        self.fetch.index.next = self.fetched.q.val().get_bits::<6>(0);

        self.wanted.next = 0.into();
        for k in 0..self.bids.len() {
            self.wanted.next = self.wanted.val().replace_bit(k, self.bids[k].wanted.val());
            if k == 0 || self.lane.q.val() == self.numbers[k].val() {
                self.remote.next = self.bids[k].remote.val();
                self.restart.next = self.bids[k].restart.val();
            }
        }
        self.rotation.requests.next = self.wanted.val();
        self.rotation.previous.next = self.lane.q.val();
        self.busy.next = self.active.q.val() || self.valid.q.val();

        // Which word follows.
        self.last_index.d.next = self.letter.last_index.val();
        self.hollow.d.next = !self.letter.last_bytes.val().any();
        self.at_last.next = self.fetch.index.val() == self.last_index.q.val();
        self.spent.next = self.fetched.q.val().get_bit(6)
            || (self.closes.q.val()
                && (self.passed.q.val() || (self.at_last.val() && self.hollow.q.val())));
        self.to_key.next = self.at_route.q.val() && self.offers.q.val();
        self.to_terms.next = self.at_key.q.val()
            || (self.at_route.q.val() && !self.offers.q.val() && !self.streams.q.val());
        self.to_length.next = (self.at_terms.q.val() && self.offers.q.val())
            || (self.at_route.q.val() && self.turn.last.val());
        self.to_payload.next = (self.at_route.q.val() && self.turn.data.val())
            || (!self.spent.val()
                && (self.at_payload.q.val() || (self.at_length.q.val() && self.closes.q.val())));
        self.ending.next = !(self.to_key.val()
            || self.to_terms.val()
            || self.to_length.val()
            || self.to_payload.val());

        // The words.
        self.route.destination.next = self.letter.peer.val();
        self.route.source.next = self.rank.val();
        self.route.lane.next = bit_cast::<4, 3>(self.lane.q.val());
        if self.streams.q.val() {
            self.route.lane.next = self.remote.val();
        }
        self.route.kind.next = self.kind.resume.val();
        if self.offers.q.val() {
            self.route.kind.next = self.kind.offer.val();
        } else if self.turn.data.val() {
            self.route.kind.next = self.kind.data.val();
        } else if self.turn.last.val() {
            self.route.kind.next = self.kind.last.val();
        } else if self.turn.pause.val() {
            self.route.kind.next = self.kind.pause.val();
        }
        self.new_terms.next = 0.into();
        self.new_terms
            .next
            .set_value_terms_handle(self.letter.handle.val());
        if self.offers.q.val() {
            self.new_terms
                .next
                .set_value_terms_eager(self.closes.q.val());
            self.new_terms
                .next
                .set_value_terms_synchronous(self.letter.synchronous.val());
            self.new_terms
                .next
                .set_value_terms_restart(self.restart.val());
        }
        self.chosen.next = self.key.q.val()
            | self.terms.q.val()
            | self.declared.q.val()
            | bit_cast::<32, 9>(self.counted.q.val());
        if self.at_route.q.val() {
            self.chosen.next = self.chosen.val() | self.route.word.val();
        }
        if self.at_payload.q.val() {
            self.chosen.next = self.chosen.val() | self.letter.payload.val();
        }

        self.started.d.next = self.advance.val() && self.ending.val() && self.wanted.val().any();
        self.drained.d.next =
            self.advance.val() && self.turn.data.val() && self.fetch.index.val() == 32;
        self.leaving.d.next = (self.drained.q.val() || self.leaving.q.val())
            && !(self.advance.val() && self.ending.val());
        if self.advance.val() {
            self.valid.d.next = self.active.q.val();
            self.word.d.next = self.chosen.val();
            self.last.d.next = self.ending.val();
            self.active.d.next = !self.ending.val() || self.wanted.val().any();
            self.at_route.d.next = self.started.d.val();
            self.at_key.d.next = self.to_key.val();
            self.at_terms.d.next = self.to_terms.val();
            self.at_length.d.next = self.to_length.val();
            self.at_payload.d.next = self.to_payload.val();
            self.key.d.next = 0.into();
            self.terms.d.next = 0.into();
            self.declared.d.next = 0.into();
            self.counted.d.next = 0.into();
            self.fetched.d.next = 0.into();
            self.passed.d.next = self.to_payload.val() && self.at_last.val();
            if self.to_key.val() {
                self.key.d.next = self.letter.key.val();
            }
            if self.to_terms.val() {
                self.terms.d.next = self.new_terms.val();
            }
            if self.to_length.val() && !self.closes.q.val() {
                self.declared.d.next = self.letter.length.val();
            }
            if self.to_length.val() && self.closes.q.val() {
                self.counted.d.next = (bit_cast::<9, 6>(self.letter.last_index.val()) << 2)
                    + bit_cast::<9, 3>(self.letter.last_bytes.val());
            }
            if self.to_payload.val() {
                self.fetched.d.next = self.fetched.q.val() + 1;
            }
        }
        if self.advance.val() && self.ending.val() {
            self.lane.d.next = self.rotation.winner.val();
            for k in 0..self.bids.len() {
                if k == 0 || self.rotation.winner.val() == self.numbers[k].val() {
                    self.offers.d.next = self.bids[k].offers.val();
                    self.streams.d.next = self.bids[k].streams.val();
                    self.flows.d.next = self.bids[k].flows.val();
                    self.closes.d.next = self.bids[k].closes.val();
                    self.page.d.next = self.bids[k].page.val();
                }
            }
        }
    }
}
