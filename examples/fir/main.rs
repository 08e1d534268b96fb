//! Rank 0 has rank 1 filter a signal, and checks the answer. Rank 1 is a processor in software.toml
//! and an engine in system.toml: rank 0 cannot tell, except by the time that it takes.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

const CLIENT: Rank = 0;
const FILTER: Rank = 1;

/// As in coefficients.hex.
const COEFFICIENTS: [i32; 8] = [-1, 2, 9, 22, 22, 9, 2, -1];
const LENGTH: i32 = 1024;

entry!(main);

fn main() {
    let world = world();
    match world.rank() {
        CLIENT => ask(world.process_at_rank(FILTER)),
        _ => serve(world.process_at_rank(CLIENT)),
    }
}

fn filtered(signal: &[i32]) -> Vec<i32> {
    let sample = |now| {
        let past = signal[..=now].iter().rev();
        past.zip(COEFFICIENTS).map(|(x, c)| x * c).sum()
    };
    (0..signal.len()).map(sample).collect()
}

fn ask(filter: Process) {
    let signal: Vec<i32> = (0..LENGTH).map(|time| time * 37 % 201 - 100).collect();
    let mut answer = vec![0; signal.len()];

    let start = cycles();
    // An engine answers while the signal is still leaving, so post the receive first.
    scope(|scope| {
        let receive = filter.immediate_receive_into(scope, &mut answer);
        filter.send(&signal);
        receive.wait();
    });
    let elapsed = cycles() - start;

    assert!(answer == filtered(&signal), "the answer is wrong");
    println!("{LENGTH} samples filtered correctly in {elapsed} cycles");
}

/// What the engine replaces.
fn serve(client: Process) {
    let (signal, _) = client.receive_vec::<i32>();
    client.send(&filtered(&signal));
}
