//! Makes the packets that the bench sends, malformed ones among them.

use std::collections::VecDeque;

use fastrand::Rng;
use rankwire_protocol::codes::{Channel, Kind};
use rankwire_protocol::packet::{Body, Header};
use rankwire_protocol::words::{length, route, terms, window};
use rankwire_protocol::{Field, MAX_RANKS, PACKET_BYTES, Rank, VERSION};

use super::script::{Noise, Script};
use crate::conform::{one_in, pick, word_of};
use crate::monitor::{Coverage, Fault, Rule, require};

/// The bench's end of the link.
#[derive(Debug)]
pub(super) struct Wire {
    rank: Rank,
    ranks: u32,
    bystander: Rank,
    noise: Noise,
    /// The words that wait for each channel, each with its `tlast`.
    pub(super) queues: [VecDeque<[u32; 2]>; 2],
    /// Since the last rest: each channel's packets that must pulse `malformed`, those that may, and the pulses.
    broken: [u32; 2],
    stray: u32,
    misshapen: u32,
    pub(super) pulses: u32,
}

fn replace(word: &mut u32, field: Field, value: u32) {
    *word = *word & !field.put(u32::MAX) | field.put(value);
}

impl Wire {
    pub(super) fn new(script: &Script) -> Self {
        let Script {
            rank,
            ranks,
            bystander,
            noise,
            ..
        } = *script;
        Self {
            rank,
            ranks,
            bystander,
            noise,
            queues: Default::default(),
            broken: [0; 2],
            stray: 0,
            misshapen: 0,
            pulses: 0,
        }
    }

    pub(super) fn is_free(&self, channel: Channel) -> bool {
        self.queues[channel as usize].is_empty()
    }

    pub(super) fn is_noisy(&self) -> bool {
        self.noise != Noise::None
    }

    /// Sends a packet from `source`. It is short if `payload` is less than `body` announces.
    pub(super) fn send(
        &mut self,
        source: Rank,
        lane: u8,
        body: Body,
        payload: &[u8],
        rng: &mut Rng,
    ) {
        let mut words: Vec<_> = Header {
            destination: self.rank,
            source,
            lane,
            body,
        }
        .emit()
        .collect();
        let spare = |fields: &[Field]| !fields.iter().fold(0, |bits, it| bits | it.put(u32::MAX));
        let spare_terms = spare(&[
            terms::HANDLE,
            terms::EAGER,
            terms::SYNCHRONOUS,
            terms::RESTART,
        ]);
        match body {
            Body::Offer(_) => words[2] |= rng.u32(..) & spare_terms,
            Body::Resume { .. } | Body::Wake { .. } => words[1] |= rng.u32(..) & spare_terms,
            Body::Go { .. } => words[1] |= rng.u32(..) & spare(&[window::LANE, window::PACKETS]),
            _ => {}
        }
        let header = words.len();
        words.extend(payload.chunks(4).map(|bytes| word_of(bytes, rng.u32(..)).0));
        let noisy = match self.noise {
            Noise::None => false,
            Noise::Sparse => self.broken == [0; 2] && self.stray == 0 && one_in(rng, 3),
            Noise::Dense => one_in(rng, 2),
        };
        if payload.len() < body.payload_bytes() as usize {
            self.note_misshapen(body.kind().channel());
        } else if noisy && one_in(rng, 5) {
            // The excess looks like more packets.
            words.extend(vec![words[0]; pick(rng, &[1, 1, 2, 3, 70])]);
            self.note_misshapen(body.kind().channel());
        } else if noisy {
            self.send_spoilt(words.clone(), header, body, rng);
        }
        self.push(body.kind().channel(), &words);
    }

    /// Sends a packet that is sound, but for which the engine has no use.
    pub(super) fn send_stray(&mut self, source: Rank, lane: u8, body: Body, rng: &mut Rng) {
        let header = Header {
            destination: self.rank,
            source,
            lane,
            body,
        };
        let payload = (0..body.payload_bytes()).step_by(4).map(|_| rng.u32(..));
        self.push(
            body.kind().channel(),
            &header.emit().chain(payload).collect::<Vec<_>>(),
        );
        self.stray += 1;
    }

    fn note_misshapen(&mut self, channel: Channel) {
        self.broken[channel as usize] += 1;
        self.misshapen += 1;
    }

    /// Sends a copy with one flaw. An engine that acted on it would act twice.
    fn send_spoilt(&mut self, mut words: Vec<u32>, header: usize, body: Body, rng: &mut Rng) {
        let mut channel = body.kind().channel();
        words[header..].fill_with(|| rng.u32(..));
        let sized =
            matches!(body, Body::Last { .. }) || matches!(body, Body::Offer(offer) if offer.eager);
        let unasked = !matches!(
            body,
            Body::Offer(_) | Body::Resume { .. } | Body::Wake { .. } | Body::Retry
        );
        match rng.u8(..if sized { 14 } else { 10 }) {
            0 => replace(&mut words[0], route::VERSION, VERSION ^ rng.u32(1..4)),
            1 => {
                let codes = (0..route::KIND.width).map(|bit| body.kind().code() ^ 1 << bit);
                let unknown: Vec<_> = codes
                    .filter(|&code| Kind::from_code(code).is_none())
                    .collect();
                replace(&mut words[0], route::KIND, pick(rng, &unknown));
            }
            2 if channel == Channel::Request => channel = Channel::Reply,
            2 => channel = Channel::Request,
            3 if self.ranks < MAX_RANKS => {
                let absent = [self.ranks, rng.u32(self.ranks..MAX_RANKS)];
                replace(&mut words[0], route::SOURCE, pick(rng, &absent));
            }
            4 | 5 if header > 1 => words.truncate(rng.usize(1..header)),
            10.. => {
                let bit = 1 << rng.u32(9..32);
                let over = [
                    PACKET_BYTES + 1,
                    PACKET_BYTES + rng.u32(1..256),
                    words[header - 1] | bit,
                    words[header - 1] | bit,
                    length::UNKNOWN.flag(true),
                ];
                words[header - 1] = pick(rng, &over);
            }
            6..=8 if unasked => {
                replace(&mut words[0], route::SOURCE, self.bystander.get());
                self.stray += 1;
                return self.push(channel, &words);
            }
            _ => words[0] ^= route::DESTINATION.put(1 << rng.u32(..route::DESTINATION.width)),
        }
        self.broken[channel as usize] += 1;
        self.push(channel, &words);
    }

    fn push(&mut self, channel: Channel, words: &[u32]) {
        let marked = words
            .iter()
            .zip(1..)
            .map(|(&word, count)| [word, (count == words.len()).into()]);
        self.queues[channel as usize].extend(marked);
    }

    pub(super) fn rests(&mut self, seen: &mut Coverage) -> Result<(), Fault> {
        let Self {
            broken,
            stray,
            misshapen,
            pulses,
            ..
        } = *self;
        // One pulse may serve a packet of each channel.
        let (least, broken) = (broken[0].max(broken[1]), broken[0] + broken[1]);
        require!(
            seen,
            Flags,
            pulses >= least,
            "`malformed` pulsed {pulses} times for {broken} malformed packets"
        );
        require!(
            seen,
            Flags,
            pulses == 0 || broken + stray > 0,
            "`malformed` pulsed for sound packets"
        );
        (0..broken + stray - misshapen).for_each(|_| seen.note(Rule::Ignored));
        (0..misshapen).for_each(|_| seen.note(Rule::Misshapen));
        (self.broken, self.stray, self.misshapen, self.pulses) = ([0; 2], 0, 0, 0);
        Ok(())
    }
}
