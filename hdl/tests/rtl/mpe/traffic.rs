//! Seeded random traffic between several MPEs, over a network that delays packets at random.
//!
//! Clients stall for long enough to cause pauses. The oracle knows only MPI's rules: what each
//! receive may match, and that at rest no posted receive matches a message that is under way.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use rankwire_hdl::mpe::MpeConfig;
use rankwire_protocol::codes::{Channel, Kind, Outcome};
use rankwire_protocol::packet::Header;

use super::node::{Delivery, Envelope, Node, Notice, Receive, Send, compile, key};
use super::{HUGE, ODD, TINY};
use crate::support::streams::Beat;

const RANKS: usize = 3;
const LENGTHS: [usize; 16] = [
    0, 1, 3, 4, 5, 20, 21, 22, 252, 255, 256, 257, 511, 512, 770, 1500,
];

struct Message {
    source: usize,
    send: Send,
    bytes: Vec<u8>,
    /// When it was matched, by the count of its receiver's receives.
    receive: Option<usize>,
    sent: bool,
    delivered: bool,
}

impl Message {
    /// No receive posted before `posted` has taken it.
    fn is_left_for(&self, posted: &Posted) -> bool {
        self.receive.is_none_or(|number| number > posted.number)
    }
}

struct Posted {
    receive: Receive,
    number: usize,
    message: Option<usize>,
}

impl Posted {
    fn matches(&self, rank: usize, message: &Message) -> bool {
        let Receive {
            source,
            context,
            tag,
            ..
        } = self.receive;
        message.send.peer as usize == rank
            && source.is_none_or(|source| source as usize == message.source)
            && key(context, tag.unwrap_or(message.send.key)) == message.send.key
    }
}

struct Client {
    node: Node,
    /// Each send lane's message, and the words that it has yet to give.
    sends: Vec<Option<(usize, VecDeque<Beat>)>>,
    receives: Vec<Option<Posted>>,
    posted: usize,
    /// The send lanes that give words just now.
    giving: u8,
}

/// A header and its payload.
type Packet = (Header, Vec<u8>);

struct World {
    rng: Rng,
    clients: Vec<Client>,
    messages: Vec<Message>,
    /// Packets on their way, by channel, source and destination.
    flying: BTreeMap<(u8, u32, u32), VecDeque<Packet>>,
    seen: BTreeSet<Kind>,
}

impl World {
    fn start_send(&mut self, rank: usize, lane: usize) {
        let rng = &mut self.rng;
        let bytes = LENGTHS[rng.usize(..LENGTHS.len())];
        let send = Send {
            lane: lane as u8,
            peer: rng.u32(..RANKS as u32),
            key: key([0, 0, 0, 255][rng.usize(..4)], rng.u32(..2) << 23),
            length: (rng.f32() < 0.7).then_some(bytes as u32),
            handle: self.messages.len() as u16,
            synchronous: rng.f32() < 0.2,
            ..Send::default()
        };
        let bytes: Vec<_> = (0..bytes).map(|_| rng.u8(..)).collect();
        // A whole number of words may end with an empty one.
        let apart = bytes.len() % 4 == 0 && rng.f32() < 0.3;
        let mut beats = Node::data_beats(send.lane, &bytes, !apart);
        if apart {
            beats.extend(Node::data_beats(send.lane, &[], true));
        }
        self.clients[rank].node.start(send);
        self.clients[rank].sends[lane] = Some((self.messages.len(), beats.into()));
        self.messages.push(Message {
            source: rank,
            send,
            bytes,
            receive: None,
            sent: false,
            delivered: false,
        });
    }

    /// Posts a receive that some message under way would match, or now and then any receive.
    fn start_receive(&mut self, rank: usize, lane: usize) {
        let waiting = |m: &&Message| m.send.peer as usize == rank && m.receive.is_none();
        let waiting: Vec<_> = self.messages.iter().filter(waiting).collect();
        let rng = &mut self.rng;
        let (source, wanted) = match rng.choice(waiting) {
            Some(message) if rng.f32() < 0.9 => (message.source as u32, message.send.key),
            _ => (rng.u32(..RANKS as u32), 0),
        };
        let receive = Receive {
            lane: lane as u8,
            source: (rng.f32() < 0.7).then_some(source),
            context: wanted >> 24,
            tag: (rng.f32() < 0.7).then_some(wanted & 0xFF_FFFF),
            capacity: [LENGTHS[rng.usize(..LENGTHS.len())] as u32, 0x7FFF_FFFF][rng.usize(..2)],
        };
        let client = &mut self.clients[rank];
        client.node.post(receive);
        client.posted += 1;
        client.receives[lane] = Some(Posted {
            receive,
            number: client.posted,
            message: None,
        });
    }

    fn check_match(&mut self, rank: usize, envelope: Envelope) {
        let posted = self.clients[rank].receives[usize::from(envelope.lane)].as_mut();
        let posted = posted.expect("a match is for a posted receive");
        let id = (envelope.ticket & 0xFFFF) as usize;
        let message = &mut self.messages[id];
        assert_eq!(envelope.outcome, Outcome::Received);
        assert!(posted.matches(rank, message) && posted.message.is_none());
        assert_eq!(message.receive, None, "message {id} came twice");
        assert_eq!(envelope.source as usize, message.source);
        assert_eq!(envelope.key, message.send.key);
        assert!([message.send.length, Some(message.bytes.len() as u32)].contains(&envelope.length));
        message.receive = Some(posted.number);
        posted.message = Some(id);
    }

    fn check_delivery(
        &mut self,
        rank: usize,
        delivery: Delivery,
        ended: &mut Vec<(usize, Posted)>,
    ) {
        let posted = self.clients[rank].receives[usize::from(delivery.lane)].take();
        let posted = posted.expect("words are for a posted receive");
        let Some(id) = posted.message else {
            assert_eq!(
                (delivery.outcome, delivery.bytes.len()),
                (Outcome::Withdrawn, 0)
            );
            return;
        };
        let message = &mut self.messages[id];
        let kept = message.bytes.len().min(posted.receive.capacity as usize);
        assert_eq!(delivery.outcome, Outcome::Received);
        assert_eq!(delivery.bytes, message.bytes[..kept], "message {id}");
        assert_eq!(delivery.truncated, kept < message.bytes.len());
        message.delivered = true;
        ended.push((rank, posted));
    }

    /// Runs a cycle, and says whether anything is still happening.
    fn step(&mut self, ended: &mut Vec<(usize, Posted)>) -> bool {
        let mut active = !self.flying.values().all(VecDeque::is_empty);
        for rank in 0..RANKS {
            let client = &mut self.clients[rank];
            if client.node.send_data().beats.is_empty() {
                let open = client.node.get("send_room") as u8 & client.giving;
                let lanes = client.sends.iter_mut().enumerate();
                let ready = lanes.filter(|(lane, _)| open >> lane & 1 == 1);
                let ready = ready.filter_map(|(_, send)| Some(&mut send.as_mut()?.1));
                let ready: Vec<_> = ready.filter(|beats| !beats.is_empty()).collect();
                let beat = self.rng.choice(ready).and_then(VecDeque::pop_front);
                client.node.send_data().beats.extend(beat);
            }
            active |= client.node.step() || !client.node.bench.is_settled();
            assert!(
                !client
                    .node
                    .notices
                    .drain(..)
                    .any(|n| n == Notice::Malformed)
            );
            for channel in [Channel::Request, Channel::Reply] {
                if let Some((header, payload)) = client.node.said(channel) {
                    self.seen.insert(header.body.kind());
                    let way = (channel as u8, rank as u32, header.destination.get());
                    self.flying
                        .entry(way)
                        .or_default()
                        .push_back((header, payload));
                }
            }
            for (lane, outcome) in client.node.statuses() {
                let (id, left) = client.sends[usize::from(lane)].take().expect("a send");
                assert_eq!((outcome, left.len()), (Outcome::Sent, 0));
                self.messages[id].sent = true;
            }
            // A client that takes envelopes slowly may see a receive's words first.
            for envelope in client.node.envelopes() {
                self.check_match(rank, envelope);
            }
            let node = &mut self.clients[rank].node;
            if !node.bench.model.is_high("client_envelope_tvalid") {
                for delivery in node.deliveries() {
                    self.check_delivery(rank, delivery, ended);
                }
            }
        }
        for (&(_, source, destination), packets) in &mut self.flying {
            if self.rng.f32() < 0.2
                && let Some((header, payload)) = packets.pop_front()
            {
                let node = &mut self.clients[destination as usize].node;
                node.hear(source, header.lane, header.body, &payload);
            }
        }
        active
    }

    /// Starts requests and changes the clients' moods for a while.
    fn stir(&mut self, ended: &mut Vec<(usize, Posted)>) {
        let eagerness = [(); 2].map(|()| [0.002, 0.02, 0.3][self.rng.usize(..3)]);
        for client in &mut self.clients {
            let mut mask = || self.rng.u8(..) | self.rng.u8(..);
            client.giving = mask();
            client.node.set("receive_want", mask().into());
            let bench = &mut client.node.bench;
            for stream in bench.sources.iter_mut().chain(&mut bench.sinks) {
                stream.pace = [1.0, 1.0, 0.7, 0.2][self.rng.usize(..4)];
            }
        }
        for _ in 0..self.rng.usize(100..1200) {
            let rank = self.rng.usize(..RANKS);
            let lane = self.rng.usize(..self.clients[rank].sends.len());
            if self.clients[rank].sends[lane].is_none() && self.rng.f32() < eagerness[0] {
                self.start_send(rank, lane);
            }
            if self.clients[rank].receives[lane].is_none() && self.rng.f32() < eagerness[1] {
                self.start_receive(rank, lane);
            }
            self.step(ended);
        }
    }

    /// Lets every client go at full speed until nothing moves, and checks that nothing more could.
    fn settle(&mut self, ended: &mut Vec<(usize, Posted)>) {
        for client in &mut self.clients {
            client.giving = 0xFF;
            client.node.set("receive_want", 0xFF);
            client.node.bench.pace((1.0, 1.0));
        }
        let mut still = 0;
        for cycle in 0.. {
            assert!(cycle < 50_000, "the MPEs never rest");
            still = if self.step(ended) { 0 } else { still + 1 };
            if still > 3 {
                break;
            }
        }
        for (rank, client) in self.clients.iter().enumerate() {
            assert_eq!(client.node.commands_waiting(), (0, 0));
            for posted in client.receives.iter().flatten() {
                assert_eq!(posted.message, None, "a matched receive is stuck");
                let mut waiting = self.messages.iter().filter(|m| m.is_left_for(posted));
                assert!(
                    !waiting.any(|m| posted.matches(rank, m)),
                    "a match is missed"
                );
            }
        }
        for message in &self.messages {
            assert!(message.sent || !message.delivered, "a send is stuck");
            assert!(message.delivered || !(message.sent && message.send.synchronous));
        }
    }

    /// Frees the lanes of receives that nothing matches, which `settle` has just shown.
    fn withdraw_all(&mut self, ended: &mut Vec<(usize, Posted)>) {
        for client in &mut self.clients {
            for posted in client.receives.iter().flatten() {
                client.node.withdraw(posted.receive.lane);
            }
        }
        self.settle(ended);
        let mut receives = self.clients.iter().flat_map(|client| &client.receives);
        assert!(receives.all(Option::is_none));
    }
}

/// If a receive matches an earlier message of the same sender, an earlier receive took that.
fn check_order(messages: &[Message], ended: &[(usize, Posted)]) {
    for (rank, posted) in ended {
        let id = posted.message.expect("it was delivered");
        for (other, message) in messages.iter().enumerate() {
            let earlier = other < id && message.source == messages[id].source;
            assert!(
                !(earlier && message.is_left_for(posted) && posted.matches(*rank, message)),
                "message {id} overtook message {other}"
            );
        }
    }
}

fn run(config: &MpeConfig, seeds: std::ops::Range<u64>) {
    let library = compile(config);
    let mut seen = BTreeSet::new();
    for seed in seeds {
        println!("seed {seed}");
        let client = |rank| Client {
            node: Node::new(
                &library,
                rank as u32,
                RANKS as u32,
                1 + seed * 8 + rank as u64,
            ),
            sends: (0..config.lanes).map(|_| None).collect(),
            receives: (0..config.lanes).map(|_| None).collect(),
            posted: 0,
            giving: 0,
        };
        let mut world = World {
            rng: Rng::with_seed(seed),
            clients: (0..RANKS).map(client).collect(),
            messages: Vec::new(),
            flying: BTreeMap::new(),
            seen,
        };
        let mut ended = Vec::new();
        for _ in 0..6 {
            (0..3).for_each(|_| world.stir(&mut ended));
            world.settle(&mut ended);
            world.withdraw_all(&mut ended);
        }
        check_order(&world.messages, &ended);
        assert!(!ended.is_empty());
        seen = world.seen;
    }
    let roomy = config.envelopes >= RANKS * config.lanes;
    let missing = Kind::ALL.iter().filter(|kind| !seen.contains(kind));
    let missing: Vec<_> = missing
        .filter(|k| !roomy || ![Kind::Refused, Kind::Retry].contains(k))
        .collect();
    assert!(missing.is_empty(), "no {missing:?} was sent");
}

#[test]
fn random_traffic_keeps_mpis_rules_at_the_default_sizes() {
    run(&MpeConfig::default(), 0..3);
}

#[test]
fn random_traffic_keeps_mpis_rules_with_the_smallest_tables() {
    run(&TINY, 0..2);
}

#[test]
fn random_traffic_keeps_mpis_rules_at_odd_sizes() {
    run(&ODD, 0..2);
}

#[test]
fn random_traffic_keeps_mpis_rules_with_the_largest_tables() {
    run(&HUGE, 0..1);
}
