//! Work for many ranks, which the first argument names. Each checks its result, and none prints.
#![no_std]
#![no_main]

use core::hint::black_box;

use rankwire_firmware::prelude::*;

entry!(main);

const LAPS: i32 = 4;
const TERMS: u32 = 2_000;

fn main() {
    let world = world();
    let (rank, size) = (world.rank(), world.size());
    match args().next() {
        Some("token") => pass_a_token(world),
        Some("compute") => assert_eq!(
            (1..=TERMS).map(black_box).sum::<u32>(),
            TERMS * (TERMS + 1) / 2
        ),
        _ => assert_eq!(world.all_reduce(rank, op::Sum), size * (size - 1) / 2),
    }
}

fn pass_a_token(world: Communicator) {
    let (rank, size) = (world.rank(), world.size());
    let next = world.process_at_rank((rank + 1) % size);
    for hops in (0..LAPS).map(|lap| lap * size + rank) {
        if hops > 0 {
            assert_eq!(world.any_process().receive::<i32>().0, hops);
        }
        if hops + 1 < LAPS * size {
            next.send(&(hops + 1));
        }
    }
}
