//! One block with a model of its RAM and its processor, and a network of two.

use std::collections::VecDeque;
use std::sync::LazyLock;

use rankwire_hdl::rma::{Rma, RmaConfig};
use rankwire_protocol::VERSION;
use rankwire_protocol::codes::{Register, RmaAction, RmaKind, Verdict};
use rankwire_protocol::words::{region, rma_command, rma_status, route};
use rankwire_sim::verilated::Library;

use crate::support::library;
use crate::support::streams::{Bench, Stream};

pub(super) const RAM: u32 = 16 << 10;
pub(super) const REGIONS: u32 = 3;
pub(super) const READ: u32 = rma_command::READ.flag(true);
pub(super) const WRITE: u32 = rma_command::WRITE.flag(true);
/// The streams of a node: the link's channels, and then the same two on the MPE's side.
pub(super) const REQUEST: usize = 0;
pub(super) const REPLY: usize = 1;
pub(super) const MPE: usize = 2;

pub(super) fn block() -> Rma {
    let regions = REGIONS as usize;
    Rma::new(&RmaConfig { regions })
}

pub(super) const fn key(slot: u32, serial: u32) -> u32 {
    region::SLOT.put(slot) | region::SERIAL.put(serial)
}

pub(super) fn route(kind: RmaKind, source: u32, destination: u32, lane: u32) -> u32 {
    route::VERSION.put(VERSION)
        | route::KIND.put(kind.code())
        | route::LANE.put(lane)
        | route::SOURCE.put(source)
        | route::DESTINATION.put(destination)
}

/// A put or a get.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub(super) action: RmaAction,
    pub(super) peer: u32,
    pub(super) key: u32,
    pub(super) offset: u32,
    pub(super) address: u32,
    pub(super) size: u32,
}

pub(super) struct Node {
    pub(super) bench: Bench,
    pub(super) ram: Vec<u8>,
    /// How likely each of the RAM's ports is to be ready in a cycle.
    pub(super) ram_pace: f32,
    /// How many words the RAM has read and written.
    pub(super) touches: usize,
    pub(super) malformed: u64,
    reads: VecDeque<Option<u32>>,
}

impl Node {
    /// One of two ranks, whose RAM holds noise.
    pub(super) fn new(rank: u32, seed: u64) -> Self {
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| library(block()));
        let mut model = LIBRARY.instantiate_random(seed + 1);
        model.set("rank", rank.into());
        model.set("ranks", 2);
        model.set("memory_size", RAM.into());
        for port in [
            "io_read",
            "io_write",
            "dma_source_read_valid",
            "dma_sink_write_valid",
        ] {
            model.set(port, 0);
        }
        let mut bench = Bench::new(model, "at_rest", 2 * seed + u64::from(rank));
        for (source, sink) in [("link_in", "link_out"), ("from_mpe", "to_mpe")] {
            for channel in ["request", "reply"] {
                bench.source(&format!("{source}_{channel}"), &["tdata", "tlast"]);
                bench.sink(&format!("{sink}_{channel}"), &["tdata", "tlast"]);
            }
        }
        Self {
            ram: (0..RAM).map(|_| bench.rng.u8(..)).collect(),
            bench,
            ram_pace: 1.0,
            touches: 0,
            malformed: 0,
            reads: [None; 2].into(),
        }
    }

    pub(super) fn reset(&mut self) {
        self.bench.reset();
        self.reads = [None; 2].into();
    }

    pub(super) fn step(&mut self) {
        let Bench { model, rng, .. } = &mut self.bench;
        let [reads, writes] = [(); 2].map(|()| rng.f32() < self.ram_pace);
        model.set_bit("source_read_ready", reads);
        model.set_bit("sink_write_ready", writes);
        let answer = self.reads.pop_front().unwrap();
        model.set_bit("source_read_data_valid", answer.is_some());
        model.set("source_read_data", answer.unwrap_or(rng.u32(..)).into());
        model.eval();
        let word = |port| 4 * model.get(port) as usize;
        let read = (reads && model.is_high("source_read_valid")).then(|| {
            self.touches += 1;
            u32::from_le_bytes(
                *self.ram[word("source_read_address")..]
                    .first_chunk()
                    .unwrap(),
            )
        });
        self.reads.push_back(read);
        if writes && model.is_high("sink_write_valid") {
            self.touches += 1;
            for byte in (0..4).filter(|byte| model.get("sink_write_strobe") >> byte & 1 != 0) {
                self.ram[word("sink_write_address") + byte] =
                    (model.get("sink_write_data") >> (8 * byte)) as u8;
            }
        }
        self.malformed += model.get("malformed");
        self.bench.step();
    }

    pub(super) fn run(&mut self, cycles: usize) {
        (0..cycles).for_each(|_| self.step());
    }

    /// Runs until it rests, having taken all that it was fed.
    pub(super) fn settle(&mut self) {
        for _ in 0..100_000 {
            self.step();
            if self.bench.is_settled() {
                return assert!(self.bench.sources.iter().all(|it| it.beats.is_empty()));
            }
        }
        panic!("it never rests");
    }

    fn access(&mut self, strobe: &str, register: Register, value: u32) {
        self.bench.set("io_address", register.code().into());
        self.bench.set("io_write_data", value.into());
        self.bench.set(strobe, 1);
        self.step();
        self.bench.set(strobe, 0);
    }

    pub(super) fn write(&mut self, register: Register, value: u32) {
        self.access("io_write", register, value);
    }

    pub(super) fn read(&mut self, register: Register) -> u32 {
        self.access("io_read", register, 0);
        self.bench.model.get("io_read_data") as u32
    }

    fn command(&mut self, action: RmaAction, rest: u32, key: u32, address: u32, size: u32) {
        self.write(Register::RmaKey, key);
        self.write(Register::RmaAddress, address);
        self.write(Register::RmaSize, size);
        let action = rma_command::ACTION.put(action.code());
        self.write(Register::RmaCommand, action | rest);
    }

    pub(super) fn register(&mut self, key: u32, address: u32, size: u32, rights: u32) {
        self.command(RmaAction::Register, rights, key, address, size);
    }

    pub(super) fn withdraw(&mut self, key: u32) {
        self.command(RmaAction::Withdraw, 0, key, 0, 0);
    }

    pub(super) fn is_draining(&mut self) -> bool {
        rma_status::DRAINING.is_set(self.read(Register::RmaStatus))
    }

    pub(super) fn start(&mut self, it: Access) {
        self.write(Register::RmaOffset, it.offset);
        let peer = rma_command::PEER.put(it.peer);
        self.command(it.action, peer, it.key, it.address, it.size);
    }

    /// Every verdict that waits.
    pub(super) fn verdicts(&mut self) -> Vec<Verdict> {
        let next = || Verdict::from_code(self.read(Register::RmaVerdict)).unwrap();
        let all = std::iter::repeat_with(next);
        all.take_while(|&it| it != Verdict::None).collect()
    }

    pub(super) fn feed(&mut self, stream: usize, packet: &[u32]) {
        let words = packet.iter().enumerate();
        let beats = words.map(|(k, &word)| vec![word.into(), (k + 1 == packet.len()).into()]);
        self.bench.sources[stream].beats.extend(beats);
    }

    /// Removes the whole packets that have left by a stream.
    pub(super) fn packets(&mut self, stream: usize) -> Vec<Vec<u32>> {
        let Stream { beats, .. } = &mut self.bench.sinks[stream];
        let next = || {
            let last = beats.iter().position(|beat| beat[1] != 0)?;
            Some(beats.drain(..=last).map(|beat| beat[0] as u32).collect())
        };
        std::iter::from_fn(next).collect()
    }
}

/// Ranks 0 and 1.
pub(super) struct Pair(pub(super) [Node; 2]);

impl Pair {
    pub(super) fn new(seed: u64, pace: (f32, f32)) -> Self {
        Self([0, 1].map(|rank| {
            let mut node = Node::new(rank, seed);
            node.bench.pace(pace);
            node.ram_pace = [1.0, 0.5][seed as usize % 2];
            node
        }))
    }

    pub(super) fn rams(&self) -> [Vec<u8>; 2] {
        self.0.each_ref().map(|node| node.ram.clone())
    }

    /// Returns whether both rest, with nothing on its way.
    pub(super) fn step(&mut self) -> bool {
        self.0.iter_mut().for_each(Node::step);
        let mut rests = self.0.iter().all(|node| node.bench.is_settled());
        for (rank, channel) in [(0, REQUEST), (0, REPLY), (1, REQUEST), (1, REPLY)] {
            for packet in self.0[rank].packets(channel) {
                self.0[route::DESTINATION.get(packet[0]) as usize].feed(channel, &packet);
                rests = false;
            }
        }
        rests
    }

    pub(super) fn settle(&mut self) {
        assert!((0..200_000).any(|_| self.step()), "they never rest");
        assert!(self.0.iter().all(|node| node.malformed == 0));
    }

    /// Rank 0 does `access` alone.
    pub(super) fn perform(&mut self, access: Access) -> Verdict {
        self.0[0].start(access);
        self.settle();
        let [verdict] = self.0[0].verdicts()[..] else {
            panic!("{access:?} has not one verdict");
        };
        verdict
    }
}

/// Does to `rams` what `access` by `initiator` should, with its region at `base`.
pub(super) fn apply(rams: &mut [Vec<u8>; 2], initiator: usize, base: u32, access: Access) {
    let near = (initiator, access.address as usize);
    let far = (access.peer as usize, (base + access.offset) as usize);
    let (from, to) = match access.action {
        RmaAction::Put => (near, far),
        _ => (far, near),
    };
    let bytes = rams[from.0][from.1..][..access.size as usize].to_vec();
    rams[to.0][to.1..][..bytes.len()].copy_from_slice(&bytes);
}
