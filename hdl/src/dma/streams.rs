//! The streams and words that pass between the DMA's blocks.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs, unreachable_pub)]

use rankwire_protocol::PACKET_BYTES;
use rankwire_protocol::machine::MAX_MEMORY_SIZE;

use crate::mpe::ports::{Lane, MAX_LANES};
use crate::prelude::*;
use crate::stream::{stream, wires};

// The DMA's slices are cut for these values.
const _: () = assert!(MAX_MEMORY_SIZE == 1 << 28 && PACKET_BYTES == 1 << 8 && MAX_LANES == 8);

/// A byte's address.
pub(super) type Address = Bits<28>;
/// A number of bytes, up to the whole RAM.
pub(super) type Size = Bits<29>;
/// Where an outstanding request is kept.
pub(super) type Slot = Bits<5>;
/// One bit for each slot.
pub(super) type SlotSet = Bits<32>;
/// The address of a descriptor, piece or completion in RAM, without its low four bits.
pub(super) type Record = Bits<28>;

wires! {
    /// What the processor has written, or is writing.
    SettingsOut "SettingsOut" -> SettingsIn "SettingsIn" {
        /// Some register of the tile is being written.
        write: Bit,
        /// With this.
        written: Bits<32>,
        /// It is `Key`.
        issue: Bit,
        /// It is `RingNext`.
        write_ring_next: Bit,
        /// It is `RingStop`.
        write_ring_stop: Bit,
        /// It is `CompletionQueue`.
        write_queue: Bit,
        /// It is `Completions`.
        write_consumed: Bit,
        /// `Head`.
        head: Bits<32>,
        /// `Address`.
        address: Bits<32>,
        /// `Size`.
        size: Bits<32>,
        /// `Key`.
        key: Bits<32>,
        /// `WriteFloor`.
        floor: Bits<32>,
        /// `HOLD`.
        hold: Bit,
        /// `SPILL`.
        spill: Bit,
    }
}

wires! {
    /// What the table stores of a descriptor or a piece.
    EntryOut "EntryOut" -> EntryIn "EntryIn" {
        /// Of a descriptor: its `head` word.
        head: Bits<32>,
        /// Of a descriptor: its bytes.
        size: Size,
        /// A `key` or `ticket` word, or a piece's link.
        key: Bits<32>,
        /// The address of its first byte, less the bytes of the pieces before.
        base: Size,
        /// Its bytes, and theirs.
        limit: Size,
        /// `base` is the address of a chain's first piece, and `limit` stands for zero.
        unopened: Bit,
        /// The chain has a piece after this one.
        more: Bit,
        /// It is unusable from this piece on, and the fields above mean nothing.
        broken: Bit,
        /// That is for a bus error.
        bus_error: Bit,
    }
}

wires! {
    /// What the table shows of a request.
    RowOut "RowOut" -> RowIn "RowIn" {
        /// See [`EntryOut`] for all of these.
        head: Bits<32>,
        size: Size,
        key: Bits<32>,
        base: Size,
        limit: Size,
        unopened: Bit,
        more: Bit,
        broken: Bit,
        bus_error: Bit,
    }
}

stream! {
    /// Asks for a chain's next piece, which the table shows after the handshake.
    AdvanceOut "AdvanceOut" -> AdvanceIn "AdvanceIn" {
        /// Whose.
        slot: Slot,
    }
}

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
    /// The packets of sends, or their parts in one piece each, as they are to be read from RAM.
    BurstOut "BurstOut" -> BurstIn "BurstIn" {
        /// The send's lane.
        lane: Lane,
        /// Where its message would start, were it all in this piece.
        base: Address,
        /// How many packets come before this one.
        packet: Bits<20>,
        /// The offset of the burst's first byte in this one.
 first_byte: Bits<8>,
 /// That of its last.
 last_byte: Bits<8>,
        /// It ends the message.
        last: Bit,
        /// It has no bytes, and only ends the message.
        empty: Bit,
        /// The burst before was the packet before, in the same piece.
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
