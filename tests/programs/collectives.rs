//! Every collective, against values that each rank works out for itself.
#![no_std]
#![no_main]

mod common;

use rankwire_firmware::prelude::*;
use rankwire_firmware::raw::{self, Choice};

common::cases!(
    broadcasts,
    gathers,
    scatters,
    varying_roots,
    all_gathers,
    all_to_alls,
    reduces,
    all_reduces,
    reduce_scatters,
    scans,
    operations,
    same_bits,
);

const UNTOUCHED: u16 = 0xEEEE;

/// Runs `check` with each algorithm, on all ranks and then on all but one and on that one alone.
fn everywhere(all: Communicator, check: impl Fn(Communicator)) {
    let part = all.split(Some((all.rank() == 0).into()), -all.rank());
    let part = part.unwrap().unwrap();
    for choice in [Choice::Short, Choice::Long] {
        raw::choose(choice);
        check(all);
        check(*part);
    }
    raw::choose(Choice::BySize);
}

/// Gives `check` each root, and whether this rank is it.
fn with_every_root(all: Communicator, check: impl Fn(Communicator, Process, bool)) {
    everywhere(all, |all| {
        for root in 0..all.size() {
            check(all, all.process_at_rank(root), root == all.rank());
        }
    });
}

fn block(name: Rank, length: usize) -> Vec<u16> {
    (0..length)
        .map(|index| (name as usize * 1009 + index * 7 + 2) as u16)
        .collect()
}

fn blank(length: usize) -> Vec<u16> {
    vec![UNTOUCHED; length]
}

/// A block for each rank, and where each lies.
struct Row {
    values: Vec<u16>,
    counts: Vec<usize>,
    starts: Vec<usize>,
}

impl Row {
    fn new(all: Communicator, gap: usize, block_of: impl Fn(Rank) -> Vec<u16>) -> Self {
        let (mut values, mut counts, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        for block in (0..all.size()).map(block_of) {
            starts.push(values.len());
            counts.push(block.len());
            values.extend_from_slice(&block);
            values.resize(values.len() + gap, UNTOUCHED);
        }
        Self {
            values,
            counts,
            starts,
        }
    }

    fn partition(&self) -> Partition<'_, u16> {
        Partition::new(&self.values, &self.counts, &self.starts)
    }

    /// `call` must make this row of a buffer that has only the block of `present`.
    #[track_caller]
    fn expect(&self, present: Option<Rank>, call: impl FnOnce(&mut [u16])) {
        let mut room = blank(self.values.len());
        if let Some(rank) = present {
            let (start, count) = (self.starts[rank as usize], self.counts[rank as usize]);
            room[start..][..count].copy_from_slice(&self.values[start..][..count]);
        }
        call(&mut room);
        assert_eq!(room, self.values);
    }

    #[track_caller]
    fn expect_parts(&self, present: Option<Rank>, call: impl FnOnce(&mut PartitionMut<u16>)) {
        self.expect(present, |room| {
            call(&mut PartitionMut::new(room, &self.counts, &self.starts))
        });
    }
}

/// `call` must turn `before` into what starts with `expected`.
#[track_caller]
fn turns<R>(mut before: Vec<u16>, expected: &[u16], call: impl FnOnce(&mut [u16]) -> R) {
    call(&mut before);
    assert_eq!(&before[..expected.len()], expected);
}

#[track_caller]
fn fills(expected: &[u16], call: impl FnOnce(&mut [u16])) {
    turns(blank(expected.len()), expected, call);
}

fn uneven(rank: Rank) -> Vec<u16> {
    block(rank, (rank as usize + 2) % 3 * 3)
}

fn broadcasts(all: Communicator) {
    with_every_root(all, |_, root, is_root| {
        for length in [0, 1, 37] {
            let sent = block(root.rank(), length);
            let before = if is_root { sent.clone() } else { blank(length) };
            turns(before, &sent, |buffer| root.broadcast_into(buffer));
        }
    });
}

fn gathers(all: Communicator) {
    with_every_root(all, |all, root, is_root| {
        let mine = block(all.rank(), 3);
        if is_root {
            let row = Row::new(all, 0, |rank| block(rank, 3));
            row.expect(None, |room| root.gather_into_root(&mine, room));
            row.expect(Some(root.rank()), |room| root.gather_in_place(room));
        } else {
            (0..2).for_each(|_| root.gather_into(&mine));
        }
    });
}

fn scatters(all: Communicator) {
    with_every_root(all, |all, root, is_root| {
        let mine = block(all.rank(), 3);
        if is_root {
            let row = Row::new(all, 0, |rank| block(rank, 3));
            fills(&mine, |room| root.scatter_into_root(&row.values, room));
            root.scatter_in_place(&row.values);
        } else {
            (0..2).for_each(|_| fills(&mine, |room| root.scatter_into(room)));
        }
    });
}

fn varying_roots(all: Communicator) {
    with_every_root(all, |all, root, is_root| {
        let mine = uneven(all.rank());
        if is_root {
            let row = Row::new(all, 1, uneven);
            row.expect_parts(None, |room| root.gather_varcount_into_root(&mine, room));
            row.expect_parts(Some(root.rank()), |room| {
                root.gather_varcount_in_place(room)
            });
            fills(&mine, |room| {
                root.scatter_varcount_into_root(&row.partition(), room)
            });
            root.scatter_varcount_in_place(&row.partition());
        } else {
            (0..2).for_each(|_| root.gather_varcount_into(&mine));
            (0..2).for_each(|_| fills(&mine, |room| root.scatter_varcount_into(room)));
        }
    });
}

fn all_gathers(all: Communicator) {
    everywhere(all, |all| {
        let me = all.rank();
        for length in [0, 5] {
            let row = Row::new(all, 0, |rank| block(rank, length));
            row.expect(None, |room| all.all_gather_into(&block(me, length), room));
            row.expect(Some(me), |room| all.all_gather_in_place(room));
        }
        let row = Row::new(all, 1, uneven);
        row.expect_parts(None, |room| all.all_gather_varcount_into(&uneven(me), room));
        row.expect_parts(Some(me), |room| all.all_gather_varcount_in_place(room));
    });
}

fn all_to_alls(all: Communicator) {
    everywhere(all, |all| {
        let me = all.rank();
        let mut sent = Row::new(all, 0, |rank| block(16 * me + rank, 3));
        let got = Row::new(all, 0, |rank| block(16 * rank + me, 3));
        got.expect(None, |room| all.all_to_all_into(&sent.values, room));
        all.all_to_all_in_place(&mut sent.values);
        assert_eq!(sent.values, got.values);

        let between = |from: Rank, to: Rank| block(16 * from + to, (from + to) as usize % 3 * 3);
        let mut sent = Row::new(all, 1, |rank| between(me, rank));
        let got = Row::new(all, 1, |rank| between(rank, me));
        got.expect_parts(None, |room| {
            all.all_to_all_varcount_into(&sent.partition(), room)
        });
        let mut both = PartitionMut::new(&mut sent.values, &sent.counts, &sent.starts);
        all.all_to_all_varcount_in_place(&mut both);
        assert_eq!(sent.values, got.values);
    });
}

/// Composes two maps of the form ax + b, where a is odd. It does not commute.
fn compose(left: u16, right: u16) -> u16 {
    let ([a, b], [c, d]) = (left.to_le_bytes(), right.to_le_bytes());
    u16::from_le_bytes([
        (a | 1).wrapping_mul(c | 1),
        b.wrapping_mul(c | 1).wrapping_add(d),
    ])
}

/// The blocks of the first `ranks`, composed in their order.
fn composed(ranks: Rank, length: usize) -> Vec<u16> {
    (1..ranks).fold(block(0, length), |left, rank| {
        left.into_iter()
            .zip(block(rank, length))
            .map(|(a, b)| compose(a, b))
            .collect()
    })
}

fn reduces(all: Communicator) {
    with_every_root(all, |all, root, is_root| {
        let (mine, whole) = (block(all.rank(), 7), composed(all.size(), 7));
        assert_eq!(root.reduce(mine[0], compose), is_root.then_some(whole[0]));
        if is_root {
            fills(&whole, |room| root.reduce_into_root(&mine, room, compose));
            turns(mine, &whole, |values| root.reduce_in_place(values, compose));
        } else {
            (0..2).for_each(|_| root.reduce_into(&mine, compose));
        }
    });
}

fn all_reduces(all: Communicator) {
    everywhere(all, |all| {
        for length in [0, 1, 23] {
            let (mine, whole) = (block(all.rank(), length), composed(all.size(), length));
            fills(&whole, |room| all.all_reduce_into(&mine, room, compose));
            turns(mine, &whole, |values| {
                all.all_reduce_in_place(values, compose)
            });
        }
    });
}

fn reduce_scatters(all: Communicator) {
    everywhere(all, |all| {
        let (me, length) = (all.rank() as usize, 3 * all.size() as usize);
        let (mine, whole) = (block(all.rank(), length), composed(all.size(), length));
        let share = &whole[3 * me..][..3];
        fills(share, |room| {
            all.reduce_scatter_block_into(&mine, room, compose)
        });
        turns(mine, share, |values| {
            all.reduce_scatter_block_in_place(values, compose)
        });

        let Row {
            values,
            counts,
            starts,
        } = Row::new(all, 0, uneven);
        let (mine, whole) = (
            block(all.rank(), values.len()),
            composed(all.size(), values.len()),
        );
        let share = &whole[starts[me]..][..counts[me]];
        fills(share, |room| {
            all.reduce_scatter_into(&mine, room, &counts, compose)
        });
        turns(mine, share, |values| {
            all.reduce_scatter_in_place(values, &counts, compose)
        });
    });
}

fn scans(all: Communicator) {
    everywhere(all, |all| {
        let (me, mine) = (all.rank(), block(all.rank(), 9));
        let (through, before) = (composed(me + 1, 9), composed(me, 9));
        fills(&through, |room| all.scan_into(&mine, room, compose));
        turns(mine.clone(), &through, |values| {
            all.scan_in_place(values, compose)
        });
        let apart = if me == 0 { blank(9) } else { before.clone() };
        fills(&apart, |room| all.exclusive_scan_into(&mine, room, compose));
        turns(mine, &before, |values| {
            all.exclusive_scan_in_place(values, compose)
        });
    });
}

fn operations(all: Communicator) {
    let value = |rank: Rank| (rank as u32 + 3).wrapping_mul(0x3579_BDF1);
    let (mine, size) = (value(all.rank()), all.size());
    let folded = |combine: fn(u32, u32) -> u32| (0..size).map(value).reduce(combine).unwrap();
    all.barrier();
    assert_eq!(all.all_reduce(mine, op::Sum), folded(u32::wrapping_add));
    assert_eq!(all.all_reduce(mine, op::Product), folded(u32::wrapping_mul));
    assert_eq!(all.all_reduce(mine, op::Min), folded(u32::min));
    assert_eq!(all.all_reduce(mine, op::Max), folded(u32::max));
    assert_eq!(all.all_reduce(mine, op::BitwiseAnd), folded(|a, b| a & b));
    assert_eq!(all.all_reduce(mine, op::BitwiseOr), folded(|a, b| a | b));
    assert_eq!(all.all_reduce(mine, op::BitwiseXor), folded(|a, b| a ^ b));
    let index = all.rank();
    assert_eq!(all.all_reduce(index, op::LogicalAnd), 0);
    assert_eq!(all.all_reduce(index, op::LogicalOr), (size > 1).into());
    assert_eq!(all.all_reduce(index, op::LogicalXor), (size - 1) % 2);
    let located = op::Located {
        value: index % 2,
        index,
    };
    assert_eq!(all.all_reduce(located, op::MinLocation).index, 0);
    assert_eq!(all.all_reduce(located, op::MaxLocation).index, 1 % size);
}

fn same_bits(all: Communicator) {
    let mut random = common::Random::new(all.rank() as u32);
    let mine = [(); 12].map(|()| f32::from_bits(0x3C00_0000 + random.below(1 << 26) as u32));
    let sums = [Choice::Short, Choice::Long].map(|choice| {
        raw::choose(choice);
        let mut sums = mine;
        all.all_reduce_in_place(&mut sums, op::Sum);
        sums.map(f32::to_bits)
    });
    raw::choose(Choice::BySize);
    let mut theirs = vec![sums; all.size() as usize];
    all.all_gather_in_place(&mut theirs);
    assert!(theirs.iter().flatten().all(|bits| *bits == sums[0]));
}
