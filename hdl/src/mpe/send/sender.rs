//! Joins the send lanes to the blocks that they share, and orders their offers.

use super::lane::SendLane;
use super::outbox::Outbox;
use super::packetiser::Packetiser;
use super::replies::ReplyParser;
use super::reporter::Reporter;
use super::wires::{
    BidOut, CursorOut, EndingOut, FetchOut, IntakeOut, LetterOut, ReplyOut, TurnOut,
};
use crate::mpe::age::AgeOrder;
use crate::mpe::ports::{Lane, Lanes, MAX_LANES, SendCommandIn, SendDataIn, SendStatusOut};
use crate::prelude::*;
use crate::stream::{PacketIn, PacketOut};

/// The ports that face the client are those of [`MpeServer`](crate::mpe::ports::MpeServer).
#[derive(LogicBlock, Default)]
pub(crate) struct Sender {
    pub(crate) clock: Signal<In, Domain>,
    pub(crate) rank: Signal<In, Bits<10>>,
    pub(crate) ranks: Signal<In, Bits<11>>,
    pub(crate) requests: PacketOut,
    pub(crate) replies: PacketIn,
    pub(crate) command: SendCommandIn,
    pub(crate) data: SendDataIn,
    pub(crate) status: SendStatusOut,
    pub(crate) room: Signal<Out, Lanes>,
    pub(crate) drained: Signal<Out, Lanes>,
    pub(crate) spill: Signal<In, Bit>,
    pub(crate) settled: Signal<Out, Bit>,
    pub(crate) notice_wake: Signal<Out, Bit>,
    pub(crate) notice_retry: Signal<Out, Bit>,
    pub(crate) notice_subject: Signal<Out, Bits<16>>,
    pub(crate) malformed: Signal<Out, Bit>,
    pub(crate) busy: Signal<Out, Bit>,

    outbox: Outbox,
    lanes: Vec<SendLane>,
    packetiser: Packetiser,
    parser: ReplyParser,
    offer_order: AgeOrder<MAX_LANES>,
    reporter: Reporter,
    /// Counts while some lane is timing, and ticks when it wraps.
    timer: Reg<Bits<8>>,
    tick: Reg<Bit>,
    any_offered: Reg<Bit>,
    unheard_wake: Reg<Bit>,
    retried: Reg<Bit>,
    subject: Reg<Bits<16>>,

    starting: Signal<Local, Lanes>,
    free: Signal<Local, Lanes>,
    fresh: Signal<Local, Lanes>,
    retriable: Signal<Local, Bit>,
    unanswered: Signal<Local, Bit>,
    timing: Signal<Local, Bit>,
    numbers: Vec<Parameter<Lane>>,
}

impl Sender {
    pub(crate) fn new(lanes: usize) -> Self {
        Self {
            outbox: Outbox::new(lanes),
            lanes: (0..lanes).map(|_| SendLane::default()).collect(),
            packetiser: Packetiser::new(lanes),
            parser: ReplyParser::new(),
            offer_order: AgeOrder::new(lanes),
            reporter: Reporter::new(lanes),
            numbers: (0..lanes).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Sender {
    verilog_module!("mpe_sender", "The MPE's sending half.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, timer, tick, any_offered);
        dff_setup!(self, clock, unheard_wake, retried, subject);
        clock!(self, clock, outbox, packetiser, parser, reporter);
        clock!(self, clock, offer_order);
        self.outbox.rank.next = self.rank.val();
        self.outbox.ranks.next = self.ranks.val();
        SendCommandIn::link(&mut self.command, &mut self.outbox.command);
        SendDataIn::link(&mut self.data, &mut self.outbox.data);
        FetchOut::join(&mut self.packetiser.fetch, &mut self.outbox.fetch);
        LetterOut::join(&mut self.outbox.letter, &mut self.packetiser.letter);
        PacketOut::link(&mut self.requests, &mut self.packetiser.link);
        self.parser.rank.next = self.rank.val();
        self.parser.ranks.next = self.ranks.val();
        PacketIn::link(&mut self.replies, &mut self.parser.link);
        self.malformed.next = self.parser.malformed.val();

        SendStatusOut::link(&mut self.status, &mut self.reporter.status);
        self.unheard_wake.d.next = self.parser.reply.wake.val();
        self.retried.d.next = self.parser.reply.retry.val();
        self.subject.d.next = self.parser.subject.val();
        self.notice_wake.next = self.unheard_wake.q.val();
        self.notice_retry.next = self.retried.q.val();
        self.notice_subject.next = self.subject.q.val();

        self.room.next = 0.into();
        self.drained.next = 0.into();
        self.starting.next = 0.into();
        self.fresh.next = 0.into();
        self.retriable.next = false;
        self.free.next = 0.into();
        self.unanswered.next = false;
        self.timing.next = false;
        self.settled.next = true;
        self.busy.next =
            self.packetiser.busy.val() || self.reporter.busy.val() || self.outbox.busy.val();
        for k in 0..self.lanes.len() {
            self.room.next = self.room.val().replace_bit(k, self.lanes[k].room.val());
            self.starting.next = self
                .starting
                .val()
                .replace_bit(k, self.lanes[k].starting.val());
            self.fresh.next = self
                .fresh
                .val()
                .replace_bit(k, self.lanes[k].bid.offers.val());
            self.retriable.next = self.retriable.val() || self.lanes[k].retriable.val();
            self.free.next = self
                .free
                .val()
                .replace_bit(k, self.lanes[k].cursor.free.val());
            self.unanswered.next = self.unanswered.val() || self.lanes[k].unanswered.val();
            self.timing.next = self.timing.val() || self.lanes[k].timing.val();
            self.settled.next = self.settled.val() && !self.lanes[k].unsettled.val();
            self.busy.next = self.busy.val() || self.lanes[k].spilling.val();
            if self.lanes[k].wakes.val() {
                self.unheard_wake.d.next = false;
            }
            self.drained.next = self.drained.val().replace_bit(
                k,
                self.packetiser.served.val().get_bit(k) && self.packetiser.turn.drained.val(),
            );
        }

        self.packetiser.free.next = self.free.val();
        self.offer_order.entrant.next = self.starting.val();
        self.offer_order.among.next = self.fresh.val();
        self.any_offered.d.next = self.unanswered.val();
        for k in 0..self.lanes.len() {
            self.lanes[k].clock.next = self.clock.val();
            self.lanes[k].number.next = self.numbers[k].val();
            IntakeOut::join(&mut self.outbox.intake, &mut self.lanes[k].intake);
            CursorOut::join(&mut self.lanes[k].cursor, &mut self.outbox.cursors[k]);
            BidOut::join(&mut self.lanes[k].bid, &mut self.packetiser.bids[k]);
            EndingOut::join(&mut self.lanes[k].ending, &mut self.reporter.endings[k]);
            self.lanes[k].served.next = self.packetiser.served.val().get_bit(k);
            TurnOut::join(&mut self.packetiser.turn, &mut self.lanes[k].turn);
            ReplyOut::join(&mut self.parser.reply, &mut self.lanes[k].reply);
            self.lanes[k].preceded.next = self.parser.retry_near.val()
                || (self.free.val().get_bit(k) && self.fresh.val().any())
                || (!self.free.val().get_bit(k) && self.offer_order.beaten.val().get_bit(k));
            self.lanes[k].any_offered.next = self.any_offered.q.val();
            self.lanes[k].any_retriable.next = self.retriable.val();
            self.lanes[k].spill.next = self.spill.val();
            self.lanes[k].tick.next = self.tick.q.val();
            self.lanes[k].retire.next = self.reporter.status.tvalid.val()
                && self.status.tready.val()
                && self.reporter.status.lane.val() == self.numbers[k].val();
        }

        self.tick.d.next = self.timing.val() && self.timer.q.val().all();
        if self.timing.val() {
            self.busy.next = true;
            self.timer.d.next = self.timer.q.val() + 1;
        }
    }
}
