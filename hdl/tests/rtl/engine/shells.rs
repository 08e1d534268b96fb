//! Shells and adder tiles, with their MPEs, across a crossbar.

use rankwire_hdl::engine::{MAX_KERNEL_PORTS, Shell, ShellConfig, ShellPair};
use rankwire_hdl::mpe::MpeConfig;

use super::messages::{FIELDS, Message};
use super::system::{ADDER, NOBODY, STORE_BYTES, STORING_ADDER, System};
use crate::support::streams::{Bench, PACES};
use crate::support::{assert_clean, model};

/// Around the ends of a word, an input's queue, a packet and a lane.
const LENGTHS: [usize; 16] = [
    0, 1, 4, 7, 48, 64, 68, 255, 256, 257, 260, 512, 513, 768, 0, 1501,
];

/// More than an MPE and a shell hold of one message.
const LONG: usize = 2000;

#[test]
fn a_word_passes_between_kernels_in_sixteen_cycles() {
    let mut bench = Bench::new(model(ShellPair::new(&MpeConfig::default())), "at_rest", 1);
    for rank in 0..2 {
        bench.source(&format!("from_kernel_{rank}"), FIELDS);
        bench.sink(&format!("to_kernel_{}", 1 - rank), FIELDS);
    }
    for k in [0, 1, 0] {
        bench.run_to_rest();
        let message = Message::random(&mut bench.rng, 4);
        message.give(&mut bench.sources[k]);
        let offered = bench.model.cycles();
        bench.drain();
        assert_eq!(Message::take_all(&mut bench.sinks[k]), [message]);
        let latency = bench.sinks[k].cycles.last().unwrap() - offered;
        assert!(latency <= 16, "it took {latency} cycles");
    }
}

#[test]
fn messages_keep_their_ports_and_order_under_gaps_and_back_pressure() {
    for (seed, pace) in (1..).zip(PACES) {
        let mut system = System::new(seed, [[1, 1], [0, 0]], [[1, 1], [0, 0]]);
        system.bench.pace(pace);
        let mut sent = [(); 4].map(|()| Vec::new());
        for (k, sent) in sent.iter_mut().enumerate() {
            let mut lengths = LENGTHS.repeat(2);
            system.bench.rng.shuffle(&mut lengths);
            for bytes in lengths {
                let declared = system.bench.rng.bool();
                sent.push(system.send_as(k / 2, k % 2, bytes, declared));
            }
        }
        system.finish();
        for (k, sent) in sent.iter().enumerate() {
            let received = system.received(1 - k / 2, k % 2);
            // The MPE declares the length of a message that it holds whole.
            let content = |m: &Message| (m.tag, m.bytes.clone());
            assert!(received.iter().map(content).eq(sent.iter().map(content)));
        }
    }
}

#[test]
fn two_inputs_with_one_peer_get_its_messages_in_turn() {
    let mut system = System::new(1, [[NOBODY; 2], [0, 0]], [[1, NOBODY], [NOBODY; 2]]);
    system.sink(1, 0).pace = 0.1;
    let sent = LENGTHS.map(|bytes| system.send(0, 0, bytes));
    system.finish();
    for port in 0..2 {
        assert!(
            system
                .received(1, port)
                .iter()
                .eq(sent[port..].iter().step_by(2))
        );
    }
}

#[test]
fn two_outputs_with_one_peer_send_their_messages_in_turn() {
    let mut system = System::new(2, [[NOBODY; 2], [0, NOBODY]], [[1, 1], [NOBODY; 2]]);
    system.source(0, 0).pace = 0.1;
    let sent = Vec::from_iter((0..LENGTHS.len()).map(|k| system.send(0, k % 2, LENGTHS[k])));
    system.finish();
    assert_eq!(system.received(1, 0), sent);
}

#[test]
fn a_stream_that_stalls_at_either_end_delays_only_itself() {
    for (stalled, at_source) in [(0, true), (0, false), (1, true), (1, false)] {
        let mut system = System::new(3, [[NOBODY; 2], [0, 0]], [[1, 1], [NOBODY; 2]]);
        let sent = [0, 1].map(|port| system.send(0, port, 3 * LONG));
        for _ in 0..300 {
            system.bench.step();
        }
        match at_source {
            true => system.source(0, stalled).pace = 0.0,
            false => system.sink(1, stalled).pace = 0.0,
        }
        system.bench.run_to_rest();
        assert_eq!(system.received(1, 1 - stalled), [sent[1 - stalled].clone()]);
        assert!(system.sink(1, stalled).beats.len() < LONG / 4);

        system.bench.pace((1.0, 1.0));
        system.finish();
        assert_eq!(system.received(1, stalled), [sent[stalled].clone()]);
    }
}

#[test]
fn a_peer_that_does_not_exist_sends_nothing_and_its_messages_are_dropped() {
    let mut system = System::new(4, [[NOBODY; 2], [NOBODY, 0]], [[NOBODY, 1], [NOBODY; 2]]);
    for bytes in [0, 4, LONG] {
        system.send(0, 0, bytes);
    }
    let message = system.send(0, 1, LONG);
    system.finish();
    assert_eq!(system.received(1, 0), []);
    assert_eq!(system.received(1, 1), [message]);
}

#[test]
fn the_adders_sum_unequal_and_empty_vectors_round_after_round() {
    for (adder, (seed, pace)) in [ADDER, STORING_ADDER]
        .repeat(2)
        .into_iter()
        .zip((1..).zip(PACES))
    {
        let mut system = System::around(adder, seed, [0, 1], [0, 1]);
        system.bench.pace(pace);
        let mut sums = Vec::new();
        for a in LENGTHS
            .into_iter()
            .chain([STORE_BYTES, STORE_BYTES + 1, 3 * STORE_BYTES])
        {
            let other = LENGTHS[system.bench.rng.usize(..LENGTHS.len())];
            for lengths in [[a, a], [a, other], [other, a]] {
                let [a, b] = [0, 1].map(|rank| system.send(rank, 0, lengths[rank]));
                sums.push(a.plus(&b));
            }
        }
        system.finish();
        assert_eq!(system.received(0, 0), sums);
        assert_eq!(system.received(1, 0), sums);
    }
}

#[test]
fn the_sum_of_a_vector_of_unknown_length_declares_none() {
    let mut system = System::around(ADDER, 5, [0, 1], [0, 1]);
    let a = system.send(0, 0, 300);
    let b = system.send_as(1, 0, LONG, false);
    system.finish();
    assert_eq!(system.received(0, 0), [a.plus(&b)]);
}

#[test]
fn one_rank_can_give_both_vectors_and_get_both_sums() {
    let mut system = System::around(ADDER, 6, [0, 0], [0, 0]);
    let sums =
        [LONG, 0, 5, LONG].map(|bytes| system.send(0, 0, bytes).plus(&system.send(0, 1, bytes)));
    system.finish();
    assert_eq!(system.received(0, 0), sums);
    assert_eq!(system.received(0, 1), sums);
}

#[test]
fn only_a_store_lets_clients_finish_long_sends_before_they_receive() {
    for adder in [ADDER, STORING_ADDER] {
        let mut system = System::around(adder, 7, [0, 1], [0, 1]);
        system.bench.pace((1.0, 0.0));
        let sum = system
            .send(0, 0, STORE_BYTES)
            .plus(&system.send(1, 0, STORE_BYTES));
        system.bench.run_to_rest();
        for rank in 0..2 {
            assert_eq!(
                system.port("waiting_to_send", rank) == 0,
                adder == STORING_ADDER
            );
        }
        assert_eq!(system.port("waiting_to_send", adder), 0b11);
        assert_eq!(system.port("busy", adder), 1);

        system.sink(1, 0).pace = 1.0;
        system.bench.run_to_rest();
        let whole = system.sink(1, 0).beats.len() == STORE_BYTES / 4;
        assert_eq!(whole, adder == STORING_ADDER);

        system.bench.pace((1.0, 1.0));
        system.finish();
        assert_eq!(
            [0, 1].map(|rank| system.received(rank, 0)),
            [[sum.clone()], [sum]]
        );
    }
}

#[test]
fn an_adder_at_rest_says_which_vector_it_lacks() {
    for adder in [ADDER, STORING_ADDER] {
        let mut system = System::around(adder, 8, [0, 1], [0, 1]);
        let state = |system: &mut System| {
            system.bench.run_to_rest();
            ["waiting_to_receive", "waiting_to_send", "busy"].map(|name| system.port(name, adder))
        };
        assert_eq!(state(&mut system), [0b11, 0, 0]);
        system.send(1, 0, LONG);
        assert_eq!(state(&mut system), [0b01, 0, 1]);
        system.send(0, 0, 4);
        assert_eq!(state(&mut system), [0b11, 0, 0]);
    }
}

#[test]
fn the_adder_keeps_its_link_busy() {
    const WORDS: usize = 16_384;
    for outputs in [[0, NOBODY], [0, 1]] {
        let mut system = System::around(ADDER, 9, [0, 1], outputs);
        system.bench.run_to_rest();
        let sum = system
            .send(0, 0, 4 * WORDS)
            .plus(&system.send(1, 0, 4 * WORDS));
        let start = system.bench.model.cycles();
        system.finish();
        let cycles = system.sink(0, 0).cycles.last().unwrap() - start;
        assert_eq!(system.received(0, 0), [sum]);
        let ratio = cycles as f64 / (2 * WORDS) as f64;
        assert!(ratio <= 1.10, "the ratio is {ratio}");
    }
}

#[test]
fn reset_in_mid_round_leaves_nothing_behind() {
    for adder in [ADDER, STORING_ADDER] {
        let mut system = System::around(adder, 10, [0, 1], [0, 1]);
        for cycles in (10..1500).step_by(149) {
            system.send(0, 0, LONG);
            system.send(1, 0, 100);
            for _ in 0..cycles {
                system.bench.step();
            }
            system.bench.reset();
            let sum = system.send(0, 0, 300).plus(&system.send(1, 0, 8));
            system.finish();
            assert_eq!(
                [0, 1].map(|rank| system.received(rank, 0)),
                [[sum.clone()], [sum]]
            );
        }
    }
}

#[test]
fn shells_of_the_extreme_shapes_are_clean() {
    let most = MAX_KERNEL_PORTS;
    for (inputs, outputs, store) in [(0, most, None), (most, 0, Some(4))] {
        let mpe = MpeConfig::default();
        assert_clean(Shell::new(&ShellConfig {
            inputs,
            outputs,
            store,
            mpe,
        }));
    }
}
