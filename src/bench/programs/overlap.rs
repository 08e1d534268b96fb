//! Rank 0 sums an array, first alone and then while its DMA sends 64 KiB.
#![no_std]
#![no_main]

use core::hint::black_box;

use rankwire_firmware::prelude::*;

const WORDS: u32 = 16_384;
/// So many that the sum takes most of the time that the send does.
const SUMMED: u32 = 5_120;

entry!(main);

fn main() {
    let world = world();
    let peer = world.process_at_rank(1 - world.rank());
    let message: Vec<_> = (1..=WORDS).map(|k| k.wrapping_mul(0x9E37_79B9)).collect();
    if world.rank() == 1 {
        let mut room = vec![0; message.len()];
        world.barrier();
        peer.receive_into(&mut room);
        let end = cycles();
        assert!(room == message, "the message is wrong");
        return println!("send_end {end}");
    }

    let values: Vec<_> = (1..=SUMMED).collect();
    let alone = time_sum(&values);
    world.barrier();
    let start = cycles();
    let beside = scope(|scope| {
        let send = peer.immediate_send(scope, &message);
        let span = time_sum(&values);
        assert!(!send.is_complete(), "the send ended before the sum");
        span
    });
    println!("send_start {start}");
    for (name, (start, end)) in [("alone", alone), ("beside", beside)] {
        println!("{name}_start {start}\n{name}_end {end}");
    }
}

/// The loop is unrolled, so that nearly every other instruction is a load.
#[inline(never)]
fn time_sum(values: &[u32]) -> (u64, u64) {
    let start = cycles();
    let (blocks, _) = black_box(values).as_chunks::<16>();
    let sum = black_box(
        blocks
            .iter()
            .map(|block| block.iter().sum::<u32>())
            .sum::<u32>(),
    );
    let end = cycles();
    assert_eq!(sum, SUMMED * (SUMMED + 1) / 2, "the sum is wrong");
    (start, end)
}
