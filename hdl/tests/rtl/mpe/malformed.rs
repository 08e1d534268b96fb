//! Packets that break the format, and reset at any moment.

use fastrand::Rng;
use rankwire_hdl::mpe::MpeConfig;
use rankwire_protocol::Field;
use rankwire_protocol::codes::{Channel, Kind, Outcome};
use rankwire_protocol::packet::{Body, Offer};
use rankwire_protocol::words::{length, route};

use super::node::{Node, Notice, Receive, Send};
use super::receiving::{LANE, any, go, offer, whole};
use super::{pattern, rested};

fn with(mut words: Vec<u32>, index: usize, field: Field, value: u32) -> Vec<u32> {
    words[index] = words[index] & !field.put(field.max()) | field.put(value);
    words
}

impl Node {
    /// Hears the packet, and must say that it is malformed.
    #[track_caller]
    fn hear_malformed(&mut self, channel: Channel, words: &[u32]) {
        self.rest();
        self.notices.clear();
        self.hear_words(channel, words);
        self.rest();
        self.notices.dedup();
        assert_eq!(self.notices, [Notice::Malformed], "{words:x?}");
    }

    /// A message goes each way as if nothing had happened.
    #[track_caller]
    fn assert_sound(&mut self) {
        self.post(any(3));
        assert_eq!(self.answer(3, offer(1, 9)), Body::Done);
        assert_eq!(self.deliveries(), [whole(3, 9)]);
        self.start(Send {
            lane: 3,
            ..Send::default()
        });
        self.give(3, b"", true);
        self.rest();
        assert!(self.said(Channel::Request).is_some() && self.said(Channel::Request).is_none());
        self.hear(0, 3, Body::Done, &[]);
        self.rest();
        assert_eq!(self.statuses(), [(3, Outcome::Sent)]);
    }
}

#[test]
fn a_malformed_header_is_consumed_reported_and_ignored() {
    let mut node = rested(&MpeConfig::default());
    let good = node.packet(2, LANE, Body::Offer(offer(1, 8)), &pattern(8));
    let wake = node.packet(2, 0, Body::Wake { handle: 1 }, &[]);
    for (channel, words) in [(Channel::Request, &good), (Channel::Reply, &wake)] {
        let faults = [
            (route::VERSION, 0),
            (route::VERSION, 2),
            (route::DESTINATION, 513),
            (route::SOURCE, 4),
            (route::KIND, 0),
            (route::KIND, 63),
        ];
        for (field, value) in faults {
            node.hear_malformed(channel, &with(words.clone(), 0, field, value));
        }
        for short in 1..words.len().min(4) {
            node.hear_malformed(channel, &words[..short]);
        }
    }
    node.hear_malformed(Channel::Reply, &good);
    node.hear_malformed(Channel::Request, &wake);
    for (field, value) in [
        (length::BYTES, 257),
        (length::BYTES, 1 << 20),
        (length::UNKNOWN, 1),
    ] {
        node.hear_malformed(Channel::Request, &with(good.clone(), 3, field, value));
    }
    assert_eq!((node.replies(), node.get("unexpected")), (vec![], 0));
    node.assert_sound();
}

#[test]
fn a_payload_of_the_wrong_size_delivers_no_more_than_it_says_or_has() {
    let mut node = rested(&MpeConfig::default());
    for (says, has, gets) in [
        (8, 20, 8),
        (0, 4, 0),
        (20, 8, 8),
        (5, 0, 0),
        (256, 400, 256),
    ] {
        node.post(any(0));
        let words = node.packet(2, LANE, Body::Offer(offer(1, says)), &pattern(has));
        node.hear_malformed(Channel::Request, &words);
        assert_eq!(
            (node.replies(), node.deliveries()),
            (vec![(2, Body::Done)], vec![whole(0, gets)])
        );
    }
    for has in [0, 40] {
        node.post(any(0));
        assert_eq!(node.answer(2, offer(1, 999)), go(0));
        node.hear_malformed(
            Channel::Request,
            &node.packet(2, 0, Body::Data, &pattern(has)),
        );
        assert_eq!(
            node.deliveries(),
            [whole(0, has)],
            "a short `Data` ends its message"
        );
    }
    node.assert_sound();
}

#[test]
fn payload_without_a_stream_or_without_credit_is_dropped() {
    let mut node = rested(&MpeConfig::default());
    node.set("receive_want", 0);
    (0..2).for_each(|lane| {
        node.post(Receive {
            source: Some(2),
            ..any(lane)
        })
    });
    assert_eq!(node.answer(2, offer(1, 512)), go(0));
    for (source, lane) in [(3, 0), (2, 1), (2, 2), (2, 8)] {
        node.hear_malformed(
            Channel::Request,
            &node.packet(source, lane, Body::Data, &[0; 256]),
        );
    }
    for page in pattern(512).chunks(256) {
        node.hear(2, 0, Body::Data, page);
    }
    node.hear_malformed(Channel::Request, &node.packet(2, 0, Body::Data, &[0; 256]));
    node.set("receive_want", 0xFF);
    node.replies();
    node.hear(2, 0, Body::Last { bytes: 0 }, &[]);
    node.rest();
    assert_eq!(node.deliveries(), [whole(0, 512)]);
}

#[test]
fn payload_right_behind_an_empty_last_is_dropped() {
    let mut node = rested(&MpeConfig::default());
    node.post(any(0));
    let streamed = Offer {
        eager: false,
        ..offer(1, 256)
    };
    assert_eq!(node.answer(2, streamed), go(0));
    node.hear(2, 0, Body::Data, &pattern(256));
    node.rest();
    node.replies();
    node.hear(2, 0, Body::Last { bytes: 0 }, &[]);
    node.hear_malformed(Channel::Request, &node.packet(2, 0, Body::Data, &[0; 256]));
    assert_eq!(node.deliveries(), [whole(0, 256)]);
}

/// Packets that are plausible enough to reach every state, with lanes of both kinds in use.
fn babble(node: &mut Node, rng: &mut Rng) {
    for lane in 0..3 {
        node.post(Receive {
            capacity: 300,
            ..any(lane)
        });
        node.start(Send {
            lane,
            peer: 2,
            handle: lane.into(),
            ..Send::default()
        });
        node.give(lane, &pattern(rng.usize(..512)), true);
    }
    for _ in 0..60 {
        let kind = *rng.choice(Kind::ALL).unwrap();
        let first = node.packet(2, rng.u8(..3), Body::Data, &[]);
        let mut words = with(first, 0, route::KIND, kind.code());
        let count = [0, 1, 1, 3, 3, 5, 64, 70][rng.usize(..8)];
        words.extend((0..count).map(|_| [0, 1, 0x21, 8, 1 << 16, rng.u32(..)][rng.usize(..6)]));
        node.hear_words(kind.channel(), &words);
    }
}

#[test]
fn nonsense_never_stalls_a_link_or_overfills_a_receive() {
    for seed in 0..20 {
        let mut node = rested(&MpeConfig::default());
        babble(&mut node, &mut Rng::with_seed(seed));
        node.rest();
        for channel in [Channel::Request, Channel::Reply] {
            assert_eq!(node.link_in(channel).beats.len(), 0);
            while node.said(channel).is_some() {}
        }
        assert!(
            node.deliveries()
                .iter()
                .all(|delivery| delivery.bytes.len() <= 300)
        );
        assert!((0..3).all(|lane| node.partial(lane).len() <= 300));
    }
}

#[test]
fn one_cycle_of_reset_makes_it_new_at_any_moment() {
    let mut node = rested(&MpeConfig::default());
    let mut rng = Rng::with_seed(1);
    for _ in 0..40 {
        babble(&mut node, &mut rng);
        node.run(rng.usize(..700));
        node.reset();
        assert_eq!((node.replies(), node.get("unexpected")), (vec![], 0));
        node.assert_sound();
        (0..4).for_each(|tag| assert_eq!(node.answer(2, offer(tag, 4)), Body::Done));
        assert_eq!(node.notices, []);
    }
}
