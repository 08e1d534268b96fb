//! `wfi`, the `asleep` output and the interrupt that ends them.

use fastrand::Rng;
use rankwire_protocol::machine::Cause;

use super::asm::*;
use super::computer::{Computer, RAM_BYTES};
use super::programs;

fn assert_stays_asleep(computer: &mut Computer, pc: u32) {
    for _ in 0..100 {
        let cycle = computer.step();
        assert!(cycle.asleep && cycle.retired.is_none() && cycle.io.is_none());
        assert_eq!(computer.model.get("retired_pc"), u64::from(pc));
    }
}

#[test]
fn the_line_ends_a_masked_wfi_without_a_trap_and_time_has_gone_on() {
    let program = code![set_csr(MIE, EXTERNAL), WFI, csrr(5, CYCLE), csrw(MIE, 0)];
    let mut computer = Computer::new(&program);
    computer.run();
    assert_stays_asleep(&mut computer, 12);
    computer.interrupt = true;
    let raised = computer.time as u32;
    assert_eq!(computer.run().values(5), [raised + 1]);
    // The line is still high, but `mie` no longer lets it wake the processor.
    assert_stays_asleep(&mut computer, 24);
}

#[test]
fn wfi_does_not_sleep_while_the_line_is_high() {
    let program = code![set_csr(MIE, EXTERNAL), WFI, addi(5, 0, 1), csrw(MIE, 0)];
    let mut computer = Computer::new(&program);
    computer.interrupt = true;
    assert_eq!(computer.run().values(5), [1]);
}

#[test]
fn an_interrupt_in_wfi_returns_to_the_next_instruction() {
    let enable = code![set_csr(MIE, EXTERNAL), set_csr(MSTATUS, STATUS_MIE)];
    let handler = [csrr(5, MCAUSE), csrr(5, MEPC), csrr(5, MTVAL), csrw(MIE, 0)];
    let program = code![set_csr(MTVEC, 44), enable, WFI, addi(5, 0, 1), handler];
    let mut computer = Computer::new(&program);
    computer.run();
    assert_stays_asleep(&mut computer, 36);
    computer.interrupt = true;
    let expected = [Cause::ExternalInterrupt.mcause(), 40, 0];
    assert_eq!(computer.run().values(5), expected);
}

#[test]
fn a_simulator_may_skip_the_cycles_in_which_the_processor_is_asleep() {
    let mut skipped = 0;
    for seed in 0..8 {
        let program = programs::random(seed);
        let [mut steady, mut skipping] = [0; 2].map(|_| Computer::on_host(&program, RAM_BYTES, 1));
        let mut rng = Rng::with_seed(seed);
        for _ in 0..5000 {
            steady.interrupt = rng.u32(..100) == 0;
            let cycle = steady.step();
            if cycle.asleep {
                skipped += 1;
            } else {
                (skipping.time, skipping.interrupt) = (cycle.time, cycle.interrupt);
                assert_eq!(skipping.step(), cycle, "seed {seed}");
            }
        }
    }
    assert!(skipped > 1000, "only {skipped} cycles were asleep");
}
