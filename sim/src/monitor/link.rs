//! One rank's link: the format of its packets, and the rules that drain the network.

use rankwire_protocol::codes::Channel;
use rankwire_protocol::packet::{Body, Header, Malformed};
use rankwire_protocol::{PACKET_WORDS, Rank};

use super::access::Accesses;
use super::packet::{Decoder, Packet};
use super::receiver::Receiver;
use super::sender::Sender;
use super::{BOUNDED_CYCLES, Coverage, Fault, Sample, breach, require};

/// One of a link's four streams, as its rank sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    RequestsIn,
    RepliesIn,
    RequestsOut,
    RepliesOut,
}

impl Way {
    fn is_out(self) -> bool {
        matches!(self, Self::RequestsOut | Self::RepliesOut)
    }

    fn channel(self) -> Channel {
        match self {
            Self::RequestsIn | Self::RequestsOut => Channel::Request,
            Self::RepliesIn | Self::RepliesOut => Channel::Reply,
        }
    }
}

#[derive(Debug, Default)]
struct Flow {
    decoder: Decoder,
    /// The payload that its packet must have, in words, if that is judged.
    payload: Option<usize>,
    /// Inward, the cycles for which a word has waited. Outward, the cycle of the latest transfer.
    clock: u64,
}

#[derive(Debug)]
pub(super) struct Link {
    rank: Rank,
    ranks: u32,
    /// Malformed packets are sent to it on purpose, and so is any put or get.
    pub(super) provoked: bool,
    flows: [Flow; 4],
    sender: Sender,
    receiver: Receiver,
    accesses: Accesses,
}

impl Link {
    pub(super) fn new(rank: Rank, ranks: u32) -> Self {
        Self {
            rank,
            ranks,
            provoked: false,
            flows: Default::default(),
            sender: Sender::default(),
            receiver: Receiver::default(),
            accesses: Accesses::default(),
        }
    }

    pub(super) fn reset(&mut self) {
        *self = Self {
            provoked: self.provoked,
            ..Self::new(self.rank, self.ranks)
        };
    }

    pub(super) fn decoder(&self, way: Way) -> &Decoder {
        &self.flows[way as usize].decoder
    }

    /// A word is offered and not taken.
    #[inline]
    pub(super) fn stalls(&mut self, way: Way) -> Result<(), Fault> {
        match way {
            Way::RequestsOut => {}
            Way::RepliesOut => self.flows[Way::RequestsIn as usize].clock = 0,
            Way::RequestsIn | Way::RepliesIn => {
                let flow = &mut self.flows[way as usize];
                flow.clock += 1;
                if flow.clock > BOUNDED_CYCLES && way == Way::RepliesIn {
                    breach!(
                        TakesReplies,
                        "a word has waited for {BOUNDED_CYCLES} cycles"
                    );
                } else if flow.clock > BOUNDED_CYCLES {
                    breach!(
                        TakesRequests,
                        "a word has waited for {BOUNDED_CYCLES} cycles, with room for replies"
                    );
                }
            }
        }
        Ok(())
    }

    /// A word is offered for the first time.
    #[inline]
    pub(super) fn offers(&self, way: Way, cycle: u64, seen: &mut Coverage) -> Result<(), Fault> {
        let flow = &self.flows[way as usize];
        if way.is_out() && flow.decoder.is_open() {
            let gap = cycle.saturating_sub(flow.clock);
            require!(
                seen,
                WholePackets,
                gap <= BOUNDED_CYCLES,
                "the packet stood still for {gap} cycles"
            );
        }
        Ok(())
    }

    #[inline]
    pub(super) fn transfers(
        &mut self,
        way: Way,
        sample: &Sample,
        seen: &mut Coverage,
    ) -> Result<(), Fault> {
        let flow = &mut self.flows[way as usize];
        flow.clock = if way.is_out() { sample.cycle } else { 0 };
        if !flow.decoder.is_open() {
            flow.payload = None;
        }
        if let Some(decoded) = flow.decoder.push(sample.word.data, sample.word.last) {
            match self.check_format(way, decoded, seen) {
                Ok(packet) => self.act(way, packet, seen)?,
                Err(_) if self.provoked && !way.is_out() => {}
                Err(fault) => return Err(fault),
            }
        }
        let flow = &self.flows[way as usize];
        match flow.payload {
            Some(due) if sample.word.last || flow.decoder.payload_words() >= due => {
                self.check_length(way, due, seen)
            }
            _ => Ok(()),
        }
    }

    fn check_format(
        &self,
        way: Way,
        decoded: Result<Packet, Malformed>,
        seen: &mut Coverage,
    ) -> Result<Packet, Fault> {
        match way {
            Way::RequestsIn => seen.note(super::Rule::TakesRequests),
            Way::RepliesIn => seen.note(super::Rule::TakesReplies),
            _ => {}
        }
        let packet = match decoded {
            Ok(packet) => packet,
            Err(why @ (Malformed::Version(_) | Malformed::Kind(_))) => breach!(KnownKind, "{why}"),
            Err(why) => breach!(PacketLength, "{why}"),
        };
        require!(
            seen,
            KnownKind,
            packet.channel() == way.channel(),
            "it belongs on the other channel"
        );
        let (source, destination) = packet.ends();
        let (near, far) = if way.is_out() {
            (source, destination)
        } else {
            (destination, source)
        };
        require!(
            seen,
            Addressed,
            near == self.rank,
            "this is rank {}",
            self.rank
        );
        require!(
            seen,
            Addressed,
            far.get() < self.ranks,
            "there are {} ranks",
            self.ranks
        );
        if let Packet::Message(header) = packet
            && way.is_out()
        {
            let bare = is_bare(header, self.decoder(way).header());
            require!(seen, SpareBits, bare, "a bit outside its fields is set");
        }
        Ok(packet)
    }

    fn act(&mut self, way: Way, packet: Packet, seen: &mut Coverage) -> Result<(), Fault> {
        let bytes = match packet {
            Packet::Message(header) => {
                match way {
                    Way::RequestsIn => self.receiver.hears(header),
                    Way::RepliesIn => self.sender.hears(header),
                    Way::RequestsOut => self.sender.requests(header, seen)?,
                    Way::RepliesOut => self.receiver.replies(header, seen)?,
                }
                Some(header.body.payload_bytes())
            }
            Packet::Access(access) if way.is_out() => self.accesses.sends(access, seen)?,
            Packet::Access(access) => {
                if !self.provoked {
                    self.accesses.hears(access);
                }
                None
            }
        };
        self.flows[way as usize].payload = bytes.map(|bytes| bytes.div_ceil(4) as usize);
        Ok(())
    }

    /// The packet has ended, or should have.
    fn check_length(&mut self, way: Way, due: usize, seen: &mut Coverage) -> Result<(), Fault> {
        let decoder = &self.flows[way as usize].decoder;
        let words = decoder.payload_words();
        let exact = words == due && !decoder.is_open();
        let how = if words < due { "fewer" } else { "more" };
        match decoder.packet() {
            Some(Packet::Message(header)) if self.provoked && !way.is_out() => {
                if header.body == Body::Data && words < PACKET_WORDS as usize {
                    self.receiver.cut(header);
                }
            }
            Some(Packet::Access(_)) => require!(
                seen,
                RmaLength,
                exact,
                "it has {how} than {due} words of payload"
            ),
            _ => require!(
                seen,
                PacketLength,
                exact,
                "it has {how} than {due} words of payload"
            ),
        }
        Ok(())
    }

    /// Nothing more will come on `way` unless something arrives.
    pub(super) fn rests(&self, way: Way) -> Result<(), Fault> {
        if way.is_out() && self.decoder(way).is_open() {
            breach!(WholePackets, "the packet is never finished");
        }
        match way {
            Way::RequestsOut => self.sender.rests(),
            Way::RepliesOut => self.receiver.rests().and(self.accesses.rests()),
            Way::RequestsIn | Way::RepliesIn => Ok(()),
        }
    }
}

/// Whether `words` have no bit that `header` does not need.
fn is_bare(mut header: Header, words: &[u32]) -> bool {
    if matches!(header.body, Body::Wake { .. } | Body::Retry) {
        header.lane = 0;
    }
    // The bytes of an unknown length, in the last word, mean nothing.
    let unknown = matches!(header.body, Body::Offer(offer) if offer.bytes.is_none());
    let judged = words.len() - usize::from(unknown);
    header
        .emit()
        .zip(&words[..judged])
        .all(|(bare, word)| bare == *word)
}
