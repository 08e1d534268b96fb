//! What instructions cost, as the manual states it.

use super::asm::*;
use super::computer::Computer;

/// The cycles that `sequence` adds to a program.
fn cost(sequence: &[u32]) -> usize {
    let cycles = |sequence: &[u32]| {
        let program = code![addi(3, 0, 0x400), addi(4, 0, -8), sequence.to_vec(), NOP];
        Computer::new(&program).run().0.len()
    };
    cycles(sequence) - cycles(&[])
}

#[test]
fn most_instructions_take_one_cycle_even_if_each_needs_the_last() {
    let sequence = [
        addi(SP, 3, 16),
        add(5, SP, SP),
        op(1, 0, 5, 5, 0),
        store(WORD, 5, 0, 5),
        branch(NE, 5, 5, 8),
        load(BYTE, 6, 0, 3),
        mul(7, 3, 3),
        csrr(8, MSCRATCH),
        load(WORD, 9, -8, 0),
        store(WORD, 7, -8, 0),
        FENCE,
    ];
    assert_eq!(cost(&sequence), sequence.len());
}

#[test]
fn a_late_result_costs_only_its_very_next_user_a_cycle() {
    for late in [load(WORD, 5, 0, 3), mul(5, 3, 3), csrr(5, MSCRATCH)] {
        assert_eq!(cost(&[late, add(6, 5, 0)]), 3);
        assert_eq!(cost(&[late, add(6, 0, 5)]), 3);
        assert_eq!(cost(&[late, NOP, add(6, 5, 5)]), 3);
        // These have a 5 where other formats name a source.
        assert_eq!(cost(&[late, addi(6, 0, 5)]), 2);
        assert_eq!(cost(&[late, lui(6, 5 << 15)]), 2);
    }
}

#[test]
fn the_slower_instructions_take_their_stated_cycles() {
    for (instruction, cycles) in [
        (branch(EQ, 0, 0, 4), 2),
        (jal(1, 4), 2),
        (jalr(1, 12, 0), 2),
        (FENCE_I, 2),
        (load(WORD, 5, 0, 4), 2),
        (store(WORD, 0, 0, 4), 2),
        (add(SP, 3, 0), 2),
        (jal(SP, 4), 3),
        (load(WORD, SP, 0, 3), 3),
        (csrr(5, INSTRET), 2),
        (div(5, 3, 4), 34),
    ] {
        assert_eq!(cost(&[instruction]), cycles, "{instruction:08x}");
    }
    assert_eq!(cost(&[addi(5, 0, 20), csrw(MEPC, 5), MRET]), 2 + 3);
    assert_eq!(cost(&[addi(5, 0, 20), csrw(MTVEC, 5), ECALL]), 2 + 3);
}

#[test]
fn what_is_fetched_from_beyond_the_ram_does_not_delay_the_trap() {
    let cycles = |beyond| {
        let mut contents = code![set_csr(MTVEC, 16), jal(0, 1008), WFI];
        contents.resize(255, 0);
        contents.extend([mul(5, 0, 0), beyond]);
        let mut computer = Computer::on_host(&contents, 2048, 1);
        computer.model.set("memory_size", 1024);
        computer.run().0.len()
    };
    for beyond in [add(6, 5, 0), add(6, 0, 5), csrr(6, INSTRET)] {
        assert_eq!(cycles(beyond), cycles(0));
    }
}
