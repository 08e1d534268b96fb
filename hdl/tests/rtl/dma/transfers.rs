//! Messages from RAM to RAM, whose receives are posted.

use rankwire_protocol::codes::{Outcome, Register};
use rankwire_protocol::dma::Descriptor;

use super::cluster::Cluster;
use super::processor::*;

/// Messages are read below this address, and written above it.
const INBOX: u32 = 80 << 10;
const KEY: u32 = 0xa5c3_0f17;

/// Moves one message, between places given as rank and address, and checks both events.
fn transfer(cluster: &mut Cluster, from: (usize, u32), to: (usize, u32), size: u32, room: u32) {
    cluster
        .rank(to.0)
        .issue(receive(from.0, 0xbeef, (to.1, room), KEY));
    cluster
        .rank(from.0)
        .issue(send(to.0, 0xcafe, (from.1, size), KEY));
    cluster.expect_copy(from, to, size.min(room));
    cluster.settle();
    let events = [cluster.rank(to.0).drain(), cluster.rank(from.0).drain()].concat();
    assert_eq!(
        endings(&events),
        [(0xbeef, Outcome::Received), (0xcafe, Outcome::Sent)]
    );
    let event = events.iter().find(|event| event.id == 0xbeef).unwrap();
    let found = (event.peer, event.key, event.bytes, event.truncated);
    assert_eq!(
        found,
        (from.0, KEY, size.min(room), size > room),
        "{size} into {room}"
    );
}

/// Calls `each` with every pair of alignments, and an inbox that no other call has.
fn at_every_alignment(inbox: &mut u32, room: u32, mut each: impl FnMut(u32, u32)) {
    for pair in 0..16 {
        each(1000 + pair / 4, *inbox + pair % 4);
        *inbox += room.next_multiple_of(4) + 12;
    }
}

#[test]
fn every_pair_of_alignments_carries_every_length_around_a_boundary() {
    for (stalls, sizes) in [
        (0.0, 0..=9),
        (0.0, 252..=261),
        (0.0, 510..=517),
        (0.3, 255..=258),
    ] {
        let (mut cluster, mut inbox) = (Cluster::new(*sizes.end() as u64), INBOX);
        cluster.stalls = stalls;
        for size in sizes {
            at_every_alignment(&mut inbox, size + 3, |from, to| {
                transfer(&mut cluster, (0, from), (1, to), size, size + from % 4);
            });
        }
        cluster.finish();
    }
}

#[test]
fn a_message_longer_than_its_receive_is_cut_and_reported() {
    let (mut cluster, mut inbox) = (Cluster::new(1), INBOX);
    for (size, room) in [
        (1, 0),
        (8, 5),
        (8, 7),
        (256, 255),
        (257, 256),
        (900, 3),
        (900, 514),
    ] {
        at_every_alignment(&mut inbox, size, |from, to| {
            transfer(&mut cluster, (2, from), (0, to), size, room);
        });
    }
    cluster.finish();
}

#[test]
fn a_rank_sends_to_itself() {
    let mut cluster = Cluster::new(2);
    for (k, size) in (0..).zip([0, 1, 256, 257, 5000]) {
        transfer(&mut cluster, (1, k), (1, INBOX + 6001 * k), size, size);
    }
    cluster.finish();
}

#[test]
fn an_event_says_what_the_wildcards_matched() {
    let mut cluster = Cluster::new(3);
    let any = Descriptor::ANY_SOURCE | Descriptor::ANY_TAG;
    cluster.rank(0).issue(flagged(
        receive(1000, 1, (INBOX, 9), KEY & 0xff00_0000),
        any,
    ));
    cluster.rank(2).issue(send(0, 2, (5, 7), KEY));
    cluster.expect_copy((2, 5), (0, INBOX), 7);
    let event = cluster.rank(0).expect(Outcome::Received, 1);
    assert_eq!((event.peer, event.key, event.bytes), (2, KEY, 7));
    cluster.rank(2).expect(Outcome::Sent, 2);
    cluster.finish();
}

/// Payload words a cycle, from the first send's descriptor to the last receive's event, of 64 KiB
/// messages between these ranks.
fn efficiency(pairs: &[(usize, usize)], from: u32, to: u32) -> f64 {
    const SIZE: u32 = 64 << 10;
    let mut cluster = Cluster::new(4);
    for &(source, target) in pairs {
        cluster
            .rank(target)
            .issue(receive(source, 1, (to, SIZE), KEY));
        cluster.expect_copy((source, from), (target, to), SIZE);
    }
    let start = cluster.model.cycles();
    for &(source, target) in pairs {
        cluster
            .rank(source)
            .issue(send(target, 2, (from, SIZE), KEY));
    }
    for &(_, target) in pairs {
        while cluster.rank(target).next_event().outcome != Outcome::Received {}
    }
    let cycles = cluster.model.cycles() - start;
    for &(source, _) in pairs {
        cluster.rank(source).drain();
    }
    cluster.finish();
    println!("{pairs:?}, from {from} to {to}: {cycles} cycles");
    f64::from(SIZE / 4) / cycles as f64
}

/// With 150 cycles of firmware, this is 0.97.
#[test]
fn a_long_message_moves_at_the_rate_of_the_wire_at_any_alignment() {
    for (from, to) in [(0, 0), (1, 3)] {
        assert!(efficiency(&[(0, 1)], from, INBOX + to) >= 0.9787);
    }
}

#[test]
fn two_ranks_exchange_at_nearly_that_rate_each_way() {
    for (from, to) in [(0, 0), (3, 6)] {
        assert!(efficiency(&[(0, 1), (1, 0)], from, INBOX + to) >= 0.95);
    }
}

#[test]
fn eight_short_sends_take_ten_cycles_each_at_most() {
    let mut cluster = Cluster::new(5);
    let messages = || (0..8).map(|k| (k, 1 + usize::from(k % 2), 16 * u32::from(k)));
    for (id, peer, at) in messages() {
        cluster
            .rank(peer)
            .issue(receive(0, id, (INBOX + at, 12), KEY));
        cluster.expect_copy((0, at), (peer, INBOX + at), 12);
    }
    for (id, peer, at) in messages() {
        cluster.rank(0).issue(send(peer, id, (at, 12), KEY));
    }
    let mut sent = Vec::new();
    while sent.len() < 8 && cluster.model.cycles() < PATIENCE {
        if cluster.rank(0).read(Register::Event) != 0 {
            sent.push(cluster.model.cycles());
        }
    }
    println!("sent in cycles {sent:?}");
    assert!(sent[7] - sent[0] <= 70);
    cluster.settle();
    assert_eq!([1, 2].map(|peer| cluster.rank(peer).drain().len()), [4, 4]);
    cluster.finish();
}

#[test]
fn a_short_message_passes_long_ones_that_are_held_or_moving() {
    let mut cluster = Cluster::new(6);
    let long = (0, 20_000);
    cluster.rank(1).issue(receive(0, 1, (INBOX, long.1), 1));
    cluster.rank(1).issue(receive(0, 3, (INBOX + long.1, 4), 3));
    cluster.rank(0).issue(send(1, 1, long, 1));
    cluster.rank(0).issue(send(2, 2, long, 2));
    (0..1000).for_each(|_| cluster.tick());
    let start = cluster.model.cycles();
    cluster.rank(0).issue(send(1, 3, (8, 4), 3));
    cluster.rank(1).expect(Outcome::Received, 3);
    assert!(cluster.model.cycles() - start < 5 * 65);
    cluster.rank(1).expect(Outcome::Received, 1);
    cluster.rank(2).issue(receive(0, 2, (INBOX, long.1), 2));
    cluster.rank(2).expect(Outcome::Received, 2);
    assert_eq!(
        endings(&cluster.rank(0).drain()),
        [1, 2, 3].map(|id| (id, Outcome::Sent))
    );
    cluster.expect_copy((0, 0), (1, INBOX), long.1);
    cluster.expect_copy((0, 0), (2, INBOX), long.1);
    cluster.expect_copy((0, 8), (1, INBOX + long.1), 4);
    cluster.finish();
}

#[test]
fn reset_in_any_phase_of_a_transfer_leaves_nothing_behind() {
    for seed in 0..24 {
        let mut cluster = Cluster::new(100 + seed);
        for id in 0..6 {
            let (at, size) = (1001 * u32::from(id), [3, 1000][usize::from(id % 2)]);
            for (rank, peer) in [(0, 1), (1, 0)] {
                if id < 3 {
                    cluster
                        .rank(peer)
                        .issue(receive(rank, id, (INBOX + at, size), KEY));
                }
                cluster.rank(rank).issue(send(peer, id, (at, size), KEY));
            }
        }
        (0..seed * seed).for_each(|_| cluster.tick());
        cluster.reset();
        cluster.finish();
        transfer(&mut cluster, (0, 2), (1, INBOX + 1), 600, 600);
        transfer(&mut cluster, (1, 1), (0, INBOX + 2), 6, 6);
        cluster.finish();
    }
}
