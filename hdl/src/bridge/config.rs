//! The sizes of a bridge, which follow from its cable.

use std::ops::RangeInclusive;

use rankwire_protocol::{PACKET_WORDS, RMA_PACKET_BYTES};

/// The cycles that a word spends in two bridges and their crossings, at most.
const PIPELINE: usize = 16;
/// The words in one unit of a frame's credit.
const CREDIT_UNIT: usize = 32;
const LONGEST_HEADER: usize = 4;

/// What a [`Bridge`](super::Bridge) is built for. Both ends of a link must have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BridgeConfig {
    /// The cycles from one end to the other. A slower cable costs throughput, and nothing else.
    pub latency: usize,
    /// The bits that the cable carries in a cycle, each way.
    pub width: usize,
    /// The packets of puts and gets pass, which are longer than any other.
    pub rma: bool,
}

impl BridgeConfig {
    /// What `latency` may be.
    pub const LATENCY: RangeInclusive<usize> = 1..=1000;
    /// What `width` may be.
    pub const WIDTHS: [usize; 6] = [1, 2, 4, 8, 16, 32];

    /// The words of the longest packet that may be given to it.
    pub fn longest_packet(&self) -> usize {
        let payload = if self.rma {
            RMA_PACKET_BYTES / 4
        } else {
            PACKET_WORDS
        };
        LONGEST_HEADER + payload as usize
    }

    /// The cycles from a frame's start to its acknowledgement, in traffic. The frame must arrive
    /// whole, another may have just begun the other way, and the answer must arrive whole too.
    fn round_trip(&self) -> usize {
        3 * (self.longest_packet() + 2) * self.word_time() + 2 * (self.latency + PIPELINE)
    }

    fn word_time(&self) -> usize {
        32 / self.width
    }

    /// The words in each of its queues: enough for a round trip, for the packet that is being
    /// passed on before its credit returns, and for the room that the next must be sure of.
    pub fn queue_words(&self) -> usize {
        let in_flight = self.round_trip() / self.word_time();
        (in_flight + 2 * self.longest_packet() + CREDIT_UNIT).next_power_of_two()
    }

    /// The cycles without progress after which it sends again.
    pub fn timeout(&self) -> usize {
        2 * self.round_trip()
    }
}
