//! Does nothing but exchange one-word messages, for as many rounds as its argument says.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

entry!(main);

fn main() {
    let rounds: u32 = args().next().unwrap().parse().unwrap();
    let peer = world().process_at_rank(1 - world().rank());
    for round in 0..rounds {
        peer.send(&round);
        assert_eq!(peer.receive::<u32>().0, round);
    }
}
