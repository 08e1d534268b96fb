//! Where a receiver keeps a message: as an envelope, or in a lane.

use rankwire_protocol::Key;
use rankwire_protocol::codes::Outcome;
use rankwire_protocol::packet::Body;

use super::flaws::Flaw;
use super::network::Piece;
use super::scenario::{Peer, ReceiveId, Scenario};
use super::world::Shared;

/// Finds a message's payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ticket {
    Buffered(Piece),
    WithSender(Name),
}

/// What `Resume` and `Wake` call a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Name {
    pub(super) source: Peer,
    pub(super) handle: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Envelope {
    pub(super) name: Name,
    pub(super) key: Key,
    pub(super) first: Piece,
    pub(super) buffered: bool,
}

impl Envelope {
    pub(super) fn fits(&self, scenario: &Scenario, receive: ReceiveId) -> bool {
        scenario
            .receive(receive)
            .matches(self.name.source, self.key)
    }

    /// Gives the message to that receive.
    pub(super) fn pair(
        self,
        scenario: &Scenario,
        shared: &mut Shared,
        receive: ReceiveId,
    ) -> Ticket {
        shared.oracle.pair(scenario, self.first.message, receive);
        if self.buffered {
            Ticket::Buffered(self.first)
        } else {
            Ticket::WithSender(self.name)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    Posted,
    /// Waits for a `Resume`, and still owes the `Wake` if `owed`.
    Waking {
        owed: bool,
    },
    Streaming {
        /// The sender's lane.
        lane: u8,
        credit: u8,
    },
    Paused,
    /// Ends once the client has all its payload.
    Ending(Outcome),
}

/// A lane in use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Lane {
    pub(super) number: u8,
    pub(super) receive: ReceiveId,
    /// Its message, once it has one to ask for.
    pub(super) name: Name,
    pub(super) phase: Phase,
    pub(super) payload: Vec<Piece>,
    pub(super) withdraw: bool,
}

impl Lane {
    pub(super) fn has_output(&self) -> bool {
        !self.payload.is_empty() || matches!(self.phase, Phase::Ending(_))
    }

    pub(super) fn room(&self, scenario: &Scenario) -> u8 {
        scenario.window.saturating_sub(self.payload.len() as u8)
    }

    pub(super) fn finish_with(&mut self, piece: Piece) {
        self.payload.push(piece);
        self.phase = Phase::Ending(Outcome::Received);
    }

    /// Starts the stream from the sender's `lane`, and gives the answer that says so.
    pub(super) fn go(&mut self, scenario: &Scenario, lane: u8) -> Body {
        let credit = match scenario.flaw {
            Some(Flaw::CreditBeyondRoom) => scenario.window,
            _ => self.room(scenario),
        };
        self.phase = Phase::Streaming { lane, credit };
        Body::Go {
            lane: self.number,
            packets: credit,
        }
    }
}
