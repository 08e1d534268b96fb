//! Packet headers as validated values.

use core::fmt;

use crate::codes::Kind;
use crate::words::{length, route, terms, window};
use crate::{Key, PACKET_BYTES, Rank, VERSION};

/// The words of a packet that come before its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Header {
    /// The rank that consumes the packet.
    pub destination: Rank,
    /// The rank that made it.
    pub source: Rank,
    /// The receiver's lane in `Data`, `Last` and `Pause`, zero in `Wake` and `Retry`, and the
    /// sender's lane in the rest.
    pub lane: u8,
    /// What it says.
    pub body: Body,
}

/// What a packet says. [`Kind`] explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Body {
    Offer(Offer),
    Resume { handle: u16 },
    Data,
    Last { bytes: u32 },
    Pause,
    Done,
    Held,
    Refused,
    Go { lane: u8, packets: u8 },
    Grant,
    Wake { handle: u16 },
    Retry,
}

/// A message's envelope, and the terms on which it is offered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Offer {
    /// Its context and tag.
    pub key: Key,
    /// The sender's name for it.
    pub handle: u16,
    /// Its length in bytes, if the sender knows it.
    pub bytes: Option<u32>,
    /// Its payload follows in this packet.
    pub eager: bool,
    /// It must not be buffered.
    pub synchronous: bool,
    /// It is the oldest of the sender's refused messages.
    pub restart: bool,
}

/// Why some words are no header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Malformed {
    /// They end too soon.
    Short,
    /// They are of another version of the wire format.
    Version(u32),
    /// This version has no such kind of packet.
    Kind(u32),
    /// They announce more payload than a packet holds.
    Length,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Short => f.write_str("the packet ends within its header"),
            Self::Version(version) => write!(f, "the packet has version {version}, not {VERSION}"),
            Self::Kind(code) => write!(f, "no packet has kind {code}"),
            Self::Length => write!(f, "the payload is not within {PACKET_BYTES} bytes"),
        }
    }
}

impl core::error::Error for Malformed {}

impl Header {
    /// Splits a packet into its header and whatever follows.
    pub fn parse(words: &[u32]) -> Result<(Self, &[u32]), Malformed> {
        let mut rest = words;
        let mut next = || rest.split_off_first().copied().ok_or(Malformed::Short);
        let first = next()?;
        if route::VERSION.get(first) != VERSION {
            return Err(Malformed::Version(route::VERSION.get(first)));
        }
        let code = route::KIND.get(first);
        let handle = |word| terms::HANDLE.get(word) as u16;
        let body = match Kind::from_code(code).ok_or(Malformed::Kind(code))? {
            Kind::Offer => {
                let (key, flags, size) = (next()?, next()?, next()?);
                let eager = terms::EAGER.is_set(flags);
                if eager && size > PACKET_BYTES {
                    return Err(Malformed::Length);
                }
                Body::Offer(Offer {
                    key: Key::parse(key),
                    handle: handle(flags),
                    bytes: (!length::UNKNOWN.is_set(size)).then_some(length::BYTES.get(size)),
                    eager,
                    synchronous: terms::SYNCHRONOUS.is_set(flags),
                    restart: terms::RESTART.is_set(flags),
                })
            }
            Kind::Resume => Body::Resume {
                handle: handle(next()?),
            },
            Kind::Data => Body::Data,
            Kind::Last => match next()? {
                bytes @ ..=PACKET_BYTES => Body::Last { bytes },
                _ => return Err(Malformed::Length),
            },
            Kind::Pause => Body::Pause,
            Kind::Done => Body::Done,
            Kind::Held => Body::Held,
            Kind::Refused => Body::Refused,
            Kind::Go => {
                let word = next()?;
                Body::Go {
                    lane: window::LANE.get(word) as u8,
                    packets: window::PACKETS.get(word) as u8,
                }
            }
            Kind::Grant => Body::Grant,
            Kind::Wake => Body::Wake {
                handle: handle(next()?),
            },
            Kind::Retry => Body::Retry,
        };
        let header = Self {
            destination: Rank::from_bits(route::DESTINATION.get(first)),
            source: Rank::from_bits(route::SOURCE.get(first)),
            lane: route::LANE.get(first) as u8,
            body,
        };
        Ok((header, rest))
    }

    /// Its words, in order.
    pub fn emit(&self) -> impl Iterator<Item = u32> + use<> {
        let first = route::VERSION.put(VERSION)
            | route::KIND.put(self.body.kind().code())
            | route::LANE.put(self.lane.into())
            | route::SOURCE.put(self.source.get())
            | route::DESTINATION.put(self.destination.get());
        let only = |word| [Some(word), None, None];
        let rest = match self.body {
            Body::Offer(offer) => [
                offer.key.emit(),
                terms::HANDLE.put(offer.handle.into())
                    | terms::EAGER.flag(offer.eager)
                    | terms::SYNCHRONOUS.flag(offer.synchronous)
                    | terms::RESTART.flag(offer.restart),
                offer
                    .bytes
                    .map_or(length::UNKNOWN.flag(true), |bytes| length::BYTES.put(bytes)),
            ]
            .map(Some),
            Body::Resume { handle } | Body::Wake { handle } => {
                only(terms::HANDLE.put(handle.into()))
            }
            Body::Last { bytes } => only(length::BYTES.put(bytes)),
            Body::Go { lane, packets } => {
                only(window::LANE.put(lane.into()) | window::PACKETS.put(packets.into()))
            }
            _ => [None; 3],
        };
        core::iter::once(first).chain(rest.into_iter().flatten())
    }
}

impl Body {
    /// Its code in the `route` word.
    pub const fn kind(&self) -> Kind {
        match self {
            Self::Offer(_) => Kind::Offer,
            Self::Resume { .. } => Kind::Resume,
            Self::Data => Kind::Data,
            Self::Last { .. } => Kind::Last,
            Self::Pause => Kind::Pause,
            Self::Done => Kind::Done,
            Self::Held => Kind::Held,
            Self::Refused => Kind::Refused,
            Self::Go { .. } => Kind::Go,
            Self::Grant => Kind::Grant,
            Self::Wake { .. } => Kind::Wake,
            Self::Retry => Kind::Retry,
        }
    }

    /// How many bytes of payload follow the header.
    pub const fn payload_bytes(&self) -> u32 {
        match *self {
            Self::Offer(Offer {
                eager: true,
                bytes: Some(bytes),
                ..
            })
            | Self::Last { bytes } => bytes,
            Self::Data => PACKET_BYTES,
            _ => 0,
        }
    }
}
