//! Cuts each put or get into packets, enters them in the ledger and sends them.
//!
//! An operation has at most two packets unanswered. That keeps a link full, leaves the target's
//! request channel open during a long get, and stops an operation soon after it fails.

use rankwire_protocol::{RMA_PACKET_BYTES, VERSION};

use super::packer::Packer;
use super::portion::Portion;
use super::streams::{EntryOut, OperationIn};
use crate::fields::RmaKinds;
use crate::memory::ReadClient;
use crate::prelude::*;
use crate::stream::PacketOut;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    Measuring,
    Entering,
    Sending,
}

#[derive(LogicBlock, Default)]
pub(super) struct Splitter {
    pub(super) clock: Signal<In, Domain>,
    pub(super) rank: Signal<In, Bits<10>>,
    pub(super) operation: OperationIn,
    pub(super) entry: EntryOut,
    /// The ledger's outputs of the same names.
    pub(super) next_lane: Signal<In, Bits<4>>,
    pub(super) entries: Signal<In, Bits<5>>,
    pub(super) failure: Signal<In, Bits<3>>,
    pub(super) source: ReadClient,
    pub(super) requests: PacketOut,
    pub(super) at_rest: Signal<Out, Bit>,

    state: Reg<State>,
    /// The packet is not its operation's first.
    continuing: Reg<Bit>,
    start: Reg<Bits<32>>,
    address: Reg<Bits<28>>,
    lane: Reg<Bits<4>>,
    portion: Portion,
    packer: Packer,

    room: Signal<Local, Bit>,
    route: Signal<Local, Bits<32>>,
    version: Parameter<Bits<2>>,
    step: Parameter<Bits<28>>,
    kind: RmaKinds,
}

impl Splitter {
    pub(super) fn new() -> Self {
        Self {
            portion: Portion::new(),
            packer: Packer::new(4),
            version: Parameter::of(VERSION),
            step: Parameter::of(RMA_PACKET_BYTES),
            ..Self::default()
        }
    }
}

impl Logic for Splitter {
    verilog_module!("rma_splitter", "Cuts puts and gets into packets.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, continuing, start, address, lane);
        clock!(self, clock, portion, packer);
        ReadClient::link(&mut self.source, &mut self.packer.ram);
        PacketOut::link(&mut self.requests, &mut self.packer.packets);
        self.portion.load.next = self.state.q.val() == State::Measuring;
        self.portion.start.next = self.start.q.val();
        self.portion.stop.next = self.operation.stop.val();

        self.route.next = 0.into();
        self.route.next.set_value_route_version(self.version.val());
        self.route.next.set_value_route_lane(self.lane.q.val());
        self.route.next.set_value_route_source(self.rank.val());
        self.route
            .next
            .set_value_route_destination(self.operation.peer.val());
        if self.operation.get.val() {
            self.route.next.set_value_route_kind(self.kind.get.val());
            self.packer.span.bytes.next = 0.into();
            self.entry.bytes.next = self.portion.bytes.val();
        } else {
            self.route.next.set_value_route_kind(self.kind.put.val());
            self.packer.span.bytes.next = self.portion.bytes.val();
            self.entry.bytes.next = 0.into();
        }
        self.packer.header[0].next = self.route.val();
        self.packer.header[1].next = self.operation.key.val();
        self.packer.header[2].next = self.operation.stop.val();
        self.packer.header[3].next = self.start.q.val();
        self.packer.span.tvalid.next = self.state.q.val() == State::Sending;
        self.packer.span.address.next = self.address.q.val();

        self.room.next = !self.entries.val().get_bit(4);
        self.entry.fault.next = self.operation.fault.val();
        if self.continuing.q.val() {
            // With this room, every earlier operation has left the ledger: a failure is this one's.
            self.room.next = !self.entries.val().get_bits::<4>(1).any();
            self.entry.fault.next = self.failure.val();
        }
        self.entry.valid.next = self.state.q.val() == State::Entering && self.room.val();
        self.entry.peer.next = self.operation.peer.val();
        self.entry.address.next = self.address.q.val();
        self.entry.last.next = self.portion.last.val() || self.entry.fault.val().any();

        self.operation.tready.next = false;
        match self.state.q.val() {
            State::Idle => {
                if self.operation.tvalid.val() {
                    self.start.d.next = self.operation.start.val();
                    self.address.d.next = self.operation.address.val();
                    self.continuing.d.next = false;
                    self.state.d.next = State::Measuring;
                }
            }
            State::Measuring => {
                self.state.d.next = State::Entering;
            }
            State::Entering => {
                if self.room.val() {
                    self.lane.d.next = self.next_lane.val();
                    self.state.d.next = State::Sending;
                    if self.entry.fault.val().any() {
                        self.operation.tready.next = true;
                        self.state.d.next = State::Idle;
                    }
                }
            }
            State::Sending => {
                if self.packer.span.tready.val() {
                    self.start.d.next = self.start.q.val() + bit_cast::<32, 28>(self.step.val());
                    self.address.d.next = self.address.q.val() + self.step.val();
                    self.continuing.d.next = true;
                    self.state.d.next = State::Measuring;
                    if self.portion.last.val() {
                        self.operation.tready.next = true;
                        self.state.d.next = State::Idle;
                    }
                }
            }
        }
        self.at_rest.next = (!self.operation.tvalid.val()
            || (self.state.q.val() == State::Entering && !self.room.val()))
            && self.packer.idle.val()
            && !self.packer.packets.tvalid.val();
    }
}
