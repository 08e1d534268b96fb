//! The vector adder's kernel, by itself.

use std::sync::LazyLock;

use rankwire_hdl::engine::VectorAdder;
use rankwire_sim::verilated::Library;

use super::messages::{FIELDS, Message};
use crate::support::streams::{Bench, PACES};
use crate::support::{assert_clean, assert_same, library};

static ADDER: LazyLock<Library> = LazyLock::new(|| library(VectorAdder::new(2)));

fn bench(seed: u64) -> Bench {
    let mut bench = Bench::new(ADDER.instantiate_random(seed), "idle", seed);
    for k in 0..2 {
        bench.source(&format!("inputs_{k}"), FIELDS);
        bench.sink(&format!("outputs_{k}"), FIELDS);
    }
    bench
}

/// Gives the adder a round, and returns the sum to expect.
fn round(bench: &mut Bench, lengths: [usize; 2], declared: [bool; 2]) -> Message {
    let [a, b] = [0, 1].map(|k| {
        let message = Message {
            declared: declared[k],
            ..Message::random(&mut bench.rng, lengths[k])
        };
        message.give(&mut bench.sources[k]);
        message
    });
    a.plus(&b)
}

#[track_caller]
fn check(bench: &mut Bench, sums: &[Message]) {
    bench.drain();
    for sink in &mut bench.sinks {
        assert_eq!(Message::take_all(sink), sums);
    }
}

#[test]
fn elements_wrap_and_the_shorter_vector_is_extended_with_zeros() {
    let message = |bytes: &[u8], tag| Message {
        bytes: bytes.into(),
        tag,
        declared: true,
    };
    let mut bench = bench(1);
    message(&[0xff, 0xff, 0xff, 0xff, 0xff], 7).give(&mut bench.sources[0]);
    message(&[2, 0, 0, 0, 1, 1, 0, 0, 9, 8], 3).give(&mut bench.sources[1]);
    check(&mut bench, &[message(&[1, 0, 0, 0, 0, 2, 0, 0, 9, 8], 7)]);
}

#[test]
fn every_pair_of_lengths_is_summed_under_gaps_and_back_pressure() {
    let lengths = [0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 41];
    for (seed, pace) in (1..).zip(PACES) {
        let mut bench = bench(seed);
        bench.pace(pace);
        let mut sums = Vec::new();
        for declared in [[true, true], [true, false], [false, true], [false, false]] {
            for a in lengths {
                sums.extend(lengths.map(|b| round(&mut bench, [a, b], declared)));
            }
        }
        check(&mut bench, &sums);
    }
}

#[test]
fn it_sums_a_word_a_cycle_from_one_round_into_the_next() {
    let mut bench = bench(2);
    let rounds = [[400, 400], [0, 0], [4, 4], [3, 40], [40, 0], [4, 4]];
    let sums = rounds.map(|lengths| round(&mut bench, lengths, [true; 2]));
    check(&mut bench, &sums);
    assert_eq!(bench.sinks[0].bubbles(), 0);
    assert_eq!(bench.sinks[0].cycles[0], bench.sources[0].cycles[0] + 1);
}

#[test]
fn it_is_idle_while_it_waits_for_an_input_or_an_output() {
    let mut bench = bench(3);
    let sum = round(&mut bench, [40, 40], [true; 2]);
    bench.sources[1].pace = 0.0;
    bench.run_to_rest();
    assert!(bench.sinks[0].beats.is_empty());
    bench.sources[1].pace = 1.0;
    bench.sinks[1].pace = 0.0;
    bench.run_to_rest();
    assert_eq!(bench.sinks[0].beats.len(), 1);
    bench.sinks[1].pace = 1.0;
    check(&mut bench, &[sum]);
}

#[test]
fn reset_forgets_the_round() {
    let mut bench = bench(4);
    round(&mut bench, [4, 40], [true; 2]);
    for _ in 0..4 {
        bench.step();
    }
    bench.reset();
    let sum = round(&mut bench, [8, 8], [true; 2]);
    check(&mut bench, &[sum]);
}

#[test]
fn the_adder_is_clean_and_equals_its_source() {
    assert_clean(VectorAdder::new(1));
    assert_same(VectorAdder::new(2), 5, 1000);
}
