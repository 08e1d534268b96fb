//! The RAM of a DMA by itself: a tile's, or one behind a bus, which holds the DMA to its runs.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;
use rankwire_sim::verilated::Model;

/// The address of a word, the word, and its strobe.
type Write = (u32, u32, u64);

pub(super) struct Memory {
    pub(super) bytes: Vec<u8>,
    /// How likely each port is to be ready, and the oldest run of writes to land.
    pub(super) pace: f32,
    /// It wants whole runs, and writes land only some time after their run has ended.
    pub(super) behind_bus: bool,
    /// The words that start at these addresses fail.
    pub(super) faulty: Range<u32>,
    /// The address of each word read, and of each byte written.
    pub(super) reads: Vec<u32>,
    pub(super) writes: Vec<u32>,

    /// The words of the reads of the last two cycles, and whether they failed.
    answers: VecDeque<Option<(u32, bool)>>,
    /// The address and the count of the read that must come next.
    owed_read: Option<(u32, u64)>,
    refused_write: Option<Write>,
    open_run: Vec<Write>,
    ended_runs: VecDeque<Vec<Write>>,
    was_landed: bool,
    rng: Rng,
}

impl Memory {
    pub(super) fn new(size: u32, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            bytes: (0..size).map(|_| rng.u8(..)).collect(),
            pace: 1.0,
            behind_bus: false,
            faulty: 0..0,
            reads: Vec::new(),
            writes: Vec::new(),
            answers: [None; 2].into(),
            owed_read: None,
            refused_write: None,
            open_run: Vec::new(),
            ended_runs: VecDeque::new(),
            was_landed: true,
            rng,
        }
    }

    /// The bytes of these ranges, joined.
    pub(super) fn gather(&self, ranges: &[(u32, u32)]) -> Vec<u8> {
        let places = ranges.iter().flat_map(|&(at, size)| at..at + size);
        places.map(|at| self.bytes[at as usize]).collect()
    }

    pub(super) fn word(&self, address: u32) -> u32 {
        u32::from_le_bytes(self.gather(&[(address, 4)]).try_into().unwrap())
    }

    pub(super) fn has_landed(&self) -> bool {
        self.open_run.is_empty() && self.ended_runs.is_empty()
    }

    /// Plays its part in the next cycle, and says whether writes are landing.
    pub(super) fn step(&mut self, model: &mut Model) -> bool {
        let answer = self.answers.pop_front().flatten();
        let (word, error) = answer.unwrap_or((self.rng.u32(..), self.rng.bool()));
        model.set_bit("source_read_data_valid", answer.is_some());
        model.set("source_read_data", word.into());
        model.set_bit("source_read_error", error);
        model.set_bit("source_read_whole_runs", self.behind_bus);

        let [reads, writes, lands] = [0; 3].map(|_| self.rng.f32() < self.pace);
        let landed = self.has_landed();
        let run = (lands && self.rng.u8(..4) == 0).then(|| self.ended_runs.pop_front());
        let failures = run
            .into_iter()
            .flatten()
            .flatten()
            .filter(|&w| !self.land(w));
        model.set_bit("sink_write_error", failures.count() > 0);
        model.set_bit("sink_write_landed", landed);
        model.set_bit("source_read_ready", reads);
        model.set_bit("sink_write_ready", writes);
        model.eval();
        self.serve_read(model, reads);
        self.serve_write(model, writes);
        !(std::mem::replace(&mut self.was_landed, landed) && landed)
    }

    fn serve_read(&mut self, model: &Model, ready: bool) {
        let mut answer = None;
        if model.is_high("source_read_valid") {
            let address = 4 * model.get("source_read_address") as u32;
            let following = model.get("source_read_following");
            let owed = self.owed_read.take().filter(|_| self.behind_bus);
            assert!(following <= 64);
            assert!(owed.is_none_or(|owed| owed == (address, following)));
            self.owed_read = Some((address, following));
            if ready {
                self.owed_read = following.checked_sub(1).map(|left| (address + 4, left));
                self.reads.push(address);
                answer = Some((self.word(address), self.faulty.contains(&address)));
            }
        } else if self.behind_bus
            && model.is_high("at_rest")
            && !model.is_high("mpe_send_data_tvalid")
        {
            assert_eq!(self.owed_read, None, "a run of reads is unfinished");
        }
        self.answers.push_back(answer);
    }

    fn serve_write(&mut self, model: &Model, ready: bool) {
        let offered = model.is_high("sink_write_valid").then(|| {
            let address = 4 * model.get("sink_write_address") as u32;
            let data = model.get("sink_write_data") as u32;
            (address, data, model.get("sink_write_strobe"))
        });
        if let Some(refused) = self.refused_write.filter(|_| self.behind_bus) {
            assert_eq!(offered, Some(refused), "a write was taken back");
        }
        self.refused_write = offered.filter(|_| !ready);
        match offered.filter(|_| ready) {
            Some(write) if self.behind_bus => {
                assert!(self.open_run.last().is_none_or(|w| w.0 + 4 == write.0));
                self.open_run.push(write);
            }
            Some(write) => assert!(self.land(write)),
            None => {}
        }
        let ends = model.is_high("sink_write_last") && self.refused_write.is_none();
        if ends && !self.open_run.is_empty() {
            self.ended_runs
                .push_back(std::mem::take(&mut self.open_run));
        }
    }

    /// Says whether it could.
    fn land(&mut self, (address, data, strobe): Write) -> bool {
        let sound = !self.faulty.contains(&address);
        for k in (0..4).filter(|k| sound && strobe >> k & 1 == 1) {
            self.bytes[(address + k) as usize] = data.to_le_bytes()[k as usize];
            self.writes.push(address + k);
        }
        sound
    }
}
