//! Decides what becomes of each offer, resume and command, one at a time.
//!
//! An offer or a resume takes two cycles, and a command five to seven. The comparators run all the
//! time, two cycles behind the tables, and the steps between a change and the next decision let
//! them catch up. A change that could help a refused message is followed by a round of retries.

use super::wires::{AnswerOut, HeaderIn, PatternOut, VerdictOut};
use crate::mpe::MpeConfig;
use crate::mpe::age::AgeOrder;
use crate::mpe::ports::{Lane, Lanes, MAX_LANES, ReceiveCommandIn};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Settle,
    Idle,
    Answer,
    Search,
    Choose,
    Act,
    /// Turns a receive that found its envelope into a claim.
    Convert,
    Claim,
}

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
    pub(super) resumable: Signal<In, Lanes>,
    pub(super) drained: Signal<In, Lanes>,
    /// A receive begins on the verdict's lane, with this capacity.
    pub(super) begins: Signal<Out, Bit>,
    pub(super) capacity: Signal<Out, Bits<31>>,

    /// To and from the table of envelopes.
    pub(super) search: PatternOut,
    pub(super) anything: Signal<Out, Bit>,
    pub(super) found: Signal<In, Bit>,
    pub(super) remove: Signal<Out, Bit>,
    pub(super) room: Signal<In, Bit>,
    pub(super) keep: Signal<Out, Bit>,

    /// To and from the teller, whose envelope gives the source and ticket to claim.
    pub(super) tell: Signal<Out, Bit>,
    pub(super) outcome: Signal<Out, Bits<5>>,
    pub(super) told: Signal<In, Bit>,
    pub(super) told_source: Signal<In, Bits<10>>,
    pub(super) told_ticket: Signal<In, Bits<32>>,

    /// To and from the inbox: the payload that follows is for the verdict's lane, or a buffer.
    pub(super) deliver: Signal<Out, Bit>,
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

    step: Reg<Step>,
    order: AgeOrder<MAX_LANES>,
    /// The oldest lane that the header hits.
    any_hit: Reg<Bit>,
    /// That lane when answering, and the command's otherwise.
    lane: Reg<Lane>,
    operation: Reg<Bits<3>>,
    peer: Reg<Bits<10>>,
    key: Reg<Bits<32>>,
    any_source: Reg<Bit>,
    any_tag: Reg<Bit>,
    limit: Reg<Bits<31>>,
    absent: Reg<Bit>,
    /// The offer's payload may be buffered.
    bufferable: Reg<Bit>,
    knocked: Reg<Bit>,

    eager: Signal<Local, Bit>,
    restart: Signal<Local, Bit>,
    receiving: Signal<Local, Bit>,
    claiming: Signal<Local, Bit>,
    entrant: Signal<Local, Lanes>,
    numbers: Vec<Parameter<Lane>>,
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
            self, clock, step, any_hit, lane, operation, peer, key, any_source, any_tag
        );
        dff_setup!(self, clock, limit, absent, bufferable, knocked);
        clock!(self, clock, order);
        self.order.among.next = self.hits.val();
        self.any_hit.d.next = self.hits.val().any();
        self.eager.next = self.header.terms.val().get_value_terms_eager();
        self.restart.next = self.header.terms.val().get_value_terms_restart();
        self.bufferable.d.next = self.eager.val()
            && !self.header.terms.val().get_value_terms_synchronous()
            && (self.any_length.val()
                || bit_cast::<9, 31>(self.header.length.val().get_value_length_bytes())
                    <= self.longest.val());
        self.receiving.next = self.operation.q.val() == self.operations.receive.val();
        self.claiming.next = self.operation.q.val() == self.operations.claim.val();
        self.anything.next = self.operation.q.val() == self.operations.take.val();
        self.absent.d.next = bit_cast::<11, 10>(self.peer.q.val()) >= self.ranks.val()
            && !(self.receiving.val() && self.any_source.q.val());

        self.search.peer.next = self.peer.q.val();
        self.search.key.next = self.key.q.val();
        self.search.any_source.next = self.any_source.q.val();
        self.search.any_tag.next = self.any_tag.q.val();
        self.pattern.peer.next = self.peer.q.val();
        self.pattern.key.next = self.key.q.val();
        self.pattern.any_source.next = self.any_source.q.val();
        self.pattern.any_tag.next = self.any_tag.q.val();
        self.capacity.next = self.limit.q.val();
        self.verdict.lane.next = self.lane.q.val();
        self.verdict.post.next = false;
        self.verdict.claim.next = self.step.q.val() == Step::Claim;
        self.verdict.bad_rank.next = false;
        self.verdict.withdraw.next = false;
        self.verdict.matched.next = false;
        self.verdict.resumed.next = false;
        self.command.tready.next = false;
        self.taken.next = false;
        self.begins.next = false;
        self.remove.next = false;
        self.keep.next = false;
        self.tell.next = false;
        self.buffer.next = false;
        self.offered.next = false;
        self.knocked.d.next = false;
        self.answer.valid.next = self.step.q.val() == Step::Answer;
        self.answer.kind.next = self.kind.held.val();
        self.close.next = self.closed.val() && !self.restart.val();
        self.skip.next = self.skipped.val() && !self.restart.val();
        self.outcome.next = self.codes.received.val();
        if self.anything.val() && self.found.val() {
            self.outcome.next = self.codes.envelope.val();
        } else if self.anything.val() {
            self.outcome.next = self.codes.no_envelope.val();
        }

        match self.step.q.val() {
            Step::Settle => {
                if !self.sweeping.val() {
                    self.step.d.next = Step::Idle;
                }
            }
            Step::Idle => {
                self.taken.next = self.header.waiting.val() && self.answer_ready.val();
                // A buffer must be full before a receive can find it.
                self.command.tready.next = !self.taken.val()
                    && self.told.val()
                    && !self.buffering.val()
                    && (self.free.val().get_bit(self.command.lane.val().index())
                        || self.command.operation.val() == self.operations.take.val()
                        || self.command.operation.val() == self.operations.withdraw.val());
                if self.taken.val() {
                    self.lane.d.next = self.order.number.val().get_bits::<3>(0);
                    self.step.d.next = Step::Answer;
                } else if self.command.tvalid.val() {
                    self.lane.d.next = self.command.lane.val();
                    if self.command.tready.val() {
                        self.step.d.next = Step::Search;
                    }
                }
                if self.command.tvalid.val() {
                    self.operation.d.next = self.command.operation.val();
                    self.peer.d.next = self.command.peer.val();
                    self.key.d.next = self.command.key.val();
                    self.any_source.d.next = self.command.any_source.val();
                    self.any_tag.d.next = self.command.any_tag.val();
                    self.limit.d.next = self.command.capacity.val();
                }
            }
            Step::Answer => {
                self.step.d.next = Step::Idle;
                self.pattern.peer.next = self.header.source.val();
                self.pattern
                    .key
                    .next
                    .set_value_ticket_handle(self.header.terms.val().get_value_terms_handle());
                self.offered.next = self.header.offer.val();
                if !self.header.offer.val() {
                    self.verdict.resumed.next = self.any_hit.q.val()
                        && self.resumable.val().get_bit(self.lane.q.val().index());
                    self.knocked.d.next = !self.verdict.resumed.val();
                    if self.verdict.resumed.val()
                        && self.drained.val().get_bit(self.lane.q.val().index())
                    {
                        self.answer.kind.next = self.kind.go.val();
                    }
                } else if self.close.val() {
                    self.answer.kind.next = self.kind.refused.val();
                } else if self.any_hit.q.val() {
                    self.verdict.matched.next = true;
                    self.answer.kind.next = self.kind.go.val();
                    if self.eager.val() {
                        self.answer.kind.next = self.kind.done.val();
                    }
                } else if self.skip.val() || !self.room.val() {
                    self.skip.next = true;
                    self.answer.kind.next = self.kind.refused.val();
                } else {
                    self.keep.next = true;
                    if self.bufferable.q.val() && self.buffer_free.val() {
                        self.buffer.next = true;
                        self.answer.kind.next = self.kind.done.val();
                    }
                }
            }
            Step::Search => self.step.d.next = Step::Choose,
            Step::Choose => self.step.d.next = Step::Act,
            Step::Act => {
                self.step.d.next = Step::Settle;
                self.begins.next = self.receiving.val() || self.claiming.val();
                self.verdict.withdraw.next =
                    self.operation.q.val() == self.operations.withdraw.val();
                if self.anything.val() {
                    self.tell.next = true;
                    self.remove.next = self.found.val();
                } else if self.begins.val() && self.absent.q.val() {
                    self.verdict.bad_rank.next = true;
                } else if self.claiming.val() {
                    self.step.d.next = Step::Claim;
                } else if self.receiving.val() && self.found.val() {
                    self.tell.next = true;
                    self.remove.next = true;
                    self.step.d.next = Step::Convert;
                } else if self.receiving.val() {
                    self.verdict.post.next = true;
                }
            }
            Step::Convert => {
                self.peer.d.next = self.told_source.val();
                self.key
                    .d
                    .next
                    .set_value_ticket_handle(self.told_ticket.val().get_value_ticket_handle());
                self.key
                    .d
                    .next
                    .set_value_ticket_buffer(self.told_ticket.val().get_value_ticket_buffer());
                self.key
                    .d
                    .next
                    .set_value_ticket_buffered(self.told_ticket.val().get_value_ticket_buffered());
                self.step.d.next = Step::Claim;
            }
            Step::Claim => self.step.d.next = Step::Settle,
        }
        self.deliver.next = self.verdict.matched.val() && self.eager.val();
        self.sweep.next = self.remove.val() || self.verdict.post.val();
        self.knock.next = self.knocked.q.val();
        self.busy.next = self.step.q.val() != Step::Idle
            || (self.command.tvalid.val() && self.command.tready.val());

        self.entrant.next = 0.into();
        for k in 0..self.numbers.len() {
            self.entrant.next = self.entrant.val().replace_bit(
                k,
                self.verdict.post.val() && self.lane.q.val() == self.numbers[k].val(),
            );
        }
        self.order.entrant.next = self.entrant.val();
    }
}
