//! The streams and words that pass between the DMA's blocks.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs, unreachable_pub)]

use rankwire_protocol::PACKET_BYTES;
use rankwire_protocol::machine::MAX_MEMORY_SIZE;

use crate::mpe::ports::{Lane, MAX_LANES};
use crate::prelude::*;
use crate::stream::stream;

// The DMA's slices are cut for these values.
const _: () = assert!(MAX_MEMORY_SIZE == 1 << 28 && PACKET_BYTES == 1 << 8 && MAX_LANES == 8);

/// A byte's address.
pub(super) type Address = Bits<28>;
/// A number of bytes, up to the whole RAM.
pub(super) type Size = Bits<29>;
/// Where an outstanding request is kept.
pub(super) type Slot = Bits<5>;

stream! {
    /// Asks the table for a descriptor, which it shows in the cycle of the handshake.
    FetchOut "FetchOut" -> FetchIn "FetchIn" {
        /// Which.
        slot: Slot,
    }
}

stream! {
    /// Sound descriptors, as far as the MPE needs them.
    DescriptorOut "DescriptorOut" -> DescriptorIn "DescriptorIn" {
        /// Its slot.
        slot: Slot,
        /// A `head` word.
        head: Bits<32>,
        /// A send's length, or a receive's capacity.
        size: Size,
        /// A `key` or `ticket` word.
        key: Bits<32>,
    }
}

stream! {
    /// The packets of sends, as they are to be read from RAM.
    BurstOut "BurstOut" -> BurstIn "BurstIn" {
        /// The send's lane.
        lane: Lane,
        /// Where its message starts.
        base: Address,
        /// How many packets come before this one.
        packet: Bits<20>,
        /// The offset of this one's last byte.
        last_byte: Bits<8>,
        /// It ends the message.
        last: Bit,
        /// The message has no bytes.
        empty: Bit,
        /// The burst before was the packet before.
        continues: Bit,
    }
}

stream! {
    /// What is to become an event that ends no request.
    NoticeOut "NoticeOut" -> NoticeIn "NoticeIn" {
        /// An `Outcome`.
        outcome: Bits<5>,
        /// A send's ID, or a rank.
        subject: Bits<16>,
    }
}

stream! {
    /// The ends of requests, which are to become events.
    ReportOut "ReportOut" -> ReportIn "ReportIn" {
        /// The request.
        slot: Slot,
        /// An `Outcome`.
        outcome: Bits<5>,
        /// The message was longer than the receive.
        truncated: Bit,
        /// For `EventBytes`.
        bytes: Bits<32>,
    }
}
