//! How the block shares the link with its MPE, and its two channels with each other.

use rankwire_protocol::codes::RmaKind::{Get, Granted, Put};
use rankwire_protocol::codes::{Kind, RmaAction, Verdict};
use rankwire_protocol::words::route;

use super::node::{Access, MPE, Node, Pair, READ, REPLY, REQUEST, WRITE, apply, key, route};
use crate::support::streams::PACES;

const KEY: u32 = key(2, 1);
const LONG_PUT: Access = Access {
    action: RmaAction::Put,
    peer: 1,
    key: KEY,
    offset: 0,
    address: 0,
    size: 4000,
};
const LONG_GET: Access = Access {
    action: RmaAction::Get,
    offset: 4000,
    address: 4000,
    ..LONG_PUT
};

/// Packets of an MPE for rank 1, whose other words look like the start of this block's.
fn messages(channel: usize) -> Vec<Vec<u32>> {
    let (kind, lookalike) = [(Kind::Data, Put), (Kind::Done, Granted)][channel];
    let packet = |words| {
        let mut packet = vec![route(lookalike, 0, 1, 0); words];
        packet[0] = route::KIND.put(kind.code()) | route::DESTINATION.put(1);
        packet
    };
    [1, 65, 2, 1, 1, 4, 65, 65].map(packet).into()
}

#[test]
fn messages_pass_without_a_gap_and_a_cycle_late_only_on_the_way_in() {
    let mut node = Node::new(1, 0);
    for stream in 0..4 {
        for packet in messages(stream % 2) {
            node.feed(stream, &packet);
        }
    }
    node.settle();
    for (stream, delay) in [1, 1, 0, 0].into_iter().enumerate() {
        assert_eq!(node.packets(stream ^ MPE), messages(stream % 2));
        let (source, sink) = (&node.bench.sources[stream], &node.bench.sinks[stream ^ MPE]);
        assert_eq!(sink.cycles[0] - source.cycles[0], delay);
        assert_eq!(sink.bubbles(), 0);
    }
}

#[test]
fn messages_stay_whole_and_in_order_among_puts_and_gets() {
    for (seed, pace) in PACES.into_iter().enumerate() {
        let mut pair = Pair::new(seed as u64, pace);
        let mut expected = pair.rams();
        pair.0[1].register(KEY, 8000, 8000, READ | WRITE);
        for access in [LONG_GET, LONG_PUT] {
            pair.0[0].start(access);
            apply(&mut expected, 0, 8000, access);
        }
        let senders = [(0, REQUEST), (1, REPLY)];
        for round in 0..messages(0).len() {
            for (rank, channel) in senders {
                pair.0[rank].feed(MPE + channel, &messages(channel)[round]);
            }
            (0..350).for_each(|_| _ = pair.step());
        }
        pair.settle();
        for (_, channel) in senders {
            assert_eq!(pair.0[1].packets(MPE + channel), messages(channel));
        }
        assert_eq!(pair.0[0].verdicts(), [Verdict::Granted; 2]);
        assert!(pair.rams() == expected);
    }
}

#[test]
fn requests_are_served_while_its_own_put_is_stuck_in_mid_packet() {
    let mut node = Node::new(0, 0);
    node.register(KEY, 8000, 8000, READ | WRITE);
    node.start(LONG_PUT);
    node.run(50);
    node.bench.sinks[REQUEST].pace = 0.0;
    node.feed(REQUEST, &[route(Get, 1, 0, 0), KEY, 400, 0]);
    node.feed(REQUEST, &[route(Put, 1, 0, 1), KEY, 504, 500, 7]);
    node.run(200);
    let lengths: Vec<_> = node.packets(REPLY).iter().map(Vec::len).collect();
    assert_eq!(lengths, [101, 1]);
}

#[test]
fn replies_are_consumed_while_every_other_stream_is_stuck() {
    let mut node = Node::new(0, 0);
    node.register(KEY, 8000, 8000, READ | WRITE);
    node.start(Access {
        size: 4,
        ..LONG_GET
    });
    node.start(LONG_PUT);
    node.run(50);
    node.bench.pace((1.0, 0.0));
    node.feed(REQUEST, &[route(Get, 1, 0, 0), KEY, 400, 0]);
    node.feed(REQUEST, &[route(Put, 1, 0, 1), KEY, 900, 0, 7, 7]);
    node.bench.sources[REQUEST].beats.pop_back();
    node.run(50);
    node.feed(REPLY, &[route(Granted, 1, 0, 0), 0]);
    node.run(20);
    assert_eq!(node.verdicts(), [Verdict::Granted]);
}
