//! Lets in one packet at a time, from the two channels in turn.
//!
//! A packet's length is not known at its first word. So it begins only when both ends have room for
//! the longest, and then never waits.

use super::{BeatOut, BridgeConfig, COUNT_BITS};
use crate::prelude::*;
use crate::stream::LinkIn;

#[derive(LogicBlock, Default)]
pub(super) struct Admission {
    pub(super) clock: Signal<In, Domain>,
    pub(super) link: LinkIn,
    /// The other end's last sound header, which has the credits.
    pub(super) news: Signal<In, Bits<32>>,
    /// The words that this end keeps for sending.
    pub(super) kept: Signal<In, Bits<COUNT_BITS>>,
    pub(super) admitted: BeatOut,
    pub(super) is_reply: Signal<Out, Bit>,
    /// A packet waits for credit.
    pub(super) starved: Signal<Out, Bit>,
    pub(super) idle: Signal<Out, Bit>,
    open: Reg<Bit>,
    replying: Reg<Bit>,
    /// The words that each channel has sent.
    requests: Reg<Bits<COUNT_BITS>>,
    replies: Reg<Bits<COUNT_BITS>>,
    waited: Reg<Bit>,
    credit: Signal<Local, Bits<COUNT_BITS>>,
    may_request: Signal<Local, Bit>,
    may_reply: Signal<Local, Bit>,
    /// The most words in a queue that leave room for any packet.
    limit: Parameter<Bits<COUNT_BITS>>,
}

impl Admission {
    pub(super) fn new(config: &BridgeConfig) -> Self {
        Self {
            limit: Parameter::of(config.queue_words() - config.longest_packet()),
            ..Self::default()
        }
    }
}

impl Logic for Admission {
    verilog_module!("admission", "Lets in the packets that have credit.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, open, replying, requests, replies, waited);
        self.link.request.tready.next = self.open.q.val() && !self.replying.q.val();
        self.link.reply.tready.next = self.open.q.val() && self.replying.q.val();
        self.is_reply.next = self.replying.q.val();
        self.starved.next = self.waited.q.val();
        self.idle.next = !self.open.q.val() && !self.waited.q.val();

        self.admitted.tvalid.next = self.open.q.val() && self.link.request.tvalid.val();
        self.admitted.tdata.next = self.link.request.tdata.val();
        self.admitted.tlast.next = self.link.request.tlast.val();
        if self.replying.q.val() {
            self.admitted.tvalid.next = self.open.q.val() && self.link.reply.tvalid.val();
            self.admitted.tdata.next = self.link.reply.tdata.val();
            self.admitted.tlast.next = self.link.reply.tlast.val();
        }
        if self.admitted.tvalid.val() {
            self.open.d.next = !self.admitted.tlast.val();
            if self.replying.q.val() {
                self.replies.d.next = self.replies.q.val() + 1;
            } else {
                self.requests.d.next = self.requests.q.val() + 1;
            }
        }

        self.credit.next =
            bit_cast::<COUNT_BITS, 8>(self.news.val().get_value_frame_request_credit()) << 5;
        self.may_request.next = self.link.request.tvalid.val()
            && self.requests.q.val() - self.credit.val() <= self.limit.val();
        self.credit.next =
            bit_cast::<COUNT_BITS, 8>(self.news.val().get_value_frame_reply_credit()) << 5;
        self.may_reply.next = self.link.reply.tvalid.val()
            && self.replies.q.val() - self.credit.val() <= self.limit.val();
        if !self.open.q.val() {
            self.waited.d.next = self.link.request.tvalid.val() != self.may_request.val()
                || self.link.reply.tvalid.val() != self.may_reply.val();
            if (self.may_request.val() || self.may_reply.val())
                && self.kept.val() <= self.limit.val()
            {
                self.open.d.next = true;
                self.replying.d.next =
                    self.may_reply.val() && !(self.may_request.val() && self.replying.q.val());
            }
        }
    }
}
