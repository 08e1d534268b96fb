//! Decodes packets as their words pass, and puts them into words for people.

use std::fmt;

use rankwire_protocol::codes::{Channel, Kind, RmaKind};
use rankwire_protocol::packet::{Body, Header, Malformed};
use rankwire_protocol::words::route;
use rankwire_protocol::{RMA_PACKET_BYTES, Rank};

/// The most words in a header.
const HEADER_WORDS: usize = 4;

/// The header of a put or a get, or of its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// What it is.
    pub kind: RmaKind,
    /// The rank that consumes it.
    pub destination: Rank,
    /// The rank that made it.
    pub source: Rank,
    /// The initiator's lane.
    pub lane: u8,
    /// A request's `region` word. It and the offsets are zero in an answer.
    pub region: u32,
    /// Where the whole operation ends.
    pub stop: u32,
    /// Where this packet begins.
    pub start: u32,
}

impl Access {
    /// Whether it is a put or a get.
    pub fn is_request(&self) -> bool {
        matches!(self.kind, RmaKind::Put | RmaKind::Get)
    }

    /// The bytes that a request moves, unless its start is above its stop.
    pub fn bytes(&self) -> Option<u32> {
        Some(self.stop.checked_sub(self.start)?.min(RMA_PACKET_BYTES))
    }
}

/// A decoded header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packet {
    /// Of a message.
    Message(Header),
    /// Of a put or a get.
    Access(Access),
}

impl Packet {
    /// Decodes the first words of a packet.
    pub fn parse(words: &[u32]) -> Result<Self, Malformed> {
        let code = match Header::parse(words) {
            Ok((header, _)) => return Ok(Self::Message(header)),
            Err(Malformed::Kind(code)) => code,
            Err(other) => return Err(other),
        };
        let mut access = Access {
            kind: RmaKind::from_code(code).ok_or(Malformed::Kind(code))?,
            destination: Rank::from_bits(route::DESTINATION.get(words[0])),
            source: Rank::from_bits(route::SOURCE.get(words[0])),
            lane: route::LANE.get(words[0]) as u8,
            region: 0,
            stop: 0,
            start: 0,
        };
        if access.is_request() {
            let rest = words[1..].first_chunk().ok_or(Malformed::Short)?;
            [access.region, access.stop, access.start] = *rest;
        }
        Ok(Self::Access(access))
    }

    /// The rank that made it, and the one that consumes it.
    pub fn ends(&self) -> (Rank, Rank) {
        match self {
            Self::Message(header) => (header.source, header.destination),
            Self::Access(access) => (access.source, access.destination),
        }
    }

    /// The channel on which it belongs.
    pub fn channel(&self) -> Channel {
        match self {
            Self::Message(header) => header.body.kind().channel(),
            Self::Access(access) if access.is_request() => Channel::Request,
            Self::Access(_) => Channel::Reply,
        }
    }
}

impl fmt::Display for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (source, destination) = self.ends();
        let (kind, lane): (&dyn fmt::Debug, _) = match self {
            Self::Message(header) => (&header.body.kind(), header.lane),
            Self::Access(access) => (&access.kind, access.lane),
        };
        write!(
            f,
            "{kind:?} from rank {source} to rank {destination}, lane {lane}"
        )?;
        match *self {
            Self::Message(header) => describe(header.body, f),
            Self::Access(it) if it.is_request() => {
                write!(
                    f,
                    ": region {:#x}, bytes {} to {}",
                    it.region, it.start, it.stop
                )
            }
            Self::Access(_) => Ok(()),
        }
    }
}

fn describe(body: Body, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match body {
        Body::Offer(offer) => {
            let (key, handle) = (offer.key, offer.handle);
            write!(
                f,
                ": context {}, tag {}, handle {handle}, ",
                key.context, key.tag
            )?;
            match offer.bytes {
                Some(bytes) => write!(f, "{bytes} bytes")?,
                None => f.write_str("length unknown")?,
            }
            let flags = [
                (offer.eager, "eager"),
                (offer.synchronous, "synchronous"),
                (offer.restart, "restart"),
            ];
            let mut set = flags.iter().filter(|(set, _)| *set);
            set.try_for_each(|(_, name)| write!(f, ", {name}"))
        }
        Body::Resume { handle } | Body::Wake { handle } => write!(f, ": handle {handle}"),
        Body::Last { bytes } => write!(f, ": {bytes} bytes"),
        Body::Go { lane, packets } => write!(f, ": receive lane {lane}, {packets} packets"),
        _ => Ok(()),
    }
}

/// Follows the packets of one channel, keeping only the latest one's header.
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    head: [u32; HEADER_WORDS],
    header_words: usize,
    words: usize,
    open: bool,
    decoded: Option<Result<Packet, Malformed>>,
}

impl Decoder {
    /// Takes a word that was transferred. Gives each packet's header once, with the word that
    /// completes it or cuts it short.
    #[inline]
    pub fn push(&mut self, word: u32, last: bool) -> Option<Result<Packet, Malformed>> {
        if !self.open {
            (self.words, self.decoded) = (0, None);
        }
        self.open = !last;
        self.words += 1;
        if self.decoded.is_some() {
            return None;
        }
        self.head[self.words - 1] = word;
        self.header_words = self.words;
        match Packet::parse(self.header()) {
            Err(Malformed::Short) if !last => {}
            decoded => self.decoded = Some(decoded),
        }
        self.decoded
    }

    /// The latest packet, if its header is complete and sound.
    pub fn packet(&self) -> Option<Packet> {
        self.decoded?.ok()
    }

    /// The words of its header so far.
    pub fn header(&self) -> &[u32] {
        &self.head[..self.header_words]
    }

    /// How many words have followed that header.
    pub fn payload_words(&self) -> usize {
        self.words - self.header_words
    }

    /// Whether it has begun, and not ended.
    pub fn is_open(&self) -> bool {
        self.open
    }
}

/// The latest packet, decoded as far as may be, and its header's words.
impl fmt::Display for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (
            self.packet(),
            Kind::from_code(route::KIND.get(self.head[0])),
        ) {
            (Some(packet), _) => write!(f, "{packet}")?,
            (None, Some(kind)) => write!(f, "{kind:?}, undecoded")?,
            (None, None) => f.write_str("undecoded")?,
        }
        let words: Vec<_> = self.header().iter().map(|it| format!("{it:08x}")).collect();
        write!(f, " [{}]", words.join(" "))
    }
}
