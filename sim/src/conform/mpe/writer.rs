//! Writes scripts: plain messages and receives, which a case then bends, and random ones.

use fastrand::Rng;
use rankwire_protocol::words::key;
use rankwire_protocol::{Key, MAX_MESSAGE_BYTES, MAX_RANKS, PACKET_BYTES, Rank};

use super::Sizes;
use super::script::{Arrival, Message, Pattern, Receive, Script, Send, Setback, Spill};
use crate::conform::time::{Delay, Moment};
use crate::conform::{one_in, pick, random_bytes};

/// Lengths around a word, half a packet, a packet, and what a lane holds.
pub(super) const LENGTHS: [usize; 22] = [
    0, 1, 2, 3, 4, 5, 8, 127, 132, 251, 252, 253, 255, 256, 257, 260, 511, 512, 513, 516, 768, 1027,
];

pub(super) struct Writer {
    pub(super) script: Script,
    pub(super) rng: Rng,
    pub(super) sizes: Sizes,
    /// When the next thing is done.
    pub(super) at: Moment,
    /// Ranks, keys and handles differ from these in few bits, so that every bit must be compared.
    pub(super) peers: [Rank; 3],
    key: u32,
    handle: u16,
}

impl Writer {
    pub(super) fn new(sizes: Sizes, ranks: u32, paced: bool, mut rng: Rng) -> Self {
        let first = pick(&mut rng.fork(), &[ranks - 1, 0, rng.u32(..ranks)]);
        let mut others: Vec<_> = (0..ranks).filter(|&rank| rank != first).collect();
        rng.shuffle(&mut others);
        others.sort_by_key(|rank| (rank ^ first).count_ones());
        let [first, second, third, bystander, rank] =
            [first, others[0], others[1], others[2], others[3]].map(Rank::from_bits);
        Self {
            script: Script {
                rank,
                ranks,
                bystander,
                paced,
                ..Script::default()
            },
            sizes,
            at: Moment::default(),
            peers: [first, second, third],
            key: rng.u32(..),
            handle: rng.u16(..),
            rng,
        }
    }

    /// What follows waits until the engine has come to rest.
    pub(super) fn rest(&mut self) {
        self.at = Moment {
            rests: self.at.rests + 1,
            cycles: 0,
        };
    }

    /// The script's key, or with another tag or context. `variant` is below 33.
    pub(super) fn key(&self, variant: u32) -> Key {
        Key::parse(self.key ^ (1_u64 << variant >> 1) as u32)
    }

    pub(super) fn absent_rank(&mut self) -> Option<Rank> {
        let ranks = self.script.ranks;
        Rank::new(if self.rng.bool() {
            ranks
        } else {
            self.rng.u32(ranks..=MAX_RANKS)
        })
    }

    fn message(&mut self, peer: Rank, variant: u32, bytes: usize, earlier: usize) -> Message {
        let gray = (earlier ^ earlier >> 1) as u16;
        Message {
            at: self.at,
            peer,
            key: self.key(variant),
            handle: self.handle ^ gray.rotate_left(self.key % 16),
            bytes: random_bytes(&mut self.rng, bytes),
            declared: Some(bytes as u32),
            synchronous: false,
            hollow_end: false,
            stalls: Vec::new(),
            delay: Delay::Rest(0),
        }
    }

    pub(super) fn send(&mut self, peer: usize, bytes: usize) -> &mut Send {
        let message = self.message(
            self.peers[peer],
            self.rng.clone().u32(..33),
            bytes,
            self.script.sends.len(),
        );
        let send = Send {
            message,
            managed: false,
            setbacks: Vec::new(),
            window: 2,
            grants: Delay::Cycles(0),
            pushy: false,
        };
        self.script.sends.push_mut(send)
    }

    pub(super) fn arrival(&mut self, peer: Rank, variant: u32, bytes: usize) -> &mut Arrival {
        let earlier = self
            .script
            .arrivals
            .iter()
            .filter(|it| it.message.peer == peer)
            .count();
        let message = self.message(peer, variant, bytes, earlier);
        let eager = bytes <= PACKET_BYTES as usize;
        self.script.arrivals.push_mut(Arrival {
            message,
            eager,
            missing: 0,
            restless: false,
        })
    }

    pub(super) fn receive(&mut self, source: Rank, variant: u32) -> &mut Receive {
        let pattern = Some(Pattern {
            source,
            key: self.key(variant),
            any_source: false,
            any_tag: false,
        });
        let receive = Receive {
            at: self.at,
            pattern,
            capacity: MAX_MESSAGE_BYTES,
            withdraw: None,
            unwanted: None,
            delay: Delay::Rest(0),
        };
        self.script.receives.push_mut(receive)
    }

    pub(super) fn take(&mut self) -> &mut Receive {
        let take = self.receive(Rank::default(), 0);
        take.pattern = None;
        take
    }

    fn any_length(&mut self) -> usize {
        match self.rng.u8(..8) {
            0..=2 => pick(&mut self.rng, &LENGTHS),
            3 => self.rng.usize(..1400),
            4 => (self.sizes.eager + self.rng.usize(..3)).saturating_sub(1),
            _ => self.rng.usize(..24),
        }
    }

    /// A key that differs from the script's in nothing, its tag, or its context.
    fn any_variant(&mut self) -> u32 {
        let context = 1 + key::CONTEXT.offset + self.key % key::CONTEXT.width;
        pick(
            &mut self.rng,
            &[
                0,
                0,
                0,
                1 + self.key % key::TAG.width,
                1 + self.key / 32 % key::TAG.width,
                context,
            ],
        )
    }

    fn any_wait(&mut self) {
        match self.rng.u8(..12) {
            0 => self.rest(),
            1..=2 => self.at.cycles += self.rng.u32(..100),
            3..=6 => self.at.cycles += self.rng.u32(..12),
            _ => {}
        }
    }

    pub(super) fn any_sends(&mut self, count: usize) {
        let managed = [(); 3].map(|()| self.rng.bool());
        self.script.spill = pick(
            &mut self.rng,
            &[Spill::Never, Spill::Always, Spill::Sometimes],
        );
        let (odds, start) = (pick(&mut self.rng, &[2, 3, 8]), self.at);
        for _ in 0..count {
            self.any_wait();
            let (mut rng, bytes, absent) = (self.rng.fork(), self.any_length(), self.absent_rank());
            let peer = pick(&mut rng, &[0, 0, 0, 1, 1, 2]);
            let send = self.send(peer, bytes);
            bend(&mut send.message, &mut rng);
            send.managed = managed[peer];
            send.message.peer = absent
                .filter(|_| one_in(&mut rng, 16))
                .unwrap_or(send.message.peer);
            while one_in(&mut rng, odds) {
                send.setbacks
                    .push(pick(&mut rng, &[Setback::Refuse, Setback::Hold]));
            }
            send.window = pick(&mut rng, &[1, 1, 2, 2, 3, 4, 8, 15]);
            (send.grants, send.pushy) = (Delay::Any, one_in(&mut rng, 3));
        }
        self.at = start;
    }

    pub(super) fn any_arrivals(&mut self, count: usize) {
        let (start, lead) = (self.at, self.rng.usize(..=self.sizes.envelopes + 4));
        let mut awaited = std::collections::VecDeque::new();
        for number in 0..count + lead {
            self.any_wait();
            let (mut rng, bytes, variant) =
                (self.rng.fork(), self.any_length(), self.any_variant());
            let peer = pick(&mut rng, &self.peers);
            if number < count {
                awaited.push_back((peer, variant, bytes));
                let arrival = self.arrival(peer, variant, bytes);
                bend(&mut arrival.message, &mut rng);
                arrival.eager &= !one_in(&mut rng, 5);
                arrival.restless = one_in(&mut rng, 6);
            }
            if number >= lead
                && let Some(message) = awaited.remove(rng.usize(..awaited.len().clamp(1, 4)))
            {
                self.any_receive(message, &mut rng);
            }
        }
        // Half the time, the receives are ahead of their messages.
        if self.rng.bool() {
            let moments = self.script.arrivals.iter().map(|it| it.message.at);
            self.script
                .receives
                .iter_mut()
                .zip(moments)
                .for_each(|(receive, at)| receive.at = at);
        }
        self.at = start;
    }

    fn any_receive(&mut self, (peer, variant, bytes): (Rank, u32, usize), rng: &mut Rng) {
        let (absent, other) = (self.absent_rank(), self.any_length());
        let receive = self.receive(absent.filter(|_| one_in(rng, 12)).unwrap_or(peer), variant);
        if let Some(pattern) = &mut receive.pattern {
            (pattern.any_source, pattern.any_tag) = (one_in(rng, 4), one_in(rng, 4));
        }
        let capacities = [
            bytes,
            bytes,
            bytes + 1,
            bytes.saturating_sub(1),
            other,
            1 << rng.u32(8..31),
            MAX_MESSAGE_BYTES as usize,
        ];
        receive.capacity = pick(rng, &capacities) as u32;
        receive.pattern = receive.pattern.filter(|_| !one_in(rng, 6));
        receive.withdraw = one_in(rng, 3).then_some(Delay::Any);
        receive.unwanted = one_in(rng, 5).then_some(Delay::Any);
        receive.delay = Delay::Any;
    }
}

fn bend(message: &mut Message, rng: &mut Rng) {
    let bytes = message.bytes.len();
    (message.synchronous, message.hollow_end) = (one_in(rng, 4), one_in(rng, 3));
    message.declared = match rng.u8(..12) {
        0..=3 => None,
        // A length is only information.
        4 => Some(1 << rng.u32(..31)),
        _ => message.declared,
    };
    while one_in(rng, 3) {
        message.stalls.push(rng.usize(..=bytes));
    }
    message.stalls.sort_by(|a, b| b.cmp(a));
    message.delay = Delay::Any;
}
