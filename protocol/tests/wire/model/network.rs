//! Two bounded channels between each sender and each receiver, each in order on its own.

use rankwire_protocol::codes::Channel;
use rankwire_protocol::packet::Body;

use super::scenario::{MessageId, Peer, Scenario};

/// One packet's worth of a message. Engines only carry it: it tells the oracle what went where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Piece {
    pub(super) message: MessageId,
    pub(super) index: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Link {
    pub(super) sender: Peer,
    pub(super) receiver: Peer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Packet {
    pub(super) link: Link,
    pub(super) lane: u8,
    pub(super) body: Body,
    /// The payload, or in any `Offer` the message's first piece.
    pub(super) piece: Option<Piece>,
}

impl Packet {
    fn queue(&self) -> (Link, u8) {
        (self.link, self.body.kind().channel() as u8)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Network {
    /// Sorted by queue, so that the order between queues makes no new state.
    pub(super) packets: Vec<Packet>,
}

impl Network {
    fn queue(&self, link: Link, channel: Channel) -> impl Iterator<Item = &Packet> {
        let packets = self.packets.iter();
        packets.filter(move |packet| packet.queue() == (link, channel as u8))
    }

    pub(super) fn has_room(&self, scenario: &Scenario, link: Link, channel: Channel) -> bool {
        self.queue(link, channel).count() < scenario.capacity
    }

    pub(super) fn head(&self, link: Link, channel: Channel) -> Option<&Packet> {
        self.queue(link, channel).next()
    }

    pub(super) fn push(&mut self, packet: Packet) {
        let end = (self.packets).partition_point(|other| other.queue() <= packet.queue());
        self.packets.insert(end, packet);
    }

    pub(super) fn pop(&mut self, link: Link, channel: Channel) -> Packet {
        let start = (self.packets).partition_point(|other| other.queue() < (link, channel as u8));
        self.packets.remove(start)
    }
}
