//! The registers of a processor tile.

use crate::machine::IO_BASE;

/// A 32-bit register. The discriminant is its word index from [`IO_BASE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// Write: a descriptor's `head` word.
    Head = 0,
    /// Write: the address of its data.
    Address = 1,
    /// Write: its size in bytes.
    Size = 2,
    /// Write: its `key` word, or a claim's `ticket`. This write issues the descriptor.
    Key = 3,
    /// Read: the next event's `event` word, or zero. The read removes that event from the queue,
    /// and loads the three registers below.
    Event = 4,
    /// Read: the bytes that the request moved, or an envelope's `length` word.
    EventBytes = 5,
    /// Read: the message's `key` word.
    EventKey = 6,
    /// Read: the message's `ticket` word.
    EventTicket = 7,
    /// Read: a `status` word.
    Status = 8,
    /// Write: the bits of `status` that raise the interrupt.
    InterruptEnable = 9,
    /// Read: a `limits` word.
    Limits = 10,
    /// Write: receives may not write below this address.
    WriteFloor = 11,
    /// Read: this tile's rank.
    Rank = 16,
    /// Read: how many ranks there are.
    Ranks = 17,
    /// Read: the size of the RAM in bytes.
    Memory = 18,
    /// Write: a byte of standard output, while `status` says that the console is ready.
    Console = 19,
    /// Write: the program has ended, with the low byte as its status.
    Exit = 20,
    /// Write: as [`Self::Console`], for standard error.
    ConsoleError = 21,
}

impl Register {
    /// Its address on the soft processor.
    #[inline]
    pub const fn address(self) -> u32 {
        IO_BASE + 4 * self as u32
    }
}
