//! Puts and gets between two blocks. Every test compares the whole of both RAMs.

use rankwire_protocol::RMA_OPERATIONS;
use rankwire_protocol::codes::RmaAction::{Get, Put};
use rankwire_protocol::codes::Verdict::{
    BadAddress, BadRank, Forbidden, Granted, NoRegion, OutOfRange,
};
use rankwire_protocol::codes::{Register, RmaAction};
use rankwire_protocol::words::rma_status;

use super::node::{Access, Pair, RAM, READ, REGIONS, WRITE, apply, block, key};
use crate::support::assert_clean;
use crate::support::streams::PACES;

const KEY: u32 = key(1, 77);
const BASE: u32 = 8193;
const SIZE: u32 = 6000;

fn access(action: RmaAction) -> Access {
    Access {
        action,
        peer: 1,
        key: KEY,
        offset: 0,
        address: 100,
        size: SIZE,
    }
}

/// Each rank has a region at `BASE`.
fn pair(seed: usize) -> Pair {
    let mut pair = Pair::new(seed as u64, PACES[seed / 2 % PACES.len()]);
    for node in &mut pair.0 {
        node.register(KEY, BASE, SIZE, READ | WRITE);
    }
    pair
}

#[test]
fn the_block_is_clean() {
    assert_clean(block());
}

#[test]
fn any_length_moves_between_any_alignments_and_no_other_byte_changes() {
    for alignments in 0..16 {
        let mut pair = pair(alignments as usize);
        let long = [1021, 1023, 1024, 1025, 1027, 2050];
        let sizes = (0..10).chain([long[alignments as usize % 6], long[alignments as usize / 3]]);
        for (size, action) in sizes.flat_map(|size| [(size, Put), (size, Get)]) {
            let access = Access {
                peer: (size + alignments / 2) % 2,
                offset: 12 * size % 3000 + alignments / 4,
                address: if action == Put { 100 } else { 4000 } + alignments % 4,
                size,
                ..access(action)
            };
            let mut expected = pair.rams();
            apply(&mut expected, 0, BASE, access);
            assert_eq!(pair.perform(access), Granted, "{access:?}");
            assert!(pair.rams() == expected, "{access:?}");
        }
    }
}

#[test]
fn a_refused_operation_says_why_and_changes_nothing() {
    let mut pair = pair(0);
    pair.0[1].register(key(0, 1), 0, SIZE, READ);
    pair.0[1].register(key(2, 1), 0, SIZE, WRITE);
    // The table has no such slot, and must not take it for slot 1.
    pair.0[1].register(key(5, 9), 0, SIZE, READ | WRITE);
    let before = pair.rams();
    for (action, lacking) in [(Put, key(0, 1)), (Get, key(2, 1))] {
        let good = access(action);
        let keyed = |key| Access { key, ..good };
        let ranged = |offset, size| Access {
            offset,
            size,
            ..good
        };
        let placed = |address| Access { address, ..good };
        for (access, verdict) in [
            (keyed(key(1, 76)), NoRegion),
            (keyed(KEY ^ 1 << 31), NoRegion),
            (keyed(key(1, 9)), NoRegion),
            (keyed(key(5, 9)), NoRegion),
            (keyed(key(5, 77)), NoRegion),
            (keyed(lacking), Forbidden),
            (ranged(1, SIZE), OutOfRange),
            (ranged(0, SIZE + 1), OutOfRange),
            (ranged(SIZE + 1, 0), OutOfRange),
            (ranged(1 << 29, 4), OutOfRange),
            (ranged(u32::MAX, 1), OutOfRange),
            (ranged(u32::MAX - 1023, 3000), OutOfRange),
            (ranged(SIZE, 0), Granted),
            (ranged(0, u32::MAX), BadAddress),
            (placed(RAM - SIZE + 1), BadAddress),
            (placed(u32::MAX - 9), BadAddress),
            (Access { peer: 2, ..good }, BadRank),
        ] {
            assert_eq!(pair.perform(access), verdict, "{access:?}");
            assert!(pair.rams() == before, "{access:?}");
        }
    }
    assert_eq!(pair.perform(access(Put)), Granted);
}

#[test]
fn nothing_is_written_below_the_floor_or_registered_past_the_ram() {
    let mut pair = pair(0);
    pair.0[0].write(Register::WriteFloor, 101);
    assert_eq!(pair.perform(access(Get)), BadAddress);
    pair.0[1].write(Register::WriteFloor, 64);
    for (address, rights, verdict) in [
        (63, READ | WRITE, NoRegion),
        (63, READ, Forbidden),
        (64, WRITE, Granted),
        (RAM - SIZE + 1, WRITE, NoRegion),
        (RAM - SIZE, WRITE, Granted),
    ] {
        pair.0[1].register(KEY, address, SIZE, rights);
        assert_eq!(pair.perform(access(Put)), verdict, "at {address}");
    }
}

#[test]
fn once_a_withdrawal_has_drained_nothing_touches_the_region() {
    for (seed, delay) in (0..900).step_by(53).enumerate() {
        let mut pair = pair(seed);
        pair.0[0].start(access([Put, Get][seed / 8 % 2]));
        (0..delay).for_each(|_| _ = pair.step());
        pair.0[1].withdraw(KEY);
        assert!((0..5000).any(|_| !pair.0[1].is_draining()));
        let touches = pair.0[1].touches;
        pair.0[1].register(key(1, 78), BASE, SIZE, READ | WRITE);
        pair.settle();
        assert_eq!(pair.0[1].touches, touches, "after {delay} cycles");
        assert_eq!(pair.0[0].verdicts(), [NoRegion]);
    }
}

#[test]
fn both_ranks_fill_their_queues_at_once_and_verdicts_keep_their_order() {
    for seed in 0..8 {
        let mut pair = pair(seed);
        let mut rng = fastrand::Rng::with_seed(seed as u64);
        for _ in 0..2 {
            let (mut expected, mut verdicts) = (pair.rams(), [vec![], vec![]]);
            for turn in 0..2 * RMA_OPERATIONS {
                let (rank, place) = (turn as usize % 2, 180 * turn + rng.u32(..4));
                let mut access = Access {
                    peer: rng.u32(..2),
                    offset: place + rng.u32(..4),
                    address: place,
                    size: rng.u32(..170),
                    ..access([Put, Get][rng.usize(..2)])
                };
                let verdict = [NoRegion, BadRank, Granted, Granted][rng.usize(..4)];
                match verdict {
                    NoRegion => (access.key, access.size) = (0, 3000),
                    BadRank => access.peer = 1023,
                    _ => apply(&mut expected, rank, BASE, access),
                }
                verdicts[rank].push(verdict);
                pair.0[rank].start(access);
            }
            pair.settle();
            assert_eq!(pair.0.each_mut().map(|node| node.verdicts()), verdicts);
            assert!(pair.rams() == expected, "seed {seed}");
        }
    }
}

#[test]
fn an_operation_past_the_limit_is_lost_and_the_status_says_so() {
    let mut pair = pair(0);
    let empty = Access {
        size: 0,
        ..access(Put)
    };
    let regions = rma_status::REGIONS.put(REGIONS);
    (0..RMA_OPERATIONS).for_each(|_| pair.0[0].start(empty));
    assert_eq!(pair.0[0].read(Register::RmaStatus), regions);
    pair.0[0].start(empty);
    let overrun = rma_status::OVERRUN.flag(true);
    assert_eq!(pair.0[0].read(Register::RmaStatus), regions | overrun);
    pair.settle();
    assert_eq!(pair.0[0].verdicts(), [Granted; RMA_OPERATIONS as usize]);
}

#[test]
fn one_cycle_of_reset_in_mid_transfer_withdraws_and_forgets_everything() {
    for (seed, delay) in [3, 9, 150, 280, 400, 700].into_iter().enumerate() {
        let mut pair = pair(seed);
        pair.0[0].start(access(Put));
        pair.0[1].start(Access {
            peer: 0,
            ..access(Get)
        });
        (0..delay).for_each(|_| _ = pair.step());
        pair.0.iter_mut().for_each(|node| node.reset());
        let mut expected = pair.rams();
        assert_eq!(pair.perform(access(Put)), NoRegion);
        assert_eq!(pair.0[1].verdicts(), []);
        pair.0[1].register(KEY, BASE, SIZE, READ);
        assert_eq!(pair.perform(access(Get)), Granted);
        apply(&mut expected, 0, BASE, access(Get));
        assert!(pair.rams() == expected, "after {delay} cycles");
    }
}
