//! The stream by which a kernel receives or sends messages.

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
