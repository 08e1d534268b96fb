//! Sends the replies, in the order in which they are decided.
//!
//! It holds one packet. The matcher and the table of sources never want it together, and both go
//! before the wakes and grants of the lanes.

use super::wires::{AnswerIn, HeaderIn, PatternIn, VerdictIn};
use crate::mpe::LANE_PAGES;
use crate::mpe::format::RouteWord;
use crate::mpe::ports::{Lane, Lanes};
use crate::mpe::rotation::Rotation;
use crate::prelude::*;
use crate::stream::PacketOut;

#[derive(LogicBlock, Default)]
pub(super) struct Replier {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) link: PacketOut,
    /// It can take a `retry` now. While a header waits, it can take its `answer` in the next cycle.
    pub(super) ready: Signal<Out, Bit>,
    pub(super) header: HeaderIn,
    pub(super) answer: AnswerIn,
    pub(super) retry: Signal<In, Bit>,
    /// The rank that an answer or a retry is for.
    pub(super) addressee: Signal<In, Bits<10>>,
    /// From these it learns each lane's sender.
    pub(super) pattern: PatternIn,
    pub(super) verdict: VerdictIn,
    pub(super) wakes: Signal<In, Lanes>,
    pub(super) grants: Signal<In, Lanes>,
    /// It takes the wake or grant of `lane`.
    pub(super) replied: Signal<Out, Bit>,
    pub(super) lane: Signal<Out, Lane>,
    pub(super) busy: Signal<Out, Bit>,

    /// For each lane, its message's source and then its handle, written in successive cycles.
    senders: LutRam<16, 4>,
    noted: Reg<Bit>,
    /// The sender's lane that the latest `Go` went to.
    remotes: LutRam<4, 3>,
    turn: Reg<Lane>,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    /// The packet is a `Wake`, or else a second word would be a `Go`'s, for this lane.
    waking: Reg<Bit>,
    going: Reg<Lane>,
    rotation: Rotation,
    route: RouteWord,

    owing: Signal<Local, Lanes>,
    second: Signal<Local, Bits<32>>,
    noting: Signal<Local, Bit>,
    /// The packet is the matcher's or a retry, not a lane's.
    urgent: Signal<Local, Bit>,
    window: Parameter<Bits<4>>,
    kind: Kinds,
}

impl Replier {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            senders: LutRam::new(2 * lanes),
            remotes: LutRam::new(lanes),
            word: Reg::data(),
            rotation: Rotation::new(lanes),
            route: RouteWord::new(),
            window: Parameter::of(LANE_PAGES),
            ..Self::default()
        }
    }
}

impl Logic for Replier {
    verilog_module!("mpe_replier", "Sends the replies.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, noted, turn, valid, word, last, waking, going);
        clock!(self, clock, senders, remotes);
        self.noting.next = self.verdict.begins.val() || self.verdict.binds.val();
        self.noted.d.next = self.noting.val();
        self.senders.write_enable.next = self.noting.val() || self.noted.q.val();
        self.senders.write_address.next =
            (bit_cast::<4, 3>(self.verdict.lane.val()) << 1).replace_bit(0, !self.noting.val());
        self.senders.write_data.next = self.pattern.key.val().get_value_ticket_handle();
        if self.noting.val() {
            // Nothing reads the bits above a rank's.
            self.senders.write_data.next = (self.pattern.key.val().get_value_ticket_handle()
                & 0xFC00)
                | bit_cast::<16, 10>(self.pattern.peer.val());
        }
        self.remotes.write_enable.next = self.answer.valid.val() && self.answer.go.val();
        self.remotes.write_address.next = self.verdict.lane.val();
        self.remotes.write_data.next = self.header.lane.val();
        self.remotes.read_address.next = self.turn.q.val();
        self.senders.read_address.next =
            (bit_cast::<4, 3>(self.turn.q.val()) << 1).replace_bit(0, self.valid.q.val());

        self.owing.next = self.wakes.val() | self.grants.val();
        self.rotation.requests.next = self.owing.val();
        self.rotation.previous.next = self.turn.q.val();
        self.ready.next = !self.valid.q.val();
        self.lane.next = self.turn.q.val();
        self.urgent.next = self.answer.valid.val() || self.retry.val();
        self.replied.next = self.owing.val().get_bit(self.turn.q.val().index())
            && self.ready.val()
            && !self.header.waiting.val()
            && !self.urgent.val();
        if self.ready.val()
            && self.owing.val().any()
            && !self.owing.val().get_bit(self.turn.q.val().index())
        {
            self.turn.d.next = self.rotation.winner.val();
        }
        self.busy.next = self.valid.q.val() || self.owing.val().any();

        self.route.source.next = self.rank.val();
        self.route.destination.next = self.senders.read_data.val().get_bits::<10>(0);
        if self.urgent.val() {
            self.route.destination.next = self.addressee.val();
        }
        self.route.lane.next = 0.into();
        if self.answer.valid.val() {
            self.route.lane.next = self.header.lane.val();
            self.route.kind.next = self.answer.kind.val();
        } else if self.retry.val() {
            self.route.kind.next = self.kind.retry.val();
        } else if self.wakes.val().get_bit(self.turn.q.val().index()) {
            self.route.kind.next = self.kind.wake.val();
        } else {
            self.route.lane.next = self.remotes.read_data.val();
            self.route.kind.next = self.kind.grant.val();
        }
        self.second.next = 0.into();
        if self.waking.q.val() {
            self.second
                .next
                .set_value_terms_handle(self.senders.read_data.val());
        } else {
            self.second
                .next
                .set_value_window_lane(bit_cast::<4, 3>(self.going.q.val()));
            self.second.next.set_value_window_packets(self.window.val());
        }

        if self.ready.val() {
            self.valid.d.next = self.urgent.val() || self.replied.val();
            self.word.d.next = self.route.word.val();
            self.waking.d.next =
                !self.urgent.val() && self.wakes.val().get_bit(self.turn.q.val().index());
            self.going.d.next = self.verdict.lane.val();
            self.last.d.next =
                !(self.waking.d.val() || (self.answer.valid.val() && self.answer.go.val()));
        } else if self.link.tready.val() {
            self.valid.d.next = !self.last.q.val();
            self.word.d.next = self.second.val();
            self.last.d.next = true;
        }
        self.link.tvalid.next = self.valid.q.val();
        self.link.tdata.next = self.word.q.val();
        self.link.tlast.next = self.last.q.val();
    }
}
