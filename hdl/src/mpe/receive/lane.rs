//! Follows one receive, from its posting to its last word.
//!
//! Its registers hold the receive's pattern until a match, and then the message's source and
//! ticket, so one comparator finds both the lane for an offer and the lane for a resume.

use super::wires::{ArrivalIn, HeaderIn, PatternIn, SpotOut, StockOut, TakeIn, VerdictIn};
use crate::mpe::ports::Lane;
use crate::mpe::{Index, Pages};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Free,
    Posted,
    /// It owes its sender a `Wake`, once its pages are empty.
    Owing,
    Woken,
    Streaming,
    Paused,
    /// The whole message has arrived.
    Ending,
    /// It ends without its message, or the rest of it.
    Void,
    /// Its last word is on the way to the client.
    Closing,
}

#[derive(LogicBlock, Default)]
pub(super) struct ReceiveLane {
    pub(super) clock: Signal<In, Domain>,
    pub(super) number: Signal<In, Lane>,
    pub(super) header: HeaderIn,
    pub(super) pattern: PatternIn,
    pub(super) verdict: VerdictIn,
    pub(super) arrival: ArrivalIn,
    pub(super) spot: SpotOut,
    pub(super) stock: StockOut,
    pub(super) take: TakeIn,
    /// The client takes its last word.
    pub(super) closed: Signal<In, Bit>,

    pub(super) free: Signal<Out, Bit>,
    /// The header of the previous cycle was for it: an offer that it matches, or its own resume.
    pub(super) hit: Signal<Out, Bit>,
    /// It waits for a `Resume`, and has the room to say `Go`.
    pub(super) resumable: Signal<Out, Bit>,
    pub(super) drained: Signal<Out, Bit>,
    /// It takes the payload that the header announces, into this page.
    pub(super) accepts: Signal<Out, Bit>,
    pub(super) page: Signal<Out, Bit>,
    /// It has a `Wake` or a `Grant` to send, which `replied` says has gone.
    pub(super) owes_wake: Signal<Out, Bit>,
    pub(super) owes_grant: Signal<Out, Bit>,
    pub(super) replied: Signal<In, Bit>,
    pub(super) busy: Signal<Out, Bit>,

    state: Reg<State>,
    peer: Reg<Bits<10>>,
    key: Reg<Bits<32>>,
    any_source: Reg<Bit>,
    any_tag: Reg<Bit>,
    buffered: Reg<Bit>,
    withdrawing: Reg<Bit>,
    outcome: Reg<Bits<5>>,
    matches: Reg<Bit>,
    /// Pages written, pages read, and pages read for which the sender has credit again.
    filled: Reg<Pages>,
    emptied: Reg<Pages>,
    granted: Reg<Pages>,
    index: Reg<Index>,

    difference: Signal<Local, Bits<32>>,
    from_peer: Signal<Local, Bit>,
    /// The header is of its own stream.
    addressed: Signal<Local, Bit>,
    leaving: Signal<Local, Bit>,
    codes: Outcomes,
}

impl Logic for ReceiveLane {
    verilog_module!(
        "mpe_receive_lane",
        "Follows one receive through the protocol."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            state,
            peer,
            key,
            any_source,
            any_tag,
            buffered,
            withdrawing
        );
        dff_setup!(
            self, clock, outcome, matches, filled, emptied, granted, index
        );
        self.free.next = self.state.q.val() == State::Free;
        self.drained.next = self.filled.q.val() == self.emptied.q.val();
        self.resumable.next = self.state.q.val() == State::Owing
            || self.state.q.val() == State::Woken
            || self.state.q.val() == State::Paused;

        self.difference.next = self.key.q.val() ^ self.header.key.val();
        self.from_peer.next = self.peer.q.val() == self.header.source.val();
        self.hit.next = self.matches.q.val();
        if self.header.offer.val() {
            self.matches.d.next = self.state.q.val() == State::Posted
                && !self.difference.val().get_value_key_context().any()
                && (self.any_tag.q.val() || !self.difference.val().get_value_key_tag().any())
                && (self.any_source.q.val() || self.from_peer.val());
        } else {
            self.matches.d.next = self.resumable.val()
                && self.from_peer.val()
                && !self.difference.val().get_value_terms_handle().any();
        }

        // The stream.
        self.addressed.next = self.state.q.val() == State::Streaming
            && self.from_peer.val()
            && self.header.lane.val() == bit_cast::<4, 3>(self.number.val());
        self.accepts.next = self.header.streams.val()
            && self.addressed.val()
            && (self.filled.q.val() ^ self.granted.q.val()) != 2;
        self.page.next = self.filled.q.val().get_bit(0);
        self.owes_wake.next = self.state.q.val() == State::Owing && self.drained.val();
        self.owes_grant.next =
            self.state.q.val() == State::Streaming && self.granted.q.val() != self.emptied.q.val();
        if self.state.q.val() != State::Streaming {
            self.granted.d.next = self.emptied.q.val();
        } else if self.replied.val() {
            self.granted.d.next = self.granted.q.val() + 1;
        }
        if self.replied.val() && self.state.q.val() == State::Owing {
            self.state.d.next = State::Woken;
        }
        if self.header.pauses.val() && self.addressed.val() {
            self.state.d.next = State::Paused;
        }
        if self.arrival.lane.val() == self.number.val() {
            if self.arrival.fills.val() {
                self.filled.d.next = self.filled.q.val() + 1;
            }
            if self.arrival.ends.val() {
                self.state.d.next = State::Ending;
            }
        }
        self.leaving.next =
            self.withdrawing.q.val() && self.state.q.val() == State::Paused && self.drained.val();
        if self.leaving.val() {
            self.state.d.next = State::Void;
        }
        self.outcome.d.next = self.codes.paused.val();
        if self.state.q.val() == State::Void {
            self.outcome.d.next = self.outcome.q.val();
        }

        // The matcher's word comes last, so that a `Resume` wins over `leaving`.
        if self.verdict.lane.val() == self.number.val() {
            if self.verdict.post.val() || self.verdict.claim.val() || self.verdict.matched.val() {
                self.peer.d.next = self.pattern.peer.val();
                self.key.d.next = self.pattern.key.val();
                self.any_source.d.next = self.pattern.any_source.val();
                self.any_tag.d.next = self.pattern.any_tag.val();
            }
            if self.verdict.post.val() {
                self.state.d.next = State::Posted;
            }
            if self.verdict.claim.val() {
                self.buffered.d.next = self.pattern.key.val().get_value_ticket_buffered();
                self.state.d.next = State::Owing;
                if self.pattern.key.val().get_value_ticket_buffered() {
                    self.state.d.next = State::Ending;
                }
            }
            if self.verdict.matched.val() {
                self.state.d.next = State::Streaming;
            }
            if self.verdict.resumed.val() {
                self.state.d.next = State::Owing;
                if self.drained.val() {
                    self.state.d.next = State::Streaming;
                }
            }
            if self.verdict.bad_rank.val() {
                self.state.d.next = State::Void;
                self.outcome.d.next = self.codes.bad_rank.val();
            }
            if self.verdict.withdraw.val() {
                self.withdrawing.d.next = true;
                if self.state.q.val() == State::Posted {
                    self.state.d.next = State::Void;
                    self.outcome.d.next = self.codes.withdrawn.val();
                }
            }
        }

        // The way out.
        self.spot.lane.next = self.number.val();
        self.spot.page.next = self.emptied.q.val().get_bit(0);
        self.spot.buffered.next = self.buffered.q.val();
        self.spot.buffer.next = bit_cast::<6, 8>(self.key.q.val().get_value_ticket_buffer());
        self.spot.index.next = self.index.q.val();
        self.stock.void.next = self.state.q.val() == State::Void;
        self.stock.ending.next = self.state.q.val() == State::Ending && self.drained.val();
        self.stock.whole.next = self.stock.void.val()
            || self.state.q.val() == State::Ending
            || (!self.drained.val() && self.state.q.val() != State::Closing);
        self.stock.outcome.next = self.codes.received.val();
        if self.stock.void.val() {
            self.stock.outcome.next = self.outcome.q.val();
        }
        if self.take.valid.val() && self.take.lane.val() == self.number.val() {
            self.index.d.next = self.take.following.val();
            if self.take.turns.val() {
                self.emptied.d.next = self.emptied.q.val() + 1;
            }
            if self.take.last.val() {
                self.state.d.next = State::Closing;
            }
        }
        if self.state.q.val() == State::Closing {
            self.index.d.next = 0.into();
            self.filled.d.next = 0.into();
            self.emptied.d.next = 0.into();
            self.buffered.d.next = false;
        }
        if self.free.val() {
            self.withdrawing.d.next = false;
        }
        if self.closed.val() {
            self.state.d.next = State::Free;
        }
        self.busy.next = self.leaving.val() || self.owes_wake.val() || self.owes_grant.val();
    }
}
