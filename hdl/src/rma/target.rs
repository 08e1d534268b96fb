//! Serves the puts and gets of other ranks, and answers each packet once.
//!
//! A packet is judged as its header ends, all in one cycle, and becomes the one **job**. The next
//! header is read meanwhile. A put takes a cycle a word and one more, and is answered once its
//! bytes are in RAM. It waits only for the RAM and for the reply channel.

use rankwire_protocol::VERSION;

use super::RmaConfig;
use super::packer::Packer;
use super::portion::Portion;
use super::regions::Regions;
use super::streams::ChangeIn;
use super::unpacker::Unpacker;
use crate::fields::RmaKinds;
use crate::memory::{ReadClient, WriteClient};
use crate::prelude::*;
use crate::stream::{PacketIn, PacketOut};

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Route,
    Key,
    Stop,
    Start,
    Judged,
    Payload,
    Dropping,
}

#[derive(LogicBlock, Default)]
pub(super) struct Target {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) ranks: Signal<In, Bits<11>>,
    /// Only of the kinds `Put` and `Get`.
    pub(super) requests: PacketIn,
    pub(super) replies: PacketOut,
    pub(super) source: ReadClient,
    pub(super) sink: WriteClient,
    pub(super) change: ChangeIn,
    /// From the cycle after a change, until every packet judged before it is done with the RAM.
    pub(super) draining: Signal<Out, Bit>,
    pub(super) malformed: Signal<Out, Bit>,
    pub(super) at_rest: Signal<Out, Bit>,

    state: Reg<State>,
    route: Reg<Bits<32>>,
    key: Reg<Bits<32>>,
    stop: Reg<Bits<32>>,
    /// The packet ended with its header.
    ended: Reg<Bit>,
    busy: Reg<Bit>,
    job_route: Reg<Bits<32>>,
    job_answer: Reg<Bits<6>>,
    job_address: Reg<Bits<28>>,
    changed: Reg<Bit>,
    regions: Regions,
    portion: Portion,
    unpacker: Unpacker,
    packer: Packer,

    taken: Signal<Local, Bit>,
    answer: Signal<Local, Bits<6>>,
    reply: Signal<Local, Bits<32>>,
    version: Parameter<Bits<2>>,
    kind: RmaKinds,
}

impl Target {
    pub(super) fn new(config: &RmaConfig) -> Self {
        Self {
            regions: Regions::new(config),
            portion: Portion::new(),
            packer: Packer::new(1),
            version: Parameter::of(VERSION),
            ..Self::default()
        }
    }
}

impl Logic for Target {
    verilog_module!("rma_target", "Serves the puts and gets of other ranks.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, route, key, stop, ended, changed);
        dff_setup!(self, clock, busy, job_route, job_answer, job_address);
        clock!(self, clock, regions, portion, unpacker, packer);
        ChangeIn::link(&mut self.change, &mut self.regions.change);
        PacketOut::link(&mut self.replies, &mut self.packer.packets);
        ReadClient::link(&mut self.source, &mut self.packer.ram);
        WriteClient::link(&mut self.sink, &mut self.unpacker.ram);
        self.regions.key.next = self.key.q.val();
        self.regions.get.next = self.route.q.val().get_value_route_kind() == self.kind.get.val();
        self.regions.stop.next = self.stop.q.val();
        self.portion.start.next = self.requests.tdata.val();
        self.portion.stop.next = self.stop.q.val();
        self.unpacker.payload.tvalid.next = self.requests.tvalid.val();
        self.unpacker.payload.tdata.next = self.requests.tdata.val();
        self.unpacker.payload.tlast.next = self.requests.tlast.val();

        // No job starts while a change drains, so steady traffic cannot hold up a withdrawal.
        self.draining.next = self.changed.q.val();
        self.changed.d.next = self.change.valid.val()
            || (self.changed.q.val() && (self.busy.q.val() || !self.packer.idle.val()));
        self.requests.tready.next = self.state.q.val() != State::Judged;
        if self.state.q.val() == State::Start {
            self.requests.tready.next = !self.busy.q.val() && !self.changed.q.val();
        } else if self.state.q.val() == State::Payload {
            self.requests.tready.next = self.unpacker.payload.tready.val();
        }
        self.taken.next = self.requests.tvalid.val() && self.requests.tready.val();

        self.malformed.next = false;
        self.portion.load.next = false;
        if self.state.q.val() == State::Judged {
            self.state.d.next = State::Payload;
            if self.ended.q.val() {
                self.state.d.next = State::Route;
            }
        } else if self.taken.val() {
            if self.state.q.val() == State::Route {
                self.route.d.next = self.requests.tdata.val();
                self.state.d.next = State::Key;
            } else if self.state.q.val() == State::Key {
                self.key.d.next = self.requests.tdata.val();
                self.state.d.next = State::Stop;
                if self.route.q.val().get_value_route_version() != self.version.val()
                    || self.route.q.val().get_value_route_destination() != self.rank.val()
                    || bit_cast::<11, 10>(self.route.q.val().get_value_route_source())
                        >= self.ranks.val()
                {
                    self.state.d.next = State::Dropping;
                }
            } else if self.state.q.val() == State::Stop {
                self.stop.d.next = self.requests.tdata.val();
                self.state.d.next = State::Start;
            }
            if self.state.q.val() == State::Start {
                self.state.d.next = State::Judged;
                self.ended.d.next = self.requests.tlast.val();
                self.busy.d.next = true;
                self.portion.load.next = true;
                self.job_route.d.next = self.route.q.val();
                self.job_answer.d.next = self.regions.answer.val();
                self.job_address.d.next =
                    self.regions.base.val() + self.requests.tdata.val().get_bits::<28>(0);
            } else if self.requests.tlast.val() {
                self.state.d.next = State::Route;
                self.malformed.next = self.state.q.val() != State::Payload;
            }
        }

        self.answer.next = self.job_answer.q.val();
        if self.answer.val() == self.kind.granted.val() && self.portion.backwards.val() {
            self.answer.next = self.kind.out_of_range.val();
        }
        self.unpacker.span.tvalid.next = self.state.q.val() == State::Judged;
        self.unpacker.span.address.next = self.job_address.q.val();
        self.unpacker.span.bytes.next = 0.into();
        self.unpacker.ended.next = self.ended.q.val();
        self.packer.span.tvalid.next = self.busy.q.val()
            && self.state.q.val() != State::Judged
            && self.unpacker.span.tready.val();
        self.packer.span.address.next = self.job_address.q.val();
        self.packer.span.bytes.next = 0.into();
        if self.answer.val() == self.kind.granted.val() {
            if self.job_route.q.val().get_value_route_kind() == self.kind.get.val() {
                self.packer.span.bytes.next = self.portion.bytes.val();
            } else {
                self.unpacker.span.bytes.next = self.portion.bytes.val();
            }
        }

        self.reply.next = self.job_route.q.val();
        self.reply.next.set_value_route_version(self.version.val());
        self.reply.next.set_value_route_source(self.rank.val());
        self.reply
            .next
            .set_value_route_destination(self.job_route.q.val().get_value_route_source());
        self.reply.next.set_value_route_kind(self.answer.val());
        if self.unpacker.short.val() {
            self.reply.next.set_value_route_kind(self.kind.broken.val());
        }
        self.packer.header[0].next = self.reply.val();
        if self.packer.span.tready.val() {
            self.busy.d.next = false;
            self.malformed.next = self.malformed.val() || self.unpacker.short.val();
        }

        self.at_rest.next = !self.busy.q.val()
            && !self.changed.q.val()
            && self.packer.idle.val()
            && !self.packer.packets.tvalid.val();
    }
}
