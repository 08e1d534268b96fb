//! What the blocks of the sending half tell each other.

use crate::mpe::ports::Lane;
use crate::mpe::{PartialBytes, Position};
use crate::prelude::*;
use crate::stream::wires;

wires! {
    /// What the client offers, from the outbox to every lane.
    IntakeOut "IntakeOut" -> IntakeIn "IntakeIn" {
        /// A command, which the lane takes if it is free.
        start: Bit,
        start_lane: Lane,
        peer: Bits<10>,
        handle: Bits<16>,
        managed: Bit,
        restart: Bit,
        /// It begins with an `Offer`, or with a `Resume`, or its peer does not exist.
        offer: Bit,
        resume: Bit,
        absent: Bit,
        /// The message is declared longer than a packet.
        long: Bit,
        /// A word, which the lane takes if it has room.
        word: Bit,
        word_lane: Lane,
        last: Bit,
        /// Its bytes if it is not full, and the position after the last word that is.
        partial: PartialBytes,
        following: Position,
        /// That is its page's last.
        nearly_full: Bit,
    }
}

wires! {
    /// Where a lane wants its next word.
    CursorOut "CursorOut" -> CursorIn "CursorIn" {
        free: Bit,
        /// It takes a word that is offered in this cycle.
        ready: Bit,
        position: Position,
    }
}

wires! {
    /// A lane's request to the packetiser.
    BidOut "BidOut" -> BidIn "BidIn" {
        wanted: Bit,
        /// It wants an `Offer`, or a packet of its stream, or else a `Resume`.
        offers: Bit,
        streams: Bit,
        /// The stream has a packet and credit, so it does not want a `Pause`.
        flows: Bit,
        restart: Bit,
        /// The receiver's lane.
        remote: Bits<4>,
        /// The page that leaves next, and whether that is full.
        page: Bit,
        has_page: Bit,
        /// The message has ended, after the words before `position` and some bytes more.
        ended: Bit,
        position: Position,
        partial: PartialBytes,
    }
}

wires! {
    /// What the packetiser does for the lane that it serves.
    TurnOut "TurnOut" -> TurnIn "TurnIn" {
        /// The packet's first cycle.
        started: Bit,
        /// Its kind, if it is of a stream.
        data: Bit,
        last: Bit,
        pause: Bit,
        /// A pulse: half of a `Data` packet has left.
        drained: Bit,
        /// After that pulse, until the rest has.
        leaving: Bit,
    }
}

wires! {
    /// Which message and word the packetiser reads from the outbox.
    FetchOut "FetchOut" -> FetchIn "FetchIn" {
        enable: Bit,
        lane: Lane,
        /// The number of a word of its header, and the position of one of its payload.
        part: Bits<2>,
        position: Position,
    }
}

wires! {
    /// What the outbox holds for that lane.
    LetterOut "LetterOut" -> LetterIn "LetterIn" {
        /// The word of an `Offer`'s header, with only what the command gave.
        header: Bits<32>,
        /// The word, a cycle after `enable`.
        payload: Bits<32>,
    }
}

wires! {
    /// A reply, to every lane. Its kind is a pulse.
    ReplyOut "ReplyOut" -> ReplyIn "ReplyIn" {
        /// These two come a cycle before the rest, for the lanes to compare.
        source: Bits<10>,
        handle: Bits<16>,
        lane: Bits<4>,
        done: Bit,
        held: Bit,
        refused: Bit,
        go: Bit,
        grant: Bit,
        wake: Bit,
        retry: Bit,
        /// A `Go`'s window.
        remote: Bits<4>,
        packets: Bits<4>,
    }
}

wires! {
    /// How a lane's send has ended: in one of these ways, or else spilled.
    EndingOut "EndingOut" -> EndingIn "EndingIn" {
        finished: Bit,
        sent: Bit,
        refused: Bit,
        absent: Bit,
    }
}
