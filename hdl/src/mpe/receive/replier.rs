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

    /// The message's handle, then its source.
    senders: LutRam<26, 3>,
    /// The sender's lane that the latest `Go` went to.
    remotes: LutRam<4, 3>,
    turn: Reg<Lane>,
    valid: Reg<Bit>,
    word: Reg<Bits<32>>,
    last: Reg<Bit>,
    /// A second word has no bits above a handle's.
    argument: Reg<Bits<16>>,
    rotation: Rotation,
    route: RouteWord,

    owing: Signal<Local, Lanes>,
    second: Signal<Local, Bits<32>>,
    argued: Signal<Local, Bit>,
    window: Parameter<Bits<4>>,
    kind: Kinds,
}

impl Replier {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            senders: LutRam::new(lanes),
            remotes: LutRam::new(lanes),
            word: Reg::data(),
            argument: Reg::data(),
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
        dff_setup!(self, clock, turn, valid, word, last, argument);
        clock!(self, clock, senders, remotes);
        self.senders.write_enable.next = self.verdict.begins.val() || self.verdict.binds.val();
        self.senders.write_address.next = self.verdict.lane.val();
        self.senders.write_data.next =
            bit_cast::<26, 16>(self.pattern.key.val().get_value_ticket_handle())
                | (bit_cast::<26, 10>(self.pattern.peer.val()) << 16);
        self.remotes.write_enable.next = self.answer.valid.val() && self.answer.go.val();
        self.remotes.write_address.next = self.verdict.lane.val();
        self.remotes.write_data.next = self.header.lane.val();
        self.remotes.read_address.next = self.turn.q.val();
        self.senders.read_address.next = self.turn.q.val();

        self.owing.next = self.wakes.val() | self.grants.val();
        self.rotation.requests.next = self.owing.val();
        self.rotation.previous.next = self.turn.q.val();
        self.ready.next = !self.valid.q.val();
        self.lane.next = self.turn.q.val();
        self.replied.next = self.owing.val().get_bit(self.turn.q.val().index())
            && self.ready.val()
            && !self.header.waiting.val()
            && !self.answer.valid.val()
            && !self.retry.val();
        if !self.owing.val().get_bit(self.turn.q.val().index()) && self.owing.val().any() {
            self.turn.d.next = self.rotation.winner.val();
        }
        self.busy.next = self.valid.q.val() || self.owing.val().any();

        self.route.source.next = self.rank.val();
        self.route.destination.next = self.senders.read_data.val().get_bits::<10>(16);
        if self.answer.valid.val() || self.retry.val() {
            self.route.destination.next = self.addressee.val();
        }
        self.route.lane.next = 0.into();
        self.second.next = 0.into();
        self.argued.next = false;
        if self.answer.valid.val() {
            self.route.lane.next = self.header.lane.val();
            self.route.kind.next = self.answer.kind.val();
            self.second
                .next
                .set_value_window_lane(bit_cast::<4, 3>(self.verdict.lane.val()));
            self.second.next.set_value_window_packets(self.window.val());
            self.argued.next = self.answer.go.val();
        } else {
            self.second
                .next
                .set_value_terms_handle(self.senders.read_data.val().get_bits::<16>(0));
            if self.retry.val() {
                self.route.kind.next = self.kind.retry.val();
            } else if self.wakes.val().get_bit(self.turn.q.val().index()) {
                self.route.kind.next = self.kind.wake.val();
                self.argued.next = true;
            } else {
                self.route.lane.next = self.remotes.read_data.val();
                self.route.kind.next = self.kind.grant.val();
            }
        }

        if !self.valid.q.val() {
            self.valid.d.next = self.answer.valid.val() || self.retry.val() || self.replied.val();
            self.word.d.next = self.route.word.val();
            self.last.d.next = !self.argued.val();
            self.argument.d.next = self.second.val().get_bits::<16>(0);
        } else if self.link.tready.val() {
            self.valid.d.next = !self.last.q.val();
            self.word.d.next = bit_cast::<32, 16>(self.argument.q.val());
            self.last.d.next = true;
        }
        self.link.tvalid.next = self.valid.q.val();
        self.link.tdata.next = self.word.q.val();
        self.link.tlast.next = self.last.q.val();
    }
}
