//! Two processors each send a vector to a hardware adder, which streams the sum back to both.
//! The adder is a rank like any other: nothing here would change if it were a processor too.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const LEADER: Rank = 0;
const CLIENTS: [Rank; 2] = [1, 2];
const ADDER: Rank = 3;

const LENGTH: usize = 2048;

entry!(main);

fn main() {
    let world = world();
    match world.rank() {
        LEADER => lead(world),
        _ => add(world),
    }
}

/// Element `index` of the vector that `client` sends.
fn element(client: Rank, index: usize) -> i32 {
    client * index as i32
}

/// Has the adder add this rank's vector to the other client's, and checks the answer.
fn add(world: Communicator) {
    let me = world.rank();
    let vector: Vec<i32> = (0..LENGTH).map(|index| element(me, index)).collect();
    let mut sum = vec![0; LENGTH];
    let adder = world.process_at_rank(ADDER);

    world.barrier();
    let start = cycles();
    // The sum starts to come back while the vector is still leaving, so post the receive first.
    scope(|scope| {
        let receive = adder.immediate_receive_into(scope, &mut sum);
        adder.send(&vector);
        receive.wait();
    });
    let elapsed = cycles() - start;

    for (index, &found) in sum.iter().enumerate() {
        let expected: i32 = CLIENTS.map(|client| element(client, index)).iter().sum();
        assert_eq!(found, expected, "element {index} is wrong");
    }
    let (first, last) = (&sum[..4], sum[LENGTH - 1]);
    println!("rank {me}: the sum starts {first:?}, ends {last} and took {elapsed} cycles");

    world.process_at_rank(LEADER).send(&elapsed);
}

/// Starts the clients together, and reports once both have checked their sums.
fn lead(world: Communicator) {
    println!("rank {LEADER}: ranks {CLIENTS:?} each send {LENGTH} elements to the adder");
    world.barrier();

    let mut slowest = 0;
    for _ in CLIENTS {
        let (elapsed, _) = world.any_process().receive::<u64>();
        slowest = slowest.max(elapsed);
    }
    println!("rank {LEADER}: all {LENGTH} sums are correct on both ranks, after {slowest} cycles");
}
