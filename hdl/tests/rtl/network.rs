//! The router, which is also the crossbar, and a grid's.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fastrand::Rng;
use rankwire_hdl::network::{Grid, GridRouter, MAX_PORTS, Router, Routing};
use rankwire_protocol::MAX_RANKS;
use rankwire_protocol::words::route;
use rankwire_sim::verilated::{Direction, Library};

use crate::support::streams::{Bench, PACES};
use crate::support::{assert_clean, assert_same_under, design, library};

const PORTS: usize = 5;
const CHANNELS: [&str; 2] = ["request", "reply"];

static FIVE_PORTS: LazyLock<Library> = LazyLock::new(|| library(Router::new(PORTS)));

type Packet = Vec<u32>;

/// A router's streams: those of channel 0 by port, then those of channel 1.
struct Network {
    bench: Bench,
    ports: usize,
    /// The port by which a packet for a rank should leave, if any.
    output: Box<dyn Fn(usize) -> Option<usize>>,
    /// What each sink should get from each source, in order.
    expected: BTreeMap<(usize, u32), Vec<Packet>>,
}

impl Network {
    fn new(library: &Library, ports: usize, seed: u64) -> Self {
        let mut bench = Bench::new(library.instantiate_random(seed), "at_rest", seed);
        for channel in CHANNELS {
            for port in 0..ports {
                bench.source(&format!("inputs_{port}_{channel}"), &["tdata", "tlast"]);
                bench.sink(&format!("outputs_{port}_{channel}"), &["tdata", "tlast"]);
            }
        }
        Self {
            bench,
            ports,
            output: Box::new(move |to| (to < ports).then_some(to)),
            expected: BTreeMap::new(),
        }
    }

    fn five_ports(seed: u64) -> Self {
        Self::new(&FIVE_PORTS, PORTS, seed)
    }

    fn send(&mut self, channel: usize, from: usize, to: usize, words: usize) {
        let mut packet: Packet = (0..words).map(|_| self.bench.rng.u32(..)).collect();
        packet[0] &= !(route::SOURCE.put(u32::MAX) | route::DESTINATION.put(u32::MAX));
        packet[0] |= route::SOURCE.put(from as u32) | route::DESTINATION.put(to as u32);
        let beat = |(k, &word): (usize, &u32)| vec![word.into(), (k + 1 == words).into()];
        let source = &mut self.bench.sources[channel * self.ports + from];
        source.beats.extend(packet.iter().enumerate().map(beat));
        if let Some(port) = (self.output)(to) {
            let pair = (channel * self.ports + port, from as u32);
            self.expected.entry(pair).or_default().push(packet);
        }
    }

    /// Short and long packets between random ports, and some for ranks that do not exist.
    fn send_random(&mut self, packets: usize) {
        for _ in 0..packets {
            let rng = &mut self.bench.rng;
            let (channel, from) = (rng.usize(..CHANNELS.len()), rng.usize(..self.ports));
            let to = match rng.u8(..10) {
                0 => rng.usize(self.ports..MAX_RANKS as usize),
                1 => self.ports + rng.usize(..4),
                _ => rng.usize(..self.ports),
            };
            let words = [1, 1, 1, 2, 2, 3, 5, 68][rng.usize(..8)];
            self.send(channel, from, to, words);
        }
    }

    fn received(&self, sink: usize) -> Vec<Packet> {
        let beats = Vec::from_iter(&self.bench.sinks[sink].beats);
        assert!(
            beats.last().is_none_or(|beat| beat[1] == 1),
            "a packet is unfinished"
        );
        let packets = beats.split_inclusive(|beat| beat[1] == 1);
        packets
            .map(|packet| packet.iter().map(|beat| beat[0] as u32).collect())
            .collect()
    }

    /// Drains it: each packet must have arrived whole and in order, and nothing else.
    #[track_caller]
    fn check(&mut self) {
        self.bench.drain();
        let mut arrived = BTreeMap::<_, Vec<_>>::new();
        for sink in 0..self.bench.sinks.len() {
            for packet in self.received(sink) {
                let from = route::SOURCE.get(packet[0]);
                arrived.entry((sink, from)).or_default().push(packet);
            }
        }
        assert_eq!(arrived, self.expected);
    }
}

#[test]
fn packets_arrive_whole_and_in_order_under_gaps_and_back_pressure() {
    for (seed, pace) in (1..).zip(PACES) {
        let mut network = Network::five_ports(seed);
        network.bench.pace(pace);
        network.send_random(1000);
        network.check();
    }
}

#[test]
fn a_grids_router_sends_each_packet_the_way_that_the_grid_says() {
    for grid in [Grid::ring(9), Grid::mesh(5, 3), Grid::torus(5, 6)] {
        assert_clean(GridRouter::new(grid));
        let (library, ranks) = (library(GridRouter::new(grid)), grid.routers() - 1);
        for (place, pace) in (0..grid.routers()).zip(PACES.into_iter().cycle()) {
            let mut network = Network::new(&library, grid.ports(place), place as u64);
            network.bench.set("ranks", ranks as u64);
            for dimension in 0..1 + usize::from(grid.size()[1] > 1) {
                let span = grid.span(place, dimension);
                let bounds = [span.lowest, span.first, span.last, span.highest];
                for (name, bound) in ["lowest", "first", "last", "highest"].iter().zip(bounds) {
                    network
                        .bench
                        .set(&format!("spans_{dimension}_{name}"), bound as u64);
                }
            }
            network.output = Box::new(move |to| (to < ranks).then(|| grid.output(place, to)));
            network.bench.pace(pace);
            for (to, channel) in (0..2 * ranks + 4).map(|k| (k / 2, k % 2)) {
                let from = network.bench.rng.usize(..grid.ports(place));
                network.send(channel, from, to, [1, 3, 68][to % 3]);
            }
            network.check();
        }
    }
}

#[test]
fn crossbars_of_other_sizes_deliver_too() {
    for ports in [1, 11, MAX_PORTS] {
        let mut network = Network::new(&library(Router::new(ports)), ports, 1);
        network.bench.pace((0.9, 0.7));
        network.send_random(100 * ports);
        network.check();
    }
}

#[test]
fn a_word_takes_two_cycles_between_any_two_ports() {
    for (from, to) in (0..PORTS * PORTS).map(|k| (k / PORTS, k % PORTS)) {
        let mut network = Network::five_ports(1);
        network.send(0, from, to, 1);
        network.check();
        let Bench { sources, sinks, .. } = &network.bench;
        assert_eq!(sinks[to].cycles[0] - sources[from].cycles[0], 2);
    }
}

#[test]
fn inputs_that_compete_take_turns_and_leave_no_bubble() {
    for words in [1, 2, 7] {
        let mut network = Network::five_ports(2);
        for from in (0..20).flat_map(|_| [0, 1, 3, 4]) {
            network.send(0, from, 3, words + from / 4);
        }
        network.check();
        assert_eq!(network.bench.sinks[3].bubbles(), 0);
        let packets = network.received(3);
        let order = packets.iter().map(|packet| route::SOURCE.get(packet[0]));
        assert_eq!(Vec::from_iter(order), [0, 1, 3, 4].repeat(20));
    }
}

#[test]
fn turns_stay_fair_under_back_pressure() {
    let mut network = Network::five_ports(3);
    network.bench.pace((1.0, 0.4));
    (0..100).for_each(|k| network.send(0, k % PORTS, 0, 1 + k % 3));
    network.check();
    for (k, packet) in network.received(0).iter().enumerate() {
        assert_eq!(route::SOURCE.get(packet[0]) as usize, k % PORTS);
    }
}

#[test]
fn every_port_moves_a_word_a_cycle_while_the_destinations_change() {
    let mut network = Network::five_ports(4);
    for round in 0..60 {
        for (channel, from) in (0..2 * PORTS).map(|k| (k / PORTS, k % PORTS)) {
            network.send(channel, from, (from + round) % PORTS, 1 + round / 20);
        }
    }
    network.check();
    for stream in network.bench.sources.iter().chain(&network.bench.sinks) {
        assert_eq!(stream.bubbles(), 0);
    }
}

#[test]
fn a_stalled_output_holds_up_neither_the_other_channel_nor_other_ports() {
    let mut network = Network::five_ports(5);
    network.bench.sinks[1].pace = 0.0;
    network.send(0, 0, 1, 30);
    network.send(1, 0, 1, 30);
    network.send(0, 2, 3, 30);
    for _ in 0..32 {
        network.bench.step();
    }
    let taken = [1, PORTS + 1, 3].map(|sink| network.bench.sinks[sink].beats.len());
    assert_eq!(taken, [0, 30, 30]);
    network.bench.sinks[1].pace = 1.0;
    network.check();
}

#[test]
fn reset_in_mid_packet_leaves_nothing_behind() {
    let mut network = Network::five_ports(6);
    network.bench.pace((0.8, 0.5));
    for cycles in 1..40 {
        network.send_random(60);
        for _ in 0..cycles {
            network.bench.step();
        }
        network.bench.reset();
        assert!(network.bench.model.is_high("at_rest"));
        network.expected.clear();
        network.send_random(20);
        network.check();
    }
}

#[test]
fn no_output_follows_an_input_within_the_cycle() {
    let mut model = FIVE_PORTS.instantiate_random(7);
    model.reset();
    let mut rng = Rng::with_seed(7);
    let ports = FIVE_PORTS.ports().iter();
    let (inputs, outputs): (Vec<_>, Vec<_>) = ports
        .filter(|port| port.name != "clk" && port.name != "rst")
        .partition(|port| port.direction == Direction::Input);
    for _ in 0..1000 {
        let before = Vec::from_iter(outputs.iter().map(|port| model.get(&port.name)));
        for port in &inputs {
            model.set(&port.name, rng.u64(..) & !0x3f8);
        }
        model.eval();
        assert!(outputs.iter().map(|port| model.get(&port.name)).eq(before));
        model.tick();
    }
}

#[test]
fn the_verilog_grows_with_the_ports_and_not_with_their_square() {
    let bytes = |ports| -> usize {
        let design = design(Router::new(ports));
        design
            .modules()
            .iter()
            .map(|module| module.text().len())
            .sum()
    };
    assert!(bytes(MAX_PORTS) < bytes(MAX_PORTS / 2) * 9 / 4);
}

#[test]
fn the_router_is_clean_and_equals_its_source() {
    assert_clean(Router::new(1));
    assert_clean(Router::new(PORTS));
    assert_clean(Router::new(11));
    assert_same_under(Router::new(PORTS), 8, 300, |router, rng| {
        for link in &mut router.inputs {
            link.request.tdata.next = u64::from(rng.u32(..) & !0x3f8).into();
        }
    });
}
