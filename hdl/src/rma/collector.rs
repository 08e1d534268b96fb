//! Takes the answers to this rank's puts and gets, and writes what the gets fetched.
//!
//! It waits only for the RAM. An answer that the ledger does not await from its source is dropped,
//! and where a payload goes comes from the ledger alone.

use rankwire_protocol::VERSION;

use super::ledger::Ledger;
use super::streams::EntryIn;
use super::unpacker::Unpacker;
use crate::fields::{RmaKinds, Verdicts};
use crate::memory::WriteClient;
use crate::prelude::*;
use crate::stream::PacketIn;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Route,
    Checking,
    Payload,
}

#[derive(LogicBlock, Default)]
pub(super) struct Collector {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    /// Only of the kinds that answer a put or a get.
    pub(super) replies: PacketIn,
    pub(super) sink: WriteClient,
    /// The ledger's ports of the same names.
    pub(super) entry: EntryIn,
    pub(super) next_lane: Signal<Out, Bits<4>>,
    pub(super) entries: Signal<Out, Bits<5>>,
    pub(super) failure: Signal<Out, Bits<3>>,
    pub(super) verdict: Signal<Out, Bits<3>>,
    pub(super) malformed: Signal<Out, Bit>,
    pub(super) at_rest: Signal<Out, Bit>,

    state: Reg<State>,
    route: Reg<Bits<32>>,
    ended: Reg<Bit>,
    awaited: Reg<Bit>,
    ledger: Ledger,
    unpacker: Unpacker,

    answer: Signal<Local, Bits<6>>,
    version: Parameter<Bits<2>>,
    kind: RmaKinds,
    code: Verdicts,
}

impl Collector {
    pub(super) fn new() -> Self {
        Self {
            version: Parameter::of(VERSION),
            ..Self::default()
        }
    }
}

impl Logic for Collector {
    verilog_module!("rma_collector", "Takes the answers to puts and gets.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, route, ended, awaited);
        clock!(self, clock, ledger, unpacker);
        EntryIn::link(&mut self.entry, &mut self.ledger.entry);
        WriteClient::link(&mut self.sink, &mut self.unpacker.ram);
        PacketIn::link(&mut self.replies, &mut self.unpacker.payload);
        self.next_lane.next = self.ledger.next_lane.val();
        self.entries.next = self.ledger.entries.val();
        self.failure.next = self.ledger.failure.val();
        self.verdict.next = self.ledger.verdict.val();
        self.answer.next = self.route.q.val().get_value_route_kind();
        self.ledger.lane.next = self.route.q.val().get_value_route_lane();
        self.ledger.answer.next = 0.into();
        self.unpacker.ended.next = self.ended.q.val();
        self.unpacker.span.tvalid.next = false;
        self.unpacker.span.address.next = 0.into();
        self.unpacker.span.bytes.next = 0.into();
        self.malformed.next = false;

        match self.state.q.val() {
            State::Route => {
                self.replies.tready.next = true;
                if self.replies.tvalid.val() {
                    self.route.d.next = self.replies.tdata.val();
                    self.ended.d.next = self.replies.tlast.val();
                    self.state.d.next = State::Checking;
                }
            }
            State::Checking => {
                self.awaited.d.next = self.ledger.unanswered.val()
                    && self.route.q.val().get_value_route_source() == self.ledger.peer.val()
                    && self.route.q.val().get_value_route_destination() == self.rank.val()
                    && self.route.q.val().get_value_route_version() == self.version.val();
                self.unpacker.span.tvalid.next = true;
                if self.awaited.d.val() && self.answer.val() == self.kind.granted.val() {
                    self.unpacker.span.address.next = self.ledger.address.val();
                    self.unpacker.span.bytes.next = self.ledger.bytes.val();
                }
                self.state.d.next = State::Payload;
            }
            State::Payload => {
                if self.unpacker.span.tready.val() {
                    self.malformed.next = !self.awaited.q.val() || self.unpacker.short.val();
                    if self.unpacker.short.val() {
                        self.ledger.answer.next = self.code.broken.val();
                    } else if self.awaited.q.val() {
                        self.ledger.answer.next = self.answer.val().get_bits::<3>(0);
                    }
                    self.state.d.next = State::Route;
                }
            }
        }
        self.at_rest.next = self.state.q.val() == State::Route && self.ledger.at_rest.val();
    }
}
