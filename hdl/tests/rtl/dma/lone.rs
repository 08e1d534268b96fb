//! A DMA by itself. The test plays its processor, its RAM and its MPE.

use std::collections::VecDeque;
use std::sync::LazyLock;

use fastrand::Rng;
use rankwire_hdl::dma::{Dma, DmaConfig};
use rankwire_protocol::codes::Outcome;
use rankwire_sim::verilated::{Library, Model};

use super::processor::{Bus, Processor};
use crate::support::library;
use crate::support::streams::Bench;

pub(super) const RANKS: usize = 5;
/// No power of two, so that a mask cannot pass for a comparison.
pub(super) const RAM_BYTES: u32 = 7 << 10;

/// The bench's sinks.
pub(super) const SEND_COMMANDS: usize = 0;
pub(super) const SEND_DATA: usize = 1;
pub(super) const RECEIVE_COMMANDS: usize = 2;
/// Its sources.
const SEND_STATUSES: usize = 0;
const RECEIVE_DATA: usize = 1;

pub(super) struct Lone {
    pub(super) bench: Bench,
    pub(super) ram: Vec<u8>,
    /// How likely each of the RAM's ports is to be ready.
    pub(super) ram_pace: f32,
    /// The address of each word read, and of each byte written.
    pub(super) reads: Vec<u32>,
    pub(super) writes: Vec<u32>,
    /// The answers to the reads of the last two cycles.
    answers: VecDeque<Option<u32>>,
    bus: Bus,
    rng: Rng,
}

impl Lone {
    pub(super) fn new(seed: u64) -> Self {
        static LIBRARY: LazyLock<Library> =
            LazyLock::new(|| library(Dma::new(&DmaConfig::default())));
        Self::of(&LIBRARY, seed)
    }

    /// Of default sizes, and with eight lanes and addresses no wider than its RAM needs.
    pub(super) fn both_shapes() -> [Self; 2] {
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
            let (lanes, memory) = (8, RAM_BYTES as usize);
            library(Dma::new(&DmaConfig { lanes, memory }))
        });
        [Self::new(1), Self::of(&LIBRARY, 2)]
    }

    /// A fresh DMA of each shape for each case.
    pub(super) fn each_shape_with<T: Copy>(
        cases: impl IntoIterator<Item = T>,
    ) -> impl Iterator<Item = (Self, T)> {
        cases
            .into_iter()
            .flat_map(|case| Self::both_shapes().map(|dma| (dma, case)))
    }

    fn of(library: &Library, seed: u64) -> Self {
        let mut model = library.instantiate_random(seed);
        model.set("ranks", RANKS as u64);
        model.set("memory_size", RAM_BYTES.into());
        let mut bench = Bench::new(model, "at_rest", seed);
        bench.sink("mpe_send_command", &["lane", "handle", "length", "key"]);
        bench.sink("mpe_send_data", &["tid", "tdata", "tkeep", "tlast"]);
        bench.sink("mpe_receive_command", &["lane", "operation", "capacity"]);
        bench.source("mpe_send_status", &["lane", "outcome"]);
        bench.source(
            "mpe_receive_data",
            &["tid", "tdata", "tkeep", "tlast", "outcome", "truncated"],
        );
        let mut rng = Rng::with_seed(seed);
        Self {
            bus: Bus::new(&bench.model, ""),
            bench,
            ram: (0..RAM_BYTES).map(|_| rng.u8(..)).collect(),
            ram_pace: 1.0,
            reads: Vec::new(),
            writes: Vec::new(),
            answers: [None; 2].into(),
            rng,
        }
    }

    pub(super) fn end_send(&mut self, lane: u64, outcome: Outcome) {
        let status = vec![lane, outcome.code().into()];
        self.bench.sources[SEND_STATUSES].beats.push_back(status);
    }

    pub(super) fn give(&mut self, lane: u64, data: u32, keep: u64, last: bool) {
        let received = Outcome::Received.code().into();
        let word = vec![lane, data.into(), keep, last.into(), received, 0];
        self.bench.sources[RECEIVE_DATA].beats.push_back(word);
    }

    /// Removes what a sink has taken.
    pub(super) fn taken(&mut self, sink: usize) -> Vec<Vec<u64>> {
        self.bench.sinks[sink].beats.drain(..).collect()
    }

    /// Raises an input for one cycle.
    pub(super) fn pulse(&mut self, port: &str, value: u64) {
        self.bench.set(port, value);
        self.tick();
        self.bench.set(port, 0);
    }

    /// Runs until the DMA has rested for so long that no random pace explains it.
    #[track_caller]
    pub(super) fn settle(&mut self) {
        let mut rested = 0;
        for _ in 0..20_000 {
            self.tick();
            rested = (rested + 1) * self.bench.model.get("at_rest");
            if rested == 60 {
                return;
            }
        }
        panic!("it never rests");
    }
}

impl Processor for Lone {
    fn bus(&mut self) -> (&mut Model, Bus) {
        // Tells the stream driver that an access may end the rest.
        self.bench.set("io_address", 0);
        (&mut self.bench.model, self.bus)
    }

    fn tick(&mut self) {
        let model = &mut self.bench.model;
        let answer = self.answers.pop_front().flatten();
        model.set_bit("source_read_data_valid", answer.is_some());
        model.set(
            "source_read_data",
            answer.unwrap_or(self.rng.u32(..)).into(),
        );

        let [reads, writes] = [0; 2].map(|_| self.rng.f32() < self.ram_pace);
        model.set_bit("source_read_ready", reads);
        model.set_bit("sink_write_ready", writes);
        let read = (reads && model.is_high("source_read_valid")).then(|| {
            let address = 4 * model.get("source_read_address") as usize;
            self.reads.push(address as u32);
            u32::from_le_bytes(self.ram[address..][..4].try_into().unwrap())
        });
        self.answers.push_back(read);
        if writes && model.is_high("sink_write_valid") {
            let address = 4 * model.get("sink_write_address") as usize;
            let bytes = model.get("sink_write_data").to_le_bytes();
            for k in (0..4).filter(|k| model.get("sink_write_strobe") >> k & 1 == 1) {
                self.ram[address + k] = bytes[k];
                self.writes.push((address + k) as u32);
            }
        }
        self.bench.step();
    }
}
