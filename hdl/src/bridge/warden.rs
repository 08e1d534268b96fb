//! Keeps what one end knows of the other, says when a frame is owed, and notices silence.
//!
//! The ends join by a handshake in three steps, like that of Bidirectional Forwarding Detection, so
//! either may start late. One that is reset alone has lost its messages: neither joins again.

use super::BridgeConfig;
use crate::fields::Phases;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Warden {
    pub(super) clock: Signal<In, Domain>,
    /// A sound frame has arrived with this header, and with a packet that is stored whole.
    pub(super) sound: Signal<In, Bit>,
    pub(super) header: Signal<In, Bits<32>>,
    pub(super) carried: Signal<In, Bit>,
    pub(super) overflowed: Signal<In, Bit>,
    /// The packet is the next in order.
    pub(super) accepts: Signal<Out, Bit>,
    /// The last header from a joined end.
    pub(super) news: Signal<Out, Bits<32>>,
    pub(super) joined: Signal<Out, Bit>,

    pub(super) request_credit: Signal<In, Bits<8>>,
    pub(super) reply_credit: Signal<In, Bits<8>>,
    /// As [`Replay`](super::replay::Replay) has them.
    pub(super) status: Signal<Out, Bits<32>>,
    pub(super) urgent: Signal<Out, Bit>,
    pub(super) told: Signal<In, Bit>,
    pub(super) awaiting: Signal<In, Bit>,
    pub(super) released: Signal<In, Bit>,
    pub(super) go_back: Signal<Out, Bit>,
    /// A packet waits for credit, which a lost frame may have held.
    pub(super) starved: Signal<In, Bit>,
    pub(super) dead: Signal<Out, Bit>,
    pub(super) idle: Signal<Out, Bit>,

    /// Never `Asking`.
    state: Reg<Bits<2>>,
    abandoned: Reg<Bit>,
    heard: Reg<Bits<32>>,
    expected: Reg<Bits<6>>,
    told_requests: Reg<Bits<8>>,
    told_replies: Reg<Bits<8>>,
    owes: Reg<Bit>,
    asks: Reg<Bit>,
    /// The cycles since the last progress or timeout, and the timeouts since the last progress.
    timer: Reg<Bits<17>>,
    strikes: Reg<Bits<7>>,
    theirs: Signal<Local, Bits<2>>,
    trusts: Signal<Local, Bit>,
    waits: Signal<Local, Bit>,
    timeout: Parameter<Bits<17>>,
    phase: Phases,
}

impl Warden {
    pub(super) fn new(config: &BridgeConfig) -> Self {
        Self {
            // The first greeting waits until an end that was reset with this one can hear it.
            timer: Reg::new((config.timeout() - 8).to_bits()),
            timeout: Parameter::of(config.timeout()),
            ..Self::default()
        }
    }
}

impl Logic for Warden {
    verilog_module!("warden", "Keeps the state of a link between devices.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, abandoned, heard, expected);
        dff_setup!(
            self,
            clock,
            told_requests,
            told_replies,
            owes,
            asks,
            timer,
            strikes
        );
        self.news.next = self.heard.q.val();
        self.joined.next = self.state.q.val() == self.phase.joined.val() && !self.abandoned.q.val();
        self.dead.next = self.strikes.q.val().get_bit(6) || self.abandoned.q.val();

        self.status.next = 0.into();
        self.status
            .next
            .set_value_frame_expected(self.expected.q.val());
        self.status
            .next
            .set_value_frame_request_credit(self.request_credit.val());
        self.status
            .next
            .set_value_frame_reply_credit(self.reply_credit.val());
        self.status.next.set_value_frame_phase(self.state.q.val());
        if self.joined.val() && self.asks.q.val() {
            self.status
                .next
                .set_value_frame_phase(self.phase.asking.val());
        }
        self.urgent.next = !self.abandoned.q.val()
            && (self.owes.q.val()
                || self.asks.q.val()
                || self.told_requests.q.val() != self.request_credit.val()
                || self.told_replies.q.val() != self.reply_credit.val());
        if self.told.val() {
            self.owes.d.next = false;
            self.asks.d.next = false;
            self.told_requests.d.next = self.request_credit.val();
            self.told_replies.d.next = self.reply_credit.val();
        }

        self.theirs.next = self.header.val().get_value_frame_phase();
        self.trusts.next = self.sound.val()
            && self.theirs.val() >= self.phase.joined.val()
            && self.state.q.val() != self.phase.alone.val()
            && !self.abandoned.q.val();
        self.accepts.next = self.trusts.val()
            && self.carried.val()
            && !self.overflowed.val()
            && self.header.val().get_value_frame_sequence() == self.expected.q.val();
        if self.accepts.val() {
            self.expected.d.next = self.expected.q.val() + 1;
        }
        if self.trusts.val() {
            self.state.d.next = self.phase.joined.val();
            self.heard.d.next = self.header.val();
            if self.carried.val() || self.theirs.val() == self.phase.asking.val() {
                self.owes.d.next = true;
            }
        } else if self.sound.val() && self.theirs.val() == self.phase.greeted.val() {
            self.state.d.next = self.phase.joined.val();
            self.owes.d.next = true;
        } else if self.sound.val() && self.theirs.val() == self.phase.alone.val() {
            if self.state.q.val() == self.phase.joined.val() {
                self.abandoned.d.next = true;
            } else {
                self.state.d.next = self.phase.greeted.val();
                self.owes.d.next = true;
            }
        }

        self.waits.next = self.awaiting.val() || self.starved.val() || !self.joined.val();
        self.idle.next = !self.waits.val() && !self.urgent.val() && !self.dead.val();
        self.go_back.next = self.timer.q.val() == self.timeout.val();
        self.timer.d.next = self.timer.q.val() + 1;
        if self.go_back.val() {
            self.timer.d.next = 0.into();
            self.asks.d.next = true;
            if !self.dead.val() {
                self.strikes.d.next = self.strikes.q.val() + 1;
            }
        }
        if self.released.val() || !self.waits.val() {
            self.timer.d.next = 0.into();
            self.strikes.d.next = 0.into();
        } else if self.trusts.val() && !self.awaiting.val() {
            self.strikes.d.next = 0.into();
        }
    }
}
