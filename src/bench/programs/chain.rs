//! Rank 0 sends 64 KiB that lie in 256-byte pieces, scattered over twice as much memory.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const PIECES: usize = 256;
const PIECE_WORDS: usize = 64;

entry!(main);

fn main() {
    let world = world();
    let peer = world.process_at_rank(1 - world.rank());
    let words = 1..=(2 * PIECES * PIECE_WORDS) as u32;
    let memory: Vec<_> = words.map(|k| k.wrapping_mul(0x9E37_79B9)).collect();
    // An odd factor visits no place twice, and makes no two pieces neighbours.
    let piece = |number| &memory[number * 149 % (2 * PIECES) * PIECE_WORDS..][..PIECE_WORDS];
    let pieces = (0..PIECES).map(piece);

    if world.rank() == 0 {
        let gather = Gather::new(pieces);
        world.barrier();
        let start = cycles();
        peer.send(&gather);
        println!("chain_start {start}");
    } else {
        let mut message = vec![0_u32; PIECES * PIECE_WORDS];
        world.barrier();
        peer.receive_into(&mut message);
        let end = cycles();
        assert!(message.iter().eq(pieces.flatten()), "the message is wrong");
        println!("chain_end {end}");
    }
}
