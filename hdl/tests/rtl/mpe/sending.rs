//! The sending half, with the test as the receivers.

use rankwire_hdl::mpe::MpeConfig;
use rankwire_protocol::Key;
use rankwire_protocol::codes::{Channel, Outcome};
use rankwire_protocol::packet::{Body, Offer};

use super::node::{Node, Notice, Send};
use super::{pattern, rested};

const GO: Body = Body::Go {
    lane: 9,
    packets: 2,
};

/// A send of `bytes` to rank 2, whose handle is 100 more than its lane.
fn send(lane: u8, bytes: usize) -> Send {
    Send {
        lane,
        peer: 2,
        key: 7,
        length: Some(bytes as u32),
        handle: 100 + u16::from(lane),
        ..Send::default()
    }
}

fn managed(lane: u8, bytes: usize) -> Send {
    Send {
        managed: true,
        ..send(lane, bytes)
    }
}

fn offer(lane: u8, bytes: usize) -> Offer {
    Offer {
        key: Key::parse(7),
        handle: 100 + u16::from(lane),
        bytes: Some(bytes as u32),
        eager: bytes <= 256,
        ..Offer::default()
    }
}

impl Node {
    /// Starts a send, and queues its whole payload.
    fn send(&mut self, send: Send) {
        self.start(send);
        self.give(send.lane, &pattern(send.length.unwrap() as usize), true);
    }

    /// The lane and body of each request so far.
    fn requests(&mut self) -> Vec<(u8, Body)> {
        let packets = std::iter::from_fn(|| self.said(Channel::Request));
        packets
            .map(|(header, _)| (header.lane, header.body))
            .collect()
    }

    /// Rank 2 replies, and the MPE comes to rest.
    fn reply(&mut self, lane: u8, body: Body) -> Vec<(u8, Body)> {
        self.hear(2, lane, body, &[]);
        self.rest();
        self.requests()
    }
}

#[test]
fn a_short_message_is_the_packet_in_the_manual() {
    let mut node = rested(&MpeConfig::default());
    node.start(Send {
        handle: 9,
        ..send(3, 5)
    });
    node.give(3, b"hello", true);
    node.rest();
    let beats = node.link_out(Channel::Request).beats.iter();
    let words: Vec<_> = beats.map(|beat| beat[0]).collect();
    assert_eq!(words, [0x4130_0402, 7, 0x0001_0009, 5, 0x6C6C_6568, 0x6F]);
    assert_eq!(node.statuses(), []);
    node.reply(3, Body::Done);
    assert_eq!(node.statuses(), [(3, Outcome::Sent)]);
}

#[test]
fn several_offers_are_in_flight_together_in_the_order_of_their_commands() {
    let mut node = rested(&MpeConfig::default());
    let lanes = [2, 0, 3, 1];
    lanes
        .into_iter()
        .for_each(|lane| node.start(send(lane, 40)));
    node.run(8);
    (0..4).for_each(|lane| node.give(lane, &pattern(40), true));
    node.rest();
    assert_eq!(
        node.requests(),
        lanes.map(|lane| (lane, Body::Offer(offer(lane, 40))))
    );
}

#[test]
fn a_stream_has_no_gap_while_it_has_credit() {
    let mut node = rested(&MpeConfig::default());
    node.send(send(0, 3000));
    node.rest();
    assert_eq!(node.requests(), [(0, Body::Offer(offer(0, 3000)))]);
    node.link_out(Channel::Request).cycles.clear();
    node.hear(
        2,
        0,
        Body::Go {
            lane: 9,
            packets: 15,
        },
        &[],
    );
    node.rest();
    assert_eq!(node.link_out(Channel::Request).bubbles(), 0);
    let packets = std::iter::from_fn(|| node.said(Channel::Request));
    assert_eq!(
        packets.flat_map(|(_, bytes)| bytes).collect::<Vec<_>>(),
        pattern(3000)
    );
    assert_eq!(node.notices, [Notice::Drained(0); 11]);
    assert_eq!(node.statuses(), [(0, Outcome::Sent)]);
}

#[test]
fn a_stream_without_credit_pauses_and_asks_to_resume() {
    let mut node = rested(&MpeConfig::default());
    node.send(send(1, 800));
    node.rest();
    node.requests();
    let resume = (1, Body::Resume { handle: 101 });
    assert_eq!(
        node.reply(1, GO),
        [(9, Body::Data), (9, Body::Data), (9, Body::Pause), resume]
    );
    assert_eq!(node.reply(1, Body::Grant), [], "a late grant is ignored");
    assert_eq!(node.reply(1, Body::Held), []);
    assert_eq!(node.reply(0, Body::Wake { handle: 101 }), [resume]);
    assert_eq!(
        node.reply(1, GO),
        [(9, Body::Data), (9, Body::Last { bytes: 32 })]
    );
    assert_eq!(node.statuses(), [(1, Outcome::Sent)]);
}

#[test]
fn a_stalled_producer_delays_a_later_message_only_for_the_timeout() {
    let mut node = rested(&MpeConfig::default());
    node.start(send(0, 8));
    node.give(0, &pattern(4), false);
    node.send(send(1, 4));
    node.run(250);
    assert_eq!(node.requests(), []);
    node.run(290);
    let unready = Offer {
        eager: false,
        ..offer(0, 8)
    };
    assert_eq!(
        node.requests(),
        [(0, Body::Offer(unready)), (1, Body::Offer(offer(1, 4)))]
    );
    assert_eq!(node.reply(0, GO), [(9, Body::Pause)]);
    node.give(0, &pattern(4), true);
    node.rest();
    assert_eq!(node.requests(), [(0, Body::Resume { handle: 100 })]);
}

#[test]
fn refused_messages_are_offered_again_in_order_once_all_are_answered() {
    let mut node = rested(&MpeConfig::default());
    [3, 1, 2]
        .into_iter()
        .for_each(|lane| node.send(send(lane, 4)));
    node.rest();
    node.requests();
    node.reply(3, Body::Refused);
    node.reply(1, Body::Refused);
    node.hear(3, 0, Body::Retry, &[]);
    assert_eq!(node.reply(0, Body::Retry), [], "one offer is unanswered");
    node.send(send(0, 4));
    node.rest();
    let again = |lane| {
        (
            lane,
            Body::Offer(Offer {
                restart: lane == 3,
                ..offer(lane, 4)
            }),
        )
    };
    assert_eq!(node.reply(2, Body::Refused), [3, 1, 2, 0].map(again));
}

#[test]
fn no_offer_is_left_behind_by_a_retry_in_any_cycle() {
    for delay in 0..14 {
        let mut node = rested(&MpeConfig::default());
        node.send(send(0, 4));
        node.rest();
        node.requests();
        node.reply(0, Body::Refused);
        node.link_in(Channel::Reply).pace = 0.0;
        node.hear(2, 0, Body::Retry, &[]);
        for cycle in 0..14 {
            if cycle == 6 {
                node.send(send(1, 4));
            }
            if cycle == delay {
                node.link_in(Channel::Reply).pace = 1.0;
            }
            node.step();
        }
        node.rest();
        let mut requests = node.requests();
        if requests[0].0 == 1 {
            assert_eq!(requests.len(), 1, "delay {delay}");
            requests = node.reply(1, Body::Refused);
        }
        let first = Offer {
            restart: true,
            ..offer(0, 4)
        };
        assert_eq!(
            requests,
            [(0, Body::Offer(first)), (1, Body::Offer(offer(1, 4)))]
        );
    }
}

#[test]
fn a_refused_managed_send_is_handed_back_when_no_word_is_in_flight() {
    let mut node = rested(&MpeConfig::default());
    node.start(Send {
        restart: true,
        ..managed(0, 2000)
    });
    node.give(0, &pattern(508), false);
    node.rest();
    let first = Offer {
        restart: true,
        ..offer(0, 2000)
    };
    assert_eq!(node.requests(), [(0, Body::Offer(first))]);
    node.reply(0, Body::Refused);
    assert_eq!(node.reply(0, Body::Retry), []);
    assert_eq!((node.statuses(), node.get("settled")), (vec![], 0));
    node.give(0, &pattern(4), false);
    node.rest();
    assert_eq!(
        (node.statuses(), node.get("settled")),
        (vec![(0, Outcome::Refused)], 1)
    );
    assert_eq!(node.notices, [Notice::Retry(2)]);
}

#[test]
fn a_held_managed_send_spills_and_resumes_on_another_lane() {
    let mut node = rested(&MpeConfig::default());
    node.send(managed(0, 300));
    node.send(send(1, 300));
    node.rest();
    node.reply(0, Body::Held);
    node.reply(1, Body::Held);
    assert_eq!(node.statuses(), []);
    node.set("spill", 1);
    assert_eq!(node.reply(0, Body::Wake { handle: 7 }), []);
    assert_eq!(node.statuses(), [(0, Outcome::Spilled)]);
    node.reply(0, Body::Wake { handle: 100 });
    assert_eq!(node.notices, [Notice::Wake(7), Notice::Wake(100)]);
    node.send(Send {
        lane: 3,
        resume: true,
        ..managed(0, 300)
    });
    node.rest();
    assert_eq!(node.requests(), [(3, Body::Resume { handle: 100 })]);
    assert_eq!(
        node.reply(3, GO),
        [(9, Body::Data), (9, Body::Last { bytes: 44 })]
    );
}

#[test]
fn a_wake_that_meets_a_spill_is_answered_or_reported_but_not_both() {
    let mut spills = 0;
    for delay in 0..8 {
        let mut node = rested(&MpeConfig::default());
        node.send(managed(0, 300));
        node.rest();
        node.reply(0, Body::Held);
        node.hear(2, 0, Body::Wake { handle: 100 }, &[]);
        node.run(delay);
        node.set("spill", 1);
        node.rest();
        let spilled = node.statuses() == [(0, Outcome::Spilled)];
        assert_eq!(node.notices == [Notice::Wake(100)], spilled);
        assert_eq!(node.requests().is_empty(), spilled);
        spills += usize::from(spilled);
    }
    assert!(
        (1..8).contains(&spills),
        "the delays must straddle the race"
    );
}

#[test]
fn a_send_to_no_rank_ends_with_an_error_and_sends_nothing() {
    let mut node = rested(&MpeConfig::default());
    node.send(Send {
        peer: 4,
        ..send(0, 2000)
    });
    node.start(Send {
        peer: 1023,
        ..managed(1, 2000)
    });
    node.give(1, &pattern(512), false);
    node.rest();
    assert_eq!(
        node.statuses(),
        [(0, Outcome::BadRank), (1, Outcome::BadRank)]
    );
    assert_eq!((node.requests(), node.send_data().beats.len()), (vec![], 0));
}

#[test]
fn a_reply_from_another_rank_or_for_another_lane_changes_nothing() {
    let mut node = rested(&MpeConfig::default());
    node.send(send(0, 300));
    node.rest();
    node.requests();
    node.hear(3, 0, GO, &[]);
    assert_eq!(node.reply(8, GO), []);
    assert_eq!(node.reply(1, GO), []);
    assert_eq!(node.reply(0, GO).len(), 2);
}
