//! Random traffic with one correct result. Every rank draws the same messages from the seed in the
//! second argument, and then chooses its own calls and delays.
#![no_std]
#![no_main]

mod common;

use common::{Random, compute, deaf, message};
use rankwire_firmware::Scope;
use rankwire_firmware::prelude::*;

common::cases!(shuffled, in_turn);

const ROUNDS: usize = 3;
const LONGEST: usize = 1100;

#[derive(Clone, Copy)]
struct Message {
    from: Rank,
    to: Rank,
    /// It tells the sender, so that a receive from any source has one answer.
    tag: Tag,
    /// Its bytes, within those that every rank knows.
    start: usize,
    length: usize,
}

/// One rank's view of a run.
struct Traffic {
    all: Communicator,
    /// Draws what all ranks agree on.
    shared: Random,
    own: Random,
    bytes: &'static [u8],
}

impl Traffic {
    fn new(all: Communicator) -> Self {
        let seed: u32 = args().nth(1).unwrap().parse().unwrap();
        Self {
            all,
            shared: Random::new(8 * seed),
            own: Random::new(8 * seed + 1 + all.rank() as u32),
            bytes: message(seed, LONGEST + 256).leak(),
        }
    }

    fn draw(&mut self) -> Vec<Message> {
        let (random, ranks) = (&mut self.shared, self.all.size() as usize);
        let crowded = random.below(2 * ranks);
        let count = 10 + random.below(90);
        let draw = |_| {
            let from = random.below(ranks) as Rank;
            let to = if crowded < ranks && !random.one_in(4) {
                crowded
            } else {
                random.below(ranks)
            };
            let longest = [1, 9, 9, 300, 300, LONGEST][random.below(6)];
            Message {
                from,
                to: to as Rank,
                tag: 4 * from + random.below(4) as Tag,
                start: random.below(256),
                length: random.below(longest),
            }
        };
        (0..count).map(draw).collect()
    }

    fn dawdle(&mut self) {
        if self.own.one_in(6) {
            let longest = [100, 1000, 4000][self.own.below(3)];
            let duration = self.own.below(longest) as u64;
            if self.own.one_in(3) {
                deaf(|| compute(duration))
            } else {
                compute(duration)
            }
        }
    }

    fn content(&self, message: Message) -> &'static [u8] {
        &self.bytes[message.start..][..message.length]
    }

    fn send<'scope>(&mut self, scope: &'scope Scope<'scope, '_>, message: Message, block: bool) {
        self.dawdle();
        let (to, bytes, tag) = (
            self.all.process_at_rank(message.to),
            self.content(message),
            message.tag,
        );
        match (block, self.own.one_in(4)) {
            (true, true) => to.synchronous_send_with_tag(bytes, tag),
            (true, false) => to.send_with_tag(bytes, tag),
            (false, true) => _ = to.immediate_synchronous_send_with_tag(scope, bytes, tag),
            (false, false) => _ = to.immediate_send_with_tag(scope, bytes, tag),
        }
    }

    /// Receives the oldest of `expected` that a pattern drawn from `like` matches.
    fn receive<'scope>(
        &mut self,
        scope: &'scope Scope<'scope, '_>,
        expected: &mut Vec<Message>,
        like: Message,
        block: bool,
    ) -> Option<(Message, Request<'scope, [u8]>)> {
        self.dawdle();
        let (source, tag) = match self.own.below(3) {
            0 => (self.all.any_process(), Some(like.tag)),
            1 => (*self.all.process_at_rank(like.from), Some(like.tag)),
            _ => (*self.all.process_at_rank(like.from), None),
        };
        let matches = |it: &Message| it.from == like.from && tag.is_none_or(|tag| tag == it.tag);
        let message = expected.remove(expected.iter().position(matches).unwrap());
        if block && self.own.one_in(3) {
            let status = tag.map_or_else(|| source.probe(), |tag| source.probe_with_tag(tag));
            assert_eq!(
                (status.tag(), status.count::<u8>()),
                (message.tag, Some(message.length))
            );
        }

        let capacity = if self.own.one_in(5) {
            self.own.below(message.length + 4)
        } else {
            message.length
        };
        let room = &mut vec![0_u8; capacity + 3].leak()[self.own.below(4)..][..capacity];
        let source = source.truncating();
        let status = match (block, tag) {
            (true, Some(tag)) => source.receive_into_with_tag(room, tag),
            (true, None) => source.receive_into(room),
            (false, Some(tag)) => {
                return Some((
                    message,
                    source.immediate_receive_into_with_tag(scope, room, tag),
                ));
            }
            (false, None) => return Some((message, source.immediate_receive_into(scope, room))),
        };
        self.check(message, (room, status));
        None
    }

    fn check(&self, message: Message, (room, status): (&mut [u8], Status)) {
        let moved = room.len().min(message.length);
        assert_eq!(
            (status.source_rank(), status.tag()),
            (message.from, message.tag)
        );
        assert_eq!(
            (status.count::<u8>(), status.truncated()),
            (Some(moved), moved < message.length)
        );
        assert!(room[..moved] == self.content(message)[..moved]);
        assert!(room[moved..].iter().all(|&byte| byte == 0));
    }

    fn finish(&mut self, mut requests: Vec<(Message, Request<'_, [u8]>)>) {
        while !requests.is_empty() {
            let (message, request) = requests.swap_remove(self.own.below(requests.len()));
            if self.own.one_in(4) {
                while !request.is_complete() {}
            }
            self.check(message, request.wait_for_data());
        }
    }

    /// Runs `round` on each draw of messages, and checks that nothing is left over.
    fn run(mut self, round: impl Fn(&mut Self, Vec<Message>)) {
        for _ in 0..ROUNDS {
            let messages = self.draw();
            round(&mut self, messages);
        }
        self.all.barrier();
        assert!(self.all.any_process().immediate_probe().is_none());
    }
}

/// Receives come in any order. One may block only once all of the rank's sends have started.
fn shuffled(all: Communicator) {
    Traffic::new(all).run(|traffic, mut expected| {
        let outgoing: Vec<_> = expected
            .iter()
            .copied()
            .filter(|it| it.from == all.rank())
            .collect();
        expected.retain(|it| it.to == all.rank());
        let (mut outgoing, patience) = (&outgoing[..], 1 + traffic.own.below(4));
        scope(|scope| {
            let mut requests = Vec::new();
            while !outgoing.is_empty() || !expected.is_empty() {
                if (expected.is_empty() || traffic.own.one_in(patience))
                    && let Some(&message) = outgoing.split_off_first()
                {
                    traffic.send(scope, message, false);
                } else {
                    let like = expected[traffic.own.below(expected.len())];
                    let block = outgoing.is_empty() && traffic.own.one_in(patience);
                    requests.extend(traffic.receive(scope, &mut expected, like, block));
                }
            }
            traffic.finish(requests);
        });
    });
}

/// All ranks deal with the messages in one order, so any call may block.
fn in_turn(all: Communicator) {
    Traffic::new(all).run(|traffic, messages| {
        scope(|scope| {
            let mut requests = Vec::new();
            for message in messages {
                let block = traffic.own.one_in(2);
                if message.from == all.rank() {
                    traffic.send(scope, message, block && message.to != message.from);
                }
                if message.to == all.rank() {
                    requests.extend(traffic.receive(scope, &mut vec![message], message, block));
                }
            }
            traffic.finish(requests);
        });
    });
}
