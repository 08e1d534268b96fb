//! Follows one receive, from its posting to its last word.
//!
//! Its registers hold the receive's pattern until a match, and then the message's source and
//! ticket, so one comparator finds both the lane for an offer and the lane for a resume.

use super::wires::{HeaderIn, PatternIn, SpotOut, StockOut, TakeIn, VerdictIn};
use crate::mpe::Position;
use crate::mpe::ports::Lane;
use crate::mpe::tally::Tally;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct ReceiveLane {
    pub(super) clock: Signal<In, Domain>,
    pub(super) number: Signal<In, Lane>,
    pub(super) header: HeaderIn,
    pub(super) pattern: PatternIn,
    pub(super) verdict: VerdictIn,
    /// The last word of a packet arrives, or of a message.
    pub(super) packet_ends: Signal<In, Bit>,
    pub(super) message_ends: Signal<In, Bit>,
    pub(super) spot: SpotOut,
    pub(super) stock: StockOut,
    pub(super) take: TakeIn,
    /// Its words must wait for its envelope.
    pub(super) untold: Signal<In, Bit>,
    /// The trimmer has its last word, and the client takes that.
    pub(super) ending: Signal<In, Bit>,
    pub(super) closed: Signal<In, Bit>,

    pub(super) free: Signal<Out, Bit>,
    /// The header of the previous cycle was for it: an offer that it matches, or its own resume.
    pub(super) hit: Signal<Out, Bit>,
    /// It has the room to say `Go`.
    pub(super) drained: Signal<Out, Bit>,
    /// The page that it fills next.
    pub(super) page: Signal<Out, Bit>,
    /// It has a `Wake` or a `Grant` to send, which `replied` says has gone.
    pub(super) owes_wake: Signal<Out, Bit>,
    pub(super) owes_grant: Signal<Out, Bit>,
    pub(super) replied: Signal<In, Bit>,

    used: Reg<Bit>,
    /// The states before the message's end. A lane that is waking may still owe its `Wake`.
    posted: Reg<Bit>,
    waking: Reg<Bit>,
    owing: Reg<Bit>,
    streaming: Reg<Bit>,
    paused: Reg<Bit>,
    /// The whole message is in its pages, or in a buffer.
    arrived: Reg<Bit>,
    buffered: Reg<Bit>,
    /// It ends without its message, or the rest of it.
    void: Reg<Bit>,
    absent: Reg<Bit>,
    /// Its last word has been read.
    finished: Reg<Bit>,

    peer: Reg<Bits<10>>,
    key: Reg<Bits<32>>,
    any_source: Reg<Bit>,
    any_tag: Reg<Bit>,
    /// Those are no longer a pattern.
    bound: Reg<Bit>,
    withdrawing: Reg<Bit>,
    matches: Reg<Bit>,
    filling: Reg<Bit>,
    filled_page: Reg<Bit>,
    /// Pages that are full, and pages that have been read but not granted again.
    pages: Tally,
    owed: Tally,
    position: Reg<Position>,
    /// That is its page's last word.
    nearly_done: Reg<Bit>,

    difference: Signal<Local, Bits<32>>,
    from_peer: Signal<Local, Bit>,
    /// The verdict is for it, and the header is of its own stream.
    judged: Signal<Local, Bit>,
    addressed: Signal<Local, Bit>,
    /// It is told to wake its sender, or to stream.
    wake: Signal<Local, Bit>,
    go: Signal<Local, Bit>,
    pausing: Signal<Local, Bit>,
    leaving: Signal<Local, Bit>,
    credited: Signal<Local, Bit>,
    completing: Signal<Local, Bit>,
    asked: Signal<Local, Bit>,
}

impl Logic for ReceiveLane {
    verilog_module!(
        "mpe_receive_lane",
        "Follows one receive through the protocol."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, used, posted, waking, owing, streaming, paused);
        dff_setup!(self, clock, arrived, buffered, void, absent, bound);
        dff_setup!(self, clock, peer, key, any_source, any_tag, withdrawing);
        dff_setup!(
            self,
            clock,
            finished,
            matches,
            filling,
            filled_page,
            position
        );
        dff_setup!(self, clock, nearly_done);
        clock!(self, clock, pages, owed);
        self.free.next = !self.used.q.val();
        self.drained.next = !self.pages.some.val();
        self.judged.next = self.verdict.lane.val() == self.number.val();
        self.wake.next = self.judged.val() && self.verdict.wake.val();
        self.go.next = self.judged.val() && self.verdict.go.val();

        // What it matches.
        if self.judged.val() && (self.verdict.begins.val() || self.verdict.binds.val()) {
            self.peer.d.next = self.pattern.peer.val();
            self.key.d.next = self.pattern.key.val();
            self.any_source.d.next = self.pattern.any_source.val();
            self.any_tag.d.next = self.pattern.any_tag.val();
            self.bound.d.next = !self.verdict.post.val();
            self.buffered.d.next = self.verdict.buffered.val();
            self.absent.d.next = self.verdict.bad_rank.val();
            self.used.d.next = true;
        }
        self.difference.next = self.key.q.val() ^ self.header.key.val();
        self.from_peer.next = self.peer.q.val() == self.header.source.val();
        self.hit.next = self.matches.q.val();
        if self.header.offer.val() {
            self.matches.d.next = self.posted.q.val()
                && !self.difference.val().get_value_key_context().any()
                && (self.any_tag.q.val() || !self.difference.val().get_value_key_tag().any())
                && (self.any_source.q.val() || self.from_peer.val());
        } else {
            self.matches.d.next = (self.waking.q.val() || self.paused.q.val())
                && self.from_peer.val()
                && !self.difference.val().get_value_terms_handle().any();
        }

        // The stream. A hollow last word is still filling when the next header opens.
        self.addressed.next = self.streaming.q.val()
            && !self.filling.q.val()
            && self.from_peer.val()
            && self.header.lane.val() == bit_cast::<4, 3>(self.number.val());
        self.pausing.next = self.addressed.val() && self.header.pauses.val();
        self.credited.next = !(self.pages.full.val()
            || self.owed.full.val()
            || (self.pages.some.val() && self.owed.some.val()));
        self.filling.d.next =
            (self.addressed.val() && self.header.streams.val() && self.credited.val())
                || (self.judged.val() && self.verdict.deliver.val())
                || (self.filling.q.val() && !self.packet_ends.val());
        self.completing.next = self.filling.q.val() && self.message_ends.val();
        self.pages.up.next =
            self.filling.q.val() && self.packet_ends.val() && !self.message_ends.val();
        self.filled_page.d.next = self.filled_page.q.val() ^ self.pages.up.val();
        self.page.next = self.filled_page.q.val();
        self.asked.next = self.take.asking.val()
            && self.take.lane.val() == self.number.val()
            && !self.untold.val();
        self.stock.turns.next =
            self.asked.val() && self.nearly_done.q.val() && self.pages.some.val();
        self.pages.down.next = self.stock.turns.val();
        self.owed.up.next = self.stock.turns.val();
        self.owed.down.next = self.replied.val();
        self.owed.clear.next = !self.streaming.q.val();
        self.owes_grant.next = self.streaming.q.val() && self.owed.some.val();
        self.owes_wake.next = self.owing.q.val() && self.drained.val();

        // Its state. It does not leave while a `Resume` might be finding it.
        self.leaving.next = self.withdrawing.q.val()
            && self.paused.q.val()
            && self.drained.val()
            && !self.header.pending.val()
            && !self.header.opening.val();
        self.posted.d.next = (self.judged.val() && self.verdict.post.val())
            || (self.posted.q.val()
                && !(self.judged.val()
                    && (self.verdict.matched.val() || self.verdict.withdraw.val())));
        self.waking.d.next = self.wake.val() || (self.waking.q.val() && !self.go.val());
        self.owing.d.next =
            self.wake.val() || (self.owing.q.val() && !self.go.val() && !self.replied.val());
        self.streaming.d.next = self.go.val()
            || (self.streaming.q.val() && !self.pausing.val() && !self.completing.val());
        self.paused.d.next = self.pausing.val()
            || (self.paused.q.val() && !(self.wake.val() || self.go.val() || self.leaving.val()));
        self.arrived.d.next = self.arrived.q.val() || self.completing.val();
        self.void.d.next = self.void.q.val()
            || self.leaving.val()
            || (self.judged.val()
                && (self.verdict.bad_rank.val()
                    || (self.verdict.withdraw.val() && self.posted.q.val())));
        self.withdrawing.d.next = self.used.q.val()
            && (self.withdrawing.q.val() || (self.judged.val() && self.verdict.withdraw.val()));

        // The way out.
        self.spot.lane.next = self.number.val();
        self.spot.position.next = self.position.q.val();
        self.spot.buffered.next = self.buffered.q.val();
        self.spot.buffer.next = bit_cast::<6, 8>(self.key.q.val().get_value_ticket_buffer());
        self.stock.filling.next = self.filling.q.val();
        self.stock.void.next = self.void.q.val();
        self.stock.absent.next = self.absent.q.val();
        self.stock.bound.next = self.bound.q.val();
        self.stock.whole.next = !self.finished.q.val()
            && !self.untold.val()
            && (self.stock.void.val()
                || self.arrived.q.val()
                || self.buffered.q.val()
                || self.pages.some.val());
        self.stock.gives.next = self.asked.val()
            && (self.stock.whole.val() || (self.filling.q.val() && self.take.arrived.val()));
        if self.stock.gives.val() {
            self.nearly_done.d.next = self.take.nearly_done.val();
            self.position.d.next = self.take.following.val();
        }
        self.finished.d.next = self.ending.val();
        self.pages.clear.next = self.finished.q.val();
        if self.finished.q.val() {
            self.arrived.d.next = false;
            self.buffered.d.next = false;
            self.void.d.next = false;
            self.filled_page.d.next = false;
            self.position.d.next = 0.into();
            self.nearly_done.d.next = false;
        }
        if self.closed.val() {
            self.used.d.next = false;
        }
    }
}
