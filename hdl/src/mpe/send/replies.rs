//! Consumes the reply channel, a word in every cycle, and tells the lanes two cycles after a
//! packet ends.

use super::wires::ReplyOut;
use crate::mpe::format::RouteCheck;
use crate::prelude::*;
use crate::stream::PacketIn;

#[derive(LogicBlock, Default)]
pub(super) struct ReplyParser {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) ranks: Signal<In, Bits<11>>,
    pub(super) link: PacketIn,
    pub(super) reply: ReplyOut,
    /// With `reply`: the handle of a `Wake`, or the source of a `Retry`.
    pub(super) subject: Signal<Out, Bits<16>>,
    /// A `Retry` is told in this cycle or the next.
    pub(super) retry_near: Signal<Out, Bit>,
    pub(super) malformed: Signal<Out, Bit>,

    /// The next word is its packet's first, or its second.
    at_route: Reg<Bit>,
    at_argument: Reg<Bit>,
    /// The latest word was.
    single: Reg<Bit>,
    double: Reg<Bit>,
    /// The packet in `route` and `argument` has just ended.
    complete: Reg<Bit>,
    route: Reg<Bits<32>>,
    argument: Reg<Bits<32>>,
    lane: Reg<Bits<4>>,
    told: Reg<Bits<32>>,
    done: Reg<Bit>,
    held: Reg<Bit>,
    refused: Reg<Bit>,
    go: Reg<Bit>,
    grant: Reg<Bit>,
    wake: Reg<Bit>,
    retry: Reg<Bit>,
    /// A packet is being told, and it has the length of a reply without an argument, or with one.
    telling: Reg<Bit>,
    told_single: Reg<Bit>,
    told_double: Reg<Bit>,
    check: RouteCheck,

    code: Signal<Local, Bits<6>>,
    sound: Signal<Local, Bit>,
    argued: Signal<Local, Bit>,
    kind: Kinds,
}

impl ReplyParser {
    pub(super) fn new() -> Self {
        Self {
            at_route: Reg::new(true),
            told: Reg::data(),
            check: RouteCheck::new(),
            ..Self::default()
        }
    }
}

impl Logic for ReplyParser {
    verilog_module!("mpe_reply_parser", "Consumes the reply channel.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, at_route, at_argument, single, double, complete);
        dff_setup!(self, clock, route, argument, lane, told);
        dff_setup!(self, clock, telling, told_single, told_double);
        dff_setup!(self, clock, done, held, refused, go, grant, wake, retry);
        self.link.tready.next = true;
        self.complete.d.next = self.link.tvalid.val() && self.link.tlast.val();
        if self.link.tvalid.val() {
            self.at_route.d.next = self.link.tlast.val();
            self.at_argument.d.next = self.at_route.q.val() && !self.link.tlast.val();
            self.single.d.next = self.at_route.q.val();
            self.double.d.next = self.at_argument.q.val();
            if self.at_route.q.val() {
                self.route.d.next = self.link.tdata.val();
            }
            if self.at_argument.q.val() {
                self.argument.d.next = self.link.tdata.val();
            }
        }

        self.check.rank.next = self.rank.val();
        self.check.ranks.next = self.ranks.val();
        self.check.word.next = self.route.q.val();
        self.code.next = self.route.q.val().get_value_route_kind();
        self.sound.next = self.complete.q.val() && self.check.sound.val();
        self.argued.next = self.sound.val() && !self.single.q.val();
        self.done.d.next = self.sound.val() && self.code.val() == self.kind.done.val();
        self.held.d.next = self.sound.val() && self.code.val() == self.kind.held.val();
        self.refused.d.next = self.sound.val() && self.code.val() == self.kind.refused.val();
        self.grant.d.next = self.sound.val() && self.code.val() == self.kind.grant.val();
        self.retry.d.next = self.sound.val() && self.code.val() == self.kind.retry.val();
        self.go.d.next = self.argued.val() && self.code.val() == self.kind.go.val();
        self.wake.d.next = self.argued.val() && self.code.val() == self.kind.wake.val();
        self.lane.d.next = self.route.q.val().get_value_route_lane();
        self.told.d.next = self.argument.q.val();
        self.retry_near.next = self.retry.q.val();
        if self.code.val() == self.kind.retry.val() {
            self.told.d.next = bit_cast::<32, 10>(self.route.q.val().get_value_route_source());
            self.retry_near.next = self.retry.q.val() || self.complete.q.val();
        }

        self.reply.source.next = self.route.q.val().get_value_route_source();
        self.reply.handle.next = self.argument.q.val().get_value_terms_handle();
        self.reply.lane.next = self.lane.q.val();
        self.reply.done.next = self.done.q.val();
        self.reply.held.next = self.held.q.val();
        self.reply.refused.next = self.refused.q.val();
        self.reply.go.next = self.go.q.val();
        self.reply.grant.next = self.grant.q.val();
        self.reply.wake.next = self.wake.q.val();
        self.reply.retry.next = self.retry.q.val();
        self.reply.remote.next = self.told.q.val().get_value_window_lane();
        self.reply.packets.next = self.told.q.val().get_value_window_packets();
        self.subject.next = self.told.q.val().get_value_terms_handle();

        self.telling.d.next = self.complete.q.val();
        self.told_single.d.next = self.single.q.val();
        self.told_double.d.next = self.double.q.val();
        self.malformed.next = self.telling.q.val()
            && !(self.told_double.q.val() && (self.go.q.val() || self.wake.q.val()))
            && !(self.told_single.q.val()
                && (self.done.q.val()
                    || self.held.q.val()
                    || self.refused.q.val()
                    || self.grant.q.val()
                    || self.retry.q.val()));
    }
}
