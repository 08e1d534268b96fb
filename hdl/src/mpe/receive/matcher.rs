//! Decides what becomes of each offer, resume and command, one at a time.
//!
//! An offer or a resume takes two cycles, and an offer that begins a stream five. A command takes
//! five or six, and a receive two more for each envelope that it passes over. Each decision is made
//! in one cycle and carried out in the next. The lanes' comparators run all the time, and an empty
//! cycle after each change lets them catch up. A change that could help a refused message is
//! followed by a round of retries.

use super::wires::{AnswerOut, HeaderIn, PatternOut, VerdictOut};
use crate::mpe::MpeConfig;
use crate::mpe::age::AgeOrder;
use crate::mpe::format::RankCheck;
use crate::mpe::ports::{Lane, Lanes, MAX_LANES, ReceiveCommandIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Matcher {
    pub(super) clock: Signal<In, Domain>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) command: ReceiveCommandIn,
    pub(super) header: HeaderIn,
    pub(super) taken: Signal<Out, Bit>,
    pub(super) answer: AnswerOut,
    pub(super) answer_ready: Signal<In, Bit>,
    pub(super) knock: Signal<Out, Bit>,
    pub(super) busy: Signal<Out, Bit>,

    /// To and from the lanes.
    pub(super) pattern: PatternOut,
    pub(super) verdict: VerdictOut,
    pub(super) free: Signal<In, Lanes>,
    pub(super) hits: Signal<In, Lanes>,
    pub(super) drained: Signal<In, Lanes>,
    /// Of the receive that begins.
    pub(super) capacity: Signal<Out, Bits<31>>,

    /// To and from the table of envelopes.
    pub(super) seek: Signal<Out, Bit>,
    pub(super) rewind: Signal<Out, Bit>,
    pub(super) search: Signal<Out, Bit>,
    pub(super) anything: Signal<Out, Bit>,
    pub(super) found: Signal<In, Bit>,
    pub(super) more: Signal<In, Bit>,
    pub(super) remove: Signal<Out, Bit>,
    pub(super) room: Signal<In, Bit>,
    pub(super) keep: Signal<Out, Bit>,

    /// To and from the teller, whose record gives the source and ticket to bind.
    pub(super) tell: Signal<Out, Bit>,
    pub(super) outcome: Signal<Out, Bits<5>>,
    pub(super) told: Signal<In, Bit>,
    pub(super) record_source: Signal<In, Bits<10>>,
    pub(super) record_ticket: Signal<In, Bits<32>>,

    /// To and from the inbox: the payload that follows is for a buffer.
    pub(super) buffer: Signal<Out, Bit>,
    pub(super) buffer_free: Signal<In, Bit>,
    pub(super) buffering: Signal<In, Bit>,

    /// To and from the table of sources.
    pub(super) skipped: Signal<In, Bit>,
    pub(super) closed: Signal<In, Bit>,
    pub(super) offered: Signal<Out, Bit>,
    pub(super) skip: Signal<Out, Bit>,
    pub(super) close: Signal<Out, Bit>,
    pub(super) sweep: Signal<Out, Bit>,
    pub(super) sweeping: Signal<In, Bit>,

    idle: Reg<Bit>,
    order: AgeOrder<MAX_LANES>,
    /// The oldest lane that the header hits, or the command's.
    lane: Reg<Lane>,

    /// The command.
    receiving: Reg<Bit>,
    claiming: Reg<Bit>,
    taking: Reg<Bit>,
    withdrawing: Reg<Bit>,
    peer: Reg<Bits<10>>,
    key: Reg<Bits<32>>,
    any_source: Reg<Bit>,
    any_tag: Reg<Bit>,
    limit: Reg<Bits<31>>,
    absent: Reg<Bit>,
    check: RankCheck,

    /// The steps of a header and of a command, each a cycle long.
    answering: Reg<Bit>,
    recalling: Reg<Bit>,
    searching: Reg<Bit>,
    choosing: Reg<Bit>,
    acting: Reg<Bit>,
    binding: Reg<Bit>,

    /// What was decided of a header.
    was_offer: Reg<Bit>,
    matched: Reg<Bit>,
    delivers: Reg<Bit>,
    keeps: Reg<Bit>,
    buffers: Reg<Bit>,
    skips: Reg<Bit>,
    closes: Reg<Bit>,
    goes: Reg<Bit>,
    defers: Reg<Bit>,
    knocks: Reg<Bit>,
    /// What was decided of a command.
    begins: Reg<Bit>,
    posts: Reg<Bit>,
    tells: Reg<Bit>,
    removes: Reg<Bit>,
    claims: Reg<Bit>,

    accepting: Signal<Local, Bit>,
    any_hit: Signal<Local, Bit>,
    offer: Signal<Local, Bit>,
    resume: Signal<Local, Bit>,
    eager: Signal<Local, Bit>,
    restart: Signal<Local, Bit>,
    /// The offer's source is skipped, unless it restarts.
    behind: Signal<Local, Bit>,
    unmatched: Signal<Local, Bit>,
    /// A receive passes over an envelope that does not match.
    pass: Signal<Local, Bit>,
    /// A receive takes the envelope that it found.
    fetching: Signal<Local, Bit>,
    entrant: Signal<Local, Lanes>,
    numbers: Vec<Parameter<Lane>>,
    lane_mask: Parameter<Lane>,
    /// No eager message is too long to buffer, or else the longest that is not.
    any_length: Parameter<Bit>,
    longest: Parameter<Bits<9>>,
    kind: Kinds,
    operations: Operations,
    codes: Outcomes,
}

impl Matcher {
    pub(super) fn new(config: &MpeConfig) -> Self {
        Self {
            order: AgeOrder::new(config.lanes),
            limit: Reg::data(),
            numbers: (0..config.lanes).map(Parameter::of).collect(),
            lane_mask: Parameter::of(config.lanes.next_power_of_two() - 1),
            any_length: Parameter::new(config.eager == *MpeConfig::EAGER.end()),
            longest: Parameter::of(config.eager),
            ..Self::default()
        }
    }
}

impl Logic for Matcher {
    verilog_module!("mpe_matcher", "Matches messages with receives.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            idle,
            lane,
            receiving,
            claiming,
            taking,
            withdrawing
        );
        dff_setup!(self, clock, peer, key, any_source, any_tag, limit, absent);
        dff_setup!(self, clock, answering, recalling, searching, choosing);
        dff_setup!(self, clock, acting, binding, was_offer, matched, delivers);
        dff_setup!(
            self, clock, keeps, buffers, skips, closes, goes, defers, knocks
        );
        dff_setup!(self, clock, begins, posts, tells, removes, claims);
        clock!(self, clock, order);

        // What comes next. A buffer must be full before a receive can find it.
        self.taken.next = self.idle.q.val() && self.header.waiting.val() && self.answer_ready.val();
        self.command.tready.next = self.idle.q.val()
            && !self.taken.val()
            && self.told.val()
            && !self.buffering.val()
            && (self.free.val().get_bit(self.command.lane.val().index())
                || self.command.operation.val() == self.operations.take.val()
                || self.command.operation.val() == self.operations.withdraw.val());
        self.accepting.next = self.command.tvalid.val() && self.command.tready.val();
        self.order.among.next = self.hits.val();
        if self.taken.val() {
            self.lane.d.next = self.order.number.val().get_bits::<3>(0);
        } else if self.idle.q.val() {
            self.lane.d.next = self.command.lane.val() & self.lane_mask.val();
        }
        if self.idle.q.val() && self.command.tvalid.val() {
            self.receiving.d.next = self.command.operation.val() == self.operations.receive.val();
            self.claiming.d.next = self.command.operation.val() == self.operations.claim.val();
            self.taking.d.next = self.command.operation.val() == self.operations.take.val();
            self.withdrawing.d.next = self.command.operation.val()
                == self.operations.withdraw.val()
                && (self.command.lane.val() & self.lane_mask.val()) == self.command.lane.val();
            self.peer.d.next = self.command.peer.val();
            self.key.d.next = self.command.key.val();
            self.any_source.d.next = self.command.any_source.val();
            self.any_tag.d.next = self.command.any_tag.val();
            self.limit.d.next = self.command.capacity.val();
        }

        // An offer.
        self.any_hit.next = self.hits.val().any();
        self.offer.next = self.taken.val() && self.header.offer.val();
        self.eager.next = self.header.terms.val().get_value_terms_eager();
        self.restart.next = self.header.terms.val().get_value_terms_restart();
        self.behind.next = self.skipped.val() && !self.restart.val();
        self.closes.d.next = self.closed.val() && !self.restart.val();
        self.unmatched.next = !self.closes.d.val() && !self.any_hit.val();
        self.skips.d.next = self.behind.val() || (self.unmatched.val() && !self.room.val());
        self.was_offer.d.next = self.offer.val();
        self.matched.d.next = self.offer.val() && !self.closes.d.val() && self.any_hit.val();
        self.delivers.d.next = self.matched.d.val() && self.eager.val();
        self.keeps.d.next =
            self.offer.val() && self.unmatched.val() && !self.behind.val() && self.room.val();
        self.buffers.d.next = self.keeps.d.val()
            && self.buffer_free.val()
            && self.eager.val()
            && !self.header.terms.val().get_value_terms_synchronous()
            && (self.any_length.val()
                || bit_cast::<9, 31>(self.header.length.val().get_value_length_bytes())
                    <= self.longest.val());
        self.recalling.d.next = self.matched.q.val() && !self.delivers.q.val();

        // A resume.
        self.resume.next = self.taken.val() && !self.header.offer.val();
        self.knocks.d.next = self.resume.val() && !self.any_hit.val();
        self.defers.d.next = self.resume.val() && (self.hits.val() & !self.drained.val()).any();
        self.goes.d.next = self.recalling.q.val()
            || (self.resume.val() && self.any_hit.val() && !self.defers.d.val());

        // The answer to either.
        self.answering.d.next = self.taken.val();
        self.answer.valid.next = self.answering.q.val();
        self.answer.go.next = self.recalling.d.val() || self.goes.q.val();
        self.answer.kind.next = self.kind.held.val();
        if self.answer.go.val() {
            self.answer.kind.next = self.kind.go.val();
        } else if self.delivers.q.val() || self.buffers.q.val() {
            self.answer.kind.next = self.kind.done.val();
        } else if self.was_offer.q.val() && !self.keeps.q.val() {
            self.answer.kind.next = self.kind.refused.val();
        }

        // A command.
        self.check.rank.next = self.peer.q.val();
        self.check.ranks.next = self.ranks.val();
        self.absent.d.next =
            !(self.check.exists.val() || (self.receiving.q.val() && self.any_source.q.val()));
        self.pass.next =
            self.choosing.q.val() && self.receiving.q.val() && !self.found.val() && self.more.val();
        self.searching.d.next = self.accepting.val() || self.pass.val();
        self.choosing.d.next = self.searching.q.val();
        self.acting.d.next = self.choosing.q.val() && !self.pass.val();
        self.begins.d.next =
            self.acting.d.val() && (self.receiving.q.val() || self.claiming.q.val());
        self.posts.d.next = self.acting.d.val()
            && self.receiving.q.val()
            && !self.found.val()
            && !self.absent.q.val();
        self.removes.d.next = self.choosing.q.val()
            && self.found.val()
            && (self.receiving.q.val() || self.taking.q.val());
        self.tells.d.next = self.removes.d.val() || (self.choosing.q.val() && self.taking.q.val());
        self.fetching.next = self.removes.q.val() && self.receiving.q.val();
        self.claims.d.next = self.fetching.val()
            || (self.choosing.q.val() && self.claiming.q.val() && !self.absent.q.val());
        self.outcome.next = self.codes.received.val();
        if self.taking.q.val() && self.found.val() {
            self.outcome.next = self.codes.envelope.val();
        } else if self.taking.q.val() {
            self.outcome.next = self.codes.no_envelope.val();
        }

        // A lane that has found its message, either way, learns the source and ticket.
        self.binding.d.next = self.recalling.q.val() || self.fetching.val();
        if self.binding.d.val() {
            self.peer.d.next = self.record_source.val();
            self.key
                .d
                .next
                .set_value_ticket_handle(self.record_ticket.val().get_value_ticket_handle());
            self.key
                .d
                .next
                .set_value_ticket_buffer(self.record_ticket.val().get_value_ticket_buffer());
            self.key
                .d
                .next
                .set_value_ticket_buffered(self.record_ticket.val().get_value_ticket_buffered());
        }

        self.idle.d.next = !(self.taken.val()
            || self.accepting.val()
            || self.recalling.d.val()
            || self.recalling.q.val()
            || self.searching.q.val()
            || self.choosing.q.val()
            || self.acting.q.val()
            || self.binding.q.val()
            || self.sweeping.val());
        self.busy.next = !self.idle.q.val() || self.accepting.val();

        self.pattern.peer.next = self.peer.q.val();
        self.pattern.key.next = self.key.q.val();
        self.pattern.any_source.next = self.any_source.q.val();
        self.pattern.any_tag.next = self.any_tag.q.val();
        self.capacity.next = self.limit.q.val();
        self.verdict.lane.next = self.lane.q.val();
        self.verdict.begins.next = self.begins.q.val();
        self.verdict.post.next = self.posts.q.val();
        self.verdict.bad_rank.next = self.begins.q.val() && self.absent.q.val();
        self.verdict.withdraw.next = self.acting.q.val() && self.withdrawing.q.val();
        self.verdict.matched.next = self.matched.q.val();
        self.verdict.deliver.next = self.delivers.q.val();
        self.verdict.binds.next = self.binding.q.val();
        self.verdict.buffered.next =
            self.claims.q.val() && self.key.q.val().get_value_ticket_buffered();
        self.verdict.wake.next =
            self.defers.q.val() || (self.claims.q.val() && !self.verdict.buffered.val());
        self.verdict.go.next = self.goes.q.val();
        self.knock.next = self.knocks.q.val();
        self.seek.next = self.idle.q.val() || self.pass.val();
        self.rewind.next = self.acting.q.val();
        self.search.next = self.searching.q.val();
        self.anything.next = self.taking.q.val();
        self.remove.next = self.removes.q.val();
        self.keep.next = self.keeps.q.val();
        self.tell.next = self.tells.q.val();
        self.buffer.next = self.buffers.q.val();
        self.offered.next = self.was_offer.q.val();
        self.skip.next = self.skips.q.val();
        self.close.next = self.closes.q.val();
        self.sweep.next = self.removes.q.val() || self.posts.q.val();

        self.entrant.next = 0.into();
        for k in 0..self.numbers.len() {
            self.entrant.next = self.entrant.val().replace_bit(
                k,
                self.begins.q.val() && self.lane.q.val() == self.numbers[k].val(),
            );
        }
        self.order.entrant.next = self.entrant.val();
    }
}
