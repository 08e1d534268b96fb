//! Random traffic, under a small version of the software's policy.
//!
//! All ranks send, and post, in the order of one list. So each receive has one right message
//! whatever its wildcard, and the oldest unfinished message can always move.
//!
//! Half the buffers are chains. On odd seeds sends go through a ring, and some are quiet.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use rankwire_protocol::codes::{Operation, Outcome, Register};
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::{control, status};

use super::cluster::{Cluster, RANKS, Seat};
use super::processor::*;

const MESSAGES: usize = 90;
const RING: u32 = 6 << 10;
const RING_PLACES: u32 = 31;
/// Each message has room for eight pieces at each end.
const CHAINS: u32 = 8 << 10;
const INBOX: u32 = 32 << 10;

/// Cuts `size` bytes from `at` into one range or several, with gaps.
fn cut(rng: &mut Rng, at: u32, size: u32) -> Vec<(u32, u32)> {
    let cuts = rng.usize(..8) * rng.usize(..2);
    let mut ends: Vec<_> = (0..cuts)
        .map(|_| rng.u32(..=size))
        .chain([0, size])
        .collect();
    ends.sort();
    let range = |(k, pair): (u32, &[u32])| (at + pair[0] + 3 * k, pair[1] - pair[0]);
    (0..).zip(ends.windows(2)).map(range).collect()
}

/// The address and size for a descriptor of all but the first `done` bytes of `ranges`.
fn rest(seat: &mut Seat, chain: u32, ranges: &[(u32, u32)], mut done: u32) -> (u32, u32) {
    let shorten = |&(at, size): &(u32, u32)| {
        let skipped = done.min(size);
        done -= skipped;
        (at + skipped, size - skipped)
    };
    match &*ranges.iter().map(shorten).collect::<Vec<_>>() {
        &[range] => range,
        ranges => seat.chain(chain, ranges),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sending {
    /// To be issued, for the first time or again.
    Waiting,
    Issued,
    Refused,
    Spilled,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Receiving {
    Waiting,
    Posted,
    Claimed,
    Paused,
    Done,
}

#[derive(Clone, Debug)]
struct Message {
    source: usize,
    target: usize,
    tag: u32,
    from: Vec<(u32, u32)>,
    size: u32,
    to: Vec<(u32, u32)>,
    quiet: bool,
    room: u32,
    sending: Sending,
    sent: u32,
    woken: bool,
    receiving: Receiving,
    received: u32,
    truncated: bool,
    knocked: bool,
    ticket: u32,
}

#[derive(Default)]
struct Software {
    /// Peers that have asked for a retry, and those whose next send is to restart.
    retry: [bool; RANKS],
    restart: [bool; RANKS],
    /// Envelopes that were taken, oldest first.
    taken: VecDeque<Report>,
    /// The take or withdrawal that is outstanding.
    errand: Option<u16>,
    /// How many descriptors have entered the ring.
    rung: u32,
}

impl Software {
    /// Of the ring's next descriptor.
    fn place(&self) -> u32 {
        RING + 16 * (self.rung % RING_PLACES)
    }
}

struct Traffic {
    cluster: Cluster,
    rng: Rng,
    /// A message's ID, at both ends, is its place here.
    messages: Vec<Message>,
    software: [Software; RANKS],
    seen: BTreeSet<Outcome>,
    by_ring: bool,
}

impl Traffic {
    fn new(seed: u64) -> Self {
        let (mut cluster, mut rng) = (Cluster::new(seed), Rng::with_seed(seed));
        let by_ring = seed % 2 == 1;
        let mut inbox = INBOX;
        let message = |_| {
            let longest = [8, 8, 300, 1500][rng.usize(..4)];
            let size = rng.u32(..longest);
            let (from, room) = (rng.u32(..4000), rng.u32(size - size / 8..size + 50));
            inbox += 30;
            let to = cut(&mut rng, inbox, room);
            inbox += room;
            let message = Message {
                source: rng.usize(..RANKS),
                target: rng.usize(..RANKS),
                tag: rng.u32(..3),
                from: cut(&mut rng, from, size),
                size,
                to,
                room,
                quiet: by_ring && rng.bool(),
                sending: Sending::Waiting,
                sent: 0,
                woken: false,
                receiving: Receiving::Waiting,
                received: 0,
                truncated: false,
                knocked: false,
                ticket: 0,
            };
            cluster.expect_pieces(
                (message.source, &message.from),
                (message.target, &message.to),
            );
            message
        };
        let messages = (0..MESSAGES).map(message).collect();
        for rank in 0..RANKS {
            cluster
                .rank(rank)
                .store_list(RING + 16 * RING_PLACES, &[Descriptor::jump(RING)]);
            cluster.rank(rank).write(Register::RingNext, RING);
        }
        Self {
            messages,
            by_ring,
            cluster,
            rng,
            software: Default::default(),
            seen: BTreeSet::new(),
        }
    }

    fn those(&self, test: impl Fn(&Message) -> bool) -> Vec<usize> {
        (0..MESSAGES).filter(|&k| test(&self.messages[k])).collect()
    }

    fn read_events(&mut self, rank: usize) {
        for event in self.cluster.rank(rank).drain() {
            self.seen.insert(event.outcome);
            let software = &mut self.software[rank];
            let all = self.messages.iter_mut();
            match event.outcome {
                Outcome::Retry => software.retry[event.peer] = true,
                Outcome::Missed => {
                    software.retry = [true; RANKS];
                    all.filter(|m| m.source == rank)
                        .for_each(|m| m.woken = true);
                }
                Outcome::Knock => all
                    .filter(|m| m.target == rank)
                    .for_each(|m| m.knocked = true),
                Outcome::Envelope | Outcome::NoEnvelope => {
                    assert_eq!(software.errand.take(), Some(event.id));
                    software
                        .taken
                        .extend((event.outcome == Outcome::Envelope).then_some(event));
                }
                Outcome::Received | Outcome::Withdrawn | Outcome::Paused => {
                    software.errand.take_if(|id| *id == event.id);
                    self.messages[usize::from(event.id)].receive_ended(event);
                }
                _ => self.messages[usize::from(event.id)].send_heard(event),
            }
        }
    }

    fn reissue(&mut self, rank: usize) {
        let asked = self.software[rank].retry;
        if !asked.contains(&true) || !self.cluster.rank(rank).status(status::SETTLED) {
            return;
        }
        self.read_events(rank);
        for peer in (0..RANKS).filter(|&peer| asked[peer]) {
            let refused = |m: &Message| m.source == rank && m.sending == Sending::Refused;
            for k in self.those(|m| refused(m) && m.target == peer) {
                self.messages[k].sending = Sending::Waiting;
            }
            (
                self.software[rank].retry[peer],
                self.software[rank].restart[peer],
            ) = (false, true);
        }
    }

    fn send(&mut self, rank: usize) {
        let retry = self.software[rank].retry;
        let issued = self.those(|m| m.source == rank && m.sending == Sending::Issued);
        let mut seat = self.cluster.rank(rank);
        if self.by_ring && seat.status(status::FENCED) {
            for &k in &issued {
                if self.messages[k].quiet {
                    self.messages[k].sending = Sending::Done;
                }
            }
        }
        // Quiet sends take places in the ring until the fence, which spilling brings about.
        let room = if self.by_ring {
            RING_PLACES as usize - 1
        } else {
            8
        } - issued.len();
        seat.write(
            Register::Control,
            control::SPILL.flag(self.by_ring && room == 0),
        );
        let ready = self.those(|m| match m.sending {
            Sending::Waiting => m.source == rank && !retry[m.target],
            Sending::Spilled => m.source == rank && m.woken,
            _ => false,
        });
        for k in ready.into_iter().take(room) {
            let m = &mut self.messages[k];
            let range = rest(
                &mut self.cluster.rank(rank),
                CHAINS + 256 * k as u32,
                &m.from,
                m.sent,
            );
            let mut descriptor = request(Operation::Resume, m.target, k as u16, range);
            if m.sending == Sending::Waiting {
                let restart = std::mem::take(&mut self.software[rank].restart[m.target]);
                let flags = Descriptor::RESTART * u32::from(restart)
                    + Descriptor::SYNCHRONOUS * u32::from(k % 5 == 0);
                descriptor = flagged(send(m.target, k as u16, range, m.tag), flags);
            }
            (m.sending, m.woken) = (Sending::Issued, false);
            let descriptor = if m.quiet {
                quiet(descriptor)
            } else {
                descriptor
            };
            if self.by_ring {
                let place = self.software[rank].place();
                self.cluster.rank(rank).store_list(place, &[descriptor]);
                self.software[rank].rung += 1;
            } else {
                self.cluster.rank(rank).issue(descriptor);
            }
        }
        self.cluster
            .rank(rank)
            .write(Register::RingStop, self.software[rank].place());
    }

    /// Posts or claims the next receive, or takes an envelope, or withdraws the newest receive.
    fn receive(&mut self, rank: usize) {
        let in_state = |state| self.those(|m| m.target == rank && m.receiving == state);
        let [waiting, posted, claimed, paused] = [
            Receiving::Waiting,
            Receiving::Posted,
            Receiving::Claimed,
            Receiving::Paused,
        ]
        .map(in_state);
        let knocked = paused.iter().find(|&&k| self.messages[k].knocked);
        let software = &mut self.software[rank];
        let whim = self.rng.u32(..12);
        let descriptor = if let Some(&k) = knocked {
            self.messages[k].claim(k, &mut self.cluster)
        } else if software.errand.is_some() {
            return;
        } else if whim == 0 && !waiting.is_empty() {
            take(*software.errand.insert(u16::MAX))
        } else if let (1..3, Some(&k)) = (whim, posted.last().or(claimed.last())) {
            withdraw(*software.errand.insert(k as u16))
        } else if let (..4, Some(&k)) =
            (posted.len() + claimed.len() + paused.len(), waiting.first())
        {
            let m = &mut self.messages[k];
            let kept = software
                .taken
                .iter()
                .position(|envelope| envelope.peer == m.source);
            if let Some(envelope) = kept.and_then(|at| software.taken.remove(at)) {
                assert_eq!((envelope.key, envelope.bytes), (m.tag, m.size));
                m.ticket = envelope.ticket;
                m.claim(k, &mut self.cluster)
            } else {
                (m.receiving, m.knocked) = (Receiving::Posted, false);
                let post = receive(m.source, k as u16, m.buffer(k, &mut self.cluster), m.tag);
                flagged(post, Descriptor::ANY_TAG * self.rng.u32(..2))
            }
        } else {
            return;
        };
        self.cluster.rank(rank).issue(descriptor);
    }

    fn run(&mut self, eagerness: f32) {
        let finished = |m: &Message| m.sending == Sending::Done && m.receiving == Receiving::Done;
        while !self.messages.iter().all(finished)
            || self.software.iter().any(|s| s.errand.is_some())
        {
            if self.cluster.model.cycles() > 4 * PATIENCE {
                let left = self
                    .messages
                    .iter()
                    .enumerate()
                    .filter(|(_, m)| !finished(m));
                panic!("stuck: {:#?}", left.take(8).collect::<Vec<_>>());
            }
            let rank = self.rng.usize(..RANKS);
            self.read_events(rank);
            self.reissue(rank);
            self.send(rank);
            if self.rng.f32() < eagerness {
                self.receive(rank);
            }
            // A long stall of one RAM pauses the streams from it, or to it.
            if self.rng.u32(..150) == 0 {
                let stalls = std::mem::take(&mut self.cluster.stalls);
                let port = ["stall_reads", "stall_writes"][self.rng.usize(..2)];
                self.cluster.model.set(port, 1 << rank);
                for _ in 0..20 {
                    let other = self.rng.usize(..RANKS);
                    self.receive(other);
                    (0..30).for_each(|_| self.cluster.tick());
                }
                self.cluster.model.set(port, 0);
                self.cluster.stalls = stalls;
            }
            (0..self.rng.u32(..10)).for_each(|_| self.cluster.tick());
        }
        self.cluster.settle();
        (0..RANKS).for_each(|rank| self.read_events(rank));
        self.cluster.finish();
    }
}

impl Message {
    fn send_heard(&mut self, event: Report) {
        if event.outcome == Outcome::Wake {
            self.woken = true;
            return;
        }
        assert_eq!(self.sending, Sending::Issued, "{event:?}");
        self.sending = match event.outcome {
            Outcome::Sent => Sending::Done,
            Outcome::Refused => Sending::Refused,
            Outcome::Spilled => {
                self.sent += event.bytes;
                Sending::Spilled
            }
            _ => panic!("{event:?}"),
        };
    }

    /// What is left of it.
    fn buffer(&self, id: usize, cluster: &mut Cluster) -> (u32, u32) {
        rest(
            &mut cluster.rank(self.target),
            CHAINS + 256 * id as u32 + 128,
            &self.to,
            self.received,
        )
    }

    fn claim(&mut self, id: usize, cluster: &mut Cluster) -> Descriptor {
        (self.receiving, self.knocked) = (Receiving::Claimed, false);
        let rest = self.buffer(id, cluster);
        claim(self.source, id as u16, rest, self.ticket)
    }

    fn receive_ended(&mut self, event: Report) {
        if event.outcome == Outcome::Withdrawn {
            assert_eq!(self.receiving, Receiving::Posted);
            self.receiving = Receiving::Waiting;
            return;
        }
        if self.receiving != Receiving::Claimed {
            assert_eq!(self.receiving, Receiving::Posted);
            assert_eq!((event.peer, event.key), (self.source, self.tag));
            self.ticket = event.ticket;
        }
        self.received += event.bytes;
        self.truncated |= event.truncated;
        self.receiving = Receiving::Paused;
        if event.outcome == Outcome::Received {
            let expected = (self.size.min(self.room), self.size > self.room);
            assert_eq!((self.received, self.truncated), expected, "{self:?}");
            self.receiving = Receiving::Done;
        }
    }
}

#[test]
fn random_traffic_arrives_whole_and_in_order_by_way_of_every_outcome() {
    let mut seen = BTreeSet::new();
    for seed in 0..12 {
        println!("seed {seed}");
        let mut traffic = Traffic::new(seed);
        traffic.cluster.stalls = [0.0, 0.3][seed as usize / 2 % 2];
        traffic.run([1.0, 0.2][seed as usize / 4 % 2]);
        seen.append(&mut traffic.seen);
    }
    let faults = [
        Outcome::BadRank,
        Outcome::BadAddress,
        Outcome::BadDescriptor,
        Outcome::BadChain,
        Outcome::BusError,
    ];
    seen.extend([Outcome::None, Outcome::Missed].iter().chain(&faults));
    assert!(seen.iter().eq(Outcome::ALL), "only {seen:?}");
}
