//! Joins the send lanes to the blocks that they share, orders their offers, and reports their ends.

use super::lane::SendLane;
use super::outbox::Outbox;
use super::packetiser::Packetiser;
use super::replies::ReplyParser;
use super::wires::{BidOut, CursorOut, FetchOut, IntakeOut, LetterOut, ReplyOut, TurnOut};
use crate::mpe::age::AgeOrder;
use crate::mpe::ports::{Lane, Lanes, MAX_LANES, SendCommandIn, SendDataIn, SendStatusOut};
use crate::mpe::rotation::Rotation;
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
    retry_order: AgeOrder<MAX_LANES>,
    rotation: Rotation,
    /// Counts while some lane is timing, and ticks when it wraps.
    timer: Reg<Bits<8>>,
    tick: Reg<Bit>,
    reporting: Reg<Bit>,
    reporter: Reg<Lane>,
    unheard_wake: Reg<Bit>,
    retried: Reg<Bit>,
    subject: Reg<Bits<16>>,

    starting: Signal<Local, Lanes>,
    fresh: Signal<Local, Lanes>,
    retriable: Signal<Local, Lanes>,
    finished: Signal<Local, Lanes>,
    any_offered: Signal<Local, Bit>,
    timing: Signal<Local, Bit>,
    retiring: Signal<Local, Bit>,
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
            retry_order: AgeOrder::new(lanes),
            rotation: Rotation::new(lanes),
            numbers: (0..lanes).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Sender {
    verilog_module!("mpe_sender", "The MPE's sending half.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            timer,
            tick,
            reporting,
            reporter,
            unheard_wake,
            retried,
            subject
        );
        clock!(
            self,
            clock,
            outbox,
            packetiser,
            parser,
            offer_order,
            retry_order
        );
        self.outbox.ranks.next = self.ranks.val();
        SendCommandIn::link(&mut self.command, &mut self.outbox.command);
        SendDataIn::link(&mut self.data, &mut self.outbox.data);
        self.packetiser.rank.next = self.rank.val();
        FetchOut::join(&mut self.packetiser.fetch, &mut self.outbox.fetch);
        LetterOut::join(&mut self.outbox.letter, &mut self.packetiser.letter);
        PacketOut::link(&mut self.requests, &mut self.packetiser.link);
        self.parser.rank.next = self.rank.val();
        self.parser.ranks.next = self.ranks.val();
        PacketIn::link(&mut self.replies, &mut self.parser.link);
        self.malformed.next = self.parser.malformed.val();

        self.status.tvalid.next = self.reporting.q.val();
        self.status.lane.next = self.reporter.q.val();
        self.status.outcome.next = self.lanes[0].outcome.val();
        self.retiring.next = self.reporting.q.val() && self.status.tready.val();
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
        self.retriable.next = 0.into();
        self.finished.next = 0.into();
        self.any_offered.next = false;
        self.timing.next = false;
        self.settled.next = true;
        self.busy.next = self.packetiser.busy.val()
            || self.retiring.val()
            || (self.data.tvalid.val() && self.outbox.data.tready.val());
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
            self.retriable.next = self
                .retriable
                .val()
                .replace_bit(k, self.lanes[k].retriable.val());
            self.finished.next = self
                .finished
                .val()
                .replace_bit(k, self.lanes[k].finished.val());
            self.any_offered.next = self.any_offered.val() || self.lanes[k].unanswered.val();
            self.timing.next = self.timing.val() || self.lanes[k].timing.val();
            self.settled.next = self.settled.val() && !self.lanes[k].unsettled.val();
            self.busy.next =
                self.busy.val() || self.lanes[k].spilling.val() || self.lanes[k].starting.val();
            if self.lanes[k].wakes.val() {
                self.unheard_wake.d.next = false;
            }
            if self.reporter.q.val() == self.numbers[k].val() {
                self.status.outcome.next = self.lanes[k].outcome.val();
            }
            if self.packetiser.turn.lane.val() == self.numbers[k].val() {
                self.drained.next = self
                    .drained
                    .val()
                    .replace_bit(k, self.packetiser.turn.drained.val());
            }
        }

        self.offer_order.entrant.next = self.starting.val();
        self.offer_order.among.next = self.fresh.val();
        self.retry_order.entrant.next = self.starting.val();
        self.retry_order.among.next = self.retriable.val();
        for k in 0..self.lanes.len() {
            self.lanes[k].clock.next = self.clock.val();
            self.lanes[k].number.next = self.numbers[k].val();
            IntakeOut::join(&mut self.outbox.intake, &mut self.lanes[k].intake);
            CursorOut::join(&mut self.lanes[k].cursor, &mut self.outbox.cursors[k]);
            BidOut::join(&mut self.lanes[k].bid, &mut self.packetiser.bids[k]);
            TurnOut::join(&mut self.packetiser.turn, &mut self.lanes[k].turn);
            ReplyOut::join(&mut self.parser.reply, &mut self.lanes[k].reply);
            // An offer that began as a `Retry` was told would count as neither fresh nor offered.
            self.lanes[k].may_offer.next =
                self.offer_order.oldest.val().get_bit(k) && !self.parser.retry_near.val();
            self.lanes[k].any_offered.next = self.any_offered.val();
            self.lanes[k].leads.next = self.retry_order.oldest.val().get_bit(k);
            self.lanes[k].spill.next = self.spill.val();
            self.lanes[k].tick.next = self.tick.q.val();
            self.lanes[k].retire.next =
                self.retiring.val() && self.reporter.q.val() == self.numbers[k].val();
        }

        self.tick.d.next = self.timing.val() && self.timer.q.val().all();
        if self.timing.val() {
            self.busy.next = true;
            self.timer.d.next = self.timer.q.val() + 1;
        }

        self.rotation.requests.next = self.finished.val();
        self.rotation.previous.next = self.reporter.q.val();
        if self.retiring.val() {
            self.reporting.d.next = false;
        } else if !self.reporting.q.val() && self.finished.val().any() {
            self.reporting.d.next = true;
            self.reporter.d.next = self.rotation.winner.val();
            self.busy.next = true;
        }
    }
}
