//! What the bench does in a case, as the engine's client and as every other rank.

use rankwire_protocol::{Key, Rank};

use crate::conform::time::{Delay, Moment};

/// A message, whichever way it goes.
#[derive(Clone, Debug)]
pub(super) struct Message {
    pub(super) at: Moment,
    pub(super) peer: Rank,
    pub(super) key: Key,
    pub(super) handle: u16,
    pub(super) bytes: Vec<u8>,
    pub(super) declared: Option<u32>,
    pub(super) synchronous: bool,
    /// If its length allows, it ends with a word or a packet without bytes.
    pub(super) hollow_end: bool,
    /// Its producer stalls once it has given so many bytes.
    pub(super) stalls: Vec<usize>,
    /// How long each stall lasts, and each wait for a `Wake`, `Retry` or `Pause`.
    pub(super) delay: Delay,
}

/// An answer that does not let a message through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Setback {
    Refuse,
    Hold,
}

/// A message that the engine sends.
#[derive(Clone, Debug)]
pub(super) struct Send {
    pub(super) message: Message,
    pub(super) managed: bool,
    /// Its first answers, from the back.
    pub(super) setbacks: Vec<Setback>,
    /// The credit of each `Go`, and the delay of each `Grant`.
    pub(super) window: u8,
    pub(super) grants: Delay,
    /// The client offers its command and words without waiting for room.
    pub(super) pushy: bool,
}

/// A message that comes to the engine.
#[derive(Clone, Debug)]
pub(super) struct Arrival {
    pub(super) message: Message,
    pub(super) eager: bool,
    /// Its last packet announces this many more bytes than it has.
    pub(super) missing: u32,
    /// Its sender resumes it, or offers it again, once without being asked.
    pub(super) restless: bool,
}

/// What a receive matches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern {
    pub(super) source: Rank,
    pub(super) key: Key,
    pub(super) any_source: bool,
    pub(super) any_tag: bool,
}

impl Pattern {
    pub(super) fn of(message: &Message) -> Self {
        Self {
            source: message.peer,
            key: message.key,
            any_source: false,
            any_tag: false,
        }
    }

    pub(super) fn matches(&self, message: &Message) -> bool {
        self.key.context == message.key.context
            && (self.any_tag || self.key.tag == message.key.tag)
            && (self.any_source || self.source == message.peer)
    }
}

/// A command of the receiving client. Whatever it takes or withdraws, it claims after `delay`.
#[derive(Clone, Debug)]
pub(super) struct Receive {
    pub(super) at: Moment,
    /// `None` for a `Take`.
    pub(super) pattern: Option<Pattern>,
    pub(super) capacity: u32,
    pub(super) withdraw: Option<Delay>,
    /// Its lane is not wanted at first.
    pub(super) unwanted: Option<Delay>,
    pub(super) delay: Delay,
}

/// When `spill` is high.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Spill {
    #[default]
    Never,
    Always,
    Sometimes,
}

/// Which of the bench's packets are malformed, or follow a malformed copy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Noise {
    #[default]
    None,
    /// At most one between rests, so that each must be reported.
    Sparse,
    Dense,
}

/// One life of the engine, from a reset. Messages that nothing receives are received at its end.
#[derive(Clone, Debug, Default)]
pub(super) struct Script {
    pub(super) rank: Rank,
    pub(super) ranks: u32,
    /// A rank that has no message.
    pub(super) bystander: Rank,
    pub(super) sends: Vec<Send>,
    pub(super) arrivals: Vec<Arrival>,
    pub(super) receives: Vec<Receive>,
    pub(super) spill: Spill,
    pub(super) noise: Noise,
    /// Streams have gaps and back-pressure, and `receive_want` falls now and then.
    pub(super) paced: bool,
    /// Every stream out of the engine has long stalls.
    pub(super) sluggish: bool,
    /// It is cut off by a reset after so many cycles.
    pub(super) cut: Option<u64>,
}
