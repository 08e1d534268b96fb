//! Each trap: when it is raised, what it records, and that its instruction does nothing else.

use rankwire_protocol::machine::{Cause, IO_BASE, MAX_MEMORY_SIZE};

use super::asm::*;
use super::computer::{Computer, Io, RAM_BYTES, Run, bytes};
use super::reference::is_legal;

const HANDLER: u32 = 0x400;
/// Where the last instruction of each test's program lies.
const LAST: u32 = 0x200;
/// The register that a trapping instruction must leave alone.
const VICTIM: u32 = 9;

/// Runs `program`, and gives `mcause`, `mepc` and `mtval` if it traps.
fn attempt_in(size: u32, program: &[u32]) -> (Option<(Cause, u32, u32)>, Run, Computer) {
    let mut words = set_csr(MTVEC, HANDLER).to_vec();
    words.resize(LAST as usize / 4 + 1 - program.len(), NOP);
    words.extend(program);
    words.resize(HANDLER as usize / 4, WFI);
    words.extend([csrr(20, MCAUSE), csrr(20, MEPC), csrr(20, MTVAL), WFI]);
    let mut computer = Computer::on_host(&words, size, 1);
    let run = computer.run();
    let trap = match run.values(20)[..] {
        [cause, pc, value] => Some((Cause::from_mcause(cause).unwrap(), pc, value)),
        _ => None,
    };
    (trap, run, computer)
}

fn trap_of(program: &[u32]) -> Option<(Cause, u32, u32)> {
    attempt_in(RAM_BYTES, program).0
}

#[track_caller]
fn assert_last_traps(program: &[u32], cause: Cause, value: u32) {
    let (trap, run, mut computer) = attempt_in(RAM_BYTES, program);
    assert_eq!(trap, Some((cause, LAST, value)));
    assert_eq!((run.values(VICTIM), run.io()), (vec![], vec![]));
    let mut ram = vec![0; RAM_BYTES as usize];
    computer.call("ram_dump", 0, &mut ram);
    assert_eq!(ram[..12], bytes(&set_csr(MTVEC, HANDLER)));
    assert!(ram[HANDLER as usize + 16..].iter().all(|&byte| byte == 0));
}

fn loading(size: u32, address: u32) -> Vec<u32> {
    code![li(3, address), load(size, VICTIM, 0, 3)]
}

fn storing(size: u32, address: u32) -> Vec<u32> {
    code![addi(4, 0, -1), li(3, address), store(size, 4, 0, 3)]
}

#[test]
fn ecall_ebreak_and_illegal_instructions_trap_with_no_value() {
    assert_last_traps(&[ECALL], Cause::EnvironmentCall, 0);
    assert_last_traps(&[EBREAK], Cause::Breakpoint, 0);
    let (sret, compressed, amoswap, ld) = (0x1020_0073, 0x4501_4501, 0x0800_24AF, 0x0000_3483);
    for word in [
        0,
        !0,
        sret,
        compressed,
        amoswap,
        ld,
        csr(1, VICTIM, CYCLE, 0),
    ] {
        assert_last_traps(&[word], Cause::IllegalInstruction, 0);
    }
}

#[test]
fn every_reserved_opcode_and_function_is_illegal() {
    let mut words = Vec::new();
    for (opcode, funct3) in (0..128).flat_map(|opcode| (0..8).map(move |funct3| (opcode, funct3))) {
        let funct7s = [0, 1, 2, 4, 8, 0x10, 0x20, 0x21, 0x40];
        words.extend(funct7s.map(|funct7| funct7 << 25 | funct3 << 12 | opcode));
    }
    for word in [ECALL, EBREAK, MRET, WFI] {
        words.extend((0..32).map(|bit| word ^ 1 << bit));
    }
    words.retain(|&word| !is_legal(word));
    assert_eq!(causes_of(&words), vec![2; words.len()]);
}

/// Runs `words` under a handler that skips those which trap, and gives each `mcause`.
pub(super) fn causes_of(words: &[u32]) -> Vec<u32> {
    let handler = [
        csrr(20, MCAUSE),
        csrr(1, MEPC),
        addi(1, 1, 4),
        csrw(MEPC, 1),
        MRET,
    ];
    let program = code![jal(0, 24), handler, set_csr(MTVEC, 4), words.to_vec(), WFI];
    Computer::on_host(&program, 1 << 20, 1).run().values(20)
}

#[test]
fn a_misaligned_target_traps_at_the_jump_and_only_if_it_is_taken() {
    let misaligned = Cause::MisalignedFetch;
    assert_last_traps(&[jal(VICTIM, 6)], misaligned, LAST + 6);
    assert_last_traps(&[jalr(VICTIM, 0x107, 0)], misaligned, 0x106);
    assert_last_traps(&[branch(EQ, 0, 0, -2)], misaligned, LAST - 2);
    assert_eq!(trap_of(&[branch(NE, 0, 0, 6)]), None);
    assert_eq!(trap_of(&[jalr(0, LAST as i32 + 5, 0)]), None);
}

#[test]
fn a_fetch_beyond_the_ram_traps_at_the_address_fetched() {
    for target in [RAM_BYTES, 1 << 14, 1 << 28, 1 << 29, 1 << 31, IO_BASE] {
        let trap = trap_of(&code![li(3, target), jalr(0, 0, 3)]);
        assert_eq!(trap, Some((Cause::FetchFault, target, target)));
    }
    let last_word = code![li(3, RAM_BYTES - 4), li(4, NOP), store(WORD, 4, 0, 3)];
    let trap = trap_of(&code![last_word, FENCE_I, jalr(0, 0, 3)]);
    assert_eq!(trap, Some((Cause::FetchFault, RAM_BYTES, RAM_BYTES)));
}

#[test]
fn misaligned_accesses_trap_wherever_they_point() {
    for base in [0x800, RAM_BYTES, IO_BASE] {
        for (size, offset) in [(HALF, 1), (HALF, 3), (WORD, 1), (WORD, 2), (WORD, 3)] {
            let address = base + offset;
            assert_last_traps(&loading(size, address), Cause::MisalignedLoad, address);
            assert_last_traps(&storing(size, address), Cause::MisalignedStore, address);
        }
    }
}

#[test]
fn accesses_beyond_the_ram_or_to_part_of_a_register_trap() {
    let beyond = [RAM_BYTES, 0x4800, 0x2000_0800, 0x8000_0800, IO_BASE - 4].map(|at| (WORD, at));
    for (size, address) in [&beyond[..], &[(BYTE, IO_BASE), (HALF, !3)]].concat() {
        assert_last_traps(&loading(size, address), Cause::LoadFault, address);
        assert_last_traps(&storing(size, address), Cause::StoreFault, address);
    }
    assert_last_traps(&[load(BYTE, VICTIM, -4, 0)], Cause::LoadFault, !3);
    assert_last_traps(&[store(HALF, 0, -4, 0)], Cause::StoreFault, !3);
}

#[test]
fn the_ram_ends_where_memory_size_says() {
    for size in [2 << 10, 3 << 10, 1 << 20, MAX_MEMORY_SIZE] {
        let last = code![storing(BYTE, size - 1), loading(WORD, size - 4)];
        let (trap, run, _) = attempt_in(size, &code![last, loading(BYTE, size)]);
        assert_eq!(trap, Some((Cause::LoadFault, LAST, size)));
        assert_eq!(run.values(VICTIM), [0xFF00_0000]);
    }
}

#[test]
fn the_code_limit_refuses_stores_below_it_and_null_loads() {
    let limited = |access: Vec<u32>| code![set_csr(MCODELIMIT, 0x840), access];
    assert_last_traps(&limited(storing(BYTE, 0x83F)), Cause::StoreFault, 0x83F);
    assert_last_traps(&limited(storing(WORD, 0)), Cause::StoreFault, 0);
    assert_last_traps(&limited(loading(BYTE, 63)), Cause::LoadFault, 63);
    assert_eq!(trap_of(&limited(storing(BYTE, 0x840))), None);
    assert_eq!(trap_of(&limited(loading(BYTE, 64))), None);
    assert_eq!(trap_of(&code![loading(WORD, 0), storing(WORD, 0)]), None);
}

#[test]
fn any_write_of_sp_below_the_stack_limit_traps_before_the_next_instruction() {
    let limited = |write: Vec<u32>| code![li(SP, 0x2000), set_csr(MSTACKLIMIT, 0x1840), write];
    let overflow = Cause::StackOverflow;
    let writes = [
        (code![addi(SP, SP, -0x7C1)], 0x183F),
        (code![li(3, 0x2010), op(0, 0x20, SP, SP, 3)], -16i32 as u32),
        (code![lui(SP, 0x1000)], 0x1000),
        (code![load(WORD, SP, 0x7FC, 0)], 0),
        (code![mul(SP, SP, 0)], 0),
        (code![div(SP, SP, SP)], 1),
        (code![csrr(SP, MSCRATCH)], 0),
        (code![jal(SP, 8)], LAST + 4),
    ];
    for (write, sp) in writes {
        assert_last_traps(&limited(write), overflow, sp);
    }
    assert_eq!(trap_of(&limited(code![addi(SP, SP, -0x7C0)])), None);
    assert_eq!(trap_of(&[addi(SP, 0, -16)]), None);

    let push = limited(code![add(SP, 0, 0), store(WORD, 0, -4, SP)]);
    let (trap, run, _) = attempt_in(RAM_BYTES, &push);
    assert_eq!((trap, run.io()), (Some((overflow, LAST - 4, 0)), vec![]));
}

#[test]
fn only_instructions_that_retire_touch_the_registers() {
    let (read, write) = (load(WORD, 5, -8, 0), store(WORD, 0, -2048, 0));
    for skip in [jal(0, 12), branch(EQ, 0, 0, 12), ECALL] {
        let program = [write, skip, read, write];
        let (_, run, _) = attempt_in(RAM_BYTES, &program);
        assert_eq!(run.io(), [Io::Write(0, 0)]);
    }
}

#[test]
fn a_trap_masks_the_interrupt_and_mret_restores_it() {
    for (before, within, after) in [(0, 0x1800, 0x1880), (STATUS_MIE, 0x1880, 0x1888)] {
        let handler = [csrr(5, MSTATUS), addi(1, 0, 48), csrw(MEPC, 1), MRET];
        let start = code![set_csr(MTVEC, 4), set_csr(MSTATUS, before)];
        let program = code![jal(0, 20), handler, start, ECALL, csrr(5, MSTATUS)];
        assert_eq!(Computer::new(&program).run().values(5), [within, after]);
    }
}

#[test]
fn fence_i_makes_a_store_to_the_next_instruction_count() {
    let patch = code![li(3, addi(5, 0, 7)), store(WORD, 3, 16, 0), FENCE_I];
    let run = Computer::new(&code![patch, addi(5, 0, 1)]).run();
    assert_eq!(run.values(5), [7]);
}
