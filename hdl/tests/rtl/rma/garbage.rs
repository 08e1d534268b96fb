//! One block, rank 1, against packets that the test writes.

use rankwire_protocol::codes::RmaKind::{Broken, Get, Granted, OutOfRange, Put};
use rankwire_protocol::codes::{RmaAction, RmaKind, Verdict};
use rankwire_protocol::words::route;

use super::node::{Access, Node, READ, REPLY, REQUEST, WRITE, key, route};
use crate::support::streams::PACES;

const KEY: u32 = key(0, 5);
const GET: Access = Access {
    action: RmaAction::Get,
    peer: 0,
    key: 9,
    offset: 2,
    address: 3001,
    size: 6,
};

/// It has a region of 50 bytes at 1001.
fn node(seed: u64) -> Node {
    let mut node = Node::new(1, seed);
    node.bench.pace(PACES[seed as usize % PACES.len()]);
    node.register(KEY, 1001, 50, READ | WRITE);
    node
}

fn answers(node: &mut Node, request: &[u32]) -> Vec<Vec<u32>> {
    node.feed(REQUEST, request);
    node.settle();
    node.packets(REPLY)
}

#[test]
fn the_manuals_packets_put_hello_and_get_it_back_with_no_neighbouring_byte() {
    let mut node = node(0);
    let put = [0x4830_0001, 0xa0, 12, 7, 0x6c6c_6568, 0x6f];
    assert_eq!(answers(&mut node, &put), [[0x6930_0400]]);
    assert_eq!(&node.ram[1008..1013], b"hello");
    let get = [0x4940_0001, 0xa0, 12, 7];
    assert_eq!(answers(&mut node, &get), [[0x6940_0400, 0x6c6c_6568, 0x6f]]);
}

#[test]
fn a_malformed_request_is_consumed_and_writes_only_what_its_header_allows() {
    let mut node = node(1);
    let (put, mut expected) = (route(Put, 0, 1, 2), node.ram.clone());
    let other_version = put ^ route::VERSION.put(3);
    for first in [route(Put, 2, 1, 2), route(Put, 0, 0, 2), other_version] {
        assert!(answers(&mut node, &[first, KEY, 4, 0, 0]).is_empty());
    }
    for words in 1..4 {
        assert!(answers(&mut node, &[put, KEY, 4][..words]).is_empty());
    }
    assert_eq!(node.malformed, 6);

    let answer = |kind| [[route(kind, 1, 0, 2)]];
    assert_eq!(answers(&mut node, &[put, KEY, 4, 5, 0]), answer(OutOfRange));
    assert_eq!(
        answers(&mut node, &[put, KEY, 4, !0, 0]),
        answer(OutOfRange)
    );
    assert_eq!(answers(&mut node, &[put, KEY, 4, 0]), answer(Broken));
    assert_eq!(answers(&mut node, &[put, KEY, 12, 3, 0]), answer(Broken));
    expected[1004..1008].fill(0);
    let long = [put, KEY, 50, 48, 0, 0, 0];
    assert_eq!(answers(&mut node, &long), answer(Granted));
    expected[1049..1051].fill(0);
    let laden_get = [route(Get, 0, 1, 2), KEY, 0, 0, 0];
    assert_eq!(answers(&mut node, &laden_get), answer(Granted));
    assert!(node.ram == expected);
    assert_eq!(node.malformed, 8);
}

#[test]
fn only_the_awaited_answer_ends_a_get_and_only_once() {
    let mut node = node(2);
    let mut expected = node.ram.clone();
    node.start(GET);
    node.settle();
    assert_eq!(node.packets(REQUEST), [[route(Get, 1, 0, 0), 9, 8, 2]]);
    let right = route(Granted, 0, 1, 0);
    for field in [
        route::SOURCE,
        route::DESTINATION,
        route::LANE,
        route::VERSION,
    ] {
        node.feed(REPLY, &[right ^ field.put(1), !0, !0]);
    }
    node.settle();
    assert_eq!((node.verdicts(), node.malformed), (vec![], 4));
    node.feed(REPLY, &[right, 0, 0, 0, 0]);
    node.feed(REPLY, &[right, !0, !0]);
    node.start(GET);
    node.settle();
    node.feed(REPLY, &[route(Granted, 0, 1, 1)]);
    node.settle();
    assert_eq!(node.verdicts(), [Verdict::Granted, Verdict::Broken]);
    expected[3001..3007].fill(0);
    assert!(node.ram == expected);
}

#[test]
fn fuzzed_packets_write_only_to_writable_regions_and_outstanding_gets() {
    for seed in 0..4 * rankwire_mutator::seeds() {
        let mut node = node(seed);
        let mut rng = fastrand::Rng::with_seed(seed);
        node.register(key(1, 5), 2001, 50, READ);
        node.start(GET);
        node.start(Access {
            action: RmaAction::Put,
            address: 4001,
            ..GET
        });
        let before = node.ram.clone();
        for _ in 0..1000 {
            let kind = *rng.choice(RmaKind::ALL).unwrap();
            let kind = *rng.choice(&[kind, Put, Granted]).unwrap();
            let mut packet = vec![route(kind, rng.u32(..2), 1, rng.u32(..3))];
            packet.push(key(rng.u32(..2), 5));
            for _ in 0..20 {
                let words = [rng.u32(..52), rng.u32(..52), !rng.u32(..52), rng.u32(..)];
                packet.push(words[rng.usize(..4)]);
            }
            packet.truncate(rng.usize(1..22));
            let channel = usize::from(kind.code() >= Granted.code());
            node.feed(channel ^ usize::from(rng.u8(..10) == 0), &packet);
        }
        node.settle();
        assert!(node.ram[1001..1051] != before[1001..1051]);
        for range in [0..1001, 1051..3001, 3007..before.len()] {
            assert!(node.ram[range.clone()] == before[range], "seed {seed}");
        }
    }
}
