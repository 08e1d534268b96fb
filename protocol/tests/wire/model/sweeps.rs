//! Scenarios that nobody chose: every small program, and seeded larger ones.

use fastrand::Rng;

use super::checker::verify;
use super::scenario::Client::{self, Engine, Processor};
use super::scenario::{ANY, Message, Pattern, Peer, Scenario, long, short, tag};

/// Every program of two messages and two receives, with and without a buffer.
fn pairs(sender: Client, receiver: Client) -> Vec<Scenario> {
    let shapes = |tag| [short(tag), short(tag).synchronous(), long(tag)];
    let mut scenarios = Vec::new();
    for buffers in [0, 1] {
        for first in shapes(1) {
            for second in shapes(2) {
                for receives in [[ANY, ANY], [tag(2), ANY], [ANY, tag(1)], [tag(2), tag(1)]] {
                    let tables = Scenario {
                        buffers,
                        ..Scenario::default()
                    };
                    let messages = [first, second];
                    scenarios.push(
                        tables
                            .sender(sender, &messages)
                            .receiver(receiver, &receives),
                    );
                }
            }
        }
    }
    scenarios
}

#[test]
fn two_messages_of_any_shape_pass_between_engines() {
    verify(pairs(Engine { lanes: 2 }, Engine { lanes: 2 }));
}

#[test]
fn two_messages_of_any_shape_pass_between_an_engine_and_a_processor() {
    verify(pairs(Engine { lanes: 2 }, Processor { lanes: 1 }));
    verify(pairs(Processor { lanes: 1 }, Engine { lanes: 2 }));
}

#[test]
fn two_messages_of_any_shape_pass_between_processors() {
    verify(pairs(Processor { lanes: 1 }, Processor { lanes: 1 }));
}

/// Two or three ranks with tables of any small size, and as many receives as `messages`.
fn seeded(seed: u64, messages: usize) -> Scenario {
    let rng = &mut Rng::with_seed(seed);
    let (senders, receivers) = [(1, 1), (2, 1), (1, 2)][rng.usize(..3)];
    let mut scenario = Scenario {
        senders: (0..senders).map(|_| client(rng)).collect(),
        receivers: (0..receivers).map(|_| client(rng)).collect(),
        envelopes: rng.usize(1..=2),
        buffers: rng.u8(0..=1),
        window: rng.u8(1..=2),
        capacity: rng.usize(1..=2),
        lossy: rng.bool(),
        whims: rng.u8(0..=1),
        ..Scenario::default()
    };
    for _ in 0..messages {
        let from = rng.u8(..senders);
        let is_engine = !scenario.senders[usize::from(from)].is_processor();
        let wanted = rng.u32(1..=2);
        let message = Message {
            from,
            to: rng.u8(..receivers),
            packets: [1, 1, 2][rng.usize(..3)],
            synchronous: rng.bool(),
            stalls: is_engine && rng.bool(),
            ..short(wanted)
        };
        scenario.messages.push(message);
        scenario
            .receives
            .push(pattern(rng, message.to, from, wanted));
    }
    rng.shuffle(&mut scenario.receives);
    scenario
}

fn client(rng: &mut Rng) -> Client {
    let lanes = rng.u8(1..=2);
    if rng.bool() {
        Engine { lanes }
    } else {
        Processor { lanes }
    }
}

/// A receive at `at` that fits a message from `source` with that tag.
fn pattern(rng: &mut Rng, at: Peer, source: Peer, wanted: u32) -> Pattern {
    let mut pattern = if rng.u8(..3) == 0 { ANY } else { tag(wanted) };
    pattern.at = at;
    if rng.bool() {
        pattern.sent_by(source)
    } else {
        pattern
    }
}

#[test]
#[ignore = "takes minutes"]
fn seeded_systems_keep_every_promise() {
    verify((0..40).map(|seed| seeded(seed, 2)));
}
