//! Rank 0 puts 64 KiB into a region of rank 1, which sleeps, and then gets it back.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;
use rankwire_firmware::rma::{self, Rights};

const WORDS: u32 = 16_384;

entry!(main);

fn main() -> Result<(), rma::Error> {
    let world = world();
    let peer = world.process_at_rank(1 - world.rank());
    let words: Vec<_> = (1..=WORDS).map(|k| k.wrapping_mul(0x9E37_79B9)).collect();
    let mut copy = vec![0; words.len()];
    if world.rank() == 0 {
        let (key, _) = peer.receive();
        let start = cycles();
        peer.put(key, 0, &words)?;
        let middle = cycles();
        peer.get(key, 0, &mut copy)?;
        let end = cycles();
        println!("put_start {start}\nput_end {middle}\nget_start {middle}\nget_end {end}");
        world.barrier();
    } else {
        rma::register(&mut copy, Rights::ReadWrite, |region| {
            peer.send(&region.key());
            world.barrier();
        })?;
    }
    assert!(copy == words, "the data is wrong");
    Ok(())
}
