//! MPI's rules, judged from what the clients did and saw. It knows nothing of the protocol.

use super::network::Piece;
use super::scenario::{MessageId, Peer, ReceiveId, Scenario};

/// A broken promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fault {
    /// A receive got a message although an earlier one from that sender fitted it.
    Overtaken,
    /// A message went to a receive although an earlier one fitted it.
    OutOfTurn,
    /// A match was made twice or does not fit, or payload was lost, doubled or misdelivered.
    Corrupt,
    /// Payload came to a lane that had no room for it.
    Overflow,
    /// A send completed before its match, though it was synchronous or there are no buffers.
    Premature,
}

/// What has become of a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Fate {
    sent: bool,
    receive: Option<ReceiveId>,
    delivered: u8,
    send_complete: bool,
    receive_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Oracle {
    fates: Vec<Fate>,
    posted: Vec<bool>,
    pub(super) fault: Option<Fault>,
}

impl Oracle {
    pub(super) fn new(scenario: &Scenario) -> Self {
        Self {
            fates: vec![Fate::default(); scenario.messages.len()],
            posted: vec![false; scenario.receives.len()],
            fault: None,
        }
    }

    /// What that sender's program sends next.
    pub(super) fn next_message(&self, scenario: &Scenario, sender: Peer) -> Option<MessageId> {
        (self.fates()).find_map(|(id, fate)| {
            (!fate.sent && scenario.message(id).from == sender).then_some(id)
        })
    }

    /// What that receiver's program posts next.
    pub(super) fn next_receive(&self, scenario: &Scenario, receiver: Peer) -> Option<ReceiveId> {
        (0..)
            .zip(&self.posted)
            .find_map(|(id, posted)| (!posted && scenario.receive(id).at == receiver).then_some(id))
    }

    pub(super) fn send(&mut self, message: MessageId) {
        self.fate(message).sent = true;
    }

    pub(super) fn post(&mut self, receive: ReceiveId) {
        self.posted[usize::from(receive)] = true;
    }

    pub(super) fn pair(&mut self, scenario: &Scenario, message: MessageId, receive: ReceiveId) {
        let from = |id| scenario.message(id).from;
        let fit = |message, receive| self.could_pair(scenario, message, receive);
        let fitted = fit(message, receive);
        let overtook = (0..message).any(|old| from(old) == from(message) && fit(old, receive));
        let jumped = (0..receive).any(|old| fit(message, old));
        self.require(fitted, Fault::Corrupt);
        self.require(!overtook, Fault::Overtaken);
        self.require(!jumped, Fault::OutOfTurn);
        self.fate(message).receive = Some(receive);
    }

    pub(super) fn deliver(&mut self, receive: ReceiveId, piece: Piece) {
        let fate = self.fate(piece.message);
        let expected = fate.receive == Some(receive) && fate.delivered == piece.index;
        fate.delivered += 1;
        self.require(expected, Fault::Corrupt);
    }

    pub(super) fn complete_send(&mut self, scenario: &Scenario, message: MessageId) {
        let may_buffer = scenario.buffers > 0 && !scenario.message(message).synchronous;
        let fate = self.fate(message);
        fate.send_complete = true;
        let matched = fate.receive.is_some();
        self.require(matched || may_buffer, Fault::Premature);
    }

    pub(super) fn complete_receive(&mut self, scenario: &Scenario, receive: ReceiveId) {
        let whole = self.fates().find(|&(id, fate)| {
            fate.receive == Some(receive) && fate.delivered == scenario.message(id).packets
        });
        match whole {
            Some((message, _)) => self.fate(message).receive_complete = true,
            None => self.require(false, Fault::Corrupt),
        }
    }

    pub(super) fn require(&mut self, holds: bool, otherwise: Fault) {
        self.fault = self.fault.or((!holds).then_some(otherwise));
    }

    /// Whether a posted receive and a sent message fit, and both are still unmatched.
    pub(super) fn owes_a_match(&self, scenario: &Scenario) -> bool {
        self.fates().any(|(message, _)| {
            (0..self.posted.len() as ReceiveId).any(|id| self.could_pair(scenario, message, id))
        })
    }

    /// The matched pairs that are incomplete at either end.
    pub(super) fn unfinished(&self) -> impl Iterator<Item = (MessageId, ReceiveId)> {
        self.fates()
            .filter(|(_, fate)| !(fate.send_complete && fate.receive_complete))
            .filter_map(|(id, fate)| Some((id, fate.receive?)))
    }

    /// Whether every send and every receive of the scenario is complete.
    pub(super) fn is_finished(&self) -> bool {
        let complete = |fate: &Fate| fate.send_complete && fate.receive_complete;
        self.fates.len() == self.posted.len() && self.fates.iter().all(complete)
    }

    fn could_pair(&self, scenario: &Scenario, message: MessageId, receive: ReceiveId) -> bool {
        let (envelope, pattern) = (scenario.message(message), scenario.receive(receive));
        let fate = self.fates[usize::from(message)];
        fate.sent
            && fate.receive.is_none()
            && self.posted[usize::from(receive)]
            && self.fates.iter().all(|fate| fate.receive != Some(receive))
            && envelope.to == pattern.at
            && pattern.matches(envelope.from, envelope.key)
    }

    fn fates(&self) -> impl Iterator<Item = (MessageId, &Fate)> {
        (0..).zip(&self.fates)
    }

    fn fate(&mut self, message: MessageId) -> &mut Fate {
        &mut self.fates[usize::from(message)]
    }
}
