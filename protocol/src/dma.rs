//! What a processor and its DMA say to each other: descriptors one way, and events the other.

use crate::Rank;
use crate::codes::{Operation, Outcome};
use crate::words::{event, head};

/// A request to the DMA, as the four words that the processor writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Descriptor {
    /// A `head` word: see [`Descriptor::head`].
    pub head: u32,
    /// Where the data is, at any alignment.
    pub address: u32,
    /// The length of a send or the capacity of a receive, in bytes.
    pub size: u32,
    /// A `key` word, or a claim's `ticket`.
    pub key: u32,
}

impl Descriptor {
    /// Or it into a send's head: complete only once matched.
    pub const SYNCHRONOUS: u32 = head::SYNCHRONOUS_OR_ANY_SOURCE.flag(true);
    /// Or it into a send's head: the first to be sent again after a refusal.
    pub const RESTART: u32 = head::RESTART_OR_ANY_TAG.flag(true);
    /// Or it into a receive's head: match any source.
    pub const ANY_SOURCE: u32 = Self::SYNCHRONOUS;
    /// Or it into a receive's head: match any tag.
    pub const ANY_TAG: u32 = Self::RESTART;

    /// A `head` word without flags.
    #[inline]
    pub const fn head(operation: Operation, peer: Rank, id: u16) -> u32 {
        head::OPERATION.put(operation.code()) | head::PEER.put(peer.get()) | head::ID.put(id as u32)
    }
}

/// An `event` word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event(pub u32);

impl Event {
    /// What happened, or `None` for a code that this version does not know.
    #[inline]
    pub const fn outcome(self) -> Option<Outcome> {
        Outcome::from_code(event::OUTCOME.get(self.0))
    }

    /// The request that it concerns.
    #[inline]
    pub const fn id(self) -> u16 {
        event::ID.get(self.0) as u16
    }

    /// The source of a message, or the rank that asks for a retry.
    #[inline]
    pub const fn peer(self) -> Rank {
        Rank::from_bits(event::PEER.get(self.0))
    }

    /// Whether the message was longer than the receive.
    #[inline]
    pub const fn truncated(self) -> bool {
        event::TRUNCATED.is_set(self.0)
    }
}
