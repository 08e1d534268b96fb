//! Keeps a receive posted for each of a kernel's inputs, and hands out what arrives.
//!
//! Input k uses lane k, on the world's context. It takes any tag from its peer, or if it is steered
//! what its `receives` ask for. Envelopes and words are always accepted, so an input that stalls
//! holds up no other.

use super::inlet::Inlet;
use super::joiner::Joiner;
use super::ledger::Ledger;
use super::turns::Turns;
use super::{MessageOut, ReceiveIn, ReceiveStatus};
use crate::cells::Arbiter;
use crate::mpe::ports::{EnvelopeIn, Lane, Lanes, ReceiveCommandOut, ReceiveDataIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Receiver {
    pub(super) clock: Signal<In, Domain>,
    pub(super) peers: Vec<Signal<In, Bits<10>>>,
    /// These two, `ledgers` and `joiners` are empty unless it is steered.
    pub(super) receives: Vec<ReceiveIn>,
    pub(super) statuses: Vec<ReceiveStatus>,
    pub(super) command: ReceiveCommandOut,
    pub(super) envelope: EnvelopeIn,
    pub(super) data: ReceiveDataIn,
    pub(super) want: Signal<Out, Lanes>,
    pub(super) messages: Vec<MessageOut>,
    /// The inputs whose last word the kernel consumes in this cycle.
    pub(super) finished: Signal<In, Lanes>,
    /// Some input has matched a message that the kernel has not finished.
    pub(super) busy: Signal<Out, Bit>,
    pub(super) at_rest: Signal<Out, Bit>,
    inlets: Vec<Inlet>,
    ledgers: Vec<Ledger>,
    joiners: Vec<Joiner>,
    turns: Turns,
    arbiter: Arbiter,
    vacant: Signal<Local, Bits<32>>,
    lanes: Vec<Parameter<Lane>>,
    operation: Operations,
    longest: Parameter<Bits<31>>,
}

impl Receiver {
    pub(super) fn new(inputs: usize, steered: bool) -> Self {
        let steered = if steered { inputs } else { 0 };
        Self {
            receives: vec![ReceiveIn::default(); steered],
            statuses: vec![ReceiveStatus::default(); steered],
            joiners: (0..steered).map(|_| Joiner::default()).collect(),
            ledgers: (0..steered).map(|_| Ledger::default()).collect(),
            peers: vec![Signal::default(); inputs],
            messages: vec![MessageOut::default(); inputs],
            inlets: (0..inputs).map(|_| Inlet::default()).collect(),
            turns: Turns::new(inputs),
            arbiter: Arbiter::new(inputs.max(1)),
            lanes: (0..inputs).map(Parameter::of).collect(),
            longest: Parameter::of(rankwire_protocol::MAX_MESSAGE_BYTES),
            ..Self::default()
        }
    }
}

impl Logic for Receiver {
    verilog_module!(
        "shell_receiver",
        "Receives the messages for a kernel's inputs."
    );

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, turns, arbiter);
        self.command.tvalid.next = self.arbiter.granted.val();
        self.command.operation.next = self.operation.receive.val();
        self.command.lane.next = 0.into();
        self.command.peer.next = 0.into();
        self.command.key.next = 0.into();
        self.command.any_source.next = false;
        self.command.any_tag.next = true;
        self.command.capacity.next = self.longest.val();
        self.turns.starts.next = 0.into();
        if self.command.tready.val() {
            self.turns.starts.next = self.arbiter.grant.val();
        }

        self.envelope.tready.next = true;
        self.data.tready.next = true;
        self.vacant.next = 0.into();
        self.want.next = 0.into();
        self.busy.next = false;
        self.at_rest.next =
            !self.envelope.tvalid.val() && !self.data.tvalid.val() && !self.command.tvalid.val();
        for k in 0..self.inlets.len() {
            self.turns.peers[k].next = self.peers[k].val();
            if self.arbiter.grant.val().get_bit(k) {
                self.command.peer.next = self.peers[k].val();
                self.command.lane.next = self.lanes[k].val();
            }
            self.inlets[k].clock.next = self.clock.val();
            self.inlets[k].post.next = self.turns.starts.val().get_bit(k);
            self.inlets[k].matched.next =
                self.envelope.tvalid.val() && self.envelope.lane.val() == self.lanes[k].val();
            self.inlets[k].key.next = self.envelope.key.val();
            self.inlets[k].length.next = self.envelope.length.val();
            self.inlets[k].write.next =
                self.data.tvalid.val() && self.data.tid.val() == self.lanes[k].val();
            self.inlets[k].tdata.next = self.data.tdata.val();
            self.inlets[k].tkeep.next = self.data.tkeep.val();
            self.inlets[k].tlast.next = self.data.tlast.val();
            self.inlets[k].finished.next = self.finished.val().get_bit(k);
            MessageOut::link(&mut self.messages[k], &mut self.inlets[k].messages);

            self.vacant.next = self
                .vacant
                .val()
                .replace_bit(k, self.inlets[k].vacant.val());
            self.want.next = self.want.val().replace_bit(k, self.inlets[k].want.val());
            self.busy.next = self.busy.val() || self.inlets[k].busy.val();
            if self.inlets[k].messages.tvalid.val() && self.messages[k].tready.val() {
                self.at_rest.next = false;
            }
        }
        for k in 0..self.ledgers.len() {
            self.vacant.next = self.vacant.val().replace_bit(
                k,
                self.inlets[k].vacant.val() && self.receives[k].tvalid.val(),
            );
            self.receives[k].tready.next = self.turns.starts.val().get_bit(k);
            if k == 0 || self.arbiter.grant.val().get_bit(k) {
                self.command.peer.next = self.receives[k].source.val();
                self.command
                    .key
                    .next
                    .set_value_key_tag(self.receives[k].tag.val());
                self.command.any_source.next = self.receives[k].any_source.val();
                self.command.any_tag.next = self.receives[k].any_tag.val();
                self.command.capacity.next = self.receives[k].capacity.val();
            }
            self.joiners[k].clock.next = self.clock.val();
            self.joiners[k].arrives.next =
                self.data.tvalid.val() && self.data.tid.val() == self.lanes[k].val();
            self.joiners[k].tdata.next = self.data.tdata.val();
            self.joiners[k].tkeep.next = self.data.tkeep.val();
            self.joiners[k].tlast.next = self.data.tlast.val();
            self.inlets[k].write.next = self.joiners[k].write.val();
            self.inlets[k].tdata.next = self.joiners[k].joined_tdata.val();
            self.inlets[k].tkeep.next = self.joiners[k].joined_tkeep.val();
            self.ledgers[k].clock.next = self.clock.val();
            self.ledgers[k].vacant.next = self.inlets[k].vacant.val();
            self.ledgers[k].post.next = self.turns.starts.val().get_bit(k);
            self.ledgers[k].wanted_source.next = self.receives[k].source.val();
            self.ledgers[k].wanted_tag.next = self.receives[k].tag.val();
            self.ledgers[k].wants_any_source.next = self.receives[k].any_source.val();
            self.ledgers[k].wants_any_tag.next = self.receives[k].any_tag.val();
            self.ledgers[k].matched.next = self.inlets[k].matched.val();
            self.ledgers[k].sender.next = self.envelope.source.val();
            self.ledgers[k].key.next = self.envelope.key.val();
            self.ledgers[k].cut.next =
                self.inlets[k].write.val() && self.data.tlast.val() && self.data.truncated.val();
            ReceiveStatus::link(&mut self.statuses[k], &mut self.ledgers[k].status);
        }
        self.arbiter.requests.next = self.vacant.val() & self.turns.allowed.val();
        self.arbiter.serve.next = true;
        self.arbiter.finish.next = self.command.tready.val();
    }
}
