//! A DMA by itself. The test plays its processor, its RAM and its MPE.

use std::sync::LazyLock;

use rankwire_hdl::dma::{Dma, DmaConfig};
use rankwire_protocol::codes::Outcome;
use rankwire_sim::verilated::{Library, Model};

use super::memory::Memory;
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
    pub(super) ram: Memory,
    bus: Bus,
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

        Self {
            bus: Bus::new(&bench.model, ""),
            bench,
            ram: Memory::new(RAM_BYTES, seed),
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

    pub(super) fn pause_receive(&mut self, lane: u64) {
        let word = vec![lane, 0, 0, 1, Outcome::Paused.code().into(), 0];
        self.bench.sources[RECEIVE_DATA].beats.push_back(word);
    }

    /// Gives a whole message.
    pub(super) fn give_bytes(&mut self, lane: u64, message: &[u8]) {
        for (k, bytes) in message.chunks(4).enumerate() {
            let word = bytes
                .iter()
                .rfold(0, |word, &byte| word << 8 | u32::from(byte));
            self.give(
                lane,
                word,
                (1 << bytes.len()) - 1,
                4 * k + 4 >= message.len(),
            );
        }
    }

    /// Drains the one send in progress to its last word, ends it as `Sent`, and gives its bytes.
    #[track_caller]
    pub(super) fn finish_send(&mut self) -> Vec<u8> {
        self.settle();
        let (lane, mut bytes) = (self.taken(SEND_COMMANDS)[0][0], Vec::new());
        for _ in 0..100 {
            let words = self.taken(SEND_DATA);
            for (k, word) in words.iter().enumerate() {
                bytes.extend(&word[1].to_le_bytes()[..word[2].trailing_ones() as usize]);
                if word[3] == 1 {
                    assert_eq!(k + 1, words.len(), "words follow the last");
                    self.end_send(lane, Outcome::Sent);
                    return bytes;
                }
                assert_eq!(word[2], 15, "a partial word is not the last");
            }
            self.pulse("mpe_send_drained", 1 << lane);
            self.settle();
        }
        panic!("the send has no last word");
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
            rested =
                (rested + 1) * self.bench.model.get("at_rest") * u64::from(self.ram.has_landed());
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
        if self.ram.step(&mut self.bench.model) {
            // Tells the stream driver that the RAM may end the rest.
            self.bench
                .set("console_ready", self.bench.model.get("console_ready"));
        }
        self.bench.step();
    }

    fn store(&mut self, address: u32, bytes: &[u8]) {
        self.ram.bytes[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}
