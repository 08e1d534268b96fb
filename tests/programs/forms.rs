//! Detached requests, lists, chains and handlers, alone and among ordinary calls.
#![no_std]
#![no_main]

mod common;

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};

use common::{Random, compute, content, deaf, is_message, message, neighbours};
use rankwire_firmware::FenceError;
use rankwire_firmware::prelude::*;

common::cases!(
    laps,
    unreceived,
    flood,
    many_receives,
    mixed_sends,
    mixed_receives,
    truncation,
    outlasts_exit,
    long_lists,
    replays,
    independent_lists,
    pieces,
    strides,
    crowded_chains,
    handlers,
    many_handlers,
    answering_handler,
);

/// Even ranks send to the next, which receives.
fn partner(all: Communicator) -> (Process, bool) {
    (all.process_at_rank(all.rank() ^ 1), all.rank() % 2 == 0)
}

fn forever<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn mailboxes(count: usize) -> &'static [Mailbox<i32>] {
    Vec::from_iter((0..count).map(|_| Mailbox::new(-1))).leak()
}

#[track_caller]
fn expect(from: &Source, name: u32, length: usize) {
    let mut room = vec![0; length + 1];
    let status = from.receive_into(&mut room);
    assert_eq!(
        (status.tag(), status.count::<u8>()),
        (name as Tag, Some(length))
    );
    assert!(is_message(name, &room[..length]), "message {name}");
}

/// Uses up the ring's slots, and its room for copies, many times without a fence.
fn laps(all: Communicator) {
    let (partner, sends) = partner(all);
    let length = |name: u32| if name == 50 { 600 } else { name as usize % 23 };
    for name in 0..150 {
        if sends {
            partner.send_copy_with_tag(&message(name, length(name)), name as Tag);
        } else {
            expect(&partner, name, length(name));
        }
    }
    fence().unwrap();
}

/// Nothing is received until all has been sent, and then in reverse.
fn unreceived(all: Communicator) {
    let (partner, sends) = partner(all);
    if sends {
        (0..80).for_each(|tag| partner.send_copy_with_tag(&[tag; 3], tag));
        all.barrier();
        fence().unwrap();
    } else {
        all.barrier();
        for tag in (0..80).rev() {
            assert_eq!(partner.receive_with_tag::<[Tag; 3]>(tag).0, [tag; 3]);
        }
    }
}

/// Rank 0 is slow, and the others learn late what has become of their sends.
fn flood(all: Communicator) {
    let slow = all.process_at_rank(0);
    if all.rank() > 0 {
        deaf(|| (0..50).for_each(|number| slow.send_copy(&number)));
        return fence().unwrap();
    }
    let mut next = [0; 4];
    for _ in 0..150 {
        compute(200);
        let (number, status) = all.any_process().receive::<i32>();
        let next = &mut next[status.source_rank() as usize];
        assert_eq!(number, *next);
        *next += 1;
    }
}

fn many_receives(all: Communicator) {
    let (partner, sends) = partner(all);
    let boxes = mailboxes(40);
    if sends {
        all.barrier();
        return (0..40)
            .rev()
            .for_each(|tag| partner.synchronous_send_with_tag(&tag, tag));
    }
    for (mailbox, tag) in boxes.iter().zip(0..) {
        partner.receive_detached_with_tag(mailbox, tag);
    }
    all.barrier();
    fence().unwrap();
    assert!(boxes.iter().map(Mailbox::get).eq(0..40));
}

/// Bursts of every form of send, to a receiver that is now quick and now slow.
fn mixed_sends(all: Communicator) {
    const COUNT: u32 = 160;
    let (partner, sends) = partner(all);
    let length = |name| [4, 0, 12, 7, 300, 16, 1][name as usize % 7];
    let mut random = Random::new(all.rank() as u32);
    if !sends {
        for name in 0..COUNT {
            compute(if random.one_in(12) { 6_000 } else { 0 });
            expect(&partner, name, length(name));
        }
        return;
    }
    let messages = Vec::from_iter((0..COUNT).map(|name| message(name, length(name)))).leak();
    let mut rest = messages.iter().zip(0..).peekable();
    let item = |(message, tag)| partner.sending_with_tag::<Vec<u8>>(message, tag);
    let mut lists = Vec::new();
    scope(|scope| {
        while rest.peek().is_some() {
            let burst = rest.by_ref().take(1 + random.below(6));
            match random.below(8) {
                0 => burst.for_each(|(it, tag)| partner.send_with_tag(it, tag)),
                1 => {
                    burst.for_each(|(it, tag)| _ = partner.immediate_send_with_tag(scope, it, tag))
                }
                2 => burst.for_each(|(it, tag)| partner.send_detached_with_tag(it, tag)),
                3 => burst.for_each(|(it, tag)| partner.send_copy_with_tag(it, tag)),
                4 => coalesce(&Vec::from_iter(burst.map(item))),
                5 => {
                    lists.push(Prepared::new(burst.map(item)));
                    lists.last_mut().unwrap().start();
                }
                6 => fence().unwrap(),
                _ => lists.clear(),
            }
        }
    });
}

/// Every form of receive asks for the same, so each must get the message of its turn.
fn mixed_receives(all: Communicator) {
    let (partner, sends) = partner(all);
    let (boxes, mut values) = (mailboxes(60), [-1; 60]);
    if sends {
        return (0..60).for_each(|number| partner.send_copy(&number));
    }
    let mut random = Random::new(all.rank() as u32);
    let mut lists = Vec::new();
    scope(|scope| {
        for (mailbox, value) in boxes.iter().zip(&mut values) {
            match random.below(9) / 2 {
                0 => partner.receive_detached(mailbox),
                1 => coalesce(&[all.any_process().receiving(mailbox)]),
                2 => _ = partner.immediate_receive_into(scope, value),
                3 => {
                    lists.push(Prepared::new([partner.receiving(mailbox)]));
                    lists.last_mut().unwrap().start();
                }
                _ => _ = partner.receive_into(value),
            }
        }
    });
    drop(lists);
    fence().unwrap();
    let found = boxes
        .iter()
        .zip(values)
        .map(|(it, value)| it.get().max(value));
    assert!(found.eq(0..60));
}

fn truncation(all: Communicator) {
    let (me, boxes) = (all.this_process(), mailboxes(12));
    me.truncating().receive_detached(&boxes[0]);
    me.send_detached(&[1, 2]);
    assert_eq!(fence(), Ok(()));

    // The later ones tidy the truncated one away before the fence.
    for (mailbox, tag) in boxes.iter().zip(0..).skip(1) {
        me.receive_detached(mailbox);
        me.send_with_tag(&[tag; 2][..if tag == 3 { 2 } else { 1 }], tag);
    }
    let error = FenceError::Truncated {
        source: world().rank(),
        tag: 3,
        capacity: 4,
    };
    assert_eq!((fence(), fence()), (Err(error), Ok(())));
    assert!(
        boxes
            .iter()
            .map(Mailbox::get)
            .eq([1].into_iter().chain(1..12))
    );
}

/// Even ranks end at once, with sends in the ring, in RAM, and in a list that is forgotten.
fn outlasts_exit(all: Communicator) {
    let (partner, sends) = partner(all);
    let count = if all.rank() < 2 { 2 } else { 40 };
    if sends {
        (0..count).for_each(|name| partner.send_copy_with_tag(&message(name, 260), name as Tag));
        let last = partner.sending_with_tag(forever(message(count, 260)), count as Tag);
        Box::leak(Box::new(Prepared::new([last]))).start();
    } else {
        compute(30_000);
        (0..=count).for_each(|name| expect(&partner, name, 260));
    }
}

/// Lists that are empty, that exceed the lanes, and that exceed the ring.
fn long_lists(all: Communicator) {
    let (next, previous) = neighbours(all);
    for count in [0, 1, 12, 40, 3] {
        let boxes = mailboxes(count);
        let items = boxes.iter().zip(0..).flat_map(|(mailbox, number)| {
            [previous.receiving(mailbox), next.sending(forever(number))]
        });
        coalesce(&Vec::from_iter(items));
        fence().unwrap();
        assert!(boxes.iter().map(Mailbox::get).eq(0..count as i32));
    }

    let boxes = mailboxes(17);
    let array: [Item; 34] = core::array::from_fn(|index| match index % 2 {
        0 => previous.receiving(&boxes[index / 2]),
        _ => next.sending(forever(index as i32 / 2)),
    });
    coalesce(&array);
    fence().unwrap();
    assert!(boxes.iter().map(Mailbox::get).eq(0..17));
}

fn replays(all: Communicator) {
    let (next, previous) = neighbours(all);
    let (out, back) = (Mailbox::new([0; 10]), Mailbox::new([[0; 2]; 10]));
    let sends = (out.each().iter().zip(0..)).map(|(it, tag)| next.sending_with_tag(it, tag));
    let receives = back.each().iter().map(|it| all.any_process().receiving(it));
    let mut list = Prepared::new(sends.chain(receives));
    for round in 0..8 {
        let values = |rank| core::array::from_fn(|k| 1_000 * rank + 10 * round + k as i32);
        out.set(values(all.rank()));
        list.run_while(|| compute(if round % 4 == all.rank() { 5_000 } else { 0 }));
        assert_eq!(back.get(), values(previous.rank()).map(|it| [it, 0]));
        let seen = list
            .statuses()
            .map(|it| (it.source_rank(), it.tag(), it.count::<i32>()));
        assert!(seen.eq((0..10).map(|tag| (previous.rank(), tag, Some(1)))));
    }
}

/// A list's wait must not include a detached send that is received only afterwards, nor a fence
/// such a list's.
fn independent_lists(all: Communicator) {
    let (partner, sends) = partner(all);
    let late = forever(message(9, 300));
    if sends {
        partner.send_detached_with_tag(late, 9);
        Prepared::new([partner.sending(&1)]).run();
        partner.send(&2);
        fence().unwrap();

        let mut list = Prepared::new([partner.sending_with_tag(late, 9)]);
        list.start();
        partner.send_copy(&1);
        fence().unwrap();
        return partner.send(&2);
    }
    for _ in 0..2 {
        assert_eq!(
            [0; 2].map(|tag| partner.receive_with_tag::<i32>(tag).0),
            [1, 2]
        );
        expect(&partner, 9, 300);
    }
}

/// Cuts `bytes` into pieces of many lengths, some empty, which lie in reverse and a byte apart.
fn cut(mut bytes: &mut [u8], length: usize, seed: u32) -> Vec<&mut [u8]> {
    let (mut pieces, mut left, mut random) = (Vec::new(), length, Random::new(seed));
    while left > 0 {
        let size = [0, 1, 3, 8, 61, 256, 300][random.below(7)].min(left);
        let (rest, piece) = bytes.split_at_mut(bytes.len() - size - 1);
        pieces.push(&mut piece[..size]);
        (bytes, left) = (rest, left - size);
    }
    pieces.push(&mut []);
    pieces
}

fn gathered(name: u32, length: usize) -> Gather<'static> {
    let mut pieces = cut(vec![0; length + 200].leak(), length, name);
    let places = pieces.iter_mut().flat_map(|piece| piece.iter_mut());
    places
        .zip(content(name))
        .for_each(|(place, byte)| *place = byte);
    Gather::new(pieces.into_iter().map(|piece| &*piece))
}

/// Has `receive` fill pieces, and checks them and the bytes between.
#[track_caller]
fn scattered(name: u32, length: usize, receive: impl FnOnce(&mut Scatter)) {
    let mut room = vec![0; length + 200];
    receive(&mut Scatter::new(cut(&mut room, length, name + 99)));
    let places = cut(&mut room, length, name + 99).into_iter().flatten();
    assert!(
        places.map(core::mem::take).eq(content(name).take(length)),
        "message {name}"
    );
    assert!(room.iter().all(|&byte| byte == 0), "around message {name}");
}

fn pieces(all: Communicator) {
    let (next, previous) = neighbours(all);
    for (name, length) in (0..).zip([0, 1, 5, 256, 257, 1_500]) {
        let gather = forever(gathered(name, length));
        scattered(name, length, |scatter| {
            let status = send_receive_into(gather, &next, scatter, &previous);
            assert_eq!(status.count::<u8>(), Some(length));
        });
        next.send_detached_with_tag(gather, name as Tag);
        expect(&previous, name, length);
        fence().unwrap();
    }
    scattered(7, 300, |scatter| {
        let status = send_receive_into(&message(7, 700), &next, scatter, &previous.truncating());
        assert!(status.truncated());
    });
}

/// Transposes a matrix by columns, and then moves blocks into blocks of another size.
fn strides(all: Communicator) {
    let (next, previous) = neighbours(all);
    let matrix: [u16; 35] = core::array::from_fn(|index| index as u16);
    let mut rows = [[0_u16; 5]; 7];
    for (column, row) in rows.iter_mut().enumerate() {
        send_receive_into(
            &Gather::strided(&matrix[column..], 1, 7),
            &next,
            row,
            &previous,
        );
    }
    assert!((0..35).all(|index| rows[index % 7][index / 7] == index as u16));

    let (bytes, mut room) = (message(1, 1_000), [0; 1_100]);
    let (gather, mut scatter) = (
        Gather::strided(&bytes, 7, 10),
        Scatter::strided(&mut room, 5, 7),
    );
    let status = send_receive_into(&gather, &next, &mut scatter, &previous);
    drop(scatter);
    assert_eq!(status.count::<u8>(), Some(700));
    let sent = bytes.chunks(10).flat_map(|block| &block[..7]);
    assert!(sent.eq(room.chunks(7).take(140).flat_map(|block| &block[..5])));
    assert!(room.chunks_exact(7).all(|block| block[5..] == [0, 0]));

    for nothing in [
        Gather::strided(&bytes, 0, 1),
        Gather::strided(&bytes, 1_001, 2_000),
    ] {
        assert_eq!(
            send_receive::<_, ()>(&nothing, &next, &previous)
                .1
                .count::<u8>(),
            Some(0)
        );
    }
}

/// One chain serves many sends, which are refused and spilled before they are received in reverse.
fn crowded_chains(all: Communicator) {
    let (partner, sends) = partner(all);
    if sends {
        let gather = forever(gathered(3, 600));
        scope(|scope| {
            (0..10).for_each(|tag| partner.send_detached_with_tag(gather, tag));
            (10..20).for_each(|tag| _ = partner.immediate_send_with_tag(scope, gather, tag));
        });
    } else {
        for tag in (0..20).rev() {
            scattered(3, 600, |scatter| {
                _ = partner.receive_into_with_tag(scatter, tag)
            });
        }
    }
}

/// Nothing but the interrupt can end the loops.
fn handlers(all: Communicator) {
    let (next, previous) = neighbours(all);
    let (sum, sent, mut values) = (AtomicU32::new(0), AtomicBool::new(false), [0_u32; 10]);
    scope(|scope| {
        for (value, tag) in values.iter_mut().zip(0..) {
            let (sum, request) = (&sum, previous.immediate_receive_into(scope, value));
            request.on_complete(move |value, status| {
                assert_eq!(status.tag(), tag);
                sum.store(sum.load(Relaxed) + *value, Relaxed);
            });
        }
        all.barrier();
        (0..9).for_each(|tag| next.send_copy_with_tag(&(1_u32 << tag), tag));
        let last = next.immediate_synchronous_send_with_tag(scope, &512_u32, 9);
        last.on_complete(|_, _| sent.store(true, Relaxed));
        while sum.load(Relaxed) != 1_023 || !sent.load(Relaxed) {}
    });

    // One whose request is complete already runs at once.
    let mut early = 0;
    scope(|scope| {
        let request = previous.immediate_receive_into(scope, &mut early);
        next.send(&7_u32);
        while !request.is_complete() {}
        request.on_complete(|value, _| sum.store(*value, Relaxed));
        assert_eq!(sum.load(Relaxed), 7);
    });
}

/// Their messages come in reverse, and four times as many must not take five times as long.
fn many_handlers(all: Communicator) {
    let (partner, sends) = partner(all);
    let [few, many] = [40, 160].map(|count| {
        let (left, mut values) = (Mailbox::new(count), vec![-1; count as usize]);
        all.barrier();
        let start = cycles();
        scope(|scope| {
            for (value, tag) in values.iter_mut().zip(0..).filter(|_| !sends) {
                let request = partner.immediate_receive_into_with_tag(scope, value, tag);
                let left = &left;
                request.on_complete(move |&mut value, _| {
                    assert_eq!((value, left.get()), (tag, tag + 1));
                    left.set(tag);
                    partner.send_detached(&());
                });
            }
            all.barrier();
            for tag in (0..count).rev().filter(|_| sends) {
                partner.send_with_tag(&tag, tag);
                partner.receive::<()>();
            }
        });
        assert!(sends || left.get() == 0);
        all.barrier();
        cycles() - start
    });
    assert!(many < 5 * few, "{few} cycles, then {many}");
}

/// Each rank is blocked in a receive that only its neighbour's handler satisfies.
fn answering_handler(all: Communicator) {
    let (next, previous) = neighbours(all);
    let mut question = 0;
    scope(|scope| {
        let request = previous.immediate_receive_into_with_tag(scope, &mut question, 1);
        request.on_complete(move |question, _| previous.send_copy_with_tag(&(*question + 10), 2));
        compute(3_000 * all.rank() as u64);
        next.send_with_tag(&all.rank(), 1);
        assert_eq!(next.receive_with_tag::<Rank>(2).0, all.rank() + 10);
    });
}
