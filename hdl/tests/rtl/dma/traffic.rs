//! Random traffic, under a small version of the software's policy.
//!
//! All ranks send, and post, in the order of one list. So each receive has one right message
//! whatever its wildcard, and the oldest unfinished message can always move.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use rankwire_protocol::codes::{Operation, Outcome};
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::status;

use super::cluster::{Cluster, RANKS};
use super::processor::*;

const MESSAGES: usize = 90;
const INBOX: u32 = 8 << 10;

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
    from: u32,
    size: u32,
    to: u32,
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
}

struct Traffic {
    cluster: Cluster,
    rng: Rng,
    /// A message's ID, at both ends, is its place here.
    messages: Vec<Message>,
    software: [Software; RANKS],
    seen: BTreeSet<Outcome>,
}

impl Traffic {
    fn new(seed: u64) -> Self {
        let (mut cluster, mut rng) = (Cluster::new(seed), Rng::with_seed(seed));
        let message = |k| {
            let longest = [8, 8, 300, 1500][rng.usize(..4)];
            let size = rng.u32(..longest);
            let message = Message {
                source: rng.usize(..RANKS),
                target: rng.usize(..RANKS),
                tag: rng.u32(..3),
                from: rng.u32(..4000),
                size,
                to: INBOX + 1600 * k as u32 + rng.u32(..4),
                room: rng.u32(size - size / 8..size + 50),
                sending: Sending::Waiting,
                sent: 0,
                woken: false,
                receiving: Receiving::Waiting,
                received: 0,
                truncated: false,
                knocked: false,
                ticket: 0,
            };
            let (from, to) = ((message.source, message.from), (message.target, message.to));
            cluster.expect_copy(from, to, size.min(message.room));
            message
        };
        Self {
            messages: (0..MESSAGES).map(message).collect(),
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
        let ready = self.those(|m| match m.sending {
            Sending::Waiting => m.source == rank && !retry[m.target],
            Sending::Spilled => m.source == rank && m.woken,
            _ => false,
        });
        for k in ready.into_iter().take(8 - issued.len()) {
            let m = &mut self.messages[k];
            let range = (m.from + m.sent, m.size - m.sent);
            let mut descriptor = request(Operation::Resume, m.target, k as u16, range);
            if m.sending == Sending::Waiting {
                let restart = std::mem::take(&mut self.software[rank].restart[m.target]);
                let flags = Descriptor::RESTART * u32::from(restart)
                    + Descriptor::SYNCHRONOUS * u32::from(k % 5 == 0);
                descriptor = flagged(send(m.target, k as u16, range, m.tag), flags);
            }
            (m.sending, m.woken) = (Sending::Issued, false);
            self.cluster.rank(rank).issue(descriptor);
        }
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
            self.messages[k].claim(k)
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
                m.claim(k)
            } else {
                (m.receiving, m.knocked) = (Receiving::Posted, false);
                let post = receive(m.source, k as u16, (m.to, m.room), m.tag);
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

    fn claim(&mut self, id: usize) -> Descriptor {
        (self.receiving, self.knocked) = (Receiving::Claimed, false);
        let rest = (self.to + self.received, self.room - self.received);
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
    for seed in 0..8 {
        println!("seed {seed}");
        let mut traffic = Traffic::new(seed);
        traffic.cluster.stalls = [0.0, 0.3][seed as usize / 2 % 2];
        traffic.run([1.0, 0.2][seed as usize % 2]);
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
