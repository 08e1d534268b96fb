//! Follows one send through the protocol.
//!
//! A page counts as sent when half of it has left, so that the client can refill it without a gap
//! on the link. The refill stays out of the second half until that has left too.

use super::wires::{BidOut, CursorOut, IntakeIn, Job, ReplyIn, TurnIn};
use crate::mpe::ports::Lane;
use crate::mpe::{Index, Pages};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Free,
    /// To be offered, for the first time or again.
    Fresh,
    Offered,
    /// A `Resume` waits for its answer.
    Asked,
    Held,
    Refused,
    Streaming,
    Paused,
    Sent,
    Spilled,
    /// The peer does not exist.
    Absent,
}

#[derive(LogicBlock, Default)]
pub(super) struct SendLane {
    pub(super) clock: Signal<In, Domain>,
    pub(super) number: Signal<In, Lane>,
    pub(super) intake: IntakeIn,
    pub(super) cursor: CursorOut,
    pub(super) bid: BidOut,
    pub(super) turn: TurnIn,
    pub(super) reply: ReplyIn,

    /// It takes a command in this cycle.
    pub(super) starting: Signal<Out, Bit>,
    pub(super) room: Signal<Out, Bit>,
    pub(super) fresh: Signal<Out, Bit>,
    pub(super) offered: Signal<Out, Bit>,
    /// It is the oldest fresh lane, and offers may be made.
    pub(super) may_offer: Signal<In, Bit>,
    /// Some lane's offer is unanswered.
    pub(super) any_offered: Signal<In, Bit>,
    /// A `Retry` from the reply's source would offer it again.
    pub(super) retriable: Signal<Out, Bit>,
    /// It is the oldest such lane.
    pub(super) leads: Signal<In, Bit>,
    /// It answers the `Wake` of this cycle.
    pub(super) wakes: Signal<Out, Bit>,
    pub(super) spill: Signal<In, Bit>,
    /// It is fresh or offered, or the client has yet to hear of its refusal.
    pub(super) unsettled: Signal<Out, Bit>,

    /// A timeout is running, which ends at the second `tick`.
    pub(super) timing: Signal<Out, Bit>,
    pub(super) tick: Signal<In, Bit>,
    /// It has a status for the client, who takes it with `retire`.
    pub(super) finished: Signal<Out, Bit>,
    pub(super) outcome: Signal<Out, Bits<5>>,
    pub(super) retire: Signal<In, Bit>,
    pub(super) busy: Signal<Out, Bit>,

    state: Reg<State>,
    peer: Reg<Bits<10>>,
    handle: Reg<Bits<16>>,
    managed: Reg<Bit>,
    long: Reg<Bit>,
    restart: Reg<Bit>,
    /// Held or paused: a `Wake` came. Offered: a `Retry` came, so a refusal is certain.
    prompted: Reg<Bit>,
    remote: Reg<Bits<4>>,
    credit: Reg<Bits<4>>,
    index: Reg<Index>,
    filled: Reg<Pages>,
    sent: Reg<Pages>,
    ended: Reg<Bit>,
    ticked: Reg<Bit>,
    expired: Reg<Bit>,
    /// The reply is from its peer, or names its handle.
    from_peer: Reg<Bit>,
    called: Reg<Bit>,

    /// The packetiser works on it, or begins to.
    reading: Signal<Local, Bit>,
    started: Signal<Local, Bit>,
    /// It waits for an answer, and the reply is for it.
    asking: Signal<Local, Bit>,
    answered: Signal<Local, Bit>,
    has_page: Signal<Local, Bit>,
    has_packet: Signal<Local, Bit>,
    /// It can take no more words, so the client has none in flight.
    brimming: Signal<Local, Bit>,
    stalled: Signal<Local, Bit>,
    spilling: Signal<Local, Bit>,
    spending: Signal<Local, Bit>,
    granted: Signal<Local, Bit>,
    codes: Outcomes,
}

impl Logic for SendLane {
    verilog_module!("mpe_send_lane", "Follows one send through the protocol.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, state, peer, handle, managed, long, restart, prompted, remote
        );
        dff_setup!(
            self, clock, credit, index, filled, sent, ended, ticked, expired
        );
        dff_setup!(self, clock, from_peer, called);
        self.from_peer.d.next = self.peer.q.val() == self.reply.source.val();
        self.called.d.next = self.handle.q.val() == self.reply.handle.val();
        self.answered.next =
            self.from_peer.q.val() && self.reply.lane.val() == bit_cast::<4, 3>(self.number.val());
        self.reading.next = self.turn.active.val() && self.turn.lane.val() == self.number.val();
        self.started.next = self.turn.started.val() && self.turn.lane.val() == self.number.val();

        // The pages.
        self.has_page.next = self.filled.q.val() != self.sent.q.val();
        self.has_packet.next = self.has_page.val() || self.ended.q.val();
        self.brimming.next = self.ended.q.val() || (self.filled.q.val() ^ self.sent.q.val()) == 2;
        self.cursor.free.next = self.state.q.val() == State::Free;
        self.starting.next = self.cursor.free.val()
            && self.intake.start.val()
            && self.intake.start_lane.val() == self.number.val();
        self.room.next = !(self.cursor.free.val()
            || self.brimming.val()
            || (self.turn.leaving.val()
                && self.turn.lane.val() == self.number.val()
                && self.has_page.val()
                && self.index.q.val().get_bit(5)));
        self.cursor.ready.next = self.room.val() || self.starting.val();
        self.cursor.page.next = self.filled.q.val().get_bit(0);
        self.cursor.index.next = self.index.q.val();
        if self.cursor.ready.val()
            && self.intake.word.val()
            && self.intake.word_lane.val() == self.number.val()
        {
            self.index.d.next = self.intake.following.val();
            self.ended.d.next = self.intake.last.val();
            // An ordinary send to nobody is consumed to its end.
            if self.intake.fills.val()
                && (self.state.q.val() != State::Absent || self.managed.q.val())
            {
                self.filled.d.next = self.filled.q.val() + 1;
            }
        }
        if self.turn.drained.val() && self.turn.lane.val() == self.number.val() {
            self.sent.d.next = self.sent.q.val() + 1;
        }

        // What it wants sent.
        self.bid.wanted.next = false;
        self.bid.job.next = Job::Resume;
        self.stalled.next = false;
        match self.state.q.val() {
            State::Fresh => {
                self.stalled.next = !self.long.q.val() && !self.has_packet.val();
                self.bid.wanted.next = self.may_offer.val()
                    && !(self.restart.q.val() && self.any_offered.val())
                    && (!self.stalled.val() || self.expired.q.val());
                self.bid.job.next = Job::Offer;
                if self.ended.q.val() && !self.has_page.val() {
                    self.bid.job.next = Job::EagerOffer;
                }
            }
            State::Held => self.bid.wanted.next = self.prompted.q.val(),
            State::Paused => self.bid.wanted.next = self.prompted.q.val() || self.has_packet.val(),
            State::Streaming => {
                self.stalled.next = !self.credit.q.val().any() || !self.has_packet.val();
                self.bid.wanted.next = !self.stalled.val() || self.expired.q.val();
                if self.stalled.val() {
                    self.bid.job.next = Job::Pause;
                } else if self.has_page.val() {
                    self.bid.job.next = Job::Data;
                } else {
                    self.bid.job.next = Job::Last;
                }
            }
            _ => {}
        }
        if self.started.val() {
            self.bid.wanted.next = false;
        }
        self.bid.page.next = self.sent.q.val().get_bit(0);
        self.bid.remote.next = self.remote.q.val();
        self.bid.restart.next = self.restart.q.val();

        self.timing.next = self.stalled.val() && !self.expired.q.val();
        if !self.stalled.val() || self.reading.val() {
            self.ticked.d.next = false;
            self.expired.d.next = false;
        } else if self.tick.val() {
            self.ticked.d.next = true;
            self.expired.d.next = self.ticked.q.val();
        }

        // What it hears.
        self.fresh.next = self.state.q.val() == State::Fresh;
        self.offered.next = self.state.q.val() == State::Offered;
        self.retriable.next =
            self.state.q.val() == State::Refused && !self.managed.q.val() && self.from_peer.q.val();
        self.wakes.next = self.reply.wake.val()
            && self.called.q.val()
            && (self.state.q.val() == State::Held || self.state.q.val() == State::Paused);
        self.spilling.next = self.state.q.val() == State::Held
            && self.spill.val()
            && self.managed.q.val()
            && self.brimming.val()
            && !self.prompted.q.val()
            && !self.wakes.val();
        if self.wakes.val()
            || (self.offered.val() && self.reply.retry.val() && self.from_peer.q.val())
        {
            self.prompted.d.next = true;
        }
        self.spending.next = self.started.val() && self.turn.job.val() == Job::Data;
        self.granted.next = self.answered.val() && self.reply.grant.val();
        self.asking.next = self.offered.val() || self.state.q.val() == State::Asked;
        if self.asking.val() {
            self.remote.d.next = self.reply.remote.val();
            self.credit.d.next = self.reply.packets.val();
        } else if self.spending.val() && !self.granted.val() {
            self.credit.d.next = self.credit.q.val() - 1;
        } else if self.granted.val() && !self.spending.val() {
            self.credit.d.next = self.credit.q.val() + 1;
        }

        if self.starting.val() {
            self.peer.d.next = self.intake.peer.val();
            self.handle.d.next = self.intake.handle.val();
            self.managed.d.next = self.intake.managed.val();
            self.long.d.next = self.intake.long.val();
            self.restart.d.next = self.intake.restart.val();
            self.prompted.d.next = self.intake.resume.val();
            if self.intake.absent.val() {
                self.state.d.next = State::Absent;
            } else if self.intake.resume.val() {
                self.state.d.next = State::Held;
            } else {
                self.state.d.next = State::Fresh;
            }
        }
        if self.started.val() {
            self.prompted.d.next = false;
            match self.turn.job.val() {
                Job::Resume => self.state.d.next = State::Asked,
                Job::Data => {}
                Job::Last => self.state.d.next = State::Sent,
                Job::Pause => self.state.d.next = State::Paused,
                _ => self.state.d.next = State::Offered,
            }
        }
        if self.answered.val() && self.asking.val() {
            if self.reply.held.val() {
                self.state.d.next = State::Held;
            } else if self.reply.go.val() {
                self.state.d.next = State::Streaming;
            } else if self.reply.done.val() && self.offered.val() {
                self.state.d.next = State::Sent;
            } else if self.reply.refused.val() && self.offered.val() {
                self.restart.d.next = false;
                self.state.d.next = State::Refused;
                if self.prompted.q.val() && !self.managed.q.val() {
                    self.state.d.next = State::Fresh;
                }
            }
        }
        if self.reply.retry.val() && self.retriable.val() {
            self.state.d.next = State::Fresh;
            self.restart.d.next = self.leads.val();
        }
        if self.spilling.val() {
            self.state.d.next = State::Spilled;
        }

        // How it ends.
        self.finished.next = self.brimming.val() && !self.reading.val();
        self.outcome.next = self.codes.sent.val();
        self.unsettled.next = self.fresh.val() || self.offered.val();
        match self.state.q.val() {
            State::Sent => {}
            State::Spilled => self.outcome.next = self.codes.spilled.val(),
            State::Absent => self.outcome.next = self.codes.bad_rank.val(),
            State::Refused => {
                self.outcome.next = self.codes.refused.val();
                self.finished.next = self.finished.val() && self.managed.q.val();
                self.unsettled.next = self.managed.q.val();
            }
            _ => self.finished.next = false,
        }
        if self.retire.val() {
            self.state.d.next = State::Free;
            self.index.d.next = 0.into();
            self.filled.d.next = 0.into();
            self.sent.d.next = 0.into();
            self.ended.d.next = false;
        }
        self.busy.next = self.bid.wanted.val() || self.timing.val() || self.spilling.val();
    }
}
