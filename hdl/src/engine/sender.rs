//! Sends the messages of a kernel's outputs. Words pass straight through.
//!
//! Output k uses lane k, and its command goes in the cycle of its first word. Outputs take turns a
//! word at a time, and only those whose lane has room ask for one, so an output that stalls holds
//! up no other. An output's next message waits until its previous send is complete.

use super::MessageIn;
use super::turns::Turns;
use crate::cells::Arbiter;
use crate::mpe::ports::{Lane, Lanes, SendCommandOut, SendDataOut, SendStatusIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Sender {
    pub(super) clock: Signal<In, Domain>,
    pub(super) peers: Vec<Signal<In, Bits<10>>>,
    /// Where each output's message goes, in place of `peers`. These two and `addressed` are empty
    /// unless it is steered.
    pub(super) destinations: Vec<Signal<In, Bits<10>>>,
    /// Where its latest send went.
    pub(super) latest: Vec<Signal<Out, Bits<10>>>,
    pub(super) messages: Vec<MessageIn>,
    pub(super) command: SendCommandOut,
    pub(super) data: SendDataOut,
    pub(super) status: SendStatusIn,
    pub(super) room: Signal<In, Lanes>,
    /// The outputs that have a word to give, or have given their last to a send that is incomplete.
    pub(super) waiting: Signal<Out, Lanes>,
    /// Some send is incomplete.
    pub(super) busy: Signal<Out, Bit>,
    pub(super) at_rest: Signal<Out, Bit>,
    turns: Turns,
    arbiter: Arbiter,
    /// The lanes between command and status.
    in_use: Reg<Lanes>,
    /// The lanes between command and last word.
    open: Reg<Lanes>,
    addressed: Vec<Reg<Bits<10>>>,
    offering: Signal<Local, Lanes>,
    able: Signal<Local, Lanes>,
    chosen: Signal<Local, Lanes>,
    key: Signal<Local, Bits<32>>,
    starting: Signal<Local, Lanes>,
    ending: Signal<Local, Lanes>,
    complete: Signal<Local, Lanes>,
    lanes: Vec<Parameter<Lane>>,
    /// Lets synthesis drop the unused lanes.
    present: Parameter<Lanes>,
}

impl Sender {
    pub(super) fn new(outputs: usize, steered: bool) -> Self {
        let steered = if steered { outputs } else { 0 };
        Self {
            destinations: vec![Signal::default(); steered],
            latest: vec![Signal::default(); steered],
            addressed: (0..steered).map(|_| Reg::default()).collect(),
            peers: vec![Signal::default(); outputs],
            messages: vec![MessageIn::default(); outputs],
            turns: Turns::new(outputs),
            arbiter: Arbiter::new(outputs.max(1)),
            lanes: (0..outputs).map(Parameter::of).collect(),
            present: Parameter::new(bits((1 << outputs) - 1)),
            ..Self::default()
        }
    }
}

impl Logic for Sender {
    verilog_module!("shell_sender", "Sends the messages of a kernel's outputs.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_use, open);
        clock!(self, clock, turns, arbiter);
        self.offering.next = 0.into();
        for k in 0..self.messages.len() {
            self.turns.peers[k].next = self.peers[k].val();
            self.offering.next = self
                .offering
                .val()
                .replace_bit(k, self.messages[k].tvalid.val());
        }
        self.able.next = (self.open.q.val() & self.room.val())
            | (!self.in_use.q.val() & self.turns.allowed.val().get_bits::<8>(0));
        self.arbiter.requests.next = bit_cast::<32, 8>(self.offering.val() & self.able.val());
        self.arbiter.serve.next = true;
        self.arbiter.finish.next = self.data.tready.val();
        self.chosen.next = self.arbiter.grant.val().get_bits::<8>(0);

        self.command.tvalid.next = (self.chosen.val() & !self.open.q.val()).any();
        self.command.lane.next = 0.into();
        self.command.synchronous.next = false;
        self.command.managed.next = false;
        self.command.restart.next = false;
        self.command.resume.next = false;
        self.data.tvalid.next = self.arbiter.granted.val();

        self.command.peer.next = 0.into();
        self.command.length.next = 0.into();
        self.key.next = 0.into();
        self.data.tdata.next = 0.into();
        self.data.tkeep.next = 0.into();
        self.data.tlast.next = false;
        for k in 0..self.messages.len() {
            if k == 0 || self.chosen.val().get_bit(k) {
                self.command.lane.next = self.lanes[k].val();
                self.command.peer.next = self.peers[k].val();
                self.command.length.next = self.messages[k].length.val();
                self.key.next.set_value_key_tag(self.messages[k].tag.val());
                self.data.tdata.next = self.messages[k].tdata.val();
                self.data.tkeep.next = self.messages[k].tkeep.val();
                self.data.tlast.next = self.messages[k].tlast.val();
            }
            self.messages[k].tready.next = self.chosen.val().get_bit(k) && self.data.tready.val();
        }
        self.command.key.next = self.key.val();
        self.command.handle.next = bit_cast::<16, 3>(self.command.lane.val());
        self.data.tid.next = self.command.lane.val();

        self.starting.next = 0.into();
        if self.command.tready.val() {
            self.starting.next = self.chosen.val() & !self.open.q.val();
        }
        for k in 0..self.destinations.len() {
            if k == 0 || self.chosen.val().get_bit(k) {
                self.command.peer.next = self.destinations[k].val();
            }
            self.addressed[k].clock.next = self.clock.val();
            self.addressed[k].d.next = self.addressed[k].q.val();
            if self.starting.val().get_bit(k) {
                self.addressed[k].d.next = self.destinations[k].val();
            }
            self.latest[k].next = self.addressed[k].q.val();
        }
        self.ending.next = 0.into();
        if self.data.tready.val() && self.data.tlast.val() {
            self.ending.next = self.chosen.val();
        }
        self.complete.next = 0.into();
        self.complete.next = self
            .complete
            .val()
            .replace_bit(self.status.lane.val().index(), self.status.tvalid.val());
        self.status.tready.next = true;
        self.turns.starts.next = bit_cast::<32, 8>(self.starting.val());
        self.open.d.next =
            (self.open.q.val() | self.starting.val()) & !self.ending.val() & self.present.val();
        self.in_use.d.next =
            (self.in_use.q.val() | self.starting.val()) & !self.complete.val() & self.present.val();

        self.waiting.next = self.offering.val() | (self.in_use.q.val() & !self.open.q.val());
        self.busy.next = self.in_use.q.val().any();
        self.at_rest.next = !self.data.tvalid.val() && !self.status.tvalid.val();
    }
}
