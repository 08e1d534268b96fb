//! What stays fixed during one check: the ranks, their tables and their programs.

use rankwire_protocol::{Key, Tag};

use super::flaws::Flaw;
use super::paths::Path;

/// An index into [`Scenario::senders`] or [`Scenario::receivers`].
pub(super) type Peer = u8;
/// An index into [`Scenario::messages`]. One sender's messages are sent in this order.
pub(super) type MessageId = u8;
/// An index into [`Scenario::receives`]. One receiver's receives are posted in this order.
pub(super) type ReceiveId = u8;

/// The most senders, and the most receivers.
pub(super) const PEERS: usize = 2;

/// Who uses an MPE, and how many lanes that has.
#[derive(Clone, Copy, Debug)]
pub(super) enum Client {
    /// Has no more requests than lanes, and may stall for ever.
    Engine { lanes: u8 },
    /// Has any number of requests.
    Processor { lanes: u8 },
}

impl Client {
    pub(super) fn is_processor(self) -> bool {
        matches!(self, Self::Processor { .. })
    }

    pub(super) fn lanes(self) -> u8 {
        let (Self::Engine { lanes } | Self::Processor { lanes }) = self;
        lanes
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Message {
    pub(super) from: Peer,
    pub(super) to: Peer,
    pub(super) key: Key,
    pub(super) packets: u8,
    pub(super) synchronous: bool,
    /// Its producer gives one packet at a time, and may stop.
    pub(super) stalls: bool,
}

fn key(tag: u32) -> Key {
    Key {
        tag: Tag::from_bits(tag),
        ..Key::default()
    }
}

/// A message of one packet, to receiver 0.
pub(super) fn short(tag: u32) -> Message {
    Message {
        from: 0,
        to: 0,
        key: key(tag),
        packets: 1,
        synchronous: false,
        stalls: false,
    }
}

/// A message of two packets, to receiver 0.
pub(super) fn long(tag: u32) -> Message {
    short(tag).packets(2)
}

impl Message {
    pub(super) fn to(self, to: Peer) -> Self {
        Self { to, ..self }
    }

    pub(super) fn packets(self, packets: u8) -> Self {
        Self { packets, ..self }
    }

    pub(super) fn synchronous(mut self) -> Self {
        self.synchronous = true;
        self
    }

    pub(super) fn stalling(mut self) -> Self {
        self.stalls = true;
        self
    }
}

/// A receive. `None` is a wildcard.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern {
    pub(super) at: Peer,
    source: Option<Peer>,
    key: Option<Key>,
}

/// A receive of any message.
pub(super) const ANY: Pattern = Pattern {
    at: 0,
    source: None,
    key: None,
};

/// A receive of that tag from any source.
pub(super) fn tag(tag: u32) -> Pattern {
    Pattern {
        key: Some(key(tag)),
        ..ANY
    }
}

impl Pattern {
    pub(super) fn sent_by(mut self, source: Peer) -> Self {
        self.source = Some(source);
        self
    }

    pub(super) fn matches(&self, source: Peer, key: Key) -> bool {
        self.source.is_none_or(|wanted| wanted == source)
            && self.key.is_none_or(|wanted| wanted == key)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Scenario {
    pub(super) senders: Vec<Client>,
    pub(super) receivers: Vec<Client>,
    pub(super) messages: Vec<Message>,
    pub(super) receives: Vec<Pattern>,
    pub(super) envelopes: usize,
    pub(super) buffers: u8,
    /// The packets that a receive lane holds.
    pub(super) window: u8,
    /// The packets that a channel holds between two ranks.
    pub(super) capacity: usize,
    /// Whether a processor's notices can be lost.
    pub(super) lossy: bool,
    /// How many needless restarts, `Resume`s and `Wake`s the MPEs may make in all.
    pub(super) whims: u8,
    /// The rule that is broken on purpose.
    pub(super) flaw: Option<Flaw>,
    /// What some run must reach.
    pub(super) paths: &'static [Path],
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            senders: Vec::new(),
            receivers: Vec::new(),
            messages: Vec::new(),
            receives: Vec::new(),
            envelopes: 1,
            buffers: 0,
            window: 1,
            capacity: 2,
            lossy: false,
            whims: 0,
            flaw: None,
            paths: &[],
        }
    }
}

impl Scenario {
    pub(super) fn sender(mut self, client: Client, program: &[Message]) -> Self {
        let from = self.senders.len() as Peer;
        self.senders.push(client);
        self.messages
            .extend(program.iter().map(|&message| Message { from, ..message }));
        self
    }

    pub(super) fn receiver(mut self, client: Client, program: &[Pattern]) -> Self {
        let at = self.receivers.len() as Peer;
        self.receivers.push(client);
        self.receives
            .extend(program.iter().map(|&pattern| Pattern { at, ..pattern }));
        self
    }

    pub(super) fn message(&self, id: MessageId) -> &Message {
        &self.messages[usize::from(id)]
    }

    pub(super) fn receive(&self, id: ReceiveId) -> &Pattern {
        &self.receives[usize::from(id)]
    }

    pub(super) fn has(&self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }
}
