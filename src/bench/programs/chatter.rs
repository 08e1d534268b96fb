//! Keeps links and kernel ports busy, for as many rounds as its argument says: ranks 1 and 2 stream
//! through the adder, while rank 0 sends itself short messages.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const ADDER: Rank = 3;
const LENGTH: usize = 2048;

entry!(main);

fn main() {
    let world = world();
    let rounds: u32 = args().next().and_then(|it| it.parse().ok()).unwrap();
    let (peer, length, times, factor) = match world.rank() {
        0 => (0, 16, 4, 1),
        _ => (ADDER, LENGTH, 1, 2),
    };
    let peer = world.process_at_rank(peer);
    let (mut question, mut answer) = (vec![1; length], vec![0; length]);
    for round in 0..rounds * times {
        question[length - 1] = round;
        send_receive_into(&question, &peer, &mut answer, &peer);
        assert_eq!([answer[0], answer[length - 1]], [factor, factor * round]);
    }
}
