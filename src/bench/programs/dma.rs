//! Two ranks move 64 KiB from RAM to RAM: first one way, and then both ways at once.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const WORDS: u32 = 16_384;

entry!(main);

fn main() {
    let world = world();
    let (me, other) = (world.rank(), 1 - world.rank());
    let peer = world.process_at_rank(other);
    let mine: Vec<_> = words(me).collect();
    let mut theirs = vec![0; mine.len()];

    world.barrier();
    if me == 0 {
        let start = cycles();
        peer.send(&mine);
        println!("one_way_start {start}");
    } else {
        peer.receive_into(&mut theirs);
        let end = cycles();
        assert!(theirs.drain(..).eq(words(other)), "the message is wrong");
        theirs.resize(mine.len(), 0);
        println!("one_way_end {end}");
    }

    world.barrier();
    let start = cycles();
    send_receive_into(&mine, &peer, &mut theirs, &peer);
    let end = cycles();
    assert!(theirs.into_iter().eq(words(other)), "the exchange is wrong");
    println!("exchange_start {start}\nexchange_end {end}");
}

/// What `rank` sends. No two words of the two ranks are equal, and none is zero.
fn words(rank: Rank) -> impl Iterator<Item = u32> {
    (1..WORDS + 1).map(move |index| (2 * index + rank as u32).wrapping_mul(0x9E37_79B9))
}
