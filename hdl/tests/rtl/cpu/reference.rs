//! The oracle: `rrs-lib` executes RV32IM, and this adds machine mode and the tile's address map.

use std::collections::{BTreeMap, VecDeque};

use rankwire_protocol::machine::{Cause, IO_BASE, NULL_GUARD};
use rrs_lib::instruction_executor::{InstructionException, InstructionExecutor};
use rrs_lib::instruction_string_outputter::InstructionStringOutputter;
use rrs_lib::memories::VecMemory;
use rrs_lib::{HartState, MemAccessSize, Memory, process_instruction};

use super::asm::*;
use super::computer::{Cycle, Io, Retired, Write};

const STATUS_MPIE: u32 = 1 << 7;

/// Each CSR that is a register of its own: its value after reset, and its writable bits.
pub(super) const REGISTERS: [(u32, u32, u32); 12] = [
    (MSTATUS, 0x1800, STATUS_MIE | STATUS_MPIE),
    (MISA, 0x4000_1100, 0),
    (MIE, 0, EXTERNAL),
    (MTVEC, 0, !3),
    (MSCRATCH, 0, !0),
    (MEPC, 0, !3),
    (MCAUSE, 0, 0x8000_001F),
    (MTVAL, 0, !0),
    (MSTACKLIMIT, 0, 0x1FFF_FFC0),
    (MCODELIMIT, 0, 0x1FFF_FFC0),
    (MINSTRET, 0, !0),
    (MINSTRET + HIGH, 0, !0),
];

/// Whether there is a CSR of this number.
pub(super) fn csr_exists(number: u32) -> bool {
    REGISTERS.iter().any(|register| register.0 == number)
        || matches!(number, 0x310 | 0x320..=0x33F | MIP | 0xF11..=0xF15)
        || matches!(number & !HIGH, 0xB00..=0xB1F | CYCLE | TIME | INSTRET)
}

/// The instruction in assembly language, if it is one of RV32IM's unprivileged ones.
pub(super) fn disassemble(word: u32) -> Option<String> {
    // rrs-lib overlooks these reserved encodings.
    let reserved = match (word & 0x7F, word >> 12 & 7) {
        (0x13, 1) => word >> 25 != 0,
        (0x67, funct3) => funct3 != 0,
        _ => false,
    };
    let mut outputter = InstructionStringOutputter { insn_pc: 0 };
    process_instruction(&mut outputter, word).filter(|_| !reserved)
}

pub(super) fn is_legal(word: u32) -> bool {
    match (word & 0x7F, word >> 12 & 7) {
        (0x0F, funct3) => funct3 < 2,
        (0x73, 0 | 4) => [ECALL, EBREAK, MRET, WFI].contains(&word),
        (0x73, _) => csr_exists(word >> 20) && !(writes_csr(word) && word >> 30 == 3),
        _ => disassemble(word).is_some(),
    }
}

fn writes_csr(word: u32) -> bool {
    word >> 12 & 3 == 1 || word >> 15 & 31 != 0
}

pub(super) struct Bus {
    pub(super) ram: VecMemory,
    /// What the hardware has done to the tile's registers, and no instruction has yet explained.
    pub(super) io: VecDeque<Io>,
    code_limit: u32,
    /// The next read is the fetch, which the guards do not concern.
    fetching: bool,
}

impl Bus {
    pub(super) fn write(&mut self, write: Write) {
        for lane in (0..4).filter(|lane| write.strobe >> lane & 1 == 1) {
            let byte = write.data >> (8 * lane);
            (self.ram).write_mem(4 * write.word + lane, MemAccessSize::Byte, byte);
        }
    }
}

fn io_register(address: u32, size: MemAccessSize) -> Option<u32> {
    (address >= IO_BASE && matches!(size, MemAccessSize::Word)).then(|| (address - IO_BASE) / 4)
}

impl Memory for Bus {
    fn read_mem(&mut self, address: u32, size: MemAccessSize) -> Option<u32> {
        if !std::mem::take(&mut self.fetching) && self.code_limit != 0 && address < NULL_GUARD {
            return None;
        }
        let Some(register) = io_register(address, size) else {
            return self.ram.read_mem(address, size);
        };
        match self.io.pop_front() {
            Some(Io::Read(read, word)) if read == register => Some(word),
            other => panic!("register {register} should be read, but saw {other:?}"),
        }
    }

    fn write_mem(&mut self, address: u32, size: MemAccessSize, data: u32) -> bool {
        let Some(register) = io_register(address, size) else {
            return address >= self.code_limit && self.ram.write_mem(address, size, data);
        };
        assert_eq!(self.io.pop_front(), Some(Io::Write(register, data)));
        true
    }
}

pub(super) struct Reference {
    pub(super) hart: HartState,
    pub(super) bus: Bus,
    csrs: BTreeMap<u32, u32>,
    /// Every trap so far.
    pub(super) traps: Vec<Cause>,
}

impl Reference {
    pub(super) fn new(ram: Vec<u32>) -> Self {
        Self {
            hart: HartState::new(),
            bus: Bus {
                ram: VecMemory::new(ram),
                io: VecDeque::new(),
                code_limit: 0,
                fetching: false,
            },
            csrs: REGISTERS.map(|(number, value, _)| (number, value)).into(),
            traps: Vec::new(),
        }
    }

    pub(super) fn takes_interrupts(&self) -> bool {
        self.csrs[&MSTATUS] & STATUS_MIE != 0 && self.csrs[&MIE] != 0
    }

    pub(super) fn trap(&mut self, cause: Cause, value: u32) {
        let enabled = self.csrs[&MSTATUS] & STATUS_MIE != 0;
        self.write_csr(MSTATUS, if enabled { STATUS_MPIE } else { 0 });
        self.write_csr(MEPC, self.hart.pc);
        self.write_csr(MCAUSE, cause.mcause());
        self.write_csr(MTVAL, value);
        self.hart.pc = self.csrs[&MTVEC];
        self.traps.push(cause);
    }

    /// Runs until an instruction retires. It sees the time and interrupt line of `executed`.
    pub(super) fn retire(&mut self, executed: &Cycle) -> Retired {
        let (pc, word) = loop {
            let (pc, registers) = (self.hart.pc, self.hart.registers);
            match self.execute(executed) {
                Ok(word) => break (pc, word),
                Err((cause, value)) => {
                    (self.hart.pc, self.hart.registers) = (pc, registers);
                    self.trap(cause, value);
                }
            }
        };
        let sets_count = word & 0x7F == 0x73 && word >> 20 & !HIGH == MINSTRET && writes_csr(word);
        if !sets_count {
            let low = self.csrs[&MINSTRET].wrapping_add(1);
            let high = self.csrs[&(MINSTRET + HIGH)].wrapping_add((low == 0).into());
            self.csrs.extend([(MINSTRET, low), (MINSTRET + HIGH, high)]);
        }
        let register = self.hart.last_register_write.unwrap_or(0);
        let value = self.hart.registers[register];
        if let Some(overflow) = self.stack_overflow() {
            self.hart.pc = pc;
            self.trap(overflow.0, overflow.1);
        }
        let register = register as u32;
        Retired {
            pc,
            register,
            value,
        }
    }

    fn stack_overflow(&self) -> Option<(Cause, u32)> {
        let (sp, limit) = (self.hart.registers[SP as usize], self.csrs[&MSTACKLIMIT]);
        let written = self.hart.last_register_write == Some(SP as usize);
        (written && limit != 0 && (sp as i32) < limit as i32).then_some((Cause::StackOverflow, sp))
    }

    /// Returns the instruction, or the trap that it raises and its `mtval`.
    fn execute(&mut self, executed: &Cycle) -> Result<u32, (Cause, u32)> {
        let pc = self.hart.pc;
        let fetched = self.bus.ram.read_mem(pc, MemAccessSize::Word);
        let word = fetched.ok_or((Cause::FetchFault, pc))?;
        self.hart.last_register_write = None;
        match word {
            _ if !is_legal(word) => return Err((Cause::IllegalInstruction, 0)),
            ECALL => return Err((Cause::EnvironmentCall, 0)),
            EBREAK => return Err((Cause::Breakpoint, 0)),
            MRET => {
                let enable = self.csrs[&MSTATUS] >> 4 & STATUS_MIE;
                self.write_csr(MSTATUS, STATUS_MPIE | enable);
                self.hart.pc = self.csrs[&MEPC];
            }
            WFI => {
                assert!(executed.interrupt, "wfi at {pc:#x} ended by itself");
                self.hart.pc += 4;
            }
            _ if word & 0x7F == 0x0F => self.hart.pc += 4,
            _ if word & 0x7F == 0x73 => self.access_csr(word, executed),
            _ => self.execute_unprivileged(word)?,
        }
        Ok(word)
    }

    fn execute_unprivileged(&mut self, word: u32) -> Result<(), (Cause, u32)> {
        self.bus.fetching = true;
        self.bus.code_limit = self.csrs[&MCODELIMIT];
        let mut executor = InstructionExecutor {
            mem: &mut self.bus,
            hart_state: &mut self.hart,
        };
        executor.step().map_err(|exception| match exception {
            InstructionException::LoadAccessFault(at) => (Cause::LoadFault, at),
            InstructionException::StoreAccessFault(at) => (Cause::StoreFault, at),
            InstructionException::AlignmentFault(at) if word & 0x7F == 0x03 => {
                (Cause::MisalignedLoad, at)
            }
            InstructionException::AlignmentFault(at) => (Cause::MisalignedStore, at),
            other => panic!("{other:?}"),
        })?;
        if !self.hart.pc.is_multiple_of(4) {
            return Err((Cause::MisalignedFetch, self.hart.pc));
        }
        let is_addi = word & 0x707F == 0x13;
        self.stack_overflow()
            .filter(|_| is_addi)
            .map_or(Ok(()), Err)
    }

    fn access_csr(&mut self, word: u32, executed: &Cycle) {
        let (number, source, rd) = (word >> 20, word >> 15 & 31, word as usize >> 7 & 31);
        let old = match number & !HIGH {
            MCYCLE | CYCLE | TIME if number & HIGH != 0 => (executed.time >> 32) as u32,
            MCYCLE | CYCLE | TIME => executed.time as u32,
            INSTRET => self.csrs[&(number - INSTRET + MINSTRET)],
            MIP if executed.interrupt => EXTERNAL,
            _ => self.csrs.get(&number).copied().unwrap_or(0),
        };
        let operand = match word >> 14 & 1 {
            0 => self.hart.registers[source as usize],
            _ => source,
        };
        let new = match word >> 12 & 3 {
            1 => operand,
            2 => old | operand,
            _ => old & !operand,
        };
        self.write_csr(number, new);
        if rd != 0 {
            self.hart.registers[rd] = old;
            self.hart.last_register_write = Some(rd);
        }
        self.hart.pc += 4;
    }

    fn write_csr(&mut self, number: u32, value: u32) {
        if let Some((_, fixed, writable)) = REGISTERS.iter().find(|csr| csr.0 == number) {
            self.csrs.insert(number, fixed | value & writable);
        }
    }
}
