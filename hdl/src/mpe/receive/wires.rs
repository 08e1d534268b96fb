//! What the blocks of the receiving half tell each other.

use super::Buffer;
use crate::mpe::ports::Lane;
use crate::mpe::{Index, WordBytes};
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
        /// It is an `Offer`, not a `Resume`.
        offer: Bit,
        /// It is one of those two, and waits for the matcher.
        waiting: Bit,
        /// A pulse, the cycle before the first beat of a `Data` or `Last`.
        streams: Bit,
        /// A pulse for a `Pause`.
        pauses: Bit,
    }
}

wires! {
    /// A word of payload from the link. A packet without payload gives one without bytes.
    BeatOut "BeatOut" -> BeatIn "BeatIn" {
        valid: Bit,
        data: Bits<32>,
        bytes: WordBytes,
        /// The message's last.
        last: Bit,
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
        post: Bit,
        claim: Bit,
        bad_rank: Bit,
        withdraw: Bit,
        /// The lane gets the offer in the header, or the rest of its message.
        matched: Bit,
        resumed: Bit,
    }
}

wires! {
    /// A reply to send.
    AnswerOut "AnswerOut" -> AnswerIn "AnswerIn" {
        valid: Bit,
        kind: Bits<6>,
    }
}

wires! {
    /// What the inbox is writing to a lane.
    ArrivalOut "ArrivalOut" -> ArrivalIn "ArrivalIn" {
        active: Bit,
        lane: Lane,
        /// The words before this one can be read.
        index: Index,
        /// Pulses: the page is full, or the message is complete.
        fills: Bit,
        ends: Bit,
    }
}

wires! {
    /// A word of payload in the inbox.
    SpotOut "SpotOut" -> SpotIn "SpotIn" {
        lane: Lane,
        page: Bit,
        /// The message is in `buffer`, not in the lane's pages.
        buffered: Bit,
        buffer: Buffer,
        index: Index,
    }
}

wires! {
    /// What a lane has for the reader, from its spot on.
    StockOut "StockOut" -> StockIn "StockIn" {
        /// The whole page has arrived.
        whole: Bit,
        /// It is the message's last page.
        ending: Bit,
        /// The receive ends here, without a word.
        void: Bit,
        outcome: Bits<5>,
    }
}

wires! {
    /// The reader takes a word from a lane.
    TakeOut "TakeOut" -> TakeIn "TakeIn" {
        valid: Bit,
        lane: Lane,
        /// The index of the word after it.
        following: Index,
        /// It is its page's last, or its receive's.
        turns: Bit,
        last: Bit,
    }
}
