//! The control traffic of a restricted Boltzmann machine: twelve short messages to four engines,
//! which check every length and word.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const ENGINES: [Rank; 4] = [1, 6, 11, 16];
const ROUNDS: usize = 3;

entry!(main);

fn main() {
    let world = world();
    for round in 0..ROUNDS {
        let start = cycles();
        for engine in ENGINES {
            let process = world.process_at_rank(engine);
            process.send(&words::<0>(engine, 0));
            process.send(&words::<3>(engine, 0));
        }
        for engine in ENGINES {
            world.process_at_rank(engine).send(&words::<4>(engine, 3));
        }
        let elapsed = cycles() - start;
        println!("round {round}: twelve messages took {elapsed} cycles");
    }
}

/// `N` of the seven words that `engine` expects in each round, from word `first` on.
fn words<const N: usize>(engine: Rank, first: usize) -> [i32; N] {
    core::array::from_fn(|index| 256 * engine + (first + index) as i32)
}
