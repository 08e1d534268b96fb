//! Each call of the library, and MPI's rules for matching.
#![no_std]
#![no_main]

mod common;

use common::{compute, is_message, message, neighbours};
use rankwire_firmware::MAX_TAG;
use rankwire_firmware::prelude::*;

common::cases!(
    types,
    exchanges,
    requests,
    any_request,
    forgotten_requests,
    synchronous,
    probes,
    order,
    wildcards,
    posting_order,
    contexts,
    lengths,
    truncation,
    itself,
    barriers,
);

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Point {
    x: f32,
    y: i32,
}

// SAFETY: two words, without padding.
unsafe impl Equivalence for Point {}

fn types(all: Communicator) {
    let point = Point { x: 1.5, y: -2 };
    let partner = all.process_at_rank(all.rank() ^ 1);
    assert_eq!(partner.rank(), all.rank() ^ 1);
    if all.rank() % 2 == 0 {
        partner.send(&u64::MAX);
        partner.send_with_tag(&point, MAX_TAG);
        partner.send("hello");
        partner.send(&());
        partner.send(&vec![[1_u16, 2], [3, 4], [5, 6]]);
        partner.send_with_tag(&[7_i32; 100][..], 9);
    } else {
        let (number, status) = partner.receive::<u64>();
        assert_eq!(
            (number, status.source_rank(), status.tag()),
            (u64::MAX, partner.rank(), 0)
        );
        let (received, status) = partner.receive_with_tag::<Point>(MAX_TAG);
        assert_eq!((received, status.tag()), (point, MAX_TAG));
        let mut text = *b"........";
        let status = partner.receive_into(&mut text);
        assert_eq!(
            (&text, status.count::<u8>(), status.count::<u32>()),
            (b"hello...", Some(5), None)
        );
        assert_eq!(partner.receive::<()>().1.count::<u32>(), Some(0));
        assert_eq!(all.any_process().receive_vec::<u16>().0, [1, 2, 3, 4, 5, 6]);
        assert_eq!(partner.receive_vec_with_tag::<i32>(9).0, [7; 100]);
    }
}

fn exchanges(all: Communicator) {
    let ((next, previous), me) = (neighbours(all), all.rank());
    assert_eq!(
        send_receive::<_, Rank>(&me, &next, &previous).0,
        previous.rank()
    );
    let (rank, status) =
        send_receive_with_tags::<_, Rank>(&me, &previous, me, &all.any_process(), next.rank());
    assert_eq!(
        (rank, status.source_rank(), status.tag()),
        (next.rank(), rank, rank)
    );

    let (long, mut room) = (message(me as u32, 3000), vec![0_u8; 3000]);
    let status = send_receive_into(&long, &next, &mut room, &previous);
    assert!(status.count::<u8>() == Some(3000) && is_message(previous.rank() as u32, &room));
    send_receive_into_with_tags(&long, &previous, 4, &mut room, &next, 4);
    assert!(is_message(next.rank() as u32, &room));
}

fn requests(all: Communicator) {
    let ((next, previous), me) = (neighbours(all), all.rank());
    let (mut first, mut second, mut third) = (-1, [-1; 2], -1);
    let pair = [me; 2];
    scope(|scope| {
        let early = previous.immediate_receive_into_with_tag(scope, &mut first, 1);
        let mut early = early.test().expect_err("nothing has been sent");
        all.barrier();
        assert_eq!(next.immediate_send_with_tag(scope, &me, 1).wait().tag(), 1);
        let status = loop {
            match early.test() {
                Ok(status) => break status,
                Err(again) => early = again,
            }
        };
        assert_eq!(
            (status.source_rank(), status.count::<Rank>()),
            (previous.rank(), Some(1))
        );

        // The buffer comes back within the scope, and goes out again.
        let send = next.immediate_send(scope, &pair);
        let (data, _) = previous
            .immediate_receive_into(scope, &mut second)
            .wait_for_data();
        assert_eq!(*data, [previous.rank(); 2]);
        let again = previous.immediate_receive_into(scope, &mut data[0]);
        let last = previous.immediate_receive_into(scope, &mut third);
        let sends = [&100, &200].map(|value| next.immediate_send(scope, value));
        wait_all(
            [send, again.untyped(), last.untyped()]
                .into_iter()
                .chain(sends),
        );
    });
    assert_eq!(
        (first, second, third),
        (previous.rank(), [100, previous.rank()], 200)
    );

    // Were each waited for as it starts, the synchronous send would wait for ever.
    scope(|scope| {
        let send = core::iter::once_with(|| next.immediate_synchronous_send(scope, &7));
        let room = &mut first;
        let receive =
            core::iter::once_with(|| previous.immediate_receive_into(scope, room).untyped());
        wait_all(send.chain(receive));
    });
    assert_eq!(first, 7);
}

fn any_request(all: Communicator) {
    if all.rank() > 0 {
        let leader = all.process_at_rank(0);
        leader.receive::<()>();
        return leader.send(&(10 * all.rank()));
    }
    let mut values = [0; 3];
    scope(|scope| {
        let start = |(value, rank)| {
            Some(
                all.process_at_rank(rank)
                    .immediate_receive_into(scope, value),
            )
        };
        let mut requests: Vec<_> = values.iter_mut().zip(1..).map(start).collect();
        for rank in [2, 3, 1] {
            all.process_at_rank(rank).send(&());
            let (index, status) = wait_any(&mut requests).unwrap();
            assert_eq!((index as Rank + 1, status.source_rank()), (rank, rank));
        }
        assert!(wait_any(&mut requests).is_none());
    });
    assert_eq!(values, [10, 20, 30]);
}

#[expect(clippy::forget_non_drop, reason = "it must stay harmless")]
fn forgotten_requests(all: Communicator) {
    let (next, previous) = neighbours(all);
    let (mut long, mut room) = (message(1, 2000), vec![0_u8; 2000]);
    compute(1500 * all.rank() as u64);
    scope(|scope| {
        core::mem::forget(next.immediate_send(scope, &long));
        core::mem::forget(previous.immediate_receive_into(scope, &mut room));
    });
    long.fill(0);
    assert!(is_message(1, &room));
}

/// Every rank reads the same clock.
fn synchronous(all: Communicator) {
    let partner = all.process_at_rank(all.rank() ^ 1);
    for form in 0..4 {
        if all.rank() % 2 == 0 {
            match form {
                0 => partner.synchronous_send(&form),
                1 => partner.synchronous_send_with_tag(&form, 1),
                2 => _ = scope(|scope| partner.immediate_synchronous_send(scope, &form).wait()),
                _ => {
                    scope(|scope| _ = partner.immediate_synchronous_send_with_tag(scope, &form, 1))
                }
            }
            let returned = cycles();
            assert!(partner.receive::<u64>().0 < returned);
        } else {
            // A probe is no receive, and must not complete it.
            partner.probe();
            compute(2000);
            let posted = cycles();
            assert_eq!(partner.receive_with_tag::<i32>(form % 2).0, form);
            partner.send(&posted);
        }
    }
}

fn probes(all: Communicator) {
    let (next, previous) = neighbours(all);
    assert!(all.any_process().immediate_probe().is_none());
    all.barrier();
    let messages = [3, 700, 0].map(|length| message(length as u32, length));
    scope(|scope| {
        for (message, tag) in messages.iter().zip(5..) {
            next.immediate_send_with_tag(scope, message, tag);
        }
        let seen = |status: Status| {
            (
                status.source_rank(),
                status.tag(),
                status.count::<u8>().unwrap(),
            )
        };
        let from = previous.rank();
        let last = loop {
            if let Some(status) = previous.immediate_probe_with_tag(7) {
                break status;
            }
        };
        assert_eq!(seen(last), (from, 7, 0));
        assert_eq!(seen(all.any_process().probe_with_tag(6)), (from, 6, 700));
        assert!(next.immediate_probe().is_none() && previous.immediate_probe_with_tag(8).is_none());
        for (message, tag) in messages.iter().zip(5..) {
            assert_eq!(seen(previous.probe()), (from, tag, message.len()));
            assert_eq!(seen(all.any_process().probe()), (from, tag, message.len()));
            assert!(previous.receive_vec::<u8>().0 == *message);
        }
        assert!(all.any_process().immediate_probe().is_none());
    });
}

/// A short message could pass a long one on the wire, and must not.
fn order(all: Communicator) {
    let (next, previous) = neighbours(all);
    let lengths = [2000, 1, 0, 257, 256, 4, 900, 3].repeat(3);
    let messages: Vec<_> = (0..)
        .zip(&lengths)
        .map(|(name, &length)| message(name, length))
        .collect();
    let mut room = vec![0_u8; 2000];
    scope(|scope| {
        for message in &messages {
            next.immediate_send(scope, message);
        }
        for message in &messages {
            let length = previous.receive_into(&mut room).count::<u8>().unwrap();
            assert!(room[..length] == *message);
        }
    });
}

fn wildcards(all: Communicator) {
    let me = all.rank();
    if me > 0 {
        let values = [0, 1, 2, 3].map(|tag| 10 * me + tag);
        let leader = all.process_at_rank(0);
        return scope(|scope| {
            for (value, tag) in values.iter().zip(0..) {
                leader.immediate_send_with_tag(scope, value, tag);
            }
        });
    }
    let checked = |(value, status): (i32, Status)| {
        assert_eq!(value, 10 * status.source_rank() + status.tag());
        value
    };
    let sorted = |mut values: [i32; 3]| {
        values.sort();
        values
    };
    let any = all.any_process();
    assert_eq!(
        sorted([(); 3].map(|()| checked(any.receive_with_tag(2)))),
        [12, 22, 32]
    );
    assert_eq!(
        [(); 3].map(|()| checked(all.process_at_rank(2).receive())),
        [20, 21, 23]
    );
    let rest = [(); 6].map(|()| checked(any.receive()));
    for first in [10, 30] {
        let from_one = rest.into_iter().filter(|value| value / 10 == first / 10);
        assert!(from_one.eq([first, first + 1, first + 3]));
    }
}

/// The oldest receive that matches gets the message, be it in hardware or in RAM.
fn posting_order(all: Communicator) {
    let (next, previous) = neighbours(all);
    let any = all.any_process();
    let mut values = [-1; 24];
    scope(|scope| {
        for (index, value) in values.iter_mut().enumerate() {
            match index % 4 {
                0 => previous.immediate_receive_into_with_tag(scope, value, 1),
                1 => any.immediate_receive_into(scope, value),
                2 => any.immediate_receive_into_with_tag(scope, value, 1),
                _ => previous.immediate_receive_into(scope, value),
            };
        }
        all.barrier();
        // Tag 2 fits the odd ones alone.
        (0..6).for_each(|index| next.send_with_tag(&(2 * index + 1), 2));
        (0..24)
            .filter(|index| index % 2 == 0 || *index > 11)
            .for_each(|index| next.send_with_tag(&index, 1));
    });
    assert!(values.into_iter().eq(0..24), "{values:?}");
}

fn contexts(_: Communicator) {
    let (in_world, among_processors) = (world(), processors());
    let mut values = [0; 2];
    let [first, second] = &mut values;
    scope(|scope| {
        let wild = in_world.any_process().immediate_receive_into(scope, first);
        among_processors
            .any_process()
            .immediate_receive_into(scope, second);
        in_world.barrier();
        among_processors.barrier();
        among_processors.this_process().send(&2);
        assert!(!wild.is_complete());
        in_world.this_process().send(&1);
    });
    assert_eq!(values, [1, 2]);
}

const GUARD: u8 = 0xA5;

/// Sends `length` bytes round the ring into room for `capacity`, and checks the bytes around them.
fn pass(all: Communicator, length: usize, capacity: usize, [from, to]: [usize; 2]) {
    let (next, previous) = neighbours(all);
    let outgoing = message(length as u32, from + length);
    let mut incoming = vec![GUARD; capacity + 12];
    let room = &mut incoming[4 + to..][..capacity];
    let status = send_receive_into(&outgoing[from..], &next, room, &previous.truncating());
    let moved = length.min(capacity);
    assert_eq!(
        (status.count::<u8>(), status.truncated()),
        (Some(moved), length > capacity)
    );
    let (before, rest) = incoming.split_at(4 + to);
    let (data, after) = rest.split_at(moved);
    assert!(
        *data == outgoing[from..][..moved],
        "{length} bytes from {from} to {to}"
    );
    assert!(before.iter().chain(after).all(|&byte| byte == GUARD));
}

/// Each rank takes one alignment of the receive.
fn lengths(all: Communicator) {
    for length in (0..=9).chain([255, 256, 257, 511, 512, 515, 1030]) {
        for from in 0..4 {
            pass(all, length, length + from, [from, all.rank() as usize]);
        }
    }
}

fn truncation(all: Communicator) {
    for (length, capacity) in [
        (1, 0),
        (4, 3),
        (9, 4),
        (256, 255),
        (257, 256),
        (1500, 0),
        (1500, 601),
    ] {
        // The receive comes before the message on some ranks, and after it on others.
        compute(600 * all.rank() as u64);
        pass(all, length, capacity, [1, all.rank() as usize]);
    }

    // So too for a request whose message was taken into RAM first.
    let (next, previous) = neighbours(all);
    let mut room = [GUARD; 4];
    let status = scope(|scope| {
        next.immediate_send(scope, "abcdef");
        previous.probe();
        previous
            .truncating()
            .immediate_receive_into(scope, &mut room[..3])
            .wait()
    });
    assert!(status.truncated() && room == [b'a', b'b', b'c', GUARD]);
    assert!(!send_receive_into("abc", &next, &mut room, &previous).truncated());
}

fn itself(all: Communicator) {
    let me = all.this_process();
    for length in [0, 5, 3000] {
        let (outgoing, mut room) = (message(7, length), vec![0_u8; length]);
        scope(|scope| {
            me.immediate_synchronous_send(scope, &outgoing);
            assert_eq!(me.receive_into(&mut room).source_rank(), all.rank());
        });
        assert!(room == outgoing);
        room.fill(0);
        send_receive_into(&outgoing, &me, &mut room, &me);
        assert!(room == outgoing);
    }
}

fn barriers(all: Communicator) {
    for late in 0..all.size() {
        if all.rank() == late {
            compute(3000);
        }
        let arrived = cycles();
        world().barrier();
        let left = cycles();
        if all.rank() == late {
            let others = (0..all.size()).filter(|&rank| rank != late);
            others.for_each(|rank| all.process_at_rank(rank).send(&arrived));
        } else {
            assert!(all.process_at_rank(late).receive::<u64>().0 < left);
        }
    }
    (0..50).for_each(|_| all.barrier());
}
