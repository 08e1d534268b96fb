//! The ports by which the MPE serves its client: a DMA, or a kernel's adapter.
//!
//! A message in progress occupies a lane, which the client chooses. There are send lanes and
//! receive lanes, each numbered from 0. `docs/mpe.md` gives the rules.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

use crate::prelude::*;
use crate::stream::stream;

/// The most lanes in each direction.
pub const MAX_LANES: usize = 8;
/// A lane's number.
pub type Lane = Bits<3>;
/// One bit for each lane.
pub type Lanes = Bits<MAX_LANES>;

stream! {
    /// Starts a send on a lane, and waits while that lane is in use.
    SendCommandOut "SendCommandOut" -> SendCommandIn "SendCommandIn" {
        /// The lane.
        lane: Lane,
        /// The destination.
        peer: Bits<10>,
        /// A `key` word.
        key: Bits<32>,
        /// A `length` word. It informs the receiver; `tlast` ends the message.
        length: Bits<32>,
        /// Differs from the handle of every other unfinished send of this rank.
        handle: Bits<16>,
        /// Complete only once matched.
        synchronous: Bit,
        /// The client takes the send back when it is refused or spilled, and reissues it.
        managed: Bit,
        /// Of a managed send: the first to be sent again after a refusal.
        restart: Bit,
        /// Of a managed send: the rest of one that was spilled.
        resume: Bit,
    }
}

stream! {
    /// The payloads of sends, interleaved as the client likes.
    SendDataOut "SendDataOut" -> SendDataIn "SendDataIn" {
        /// Four bytes, the first in the lowest bits.
        tdata: Bits<32>,
        /// Which bytes count. Only a last word has fewer than four: the lowest, or none.
        tkeep: Bits<4>,
        /// The message's last word.
        tlast: Bit,
        /// The lane.
        tid: Lane,
    }
}

stream! {
    /// Ends a send, and frees its lane.
    SendStatusOut "SendStatusOut" -> SendStatusIn "SendStatusIn" {
        /// The lane.
        lane: Lane,
        /// `Sent` or `BadRank`, or for a managed send `Refused` or `Spilled`.
        outcome: Bits<5>,
    }
}

stream! {
    /// Starts or withdraws a receive, or takes an envelope.
    ReceiveCommandOut "ReceiveCommandOut" -> ReceiveCommandIn "ReceiveCommandIn" {
        /// `Receive`, `Claim`, `Take` or `Withdraw`.
        operation: Bits<3>,
        /// The lane. `Receive` and `Claim` wait while it is in use, and `Take` needs none.
        lane: Lane,
        /// The source.
        peer: Bits<10>,
        /// A `key` word, or a claim's `ticket`.
        key: Bits<32>,
        /// Match any source.
        any_source: Bit,
        /// Match any tag.
        any_tag: Bit,
        /// The most bytes to deliver.
        capacity: Bits<31>,
    }
}

stream! {
    /// The envelope that a `Receive` has matched, or the answer to a `Take`.
    EnvelopeOut "EnvelopeOut" -> EnvelopeIn "EnvelopeIn" {
        /// `Received` for a match, and `Envelope` or `NoEnvelope` for a `Take`.
        outcome: Bits<5>,
        /// The lane of a match.
        lane: Lane,
        /// The sender.
        source: Bits<10>,
        /// A `key` word.
        key: Bits<32>,
        /// A `length` word, as the sender declared it.
        length: Bits<32>,
        /// A `ticket` word.
        ticket: Bits<32>,
    }
}

stream! {
    /// The payloads of receives. Every receive ends with exactly one last word, which frees its lane.
    ReceiveDataOut "ReceiveDataOut" -> ReceiveDataIn "ReceiveDataIn" {
        /// Four bytes, the first in the lowest bits.
        tdata: Bits<32>,
        /// Which bytes count: the lowest. A word with fewer than four is the last that has any.
        tkeep: Bits<4>,
        /// The receive's last word, which may have no bytes.
        tlast: Bit,
        /// The lane.
        tid: Lane,
        /// With `tlast`: `Received`, `Withdrawn`, `Paused` or `BadRank`.
        outcome: Bits<5>,
        /// With `tlast`: bytes beyond the capacity were dropped.
        truncated: Bit,
    }
}

/// Declares both ends of a bundle of streams and plain signals, given the MPE's end and the client's.
macro_rules! bundle {
    ($($(#[$doc:meta])* $field:ident: $mpe:ty => $client:ty,)*) => {
        /// The MPE's end of its client ports.
        #[derive(Clone, Debug, Default, LogicInterface)]
        #[join = "MpeClient"]
        pub struct MpeServer {
            $($(#[$doc])* pub $field: $mpe,)*
        }

        /// The client's end of [`MpeServer`].
        #[derive(Clone, Debug, Default, LogicInterface)]
        #[join = "MpeServer"]
        pub struct MpeClient {
            $($(#[$doc])* pub $field: $client,)*
        }
    };
}

bundle! {
    /// Starts sends.
    send_command: SendCommandIn => SendCommandOut,
    /// Their payloads. A lane takes its first word no earlier than its command.
    send_data: SendDataIn => SendDataOut,
    /// Their ends.
    send_status: SendStatusOut => SendStatusIn,
    /// The lanes in use that would take a word now.
    send_room: Signal<Out, Lanes> => Signal<In, Lanes>,
    /// A pulse for each `Data` packet that leaves a lane, which holds two packets.
    send_drained: Signal<Out, Lanes> => Signal<In, Lanes>,
    /// The client needs a send lane: managed sends that are held give theirs up.
    spill: Signal<In, Bit> => Signal<Out, Bit>,
    /// Every send has been answered, and every refusal of a managed one reported.
    settled: Signal<Out, Bit> => Signal<In, Bit>,
    /// A pulse: a `Wake` came for `notice_subject`, a handle that was not waiting in a lane.
    notice_wake: Signal<Out, Bit> => Signal<In, Bit>,
    /// A pulse, never with the other: a `Retry` came from the rank `notice_subject`.
    notice_retry: Signal<Out, Bit> => Signal<In, Bit>,
    /// The handle or rank of a notice.
    notice_subject: Signal<Out, Bits<16>> => Signal<In, Bits<16>>,
    /// Starts receives.
    receive_command: ReceiveCommandIn => ReceiveCommandOut,
    /// A match's envelope, offered before the first word of its payload.
    envelope: EnvelopeOut => EnvelopeIn,
    /// Their payloads.
    receive_data: ReceiveDataOut => ReceiveDataIn,
    /// The lanes whose words the client wants. Up to three more follow after a bit falls.
    receive_want: Signal<In, Lanes> => Signal<Out, Lanes>,
    /// A pulse: a `Resume` came for a message that has no receive lane.
    knock: Signal<Out, Bit> => Signal<In, Bit>,
    /// The table holds an envelope.
    unexpected: Signal<Out, Bit> => Signal<In, Bit>,
    /// It holds one, and it is full or a sender has been refused.
    crowded: Signal<Out, Bit> => Signal<In, Bit>,
}
