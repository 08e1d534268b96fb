//! What the parts of the block say to each other. Addresses count bytes.

// `stream!` declares public items, and `LogicInterface` derives methods without documentation.
#![allow(missing_docs, unreachable_pub)]

use crate::prelude::*;
use crate::stream::{stream, wires};

stream! {
    /// The place in RAM of one packet's payload.
    #[allow(dead_code, reason = "parents drive a span's signals one by one")]
    SpanOut "SpanOut" -> SpanIn "SpanIn" {
        /// Its first byte.
        address: Bits<28>,
        /// Its length, which may be zero.
        bytes: Bits<11>,
    }
}

stream! {
    /// A put or a get.
    OperationOut "OperationOut" -> OperationIn "OperationIn" {
        /// The target.
        peer: Bits<10>,
        /// It is a get.
        get: Bit,
        /// The `Verdict` that it has without being sent, or zero.
        fault: Bits<3>,
        /// The initiator's data.
        address: Bits<28>,
        /// A `region` word.
        key: Bits<32>,
        /// Where in the region it starts.
        start: Bits<32>,
        /// Where it ends.
        stop: Bits<32>,
    }
}

wires! {
    /// A change to the table of regions.
    ChangeOut "ChangeOut" -> ChangeIn "ChangeIn" {
        /// It happens in this cycle.
        valid: Bit,
        /// The key's slot gets this region. Otherwise it is emptied.
        fill: Bit,
        /// A `region` word.
        key: Bits<32>,
        /// The region's first byte.
        address: Bits<28>,
        /// Its length.
        bytes: Bits<29>,
        /// Gets are allowed.
        readable: Bit,
        /// Puts are allowed.
        writable: Bit,
    }
}

wires! {
    /// A packet that the initiator enters in its ledger.
    EntryOut "EntryOut" -> EntryIn "EntryIn" {
        /// It is entered in this cycle.
        valid: Bit,
        /// Who is to answer.
        peer: Bits<10>,
        /// Where the answer's payload goes.
        address: Bits<28>,
        /// How much of it there is.
        bytes: Bits<11>,
        /// It ends its operation.
        last: Bit,
        /// The `Verdict` of a packet that is not sent, or zero.
        fault: Bits<3>,
    }
}
