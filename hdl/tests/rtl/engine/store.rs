//! The store, by itself.

use std::sync::LazyLock;

use rankwire_hdl::engine::{MAX_STORE_BYTES, Store};
use rankwire_sim::verilated::Library;

use super::messages::{FIELDS, Message};
use crate::support::streams::{Bench, PACES};
use crate::support::{assert_clean, assert_same, library};

const BYTES: usize = 64;

static STORE: LazyLock<Library> = LazyLock::new(|| library(Store::new(BYTES)));

fn bench(seed: u64) -> Bench {
    let mut bench = Bench::new(STORE.instantiate_random(seed), "at_rest", seed);
    bench.source("arriving", FIELDS);
    bench.sink("leaving", FIELDS);
    bench
}

fn give(bench: &mut Bench, bytes: usize, declared: bool) -> Message {
    let message = Message {
        declared,
        ..Message::random(&mut bench.rng, bytes)
    };
    message.give(&mut bench.sources[0]);
    message
}

#[test]
fn messages_smaller_and_larger_than_the_store_pass_unchanged() {
    for (seed, pace) in (1..).zip(PACES) {
        let mut bench = bench(seed);
        bench.pace(pace);
        let mut messages = Vec::new();
        for bytes in (0..3 * BYTES).chain([1000, 0, 0]) {
            messages.extend([true, false].map(|declared| give(&mut bench, bytes, declared)));
        }
        bench.drain();
        assert_eq!(Message::take_all(&mut bench.sinks[0]), messages);
        assert!(!bench.model.is_high("busy"));
    }
}

#[test]
fn a_message_that_fits_enters_whole_while_nothing_leaves() {
    for declared in [true, false] {
        let mut bench = bench(1);
        bench.pace((1.0, 0.0));
        let message = give(&mut bench, BYTES, declared);
        bench.drain();
        assert!(bench.model.is_high("busy"));
        bench.pace((1.0, 1.0));
        bench.drain();
        assert_eq!(Message::take_all(&mut bench.sinks[0]), [message]);
    }
}

#[test]
fn nothing_leaves_before_the_message_is_whole_and_then_a_word_a_cycle() {
    let mut bench = bench(2);
    give(&mut bench, BYTES, true);
    bench.drain();
    let (source, sink) = (&bench.sources[0], &bench.sinks[0]);
    assert_eq!(sink.cycles[0], source.cycles[BYTES / 4 - 1] + 2);
    assert_eq!((source.bubbles(), sink.bubbles()), (0, 0));
}

#[test]
fn a_larger_message_streams_a_word_a_cycle() {
    let mut bench = bench(3);
    give(&mut bench, 10 * BYTES, true);
    bench.drain();
    assert_eq!(bench.sinks[0].cycles.len(), 10 * BYTES / 4);
    assert_eq!(bench.sinks[0].bubbles(), 0);
}

#[test]
fn the_length_and_tag_are_those_of_the_first_word() {
    let mut bench = bench(4);
    let message = give(&mut bench, 12, true);
    for beat in bench.sources[0].beats.iter_mut().skip(1) {
        beat[3..].fill(1);
    }
    bench.drain();
    assert_eq!(Message::take_all(&mut bench.sinks[0]), [message]);
}

#[test]
fn the_store_is_clean_and_equals_its_source() {
    assert_clean(Store::new(MAX_STORE_BYTES));
    assert_same(Store::new(BYTES), 5, 1000);
}
