//! The streams by which a kernel receives or sends messages.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

use crate::prelude::*;
use crate::stream::stream;

stream! {
    /// Messages, one after another, a word at a time.
    ///
    /// The shell reads `length` and `tag` with a message's first word, and gives them with every word.
    MessageOut "MessageOut" -> MessageIn "MessageIn" {
        /// Four bytes, the first in the lowest bits.
        tdata: Bits<32>,
        /// Which bytes count. Only a last word has fewer than four: the lowest, or none.
        tkeep: Bits<4>,
        /// The message's last word. An empty message has no other.
        tlast: Bit,
        /// A `length` word: the bytes that the sender declares, or unknown. `tlast` settles it.
        length: Bits<32>,
        /// The message's tag.
        tag: Bits<24>,
    }
}

stream! {
    /// Receives, each for the next message of one input. It is taken once the last is finished.
    ReceiveOut "ReceiveOut" -> ReceiveIn "ReceiveIn" {
        /// The sender to match.
        source: Bits<10>,
        /// The tag to match.
        tag: Bits<24>,
        /// Match any sender.
        any_source: Bit,
        /// Match any tag.
        any_tag: Bit,
        /// The most bytes to deliver. A longer message is truncated.
        capacity: Bits<31>,
    }
}

/// One input's latest receive: what it asks for, and once it is matched, what it got.
#[derive(Clone, Debug, Default, LogicInterface)]
pub struct ReceiveStatus {
    /// The kernel has yet to take its last word.
    pub posted: Signal<Out, Bit>,
    /// The sender.
    pub source: Signal<Out, Bits<10>>,
    /// The tag.
    pub tag: Signal<Out, Bits<24>>,
    /// The sender is still open.
    pub any_source: Signal<Out, Bit>,
    /// The tag is still open.
    pub any_tag: Signal<Out, Bit>,
    /// With the last word: the message was longer than the capacity.
    pub truncated: Signal<Out, Bit>,
}
