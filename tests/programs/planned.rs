//! Calls of several kinds, between shifts that need a buffer. An argument changes a tag.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

entry!(main);

static NEWS: i32 = 7;

fn main() {
    let world = world();
    let (rank, size) = (world.rank(), world.size());
    let (next, last) = (
        world.process_at_rank((rank + 1) % size),
        world.process_at_rank((rank + size - 1) % size),
    );
    let tag = args().count() as Tag;
    let pair = world.split(Some(rank as u32 / 2), rank).unwrap().unwrap();
    for round in 0..5 {
        next.send_with_tag(&round, tag);
        assert_eq!(last.receive::<i32>().0, round);
        last.send_detached(&NEWS);
        assert_eq!(next.probe().source_rank(), (rank + 1) % size);
        assert_eq!(next.receive::<i32>().0, NEWS);
        assert_eq!(pair.all_reduce(rank % 2, op::Sum), 1);
    }
    world.barrier();
    println!("done");
}
