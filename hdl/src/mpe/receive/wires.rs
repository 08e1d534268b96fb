//! What the blocks of the receiving half tell each other.

use super::{Buffer, Tail};
use crate::mpe::ports::Lane;
use crate::mpe::{Index, Position};
use crate::prelude::*;
use crate::stream::wires;

wires! {
    /// The header of the latest request.
    HeaderOut "HeaderOut" -> HeaderIn "HeaderIn" {
        source: Bits<10>,
        lane: Bits<4>,
        /// An offer's `key` word, or a resume's `terms`, so that one comparator serves both.
        key: Bits<32>,
        terms: Bits<32>,
        length: Bits<32>,
        /// An offer's `key` word until `opening`, and its `length` word in the cycle after.
        queued: Bits<32>,
        /// It is an `Offer`, not a `Resume`.
        offer: Bit,
        /// It is one of those two and has come whole; and the lanes have compared it.
        pending: Bit,
        waiting: Bit,
        /// A pulse, the cycle before the packet's first beat.
        opening: Bit,
        /// With that pulse: it is a `Data` or `Last`, or a `Pause`.
        streams: Bit,
        pauses: Bit,
    }
}

wires! {
    /// A word of payload, which says itself where its message ends.
    WordOut "WordOut" -> WordIn "WordIn" {
        data: Bits<32>,
        /// It has no bytes, or else those up to `tail`. Only a last word has fewer than four.
        hollow: Bit,
        tail: Tail,
        /// The message's last.
        last: Bit,
    }
}

wires! {
    /// The arrival of a word from the link. A packet without payload gives a hollow one.
    BeatOut "BeatOut" -> BeatIn "BeatIn" {
        valid: Bit,
        /// Its place in the packet. Without `valid`, that of the next.
        index: Index,
        /// It is its packet's last.
        closes: Bit,
    }
}

wires! {
    /// What a receive, or a search for an envelope, matches.
    PatternOut "PatternOut" -> PatternIn "PatternIn" {
        peer: Bits<10>,
        /// A `key` word. Once there is a match, its `ticket`.
        key: Bits<32>,
        any_source: Bit,
        any_tag: Bit,
    }
}

wires! {
    /// What the matcher has decided for one lane. Each decision is a pulse.
    VerdictOut "VerdictOut" -> VerdictIn "VerdictIn" {
        lane: Lane,
        /// The lane is in use from now on, and takes the pattern.
        begins: Bit,
        post: Bit,
        bad_rank: Bit,
        withdraw: Bit,
        /// The offer in the header is the lane's, and so is the payload that follows.
        matched: Bit,
        deliver: Bit,
        /// The pattern is the source and ticket of the lane's message.
        binds: Bit,
        /// That message lies in a buffer; or its sender is to be woken; or it streams.
        buffered: Bit,
        wake: Bit,
        go: Bit,
    }
}

wires! {
    /// A reply to send.
    AnswerOut "AnswerOut" -> AnswerIn "AnswerIn" {
        valid: Bit,
        kind: Bits<6>,
        /// The kind is `Go`.
        go: Bit,
    }
}

wires! {
    /// A word of payload in the inbox.
    SpotOut "SpotOut" -> SpotIn "SpotIn" {
        lane: Lane,
        position: Position,
        /// The message is in `buffer`, not in the lane's pages.
        buffered: Bit,
        buffer: Buffer,
    }
}

wires! {
    /// What a lane has for the reader, from its spot on.
    StockOut "StockOut" -> StockIn "StockIn" {
        /// The whole page has arrived, and may be read.
        whole: Bit,
        /// A packet is arriving.
        filling: Bit,
        /// The receive ends here, without a word: its source does not exist, or it has had a message
        /// and is paused, or else it is withdrawn.
        void: Bit,
        absent: Bit,
        bound: Bit,
        /// It gives the word that is asked for, which is the last of a full page.
        gives: Bit,
        turns: Bit,
    }
}

wires! {
    /// The reader asks a lane for a word.
    TakeOut "TakeOut" -> TakeIn "TakeIn" {
        asking: Bit,
        lane: Lane,
        /// If the lane is filling, that word has arrived.
        arrived: Bit,
        /// The position of the word after it, and whether that is its page's last.
        following: Position,
        nearly_done: Bit,
    }
}
