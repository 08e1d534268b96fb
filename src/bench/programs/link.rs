//! Rank 0 sends 256 KiB to rank 1: as four messages at once, and then as one.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const WORDS: usize = 65_536;

entry!(main);

fn main() {
    let world = world();
    let peer = world.process_at_rank(1 - world.rank());
    let words = (1..=WORDS as u32).map(|index| index.wrapping_mul(0x9E37_79B9));
    for (name, messages) in [("four", 4), ("one", 1)] {
        let mut data = vec![0; WORDS];
        if world.rank() == 0 {
            data = words.clone().collect();
        }
        world.barrier();
        let start = cycles();
        scope(|scope| {
            for part in data.chunks_mut(WORDS / messages) {
                match world.rank() {
                    0 => drop(peer.immediate_send(scope, &*part)),
                    _ => drop(peer.immediate_receive_into(scope, part)),
                }
            }
        });
        let end = cycles();
        assert!(words.clone().eq(data), "the message is wrong");
        println!("{name}_start {start}\n{name}_end {end}");
    }
}
