//! Ranks 1 and 2 each send 16,384 elements to the adder. The arguments are the ranks that get the sum.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const ADDER: Rank = 3;
const LENGTH: u32 = 16_384;

entry!(main);

fn main() {
    let world = world();
    let me = world.rank();
    if me == 0 {
        return world.barrier();
    }
    let adder = world.process_at_rank(ADDER);
    let gets_sum = args().any(|output| output.parse() == Ok(me));
    let vector: Vec<_> = (0..LENGTH).map(|index| element(me, index)).collect();
    let mut sum = vec![0; vector.len()];

    world.barrier();
    let start = cycles();
    if gets_sum {
        send_receive_into(&vector, &adder, &mut sum, &adder);
        let end = cycles();
        let expected = (0..LENGTH).map(|index| element(1, index).wrapping_add(element(2, index)));
        assert!(sum.into_iter().eq(expected), "the sum is wrong");
        println!("add_end {end}");
    } else {
        adder.send(&vector);
    }
    println!("add_start {start}");
}

fn element(rank: Rank, index: u32) -> u32 {
    (index + 1).wrapping_mul(0x3779_B9E1 * rank as u32)
}
