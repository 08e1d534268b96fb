//! The receiving half, with the test as the senders.

use rankwire_hdl::mpe::MpeConfig;
use rankwire_protocol::Key;
use rankwire_protocol::codes::{Channel, Outcome};
use rankwire_protocol::packet::{Body, Offer};

use super::node::{Delivery, Node, Notice, Receive, compile, key};
use super::{ODD, TINY, pattern, rested};
use crate::support::streams::PACES;

/// The sender's lane in these tests.
pub(super) const LANE: u8 = 11;

/// An offer whose handle is its tag.
pub(super) fn offer(tag: u32, bytes: usize) -> Offer {
    Offer {
        key: Key::parse(tag),
        handle: tag as u16,
        bytes: Some(bytes as u32),
        eager: bytes <= 256,
        ..Offer::default()
    }
}

/// A receive of anything from the world.
pub(super) fn any(lane: u8) -> Receive {
    Receive {
        lane,
        capacity: 1 << 30,
        ..Receive::default()
    }
}

fn tagged(lane: u8, tag: u32) -> Receive {
    Receive {
        tag: Some(tag),
        ..any(lane)
    }
}

pub(super) fn go(lane: u8) -> Body {
    Body::Go { lane, packets: 2 }
}

pub(super) fn whole(lane: u8, bytes: usize) -> Delivery {
    Delivery {
        lane,
        outcome: Outcome::Received,
        truncated: false,
        bytes: pattern(bytes),
    }
}

impl Node {
    /// Comes to rest, and gives the destination and body of each reply so far.
    pub(super) fn replies(&mut self) -> Vec<(u32, Body)> {
        self.rest();
        let packets = std::iter::from_fn(|| self.said(Channel::Reply));
        packets
            .map(|(header, _)| (header.destination.get(), header.body))
            .collect()
    }

    fn queue_offer(&mut self, source: u32, offer: Offer) {
        let body = Body::Offer(offer);
        self.hear(source, LANE, body, &pattern(body.payload_bytes() as usize));
    }

    /// The one answer to an offer.
    #[track_caller]
    pub(super) fn answer(&mut self, source: u32, offer: Offer) -> Body {
        assert_eq!(self.replies(), []);
        self.queue_offer(source, offer);
        self.rest();
        let (header, _) = self.said(Channel::Reply).expect("an answer");
        assert_eq!((header.destination.get(), header.lane), (source, LANE));
        assert_eq!(self.replies(), []);
        header.body
    }

    /// Rank 2 streams these pages of the pattern, two at most.
    fn pages(&mut self, lane: u8, pages: std::ops::Range<usize>) {
        for page in pages {
            self.hear(
                2,
                lane,
                Body::Data,
                &pattern(256 * (page + 1))[256 * page..],
            );
        }
    }

    fn matched(&mut self) -> Vec<(u8, u32, u32)> {
        self.rest();
        self.envelopes()
            .iter()
            .map(|e| (e.lane, e.source, e.key))
            .collect()
    }
}

#[test]
fn a_receive_matches_on_context_source_and_tag_and_each_wildcard() {
    let library = compile(&MpeConfig::default());
    let cases = [
        (Some(2), 5, Some(9), true),
        (None, 5, Some(9), true),
        (Some(2), 5, None, true),
        (None, 5, None, true),
        (Some(3), 5, None, false),
        (None, 5, Some(8), false),
        (None, 5, Some(9 | 1 << 23), false),
        (None, 4, None, false),
        (None, 5 | 128, None, false),
    ];
    for (source, context, tag, matches) in cases {
        for posted_first in [true, false] {
            let mut node = Node::new(&library, 1, 4, 1);
            let receive = Receive {
                source,
                context,
                tag,
                ..any(0)
            };
            if posted_first {
                node.post(receive);
            }
            node.answer(2, offer(key(5, 9), 4));
            if !posted_first {
                node.post(receive);
            }
            assert_eq!(node.matched().len(), usize::from(matches), "{receive:?}");
        }
    }
}

#[test]
fn receives_match_in_the_order_posted_and_messages_in_the_order_come() {
    let mut node = rested(&MpeConfig::default());
    [2, 0, 3].into_iter().for_each(|lane| node.post(any(lane)));
    (1..=7).for_each(|tag| assert_eq!(node.answer(tag % 4, offer(tag, 4)), Body::Done));
    assert_eq!(node.matched(), [(2, 1, 1), (0, 2, 2), (3, 3, 3)]);
    node.post(tagged(0, 5));
    node.answer(0, offer(8, 4));
    (0..4).for_each(|_| node.post(any(1)));
    assert_eq!(
        node.matched(),
        [(0, 1, 5), (1, 0, 4), (1, 2, 6), (1, 3, 7), (1, 0, 8)]
    );
}

#[test]
fn a_receive_posted_in_any_cycle_of_its_messages_arrival_gets_it_once() {
    let library = compile(&MpeConfig::default());
    for delay in 0..30 {
        let mut node = Node::new(&library, 1, 4, delay + 1);
        node.rest();
        for cycle in 0..30 {
            if cycle == 10 {
                node.queue_offer(2, offer(1, 30));
            }
            if cycle == delay {
                node.post(any(0));
                node.post(any(1));
            }
            node.step();
        }
        assert_eq!(node.replies(), [(2, Body::Done)]);
        assert_eq!(
            (node.deliveries(), node.get("unexpected")),
            (vec![whole(0, 30)], 0)
        );
    }
}

#[test]
fn a_message_is_cut_to_every_capacity_around_a_word_and_a_page() {
    let mut node = rested(&MpeConfig::default());
    let sizes = [0_usize, 1, 3, 4, 5, 255, 256, 257, 260, 511, 512];
    for (bytes, pace) in sizes.into_iter().zip(PACES.into_iter().cycle()) {
        node.bench.pace(pace);
        for capacity in sizes {
            node.post(Receive {
                capacity: capacity as u32,
                ..any(3)
            });
            if node.answer(2, offer(1, bytes)) == go(3) {
                node.pages(3, 0..1);
                node.hear(
                    2,
                    3,
                    Body::Last {
                        bytes: bytes as u32 - 256,
                    },
                    &pattern(bytes)[256..],
                );
            }
            node.replies();
            let cut = Delivery {
                truncated: capacity < bytes,
                ..whole(3, bytes.min(capacity))
            };
            assert_eq!(node.deliveries(), [cut], "{bytes} bytes into {capacity}");
        }
    }
}

#[test]
fn only_a_short_unsynchronised_message_is_buffered_while_buffers_last() {
    let mut node = rested(&ODD);
    assert_eq!(node.answer(2, offer(1, 22)), Body::Held);
    assert_eq!(
        node.answer(
            2,
            Offer {
                synchronous: true,
                ..offer(2, 4)
            }
        ),
        Body::Held
    );
    for (tag, bytes) in [(3, 21), (4, 0), (5, 17)] {
        assert_eq!(node.answer(2, offer(tag, bytes)), Body::Done);
    }
    node.post(tagged(0, 1));
    assert_eq!(node.replies(), [(2, Body::Wake { handle: 1 })]);
    assert_eq!(node.answer(2, offer(6, 4)), Body::Held);
    [5, 4, 3]
        .into_iter()
        .for_each(|tag| node.post(tagged(1, tag)));
    assert_eq!(node.answer(2, offer(7, 4)), Body::Done);
    assert_eq!(node.deliveries(), [whole(1, 17), whole(1, 0), whole(1, 21)]);
}

#[test]
fn without_buffers_even_an_empty_message_waits_for_its_receive() {
    assert_eq!(rested(&TINY).answer(2, offer(1, 0)), Body::Held);
}

#[test]
fn a_full_table_refuses_but_lets_a_posted_receive_through() {
    let mut node = rested(&TINY);
    node.post(tagged(0, 3));
    assert_eq!(node.answer(2, offer(1, 4)), Body::Held);
    assert_eq!(node.answer(2, offer(2, 4)), Body::Refused);
    assert_eq!(node.get("crowded"), 1);
    assert_eq!(node.answer(2, offer(3, 4)), Body::Done);

    node.post(tagged(0, 2));
    assert_eq!(node.replies(), [(2, Body::Retry)]);
    assert_eq!(
        node.answer(2, offer(2, 8)),
        Body::Refused,
        "it must not overtake"
    );
    assert_eq!(
        node.answer(
            2,
            Offer {
                restart: true,
                ..offer(2, 4)
            }
        ),
        Body::Done
    );
    assert_eq!(node.deliveries(), [whole(0, 4), whole(0, 4)]);
}

#[test]
fn every_skipped_source_of_1024_gets_one_retry() {
    let mut node = Node::new(&compile(&TINY), 1023, 1024, 1);
    node.answer(5, offer(1, 4));
    let restart = Offer {
        restart: true,
        ..offer(2, 4)
    };
    for source in [1023, 0, 512, 0, 77] {
        assert_eq!(node.answer(source, restart), Body::Refused);
    }
    node.link_out(Channel::Reply).pace = 0.2;
    node.take();
    let mut retries = node.replies();
    retries.sort_by_key(|&(source, _)| source);
    assert_eq!(
        retries,
        [0, 77, 512, 1023].map(|source| (source, Body::Retry))
    );
    node.post(tagged(0, 9));
    assert_eq!(node.answer(0, offer(2, 4)), Body::Refused);
    assert_eq!(node.answer(1, offer(2, 4)), Body::Held);
}

#[test]
fn a_source_that_restarts_unasked_is_not_closed_by_the_next_retries() {
    let mut node = rested(&TINY);
    node.post(tagged(0, 9));
    node.answer(3, offer(1, 4));
    assert_eq!(node.answer(2, offer(2, 4)), Body::Refused);
    assert_eq!(
        node.answer(
            2,
            Offer {
                restart: true,
                ..offer(9, 4)
            }
        ),
        Body::Done
    );
    node.take();
    assert_eq!(node.answer(2, offer(3, 4)), Body::Held);
}

#[test]
fn a_taken_envelope_can_be_claimed_with_its_ticket() {
    let mut node = rested(&MpeConfig::default());
    node.answer(2, offer(1, 300));
    node.answer(3, offer(2, 9));
    (0..3).for_each(|_| node.take());
    assert_eq!(node.answer(3, offer(3, 7)), Body::Done);
    let [held, buffered, none] = node.envelopes()[..] else {
        panic!("three answers")
    };
    assert_eq!(
        (held.outcome, held.source, held.key, held.length),
        (Outcome::Envelope, 2, 1, Some(300))
    );
    assert_eq!(
        (buffered.length, none.outcome),
        (Some(9), Outcome::NoEnvelope)
    );

    node.claim(0, 3, buffered.ticket, 100);
    node.claim(1, 2, held.ticket, 300);
    assert_eq!(node.replies(), [(2, Body::Wake { handle: 1 })]);
    node.hear(2, LANE, Body::Resume { handle: 1 }, &[]);
    assert_eq!(node.replies(), [(2, go(1))]);
    node.hear(2, 1, Body::Last { bytes: 200 }, &pattern(200));
    assert_eq!(node.matched(), []);
    assert_eq!(node.deliveries(), [whole(0, 9), whole(1, 200)]);
}

#[test]
fn a_stalled_consumer_gets_two_pages_and_delays_no_other_message() {
    let mut node = rested(&MpeConfig::default());
    node.set("receive_want", 0b10);
    node.post(any(0));
    node.post(any(1));
    assert_eq!(node.answer(2, offer(1, 600)), go(0));
    node.pages(0, 0..2);
    assert_eq!(node.answer(2, offer(2, 8)), Body::Done);
    assert_eq!(
        (node.deliveries(), node.partial(0).len()),
        (vec![whole(1, 8)], 0)
    );

    node.hear(2, 0, Body::Pause, &[]);
    node.hear(2, LANE, Body::Resume { handle: 1 }, &[]);
    assert_eq!(node.replies(), [(2, Body::Held)]);
    node.set("receive_want", 1);
    assert_eq!(node.replies(), [(2, Body::Wake { handle: 1 })]);
    node.hear(2, LANE, Body::Resume { handle: 1 }, &[]);
    assert_eq!(node.replies(), [(2, go(0))]);
    node.hear(2, 0, Body::Last { bytes: 88 }, &pattern(600)[512..]);
    assert_eq!(
        (node.replies(), node.deliveries()),
        (vec![], vec![whole(0, 600)])
    );
    assert_eq!(node.notices, []);
}

#[test]
fn payload_never_stalls_the_link_and_earns_a_grant_a_page() {
    let mut node = rested(&MpeConfig::default());
    node.post(any(0));
    node.post(any(1));
    (0..2).for_each(|lane| assert_eq!(node.answer(2, offer(lane.into(), 9000)), go(lane)));
    node.link_in(Channel::Request).cycles.clear();
    (0..12).for_each(|k| node.pages(k as u8 % 2, k / 2..k / 2 + 1));
    assert_eq!(node.replies(), [(2, Body::Grant); 12]);
    assert_eq!(node.link_in(Channel::Request).bubbles(), 0);
    assert_eq!(node.deliveries(), []);
    assert_eq!([node.partial(0), node.partial(1)], [&pattern(1536); 2]);
}

#[test]
fn at_most_three_words_follow_a_fall_of_want() {
    let mut node = rested(&MpeConfig::default());
    node.post(any(0));
    node.queue_offer(2, offer(1, 256));
    node.run(40);
    let before = node.receive_data().beats.len();
    node.set("receive_want", 0);
    node.rest();
    assert!(before > 0 && node.receive_data().beats.len() <= before + 3);
}

#[test]
fn a_withdrawn_receive_ends_unmatched_or_paused_and_a_resume_then_knocks() {
    let mut node = rested(&MpeConfig::default());
    (0..2).for_each(|lane| node.post(any(lane)));
    assert_eq!(node.answer(2, offer(1, 300)), go(0));
    (0..3).for_each(|lane| node.withdraw(lane));
    node.pages(0, 0..1);
    node.replies();
    assert_eq!(
        node.deliveries(),
        [Delivery {
            outcome: Outcome::Withdrawn,
            ..whole(1, 0)
        }]
    );
    node.hear(2, 0, Body::Pause, &[]);
    node.rest();
    assert_eq!(
        node.deliveries(),
        [Delivery {
            outcome: Outcome::Paused,
            ..whole(0, 256)
        }]
    );
    node.hear(2, LANE, Body::Resume { handle: 1 }, &[]);
    assert_eq!(node.replies(), [(2, Body::Held)]);
    assert_eq!(node.notices, [Notice::Knock]);

    node.post(any(2));
    node.answer(2, offer(2, 4));
    assert_eq!(
        node.deliveries(),
        [whole(2, 4)],
        "withdrawing a free lane did nothing"
    );
}

#[test]
fn a_resume_that_meets_a_withdrawal_gets_go_or_knocks() {
    let mut withdrawn = 0;
    for delay in 0..14 {
        let mut node = rested(&MpeConfig::default());
        node.post(any(0));
        node.answer(2, offer(1, 300));
        node.withdraw(0);
        node.rest();
        node.hear(2, 0, Body::Pause, &[]);
        node.set("receive_want", 0);
        node.run(delay % 7);
        node.hear(2, LANE, Body::Resume { handle: 1 }, &[]);
        node.set("receive_want", u64::from(delay < 7));
        let replies = node.replies();
        node.set("receive_want", 1);
        node.rest();
        if replies == [(2, go(0))] {
            assert_eq!((node.deliveries(), node.notices.len()), (vec![], 0));
        } else {
            assert_eq!(
                (replies, &node.notices[..]),
                (vec![(2, Body::Held)], &[Notice::Knock][..])
            );
            assert_eq!(node.deliveries()[0].outcome, Outcome::Paused);
            withdrawn += 1;
        }
    }
    assert!(withdrawn > 0);
}

#[test]
fn a_client_that_takes_no_envelope_does_not_stall_the_link() {
    let mut node = rested(&MpeConfig::default());
    (0..4).for_each(|lane| node.post(any(lane)));
    node.envelope_port().pace = 0.0;
    (1..=6).for_each(|tag| assert_eq!(node.answer(2, offer(tag, 4)), Body::Done));
    assert_eq!(
        node.deliveries(),
        [whole(0, 4)],
        "words wait until their envelope is offered"
    );
    node.envelope_port().pace = 1.0;
    let mut matched = node.matched();
    matched.sort_unstable();
    assert_eq!(matched, [(0, 2, 1), (1, 2, 2), (2, 2, 3), (3, 2, 4)]);
}

#[test]
fn a_receive_or_claim_from_no_rank_ends_with_an_error() {
    let mut node = rested(&MpeConfig::default());
    node.post(Receive {
        source: Some(4),
        ..any(0)
    });
    node.claim(1, 1023, 0, 4);
    assert_eq!(node.replies(), []);
    let error = |lane| Delivery {
        outcome: Outcome::BadRank,
        ..whole(lane, 0)
    };
    assert_eq!(node.deliveries(), [error(0), error(1)]);
}
