//! Follows one send through the protocol.
//!
//! A page counts as sent when half of it has left, so that the client can refill it without a gap
//! on the link. The refill stays out of the second half until that has left too.

use super::wires::{BidOut, CursorOut, EndingOut, IntakeIn, ReplyIn, TurnIn};
use crate::mpe::ports::Lane;
use crate::mpe::tally::Tally;
use crate::mpe::{PartialBytes, Position};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct SendLane {
    pub(super) clock: Signal<In, Domain>,
    pub(super) number: Signal<In, Lane>,
    pub(super) intake: IntakeIn,
    pub(super) cursor: CursorOut,
    pub(super) bid: BidOut,
    /// The packetiser serves it.
    pub(super) served: Signal<In, Bit>,
    pub(super) turn: TurnIn,
    pub(super) reply: ReplyIn,

    /// It takes a command in this cycle.
    pub(super) starting: Signal<Out, Bit>,
    pub(super) room: Signal<Out, Bit>,
    /// It is offered, or its offer begins.
    pub(super) unanswered: Signal<Out, Bit>,
    /// An older lane is fresh or may be about to be. It acts on this in the next cycle.
    pub(super) preceded: Signal<In, Bit>,
    /// Some lane's offer is unanswered.
    pub(super) any_offered: Signal<In, Bit>,
    /// A `Retry` from the reply's source would offer it again; or would some lane.
    pub(super) retriable: Signal<Out, Bit>,
    pub(super) any_retriable: Signal<In, Bit>,
    /// It answers the `Wake` of this cycle.
    pub(super) wakes: Signal<Out, Bit>,
    pub(super) spill: Signal<In, Bit>,
    pub(super) spilling: Signal<Out, Bit>,
    /// It is fresh or offered, or the client has yet to hear of its refusal.
    pub(super) unsettled: Signal<Out, Bit>,

    /// A timeout is running, which ends at the second `tick`.
    pub(super) timing: Signal<Out, Bit>,
    pub(super) tick: Signal<In, Bit>,
    /// It has a status for the client, who takes it with `retire`.
    pub(super) ending: EndingOut,
    pub(super) retire: Signal<In, Bit>,

    used: Reg<Bit>,
    /// The states, of which a lane in use has one. A fresh send is to be offered, perhaps again.
    fresh: Reg<Bit>,
    /// For one cycle, since a `Resume` would reach its `terms` before they are written.
    resuming: Reg<Bit>,
    offered: Reg<Bit>,
    resumed: Reg<Bit>,
    held: Reg<Bit>,
    refused: Reg<Bit>,
    streaming: Reg<Bit>,
    paused: Reg<Bit>,
    sent: Reg<Bit>,
    spilled: Reg<Bit>,
    absent: Reg<Bit>,

    peer: Reg<Bits<10>>,
    handle: Reg<Bits<16>>,
    managed: Reg<Bit>,
    long: Reg<Bit>,
    /// It was the first of those to its peer to be refused.
    restart: Reg<Bit>,
    /// It was `preceded` in the last cycle.
    queued: Reg<Bit>,
    /// Held or paused: a `Wake` came. Offered: a `Retry` came, so a refusal is certain.
    prompted: Reg<Bit>,
    remote: Reg<Bits<4>>,
    credit: Reg<Bits<4>>,
    position: Reg<Position>,
    /// That is its page's last word.
    nearly_full: Reg<Bit>,
    partial: Reg<PartialBytes>,
    /// The full pages, and the one that leaves next.
    pages: Tally,
    page: Reg<Bit>,
    ended: Reg<Bit>,
    ticked: Reg<Bit>,
    expired: Reg<Bit>,
    /// The reply is from its peer, or names its handle.
    from_peer: Reg<Bit>,
    called: Reg<Bit>,

    /// The packetiser begins to serve it.
    started: Signal<Local, Bit>,
    writing: Signal<Local, Bit>,
    has_packet: Signal<Local, Bit>,
    /// It can take no more words, so the client has none in flight.
    brimming: Signal<Local, Bit>,
    /// It is fresh, and waits for its first packet.
    gathering: Signal<Local, Bit>,
    stalled: Signal<Local, Bit>,
    /// It is held or paused.
    parked: Signal<Local, Bit>,
    /// It waits for an answer; the reply is for it; and both, with `Go` or `Held`.
    asking: Signal<Local, Bit>,
    addressed: Signal<Local, Bit>,
    answered: Signal<Local, Bit>,
    /// Its offer is answered with `Done`, or with `Refused`.
    done: Signal<Local, Bit>,
    refusal: Signal<Local, Bit>,
    /// It would follow a refusal with another offer at once.
    insists: Signal<Local, Bit>,
    retried: Signal<Local, Bit>,
    spending: Signal<Local, Bit>,
    granted: Signal<Local, Bit>,
    change: Signal<Local, Bits<4>>,
}

impl Logic for SendLane {
    verilog_module!("mpe_send_lane", "Follows one send through the protocol.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, used, fresh, offered, resumed, held, refused);
        dff_setup!(
            self, clock, resuming, streaming, paused, sent, spilled, absent
        );
        dff_setup!(self, clock, peer, handle, managed, long, restart, prompted);
        dff_setup!(self, clock, remote, credit);
        dff_setup!(self, clock, position, nearly_full, partial, page, ended);
        dff_setup!(self, clock, queued, ticked, expired, from_peer, called);
        clock!(self, clock, pages);
        self.started.next = self.turn.started.val() && self.served.val();

        // What it takes.
        self.cursor.free.next = !self.used.q.val();
        self.starting.next = self.cursor.free.val()
            && self.intake.start.val()
            && self.intake.start_lane.val() == self.number.val();
        if self.starting.val() {
            self.peer.d.next = self.intake.peer.val();
            self.handle.d.next = self.intake.handle.val();
            self.managed.d.next = self.intake.managed.val();
            self.long.d.next = self.intake.long.val();
            self.absent.d.next = self.intake.absent.val();
            self.used.d.next = true;
        }
        self.has_packet.next = self.ended.q.val() || self.pages.some.val();
        self.brimming.next = self.ended.q.val() || self.pages.full.val();
        self.room.next = self.used.q.val()
            && !self.brimming.val()
            && !(self.turn.leaving.val()
                && self.served.val()
                && self.pages.some.val()
                && self.position.q.val().get_bit(5));
        self.cursor.ready.next = self.room.val() || self.starting.val();
        self.cursor.position.next = self.position.q.val();
        self.writing.next = self.cursor.ready.val()
            && self.intake.word.val()
            && self.intake.word_lane.val() == self.number.val();
        if self.writing.val() {
            self.position.d.next = self.intake.following.val();
            self.nearly_full.d.next = self.intake.nearly_full.val();
            self.partial.d.next = self.intake.partial.val();
            self.ended.d.next = self.intake.last.val();
        }
        // An ordinary send to nobody is consumed to its end.
        self.pages.up.next = self.writing.val()
            && self.nearly_full.q.val()
            && !self.intake.last.val()
            && (!self.absent.q.val() || self.managed.q.val());
        self.pages.down.next = self.turn.drained.val() && self.served.val();
        self.page.d.next = self.page.q.val() ^ self.pages.down.val();

        // What it wants sent.
        self.parked.next = self.held.q.val() || self.paused.q.val();
        self.gathering.next = self.fresh.q.val() && !self.long.q.val() && !self.has_packet.val();
        self.bid.offers.next = self.fresh.q.val();
        self.bid.streams.next = self.streaming.q.val();
        self.bid.flows.next =
            self.streaming.q.val() && self.credit.q.val().any() && self.has_packet.val();
        self.bid.has_page.next = self.pages.some.val();
        self.bid.ended.next = self.ended.q.val();
        self.bid.position.next = self.position.q.val();
        self.bid.partial.next = self.partial.q.val();
        self.bid.page.next = self.page.q.val();
        self.bid.remote.next = self.remote.q.val();
        self.bid.restart.next = self.restart.q.val();
        self.queued.d.next = self.preceded.val();
        self.bid.wanted.next = !self.started.val()
            && ((self.fresh.q.val()
                && !self.queued.q.val()
                && !(self.restart.q.val() && self.any_offered.val())
                && (!self.gathering.val() || self.expired.q.val()))
                || (self.parked.val() && self.prompted.q.val())
                || (self.paused.q.val() && self.has_packet.val())
                || self.bid.flows.val()
                || (self.streaming.q.val() && self.expired.q.val()));

        self.stalled.next =
            self.gathering.val() || (self.streaming.q.val() && !self.bid.flows.val());
        self.timing.next = self.stalled.val() && !self.expired.q.val();
        if !self.stalled.val() || self.served.val() {
            self.ticked.d.next = false;
            self.expired.d.next = false;
        } else if self.tick.val() {
            self.ticked.d.next = true;
            self.expired.d.next = self.ticked.q.val();
        }

        // What it hears.
        self.from_peer.d.next = self.peer.q.val() == self.reply.source.val();
        self.called.d.next = self.handle.q.val() == self.reply.handle.val();
        self.addressed.next =
            self.from_peer.q.val() && self.reply.lane.val() == bit_cast::<4, 3>(self.number.val());
        self.asking.next = self.offered.q.val() || self.resumed.q.val();
        self.answered.next = self.addressed.val()
            && self.asking.val()
            && (self.reply.go.val() || self.reply.held.val());
        self.done.next = self.addressed.val() && self.offered.q.val() && self.reply.done.val();
        self.refusal.next =
            self.addressed.val() && self.offered.q.val() && self.reply.refused.val();
        self.insists.next = self.prompted.q.val() && !self.managed.q.val();
        self.retriable.next =
            self.refused.q.val() && !self.managed.q.val() && self.from_peer.q.val();
        self.retried.next = self.retriable.val() && self.reply.retry.val();
        self.wakes.next = self.reply.wake.val() && self.called.q.val() && self.parked.val();
        self.spilling.next = self.held.q.val()
            && self.spill.val()
            && self.managed.q.val()
            && self.brimming.val()
            && !self.prompted.q.val()
            && !self.wakes.val();

        self.spending.next = self.started.val() && self.turn.data.val();
        self.granted.next = self.addressed.val() && self.reply.grant.val();
        self.change.next = 1.into();
        if self.spending.val() {
            self.change.next = 15.into();
        }
        if self.asking.val() {
            self.remote.d.next = self.reply.remote.val();
            self.credit.d.next = self.reply.packets.val();
        } else if self.spending.val() != self.granted.val() {
            self.credit.d.next = self.credit.q.val() + self.change.val();
        }

        // Its state.
        self.fresh.d.next = (self.starting.val() && self.intake.offer.val())
            || self.retried.val()
            || (self.refusal.val() && self.insists.val())
            || (self.fresh.q.val() && !self.started.val());
        self.unanswered.next = self.offered.q.val() || (self.started.val() && self.fresh.q.val());
        self.offered.d.next = self.unanswered.val()
            && !(self.answered.val() || self.done.val() || self.refusal.val());
        self.resumed.d.next = (self.started.val() && self.parked.val())
            || (self.resumed.q.val() && !self.answered.val());
        self.resuming.d.next = self.starting.val() && self.intake.resume.val();
        self.held.d.next = self.resuming.q.val()
            || (self.answered.val() && self.reply.held.val())
            || (self.held.q.val() && !self.started.val() && !self.spilling.val());
        self.refused.d.next = (self.refusal.val() && !self.insists.val())
            || (self.refused.q.val() && !self.retried.val());
        self.streaming.d.next = (self.answered.val() && self.reply.go.val())
            || (self.streaming.q.val() && (!self.started.val() || self.turn.data.val()));
        if self.started.val() {
            self.paused.d.next = self.turn.pause.val();
        }
        self.sent.d.next =
            self.sent.q.val() || self.done.val() || (self.started.val() && self.turn.last.val());
        self.spilled.d.next = self.spilled.q.val() || self.spilling.val();
        self.prompted.d.next = self.resuming.q.val()
            || (self.unanswered.val() && self.reply.retry.val() && self.from_peer.q.val())
            || (!self.started.val() && (self.prompted.q.val() || self.wakes.val()));
        if self.starting.val() {
            self.restart.d.next = self.intake.restart.val();
        } else if self.refusal.val() {
            self.restart.d.next = !self.any_retriable.val() && !self.prompted.q.val();
        }

        // How it ends.
        self.unsettled.next = self.fresh.q.val()
            || self.offered.q.val()
            || (self.refused.q.val() && self.managed.q.val());
        self.ending.finished.next = self.brimming.val()
            && !self.served.val()
            && (self.sent.q.val()
                || self.spilled.q.val()
                || self.absent.q.val()
                || (self.refused.q.val() && self.managed.q.val()));
        self.ending.sent.next = self.sent.q.val();
        self.ending.refused.next = self.refused.q.val();
        self.ending.absent.next = self.absent.q.val();
        self.pages.clear.next = self.retire.val();
        if self.retire.val() {
            self.used.d.next = false;
            self.refused.d.next = false;
            self.sent.d.next = false;
            self.spilled.d.next = false;
            self.prompted.d.next = false;
            self.position.d.next = 0.into();
            self.nearly_full.d.next = false;
            self.page.d.next = false;
            self.ended.d.next = false;
        }
    }
}
