//! The control and status registers, and the counters among them.

use super::asm::*;
use super::computer::Computer;
use super::reference::{REGISTERS, csr_exists};
use super::traps::causes_of;

/// The values that `program` leaves in `x5`.
fn results(program: &[u32]) -> Vec<u32> {
    Computer::new(program).run().values(5)
}

#[test]
fn each_csr_has_its_reset_value_and_keeps_only_its_writable_bits() {
    for (number, reset, writable) in REGISTERS {
        let mut program = vec![csrr(5, number)];
        let mut expected = vec![reset];
        for value in [!0, 0x5555_5555, 0xAAAA_AAAA, 0] {
            program.extend(code![set_csr(number, value), csrr(5, number)]);
            expected.push(reset | value & writable);
        }
        assert_eq!(results(&program), expected, "CSR {number:#x}");
    }
}

#[test]
fn csr_instructions_give_the_old_value_and_write_set_or_clear() {
    let program = code![
        li(3, 0xF00F),
        li(4, 0x0FFC),
        csr(1, 5, MSCRATCH, 3),
        csr(2, 5, MSCRATCH, 4),
        csr(3, 5, MSCRATCH, 3),
        csr(6, 5, MSCRATCH, 0x13),
        csr(7, 5, MSCRATCH, 0x11),
        csr(5, 5, MSCRATCH, 0x1F),
        csrr(5, MSCRATCH),
    ];
    let expected = [0, 0xF00F, 0xFFFF, 0xFF0, 0xFF3, 0xFE2, 0x1F];
    assert_eq!(results(&program), expected);
}

#[test]
fn only_the_listed_csrs_exist_and_the_read_only_ones_refuse_writes() {
    let (present, absent): (Vec<_>, Vec<_>) = (0..4096).partition(|&number| csr_exists(number));
    let read = |numbers: &[u32]| numbers.iter().map(|&n| csrr(0, n)).collect::<Vec<_>>();
    assert_eq!(causes_of(&read(&present)), [0_u32; 0]);
    assert_eq!(causes_of(&read(&absent)), vec![2; absent.len()]);

    for number in present.into_iter().filter(|&number| number >= 0xC00) {
        let writes = [(1, 0), (2, 3), (3, 3), (5, 0), (6, 1), (7, 1)];
        let writes = writes.map(|(funct3, source)| csr(funct3, 0, number, source));
        assert_eq!(causes_of(&writes), [2; 6]);
        let reads = [2, 3, 6, 7].map(|funct3| csr(funct3, 0, number, 0));
        assert_eq!(causes_of(&reads), [0_u32; 0]);
    }
}

#[test]
fn the_csrs_that_hold_nothing_read_as_zero_and_writing_them_changes_no_other() {
    let unused = (0x320..0x340).chain(0xB03..0xB20).chain(0xB83..0xBA0);
    let unused: Vec<_> = unused.chain([0x310, MIP]).collect();
    let mut program = vec![addi(3, 0, -1)];
    program.extend(unused.iter().map(|&number| csrw(number, 3)));
    let zeros = unused.into_iter().chain(0xF11..=0xF15).map(|n| (n, 0));
    let others = REGISTERS.map(|(number, reset, _)| (number, reset));
    let others = others.into_iter().filter(|csr| csr.0 != MINSTRET);
    let (numbers, values): (Vec<_>, Vec<_>) = zeros.chain(others).unzip();
    program.extend(numbers.into_iter().map(|number| csrr(5, number)));
    assert_eq!(results(&program), values);
}

#[test]
fn mip_follows_the_line_whether_or_not_it_is_enabled() {
    let mut computer = Computer::new(&[csrr(5, MIP), div(0, 0, 0), csrr(5, MIP)]);
    let run = computer.run_with(|computer| computer.interrupt = computer.time < 20);
    assert_eq!(run.values(5), [EXTERNAL, 0]);
}

#[test]
fn cycle_mcycle_and_time_read_the_tiles_time_and_ignore_writes() {
    for number in [CYCLE, MCYCLE, TIME] {
        let reads = [csrr(5, number), csrr(5, number + HIGH)];
        let writes = [csrw(MCYCLE, 0), csrw(MCYCLE + HIGH, 0)];
        let mut computer = Computer::new(&code![reads, writes, reads]);
        // The first instruction executes in the third cycle.
        computer.time = 0x7_FFFF_FFFC;
        assert_eq!(computer.run().values(5), [0xFFFF_FFFE, 7, 2, 8]);
    }
}

#[test]
fn instret_counts_instructions_and_carries_into_its_upper_half() {
    let five = [div(3, 0, 0), add(SP, 3, 0), jal(0, 8), NOP, FENCE_I];
    let program = code![csrr(5, INSTRET), five, csrr(5, MINSTRET)];
    assert_eq!(results(&program), [0, 5]);

    let set = code![set_csr(MINSTRET + HIGH, 6), set_csr(MINSTRET, !0)];
    let reads = [INSTRET + HIGH, INSTRET + HIGH, INSTRET].map(|number| csrr(5, number));
    assert_eq!(results(&code![set, reads]), [6, 7, 1]);
}
