//! More requests and messages than the hardware has room for.
#![no_std]
#![no_main]

mod common;

use common::{compute, deaf, is_message, message, neighbours};
use rankwire_firmware::prelude::*;

common::cases!(
    reversed_sends,
    reversed_receives,
    reversed_long,
    flood,
    listeners,
    progress,
    scaling,
    missed_notices,
    early_retry,
    racing_wake,
    sends_outlast_exit,
    endless_receives,
    endless_sends,
    endless_unexpected,
);

/// Even ranks send to the next, which receives.
fn partner(all: Communicator) -> (Process, bool) {
    (all.process_at_rank(all.rank() ^ 1), all.rank() % 2 == 0)
}

/// Sends `count` messages, each under its number as tag, which are received last first.
fn receive_in_reverse(all: Communicator, count: Tag) {
    let (partner, sends) = partner(all);
    if sends {
        let tags: Vec<_> = (0..count).collect();
        scope(|scope| {
            for tag in &tags {
                partner.immediate_send_with_tag(scope, tag, *tag);
            }
        });
    } else {
        for tag in (0..count).rev() {
            assert_eq!(partner.receive_with_tag::<Tag>(tag).0, tag);
        }
    }
}

/// Posts `count` receives, whose messages come last first.
fn send_in_reverse(all: Communicator, count: Tag) {
    let (partner, sends) = partner(all);
    if sends {
        all.barrier();
        for tag in (0..count).rev() {
            partner.synchronous_send_with_tag(&tag, tag);
        }
    } else {
        let mut values = vec![-1; count as usize];
        scope(|scope| {
            for (value, tag) in values.iter_mut().zip(0..) {
                partner.immediate_receive_into_with_tag(scope, value, tag);
            }
            all.barrier();
        });
        assert!(values.into_iter().eq(0..count));
    }
}

fn reversed_sends(all: Communicator) {
    receive_in_reverse(all, 200);
}

fn reversed_receives(all: Communicator) {
    send_in_reverse(all, 200);
}

/// Both ends have 200 outstanding, and no message fits a packet.
fn reversed_long(all: Communicator) {
    const WORDS: usize = 65;
    let (partner, sends) = partner(all);
    if sends {
        let numbers: Vec<Tag> = (0..300).collect();
        scope(|scope| {
            for (window, tag) in numbers.windows(WORDS).zip(0..200) {
                partner.immediate_send_with_tag(scope, window, tag);
            }
        });
    } else {
        let mut rooms = vec![[0; WORDS]; 200];
        scope(|scope| {
            for (room, tag) in rooms.iter_mut().zip(0..200).rev() {
                partner.immediate_receive_into_with_tag(scope, room, tag);
            }
        });
        for (room, tag) in rooms.iter().zip(0..) {
            assert!(room.iter().zip(tag..).all(|(&found, sent)| found == sent));
        }
    }
}

/// Rank 0 is slow. It empties one sender's queue first, and then takes whatever comes.
fn flood(all: Communicator) {
    const EACH: u32 = 40;
    let length = |number| if number % 7 == 3 { 300 } else { 8 };
    let name = |rank: Rank, number| rank as u32 * EACH + number;
    let (me, slow) = (all.rank(), all.process_at_rank(0));
    if me > 0 {
        let messages: Vec<_> = (0..EACH)
            .map(|number| message(name(me, number), length(number)))
            .collect();
        return scope(|scope| match me {
            1 => messages.iter().for_each(|message| slow.send(message)),
            _ => messages
                .iter()
                .for_each(|message| _ = slow.immediate_send(scope, message)),
        });
    }
    compute(30_000);
    let (mut counts, mut room) = ([0; 4], [0_u8; 300]);
    for turn in 0..3 * EACH {
        let source = if turn < EACH {
            *all.process_at_rank(3)
        } else {
            all.any_process()
        };
        let status = source.receive_into(&mut room);
        let (from, count) = (
            status.source_rank(),
            &mut counts[status.source_rank() as usize],
        );
        assert_eq!(status.count::<u8>(), Some(length(*count)));
        assert!(is_message(name(from, *count), &room[..length(*count)]));
        *count += 1;
        compute(200);
    }
    assert_eq!(counts, [0, EACH, EACH, EACH]);
}

/// Requests that fill every lane, and match only at the end, block nothing.
fn listeners(all: Communicator) {
    let (next, previous) = neighbours(all);
    let (mut stops, long) = ([0; 10], message(3, 600));
    scope(|scope| {
        for stop in &mut stops {
            previous.immediate_receive_into_with_tag(scope, stop, 99);
            next.immediate_send_with_tag(scope, &long, 98);
        }
        for round in 0..20 {
            assert_eq!(
                send_receive_with_tags::<_, i32>(&round, &next, 1, &previous, 1).0,
                round
            );
            all.barrier();
        }
        for stop in 0..10 {
            next.send_with_tag(&stop, 99);
            assert!(previous.receive_vec_with_tag::<u8>(98).0 == long);
        }
    });
    assert!(stops.into_iter().eq(0..10));
}

/// The even ranks start their requests and then only compute. Their partners finish meanwhile.
fn progress(all: Communicator) {
    const COUNT: usize = 20;
    let partner = all.process_at_rank(all.rank() ^ 1);
    let (long, mut rooms) = (message(5, 600), vec![[0_u8; 600]; COUNT]);
    if all.rank() % 2 == 1 {
        for tag in (0..COUNT as Tag).rev() {
            partner.synchronous_send_with_tag(&long, tag);
            partner.receive_into_with_tag(&mut rooms[tag as usize], tag);
        }
        partner.send_with_tag(&cycles(), 99);
    } else {
        let resumed = scope(|scope| {
            for (room, tag) in rooms.iter_mut().zip(0..) {
                partner.immediate_receive_into_with_tag(scope, room, tag);
                partner.immediate_send_with_tag(scope, &long, tag);
            }
            // The interrupt must leave every register as it was.
            let rounds = core::hint::black_box(12_000_u32);
            let sums = (0..rounds).fold([0_u32; 16], |sums, round| {
                let step = core::hint::black_box(round);
                core::array::from_fn(|place| sums[place] + step + place as u32)
            });
            let first = rounds * (rounds - 1) / 2;
            assert!(
                sums.into_iter()
                    .eq((0..16).map(|place| first + place * rounds))
            );
            cycles()
        });
        assert!(partner.receive_with_tag::<u64>(99).0 < resumed);
    }
    assert!(rooms.iter().all(|room| *room == *long));
}

/// Four times the requests take about four times the cycles. A quadratic cost would near 16.
fn scaling(all: Communicator) {
    for pattern in [receive_in_reverse, send_in_reverse] {
        let [few, many] = [50, 200].map(|count| {
            all.barrier();
            let start = cycles();
            pattern(all, count);
            all.barrier();
            cycles() - start
        });
        assert!(many < 5 * few, "{few} cycles, then {many}");
    }
}

/// Rank 0 reads no events, so eight ends and twelve wakes overfill their queue.
fn missed_notices(all: Communicator) {
    let receivers = (1..4).map(|rank| all.process_at_rank(rank)).cycle();
    if all.rank() == 0 {
        return scope(|scope| {
            for receiver in receivers.clone().take(12) {
                receiver.immediate_synchronous_send_with_tag(scope, &7, 1);
            }
            // The first round leaves records, so that the second needs no slow path.
            for patience in [0, 10_000] {
                all.barrier();
                deaf(|| send_and_compute(receivers.clone().take(8), patience));
            }
        });
    }
    let first = all.process_at_rank(0);
    for _ in 0..2 {
        all.barrier();
        for _ in receivers
            .clone()
            .take(8)
            .filter(|it| it.rank() == all.rank())
        {
            first.receive_with_tag::<()>(2);
        }
    }
    compute(2000);
    let mut values = [0; 4];
    scope(|scope| {
        for value in &mut values {
            first.immediate_receive_into_with_tag(scope, value, 1);
        }
    });
    assert_eq!(values, [7; 4]);
}

fn send_and_compute(receivers: impl Iterator<Item = Process>, patience: u64) {
    scope(|scope| {
        receivers.for_each(|receiver| _ = receiver.immediate_send_with_tag(scope, &(), 2));
        compute(patience);
    });
}

/// With one lane and one envelope: rank 1 asks for a retry while a later message to it still waits
/// in rank 0's DMA, behind a long one to rank 2.
fn early_retry(all: Communicator) {
    let [first, second, third] = [0, 1, 2].map(|rank| all.process_at_rank(rank));
    let mut long = vec![0_u32; 8000];
    all.barrier();
    match all.rank() {
        0 => scope(|scope| {
            compute(1000);
            second.immediate_synchronous_send(scope, &0);
            second.immediate_send(scope, &1);
            third.immediate_send(scope, &long);
            second.immediate_send(scope, &2);
        }),
        1 => {
            deaf(|| compute(7000));
            (0..3).for_each(|number| assert_eq!(first.receive::<i32>().0, number));
        }
        2 => _ = first.receive_into(&mut long),
        _ => {}
    }
}

/// With one lane: a receive comes at every moment around the one at which its send is spilled.
fn racing_wake(all: Communicator) {
    let ((partner, sends), mut long) = (partner(all), [0_u32; 200]);
    let until = |time| compute(u64::saturating_sub(time, cycles()));
    for delay in (0..300).step_by(5) {
        if sends {
            let start = cycles() + 400;
            partner.send_with_tag(&start, 1);
            until(start);
            scope(|scope| {
                partner.immediate_send(scope, &long);
                partner.immediate_send(scope, &());
            });
        } else {
            until(partner.receive_with_tag::<u64>(1).0 + delay);
            assert_eq!(partner.receive_into(&mut long).count::<u32>(), Some(200));
            partner.receive::<()>();
        }
    }
}

fn sends_outlast_exit(all: Communicator) {
    let (partner, sends) = partner(all);
    let long = message(9, 700);
    if sends {
        scope(|scope| {
            (0..20).for_each(|_| _ = partner.immediate_send(scope, &long));
            println!("passed");
            exit(0)
        })
    }
    compute(20_000);
    (0..20).for_each(|_| assert!(partner.receive_vec::<u8>().0 == long));
}

/// Leaves rank 0 with 24 KiB of RAM, of which the remaining cases run out.
fn squeeze(all: Communicator) {
    if all.rank() == 0 {
        let ballast = Vec::<u8>::with_capacity(common::largest() - (24 << 10));
        core::mem::forget(core::hint::black_box(ballast));
    }
}

fn endless_receives(all: Communicator) {
    squeeze(all);
    scope(|scope| {
        while all.rank() == 0 {
            all.any_process()
                .immediate_receive_into::<[u8]>(scope, &mut []);
        }
    });
}

fn endless_sends(all: Communicator) {
    squeeze(all);
    scope(|scope| {
        while all.rank() == 0 {
            all.process_at_rank(1)
                .immediate_synchronous_send(scope, &());
        }
    });
}

/// Each sender has room for its own messages, but rank 0 not for those of all three.
fn endless_unexpected(all: Communicator) {
    squeeze(all);
    // Or rank 0 would keep the first envelopes in the RAM that it has yet to give up.
    all.barrier();
    let first = all.process_at_rank(0);
    match all.rank() {
        0 => _ = all.any_process().probe_with_tag(1),
        _ => scope(|scope| (0..250).for_each(|_| _ = first.immediate_send(scope, &()))),
    }
}
