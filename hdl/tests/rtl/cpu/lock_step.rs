//! Random programs, instruction by instruction beside the oracle, amid DMA traffic and interrupts.

use std::collections::VecDeque;

use fastrand::Rng;
use rankwire_protocol::machine::Cause;

use super::computer::{Computer, Cycle, RAM_BYTES, Retired, Write};
use super::programs::{self, HANDLER, SHARED};
use super::reference::{Reference, disassemble};

/// From the interrupt line to the retirement of the handler's first instruction.
const INTERRUPT_LATENCY: usize = 5;

struct LockStep {
    seed: u64,
    computer: Computer,
    reference: Reference,
    rng: Rng,
    trace: Vec<Cycle>,
    /// What the DMA's reads of the last two cycles must give.
    answers: VecDeque<Option<u32>>,
}

impl LockStep {
    fn on_host(seed: u64) -> Self {
        Self::new(seed, |program| Computer::on_host(program, RAM_BYTES, seed))
    }

    fn new(seed: u64, computer: impl FnOnce(&[u32]) -> Computer) -> Self {
        let program = programs::random(seed);
        let mut computer = computer(&program);
        // The lower half of the time will wrap.
        computer.time = (seed << 32) + u64::from(u32::MAX - 1000);
        Self {
            seed,
            computer,
            reference: Reference::new(program),
            rng: Rng::with_seed(seed),
            trace: Vec::new(),
            answers: [None; 2].into(),
        }
    }

    fn run(&mut self, cycles: usize) {
        for _ in 0..cycles {
            self.disturb();
            let cycle = self.computer.step();
            self.check_processor(&cycle);
            self.check_dma(&cycle);
            self.trace.push(cycle);
        }
    }

    /// Each seed has its own amount of traffic, from none to a word a cycle each way.
    fn disturb(&mut self) {
        let Self { computer, rng, .. } = self;
        let odds = [0.0, 0.1, 0.5, 1.0][self.seed as usize % 4];
        let words = SHARED.start / 4..SHARED.end / 4;
        if computer.read.is_none() && rng.f32() < odds {
            computer.read = Some(rng.u32(words.clone()));
        }
        if computer.write.is_none() && rng.f32() < odds {
            computer.write = Some(Write {
                word: rng.u32(words),
                data: rng.u32(..),
                strobe: rng.u32(..16),
            });
        }
        computer.interrupt ^= rng.u32(..if computer.interrupt { 5 } else { 100 }) == 0;
    }

    fn check_processor(&mut self, cycle: &Cycle) {
        if let Some(retired) = cycle.retired {
            self.check_interrupt(retired);
            let expected = self.reference.retire(self.trace.last().unwrap());
            let word = self.reference.bus.ram.mem[expected.pc as usize / 4];
            assert!(
                retired == expected,
                "seed {}, cycle {}: {word:08x} ({:?}) should give {expected:x?}, not {retired:x?}",
                self.seed,
                self.trace.len(),
                disassemble(word),
            );
        }
        // An access to a register belongs to the instruction that retires in the next cycle.
        assert_eq!(self.reference.bus.io, [], "seed {}", self.seed);
        self.reference.bus.io.extend(cycle.io);
    }

    /// The hardware chooses where an interrupt falls, within these bounds.
    fn check_interrupt(&mut self, retired: Retired) {
        let mut line = self.trace.iter().rev().map(|cycle| cycle.interrupt);
        let enabled = self.reference.takes_interrupts();
        if retired.pc == HANDLER && retired.value == Cause::ExternalInterrupt.mcause() {
            let raised = line.nth(INTERRUPT_LATENCY - 1).unwrap();
            assert!(enabled && raised, "seed {}: a stray interrupt", self.seed);
            self.reference.trap(Cause::ExternalInterrupt, 0);
        } else if retired.pc != HANDLER {
            let raised = line.nth(1).unwrap();
            assert!(!(enabled && raised), "seed {}: no interrupt", self.seed);
        }
    }

    /// Follows `check_processor`, which brings the oracle's RAM up to the start of the cycle.
    fn check_dma(&mut self, cycle: &Cycle) {
        let bus = &mut self.reference.bus;
        let answer = cycle.read.map(|word| bus.ram.mem[word as usize]);
        self.answers.push_back(answer);
        assert_eq!(Some(cycle.answer), self.answers.pop_front());
        if let Some(write) = cycle.written {
            bus.write(write);
        }
    }

    /// One cycle of reset, in which the DMA still tries to write.
    fn reset(&mut self) {
        self.computer.model.set("rst", 1);
        self.disturb();
        let cycle = self.computer.step();
        self.computer.model.set("rst", 0);
        self.check_processor(&cycle);
        self.reference = Reference::new(std::mem::take(&mut self.reference.bus.ram.mem));
        self.answers = [None; 2].into();
    }

    fn assert_same_ram(&mut self) {
        // A store is in the RAM a cycle before it retires.
        self.reset();
        for (address, &word) in (0..).step_by(4).zip(&self.reference.bus.ram.mem) {
            assert_eq!(self.computer.word_at(address), word, "at {address:#x}");
        }
    }

    fn instructions(&self) -> usize {
        self.trace.iter().filter_map(|cycle| cycle.retired).count()
    }
}

#[test]
fn random_programs_retire_and_trap_as_the_oracle_does() {
    let mut traps = Vec::new();
    for seed in 0..32 {
        let mut bench = LockStep::on_host(seed);
        bench.run(6000);
        assert!(bench.instructions() > 1500, "seed {seed} has stopped");
        traps.append(&mut bench.reference.traps);
        bench.assert_same_ram();
    }
    traps.sort_by_key(|cause| cause.mcause());
    traps.dedup();
    assert_eq!(traps.len(), 11, "only these were raised: {traps:?}");
}

#[test]
fn host_memory_and_block_ram_are_equal_in_every_cycle() {
    for seed in 100..108 {
        let mut host = LockStep::on_host(seed);
        let mut blocks = LockStep::new(seed, |program| Computer::on_blocks(program, seed + 1));
        host.run(5000);
        blocks.run(5000);
        for (host, blocks) in host.trace.iter().zip(&blocks.trace) {
            assert_eq!(host, blocks, "seed {seed}");
        }
    }
}

#[test]
fn one_cycle_of_reset_restarts_from_any_state_and_keeps_the_ram() {
    for seed in 200..208 {
        let mut bench = match seed % 2 {
            0 => LockStep::on_host(seed + 1),
            _ => LockStep::new(seed, |program| Computer::on_blocks(program, seed)),
        };
        for _ in 0..20 {
            let (cycles, before) = (bench.rng.usize(10..400), bench.instructions());
            bench.run(cycles);
            assert!(bench.instructions() > before);
            bench.reset();
        }
    }
}

#[test]
fn no_state_at_power_up_outlasts_reset_or_damages_the_ram() {
    for seed in 300..400 {
        let mut bench = LockStep::on_host(seed);
        bench.run(150);
        assert!(bench.instructions() > 50);
        bench.assert_same_ram();
    }
}
