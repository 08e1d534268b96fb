//! Two bridges and a bad cable. `tests/system/devices` has them with pins, clocks and firmware.

use std::collections::VecDeque;

use fastrand::Rng;
use rankwire_hdl::bridge::{Bridge, BridgeConfig, Deserialiser, Serialiser};
use rankwire_protocol::codes::Phase;
use rankwire_protocol::words::frame;

use crate::support::streams::{Beat, Bench, PACES};
use crate::support::{assert_clean, assert_same, library};

const CONFIG: BridgeConfig = BridgeConfig {
    latency: 6,
    width: 32,
    rma: false,
};
const FIELDS: [&str; 2] = ["tdata", "tlast"];
/// After a bench's two channels.
const SENT: usize = 2;

struct Pair {
    ends: [Bench; 2],
    /// From each end.
    cables: [VecDeque<Option<Beat>>; 2],
    /// What each end's sinks should get.
    expected: [[Vec<Beat>; 2]; 2],
    rng: Rng,
    /// How likely a cable is to do something wrong in a cycle.
    noise: f32,
    cut: [bool; 2],
}

impl Pair {
    fn new(config: BridgeConfig, seed: u64) -> Self {
        let library = library(Bridge::new(&config));
        let end = |seed| {
            let mut bench = Bench::new(library.instantiate_random(seed), "at_rest", seed);
            for channel in ["request", "reply"] {
                bench.source(&format!("link_in_{channel}"), &FIELDS);
                bench.sink(&format!("link_out_{channel}"), &FIELDS);
            }
            bench.sink("sent", &FIELDS);
            bench
        };
        Self {
            ends: [2 * seed, 2 * seed + 1].map(end),
            cables: [(); 2].map(|()| vec![None; config.latency - 1].into()),
            expected: Default::default(),
            rng: Rng::with_seed(seed),
            noise: 0.0,
            cut: [false; 2],
        }
    }

    fn send(&mut self, from: usize, channel: usize, words: usize) {
        let beats = (1..=words).map(|k| vec![self.rng.u32(..).into(), (k == words).into()]);
        let beats: Vec<Beat> = beats.collect();
        self.ends[from].sources[channel].beats.extend(beats.clone());
        self.expected[1 - from][channel].extend(beats);
    }

    fn send_random(&mut self, packets: usize, longest: usize) {
        for _ in 0..packets {
            let (from, channel) = (self.rng.usize(..2), self.rng.usize(..2));
            let words = [1, 1, 2, 5, 33, longest][self.rng.usize(..6)];
            self.send(from, channel, words);
        }
    }

    fn step(&mut self) {
        for (end, cable) in self.ends.iter_mut().zip(&mut self.cables) {
            end.step();
            cable.push_back(end.sinks[SENT].beats.pop_front());
        }
        for from in 0..2 {
            let mut beat = self.cables[from].pop_front().flatten();
            if self.rng.f32() < self.noise {
                match (self.rng.u8(..4), &mut beat) {
                    (0, Some(beat)) => beat[0] ^= 1 << self.rng.u8(..32),
                    (1, Some(beat)) => beat[1] ^= 1,
                    (2, _) => beat = Some(vec![0, self.rng.u64(..2)]),
                    _ => beat = None,
                }
            }
            let (end, beat) = (&mut self.ends[1 - from], beat.filter(|_| !self.cut[from]));
            // An offer ends the rest a cycle later, since no path may cross the bridge.
            let is_offered = end.sources.iter().any(|source| !source.beats.is_empty());
            if beat.is_some() || is_offered || end.model.is_high("received_tvalid") {
                end.set("received_tvalid", beat.is_some().into());
            }
            for (field, value) in FIELDS.iter().zip(beat.unwrap_or_default()) {
                end.set(&format!("received_{field}"), value);
            }
        }
    }

    fn run(&mut self, cycles: usize) {
        (0..cycles).for_each(|_| self.step());
    }

    fn dead(&self) -> [bool; 2] {
        self.ends.each_ref().map(|end| end.model.is_high("dead"))
    }

    /// Every word must arrive once and in order, and both ends must then rest.
    #[track_caller]
    fn check(&mut self) {
        let counts = |pair: &Self| {
            let sinks = pair.ends.iter().flat_map(|end| &end.sinks[..SENT]);
            sinks.map(|sink| sink.beats.len()).sum::<usize>()
        };
        let words: usize = self.expected.as_flattened().iter().map(Vec::len).sum();
        let arrived = (0..3_000_000).any(|_| {
            self.step();
            counts(self) >= words
        });
        assert!(arrived, "{} of {words} words arrived", counts(self));
        self.noise = 0.0;
        self.run(20_000);
        for (end, expected) in self.ends.iter().zip(&self.expected) {
            assert!(end.is_settled() && !end.model.is_high("dead"));
            for (sink, expected) in end.sinks.iter().zip(expected) {
                assert!(sink.beats == *expected);
            }
        }
    }
}

#[test]
fn its_blocks_are_clean_and_do_in_verilog_what_they_do_in_rust() {
    let largest = BridgeConfig {
        latency: *BridgeConfig::LATENCY.end(),
        width: 32,
        rma: true,
    };
    for config in [
        largest,
        BridgeConfig {
            width: 1,
            ..largest
        },
    ] {
        assert_clean(Bridge::new(&config));
        assert_clean(Serialiser::new(config.width));
        assert_clean(Deserialiser::new(config.width));
    }
    assert_same(Deserialiser::new(4), 1, 300);
}

#[test]
fn packets_arrive_once_and_in_order_whatever_the_cable_does() {
    for (seed, (offer, accept)) in (1..).zip(PACES) {
        for noise in [0.0, 0.001, 0.01] {
            let mut pair = Pair::new(CONFIG, seed);
            for end in &mut pair.ends {
                end.pace((offer, accept));
                end.sinks[SENT].pace = 1.0;
            }
            pair.noise = noise;
            pair.send_random(400, CONFIG.longest_packet());
            pair.check();
        }
    }
}

#[test]
fn the_longest_cable_is_kept_full_both_ways_and_survives_noise() {
    let config = BridgeConfig {
        latency: *BridgeConfig::LATENCY.end(),
        rma: true,
        ..CONFIG
    };
    let mut pair = Pair::new(config, 1);
    (0..200).for_each(|k| pair.send(k % 2, 0, config.longest_packet()));
    pair.check();
    for end in &pair.ends {
        // A frame has two more words, and every 256th cycle is empty.
        assert!(end.sinks[0].bubbles() <= 100 * 2 + 100 * 262 / 255);
    }
    pair.noise = 0.0002;
    pair.send_random(300, config.longest_packet());
    pair.check();
}

#[test]
fn a_stalled_channel_holds_up_only_itself_and_lost_credit_is_asked_for() {
    let mut pair = Pair::new(CONFIG, 1);
    pair.ends[1].sinks[0].pace = 0.0;
    (0..40).for_each(|k| pair.send(0, k % 2, 60));
    pair.run(70 * CONFIG.timeout());
    assert!(pair.ends[1].sinks[1].beats == pair.expected[1][1]);
    assert_eq!(pair.dead(), [false; 2]);

    pair.cut = [false, true];
    pair.ends[1].sinks[0].pace = 1.0;
    pair.run(1000);
    pair.cut = [false; 2];
    pair.check();
}

#[test]
fn a_link_is_dead_while_either_direction_is_cut() {
    for (cut, started) in [([true; 2], 0), ([true, false], 100), ([false, true], 100)] {
        let mut pair = Pair::new(CONFIG, 1);
        pair.run(started);
        pair.cut = cut;
        pair.send(0, 0, 9);
        pair.run(62 * CONFIG.timeout());
        assert_eq!(pair.dead(), [false; 2]);
        pair.run(3 * CONFIG.timeout());
        assert!(pair.dead()[0]);
        pair.cut = [false; 2];
        pair.check();
    }
}

#[test]
fn an_end_that_is_reset_alone_is_never_trusted_again() {
    let mut pair = Pair::new(CONFIG, 1);
    pair.send_random(20, 68);
    pair.check();
    pair.ends[1].reset();
    pair.send_random(20, 68);
    let before = pair.ends[0].sinks[0].beats.len();
    pair.run(65 * CONFIG.timeout());
    assert_eq!(pair.dead(), [true; 2]);
    assert_eq!(pair.ends[0].sinks[0].beats.len(), before);
    assert!(pair.ends[1].sinks[0].beats.is_empty());
}

#[test]
fn a_frame_is_a_header_a_packet_and_zlibs_crc() {
    let mut pair = Pair::new(CONFIG, 1);
    pair.run(100);
    let end = &mut pair.ends[0];
    end.sources[1].beats.extend([vec![0x6000_0001, 1]]);
    for _ in 0..20 {
        end.set("received_tvalid", 0);
        end.step();
    }
    let header = frame::PHASE.put(Phase::Joined.code()) | frame::CHANNEL.put(1);
    let crc = crc32fast::hash([header, 0x6000_0001].map(u32::to_le_bytes).as_flattened());
    let words = [(header, 0), (0x6000_0001, 0), (crc, 1)];
    let beats = words.map(|(word, last)| vec![u64::from(word), last]);
    assert_eq!(end.sinks[SENT].beats, beats);
}
