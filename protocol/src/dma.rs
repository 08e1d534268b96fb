//! What a processor and its DMA say to each other: descriptors one way, and events the other.

use crate::Rank;
use crate::codes::{Operation, Outcome};
use crate::words::{event, head, piece, size};

/// The size of a descriptor, a piece or a completion in RAM, and the alignment that each needs.
pub const RECORD_BYTES: u32 = 16;
/// The most `Jump` descriptors that the ring follows in a row.
pub const MAX_JUMPS: u32 = 15;

/// A request to the DMA, as the four words that the processor writes to its registers or to
/// the ring, where they must be aligned to [`RECORD_BYTES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Descriptor {
    /// A `head` word: see [`Descriptor::head`].
    pub head: u32,
    /// Where the data is, at any alignment.
    pub address: u32,
    /// A `size` word: the length of a send or the capacity of a receive, in bytes.
    pub size: u32,
    /// A `key` word, or a claim's `ticket`.
    pub key: u32,
}

impl Descriptor {
    /// All zeros.
    pub const EMPTY: Self = Self {
        head: 0,
        address: 0,
        size: 0,
        key: 0,
    };
    /// Or it into a send's head: complete only once matched.
    pub const SYNCHRONOUS: u32 = head::SYNCHRONOUS_OR_ANY_SOURCE.flag(true);
    /// Or it into a send's head: the first to be sent again after a refusal.
    pub const RESTART: u32 = head::RESTART_OR_ANY_TAG.flag(true);
    /// Or it into a receive's head: match any source.
    pub const ANY_SOURCE: u32 = Self::SYNCHRONOUS;
    /// Or it into a receive's head: match any tag.
    pub const ANY_TAG: u32 = Self::RESTART;
    /// Or it into a head: give no event if the request ends well.
    pub const QUIET: u32 = head::QUIET.flag(true);
    /// Or it into a size: if the request ends well, put that in the completion queue.
    pub const QUEUED: u32 = size::QUEUED.flag(true);
    /// Or it into a size: the address is that of the first [`Piece`].
    pub const CHAINED: u32 = size::CHAINED.flag(true);

    /// Makes the ring go on at `address`.
    #[inline]
    pub const fn jump(address: u32) -> Self {
        Self {
            head: head::OPERATION.put(Operation::Jump.code()),
            address,
            size: 0,
            key: 0,
        }
    }

    /// A `head` word without flags.
    #[inline]
    pub const fn head(operation: Operation, peer: Rank, id: u16) -> u32 {
        head::OPERATION.put(operation.code()) | head::PEER.put(peer.get()) | head::ID.put(id as u32)
    }
}

/// One stretch of memory in a chain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, align(16))]
pub struct Piece {
    /// A `piece` word.
    pub flags: u32,
    /// Where its bytes are, at any alignment.
    pub address: u32,
    /// How many there are, which may be none.
    pub size: u32,
    /// The address of the next piece, which lies above this one, or zero if there is none.
    pub link: u32,
}

impl Piece {
    /// In its flags: the address is a signed gap from the end of the piece before. If it has bytes
    /// it may link to itself, which makes a stride.
    pub const RELATIVE: u32 = piece::RELATIVE.flag(true);
}

/// An entry of the completion queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(16))]
pub struct Completion {
    /// An `event` word.
    pub event: u32,
    /// As the register `EventBytes`.
    pub bytes: u32,
    /// As the register `EventKey`.
    pub key: u32,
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
