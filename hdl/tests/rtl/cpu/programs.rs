//! Random programs that run for ever, dense in hazards, corner values and traps.
//!
//! A program is a loop of *units*: short sequences that are entered only at their start. Its
//! trap handler skips a faulting instruction. `x28` to `x31` are not the units' to change.

use std::ops::Range;

use fastrand::Rng;
use rankwire_protocol::machine::IO_BASE;

use super::asm::*;
use super::computer::RAM_BYTES;
use super::reference::is_legal;

/// The handler's first instruction reads `mcause`.
pub(super) const HANDLER: u32 = 4;
/// The bytes that the program and the DMA both read and write. They are few, so that they meet.
pub(super) const SHARED: Range<u32> = RAM_BYTES - 128..RAM_BYTES;
const CODE_LIMIT: u32 = 10 << 10;

/// Counts a short loop.
const COUNTER: u32 = 28;
/// Holds the start of `SHARED`.
const BASE: u32 = 29;

const CORNERS: [u32; 12] = [
    0,
    1,
    2,
    31,
    0x7FFF,
    0x8000,
    0xFFFF,
    0x1_0000,
    0x7FFF_FFFF,
    0x8000_0000,
    CODE_LIMIT,
    RAM_BYTES,
];

/// The contents of a whole RAM.
pub(super) fn random(seed: u64) -> Vec<u32> {
    let mut maker = Maker(Rng::with_seed(seed));
    let mut prologue = code![
        set_csr(MTVEC, HANDLER),
        set_csr(MCODELIMIT, CODE_LIMIT),
        set_csr(MINSTRET, u32::MAX - maker.0.u32(..2000)),
        set_csr(MIE, EXTERNAL),
        li(BASE, SHARED.start),
    ];
    for register in 1..BASE {
        prologue.extend(li(register, maker.value()));
    }
    prologue.extend(set_csr(MSTATUS, STATUS_MIE));

    let start = HANDLER + 4 * handler(0).len() as u32;
    let body = start + 4 * prologue.len() as u32;
    let mut words = code![jal(0, start as i32), handler(body), prologue];
    while words.len() < 1500 {
        words.extend(maker.unit(3));
    }
    words.push(jal(0, body as i32 - 4 * words.len() as i32));
    assert!(4 * words.len() <= CODE_LIMIT as usize);
    words.resize_with(RAM_BYTES as usize / 4, || maker.value());
    words
}

/// After a fetch fault there is nothing to skip, so it starts the loop again.
fn handler(body: u32) -> Vec<u32> {
    code![
        csrr(31, MCAUSE),
        csrr(30, MTVAL),
        csrr(30, MEPC),
        branch(LT, 31, 0, 28),
        addi(30, 30, 4),
        addi(31, 31, -1),
        branch(NE, 31, 0, 12),
        li(30, body),
        csrw(MEPC, 30),
        MRET,
    ]
}

struct Maker(Rng);

impl Maker {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.0.u32(..odds) == 0
    }

    /// Mostly one of a few, so that neighbours depend on each other.
    fn register(&mut self) -> u32 {
        let limit = if self.one_in(5) { COUNTER } else { 6 };
        self.0.u32(..limit)
    }

    /// A register that keeps whatever is written to it.
    fn plain_register(&mut self) -> u32 {
        self.pick(&[1, 3, 4, 5])
    }

    fn value(&mut self) -> u32 {
        match self.0.u32(..4) {
            0 => self.pick(&CORNERS),
            1 => self.pick(&CORNERS).wrapping_neg(),
            2 => (self.0.i32(..) >> self.0.u32(..32)) as u32,
            _ => self.0.u32(..),
        }
    }

    fn immediate(&mut self) -> i32 {
        let any = self.0.i32(-2048..2048);
        self.pick(&[any, any, any, 0, 1, -1, 2047, -2048])
    }

    /// Units nest to `depth`.
    fn unit(&mut self, depth: u32) -> Vec<u32> {
        let (rd, rs1, rs2) = (self.register(), self.register(), self.register());
        let funct3 = self.0.u32(..8);
        match self.0.u32(..100) {
            0..14 => {
                let alternate = matches!(funct3, 0 | 5) && self.0.bool();
                code![op(funct3, 0x20 * u32::from(alternate), rd, rs1, rs2)]
            }
            14..28 => {
                let mask = [-1, 0x1F, -1, -1, -1, 0x41F, -1, -1][funct3 as usize];
                code![op_imm(funct3, rd, rs1, self.immediate() & mask)]
            }
            28..36 => code![li(rd, self.value())],
            36..38 => code![auipc(rd, self.value())],
            38..44 => code![op(funct3 & 3, 1, rd, rs1, rs2)],
            44..46 => code![op(funct3 | 4, 1, rd, rs1, rs2)],
            46..49 => {
                let (a, b) = (self.value(), self.value());
                code![li(rs1, a), li(rs2, b), op(funct3, 1, rd, rs1, rs2)]
            }
            49..74 => self.access(),
            74..81 => self.csr_access(),
            81..84 => self.oddity(),
            _ if depth == 0 => code![NOP],
            84..98 => self.jump(depth),
            _ if depth < 3 => code![NOP],
            _ => {
                let body = code![self.units(depth), addi(COUNTER, COUNTER, -1)];
                let back = branch(NE, COUNTER, 0, -4 * body.len() as i32);
                code![addi(COUNTER, 0, self.0.i32(1..4)), body, back]
            }
        }
    }

    fn units(&mut self, depth: u32) -> Vec<u32> {
        let count = self.0.u32(..3);
        (0..count).flat_map(|_| self.unit(depth - 1)).collect()
    }

    /// Makes `register` the result of a slow instruction, or does nothing.
    fn delay(&mut self, register: u32) -> Vec<u32> {
        match self.0.u32(..4) {
            0 => code![csrw(MSCRATCH, register), csrr(register, MSCRATCH)],
            1 => code![
                addi(COUNTER - 1, 0, 1),
                mul(register, register, COUNTER - 1)
            ],
            _ => Vec::new(),
        }
    }

    fn access(&mut self) -> Vec<u32> {
        let (data, pointer) = (self.register(), self.plain_register());
        let size = self.pick(&[BYTE, HALF, WORD, WORD]);
        let alignment = if self.one_in(20) { 1 } else { 1 << size };
        let near = self.0.i32(0..SHARED.len() as i32) & -alignment;
        let (mut unit, offset, base) = match self.0.u32(..20) {
            0..10 => (Vec::new(), near, BASE),
            10..12 => (Vec::new(), self.0.i32(-2048..128) & -alignment, 0),
            12 => (Vec::new(), self.immediate(), self.register()),
            other => {
                let address = match other {
                    13 | 14 => IO_BASE + (self.0.u32(..2048) & -alignment as u32),
                    15 => {
                        let edge = self.pick(&[0, 64, CODE_LIMIT, RAM_BYTES, IO_BASE]);
                        edge.wrapping_sub(self.0.u32(..2) << size)
                    }
                    16 => SHARED.start ^ 1 << self.0.u32(14..32),
                    _ => SHARED.start + near as u32,
                };
                let offset = self.immediate();
                let setup = li(pointer, address.wrapping_sub(offset as u32));
                (code![setup, self.delay(pointer)], offset, pointer)
            }
        };
        unit.push(match self.0.u32(..4) {
            0 | 1 => store(size, data, offset, base),
            2 if size != WORD => load(size | 4, data, offset, base),
            _ => load(size, data, offset, base),
        });
        unit
    }

    fn csr_access(&mut self) -> Vec<u32> {
        let (rd, source) = (self.register(), self.register());
        let funct3 = self.pick(&[1, 2, 3, 5, 6, 7]);
        let half = self.pick(&[0, HIGH]);
        match self.0.u32(..10) {
            0 => code![csrr(rd, self.pick(&[CYCLE, TIME, INSTRET]) + half)],
            1 => code![csrr(rd, self.pick(&[MTVEC, MCODELIMIT, 0xF14]))],
            2 => code![csr(
                funct3,
                rd,
                self.pick(&[MCYCLE, MINSTRET]) + half,
                source
            )],
            3 => code![set_csr(MSTACKLIMIT, self.pick(&[0, 0, 64, RAM_BYTES]))],
            4 => code![set_csr(MIE, EXTERNAL), csr(6, rd, MSTATUS, STATUS_MIE)],
            _ => {
                let numbers = [MSTATUS, MISA, MIE, MSCRATCH, MEPC, MCAUSE, MTVAL, MIP];
                code![csr(funct3, rd, self.pick(&numbers), source)]
            }
        }
    }

    fn oddity(&mut self) -> Vec<u32> {
        match self.0.u32(..40) {
            0 => {
                let target = self.pick(&[RAM_BYTES, 1 << 28, 1 << 31, IO_BASE]);
                code![li(1, target), jalr(self.register(), 0, 1)]
            }
            1..6 => code![set_csr(MIE, EXTERNAL), WFI],
            6..20 => code![self.pick(&[ECALL, EBREAK, FENCE, FENCE_I])],
            _ => code![self.illegal()],
        }
    }

    /// A word that is a bit or two away from an instruction.
    fn illegal(&mut self) -> u32 {
        loop {
            let near = match self.0.bool() {
                true => self.unit(0)[0],
                false => self.pick(&[jalr(1, 0, 3), branch(EQ, 1, 2, 8), ECALL, MRET, WFI, FENCE]),
            };
            let word = near ^ (1 << self.0.u32(..32) | 1 << self.0.u32(..32));
            if !is_legal(word) {
                return word;
            }
        }
    }

    /// Jumps over some units, or fails to by a misaligned target.
    fn jump(&mut self, depth: u32) -> Vec<u32> {
        let (rd, rs1, rs2) = (self.register(), self.register(), self.register());
        let skipped = self.units(depth);
        let offset = 4 * skipped.len() as i32 + if self.one_in(20) { 6 } else { 4 };
        let jump = match self.0.u32(..8) {
            0 => code![jal(rd, offset)],
            1 => {
                let base = self.plain_register();
                let setup = code![auipc(base, 0), self.delay(base)];
                let offset = offset + 4 * setup.len() as i32 + self.0.i32(0..2);
                code![setup, jalr(rd, offset, base)]
            }
            _ => code![branch(self.pick(&[0, 1, 4, 5, 6, 7]), rs1, rs2, offset)],
        };
        code![jump, skipped]
    }
}
