//! Communicators that are made from others.
#![no_std]
#![no_main]

mod common;

use common::neighbours;
use rankwire_firmware::prelude::*;

common::cases!(duplicates, splits, creations, grids);

/// `made` must have these ranks of `all`, in this order, and must carry messages among them.
#[track_caller]
fn check(all: Communicator, made: Communicator, members: impl Iterator<Item = Rank>) {
    let members: Vec<_> = members.collect();
    let mut found = vec![-1; made.size() as usize];
    made.all_gather_into(&all.rank(), &mut found);
    assert_eq!(found, members);
    let (next, previous) = neighbours(made);
    let (theirs, status) = send_receive::<_, Rank>(&all.rank(), &next, &previous);
    assert_eq!(status.source_rank(), previous.rank());
    assert_eq!(theirs, members[previous.rank() as usize]);
}

fn duplicates(all: Communicator) {
    let copy = all.duplicate().unwrap();
    assert_eq!(all.compare(&copy), Relation::Congruent);
    let (mut on_all, mut on_copy) = (0, 0);
    scope(|scope| {
        let first = all.any_process().immediate_receive_into(scope, &mut on_all);
        let second = copy
            .any_process()
            .immediate_receive_into(scope, &mut on_copy);
        neighbours(*copy).0.send(&2);
        neighbours(all).0.send(&1);
        first.wait();
        second.wait();
    });
    assert_eq!((on_all, on_copy), (1, 2));
    check(all, *copy, 0..all.size());

    let freed = copy.context();
    drop(copy);
    assert_eq!(all.duplicate().unwrap().context(), freed);
}

fn splits(all: Communicator) {
    let (me, ranks) = (all.rank(), 0..all.size());
    let half = all.split(Some(me as u32 % 2), 0).unwrap().unwrap();
    check(all, *half, ranks.clone().filter(|rank| rank % 2 == me % 2));
    let reversed = all.split(Some(u32::MAX), -me).unwrap().unwrap();
    check(all, *reversed, ranks.clone().rev());
    let rest = reversed.split((me != 0).then_some(0), 0).unwrap();
    assert_eq!(rest.is_some(), me != 0);
    if let Some(rest) = rest {
        check(all, *rest, ranks.skip(1).rev());
    }
}

fn creations(all: Communicator) {
    let members: Vec<_> = (0..all.size()).rev().step_by(2).collect();
    let group = all.group().include(&members).unwrap();
    for made in [all.create(&group), all.create_among(&group)].map(Result::unwrap) {
        assert_eq!(made.is_some(), members.contains(&all.rank()));
        if let Some(made) = made {
            check(all, *made, members.iter().copied());
        }
    }
}

fn grids(all: Communicator) {
    let (me, size, mut extents) = (all.rank(), all.size(), [0; 2]);
    balance_dimensions(size, &mut extents).unwrap();
    let lay_out = |extents| all.create_cartesian(Grid::new(extents, &[true, false]).unwrap());
    let grid = lay_out(&extents).unwrap().unwrap().duplicate().unwrap();
    let (width, row, column) = (extents[1], me / extents[1], me % extents[1]);
    assert_eq!(grid.coordinates(), [row, column]);
    let beside = |dimension| {
        grid.shift(dimension, 1)
            .unwrap()
            .map(|at| at.map(|at| at.rank()))
    };
    assert_eq!(
        beside(0),
        [me + size - width, me + width].map(|rank| Some(rank % size))
    );
    assert_eq!(
        beside(1),
        [
            (column > 0).then_some(me - 1),
            (column + 1 < width).then_some(me + 1)
        ]
    );
    check(
        all,
        *grid.subgrid(&[false, true]).unwrap(),
        row * width..(row + 1) * width,
    );
    check(
        all,
        *grid.subgrid(&[true, false]).unwrap(),
        (column..size).step_by(width as usize),
    );
    assert_eq!(lay_out(&[1, 1]).unwrap().is_some(), me == 0);
    assert!(
        all.create_cartesian(Grid::new(&[size + 1], &[true]).unwrap())
            .is_err()
    );
}
