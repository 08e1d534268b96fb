//! The RAM: how it shares its banks, its images, and what the host can learn of it.

use rankwire_hdl::memory::bank_images;
use rankwire_protocol::machine::MAX_MEMORY_SIZE;

use super::asm::*;
use super::computer::{Computer, Cycle, RAM_BYTES, Write};

const CYCLES: usize = 400;

/// Lets the DMA stream from the word `source` and to the word `sink`, as fast as the RAM allows.
fn stream(program: &[u32], source: Option<u32>, sink: Option<u32>) -> Vec<Cycle> {
    let mut computer = Computer::new(program);
    let mut reads = source.into_iter().flat_map(|first| first..);
    let mut writes = sink.into_iter().flat_map(|first| first..).map(filling);
    let step = |_| {
        computer.read = computer.read.or_else(|| reads.next());
        computer.write = computer.write.or_else(|| writes.next());
        computer.step()
    };
    (0..CYCLES).map(step).collect()
}

fn filling(word: u32) -> Write {
    Write {
        word,
        data: !0,
        strobe: 0xF,
    }
}

fn count<T>(cycles: &[Cycle], event: impl Fn(&Cycle) -> Option<T>) -> usize {
    cycles.iter().filter_map(event).count()
}

#[test]
fn the_dma_reads_and_writes_a_word_a_cycle_each_while_the_processor_sleeps_or_polls() {
    let poll = |address| vec![load(WORD, 5, address, 0), jal(0, -4)];
    for program in [Vec::new(), poll(-8), poll(0x100)] {
        for sink in 1024..1028 {
            let cycles = stream(&program, Some(512), Some(sink));
            let moved = count(&cycles, |cycle| cycle.read) + count(&cycles, |cycle| cycle.written);
            // Streams that start in one bank meet once.
            assert_eq!(moved, 2 * CYCLES - usize::from(sink == 1024));
            assert!(program.is_empty() || count(&cycles, |cycle| cycle.retired) > CYCLES / 3);
        }
    }
}

#[test]
fn the_dmas_two_sides_take_turns_in_one_bank() {
    let mut computer = Computer::new(&[]);
    let step = |_| {
        (computer.read, computer.write) = (Some(512), Some(filling(1024)));
        let cycle = computer.step();
        assert_ne!(cycle.read.is_some(), cycle.written.is_some());
        cycle.read.is_some()
    };
    let turns: Vec<_> = (0..20).map(step).collect();
    assert!(turns.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn load_heavy_loops_keep_85_percent_of_their_speed_while_the_dma_reads() {
    let word = |register, offset| load(WORD, register, offset, 3);
    let sum = code![word(5, 0), addi(3, 3, 4), add(6, 6, 5)];
    let dot = code![
        word(5, 0),
        word(7, 0x404),
        mul(5, 5, 7),
        addi(3, 3, 4),
        add(6, 6, 5)
    ];
    let burst = code![[0, 4, 8, 12, 16, 20].map(|at| word(5, at)), addi(3, 3, 24)];
    let scattered = code![[0, 40, 12, 100, 56, 8].map(|at| word(5, at)), addi(3, 3, 4)];
    for body in [sum, dot, burst, scattered] {
        let program = code![addi(3, 0, 0x400), body, jal(0, -4 * body.len() as i32)];
        let retired = |source| count(&stream(&program, source, None), |cycle| cycle.retired);
        for source in 512..516 {
            let kept = retired(Some(source)) as f64 / retired(None) as f64;
            assert!(kept >= 0.85, "{body:08x?} keeps {kept}");
        }
    }
}

#[test]
fn peak_use_is_the_size_less_the_longest_gap_that_nothing_wrote() {
    for size in [RAM_BYTES, MAX_MEMORY_SIZE] {
        // Storing zero counts, and loading does not.
        let push = code![
            li(SP, size),
            store(BYTE, 0, -97, SP),
            load(WORD, 5, -800, SP)
        ];
        let mut computer = Computer::on_host(&code![push, WFI], size, 1);
        let peak = |computer: &mut Computer| computer.call("ram_peak", 0, &mut []);
        assert_eq!(peak(&mut computer), 20);
        computer.run();
        assert_eq!(peak(&mut computer), 20 + 100);
        (computer.read, computer.write) = (Some(302), Some(filling(63)));
        computer.step();
        assert_eq!(peak(&mut computer), 256 + 100);
        computer.call("ram_load", 511, &mut [0; 2]);
        assert_eq!(peak(&mut computer), 516 + 100);
    }
}

#[test]
fn the_host_rams_of_one_model_are_apart_and_refuse_what_they_do_not_hold() {
    let mut computer = Computer::new(&[addi(3, 0, 77), store(WORD, 3, 0x100, 0)]);
    let other = computer.model.call("ram_create", &[1024], &mut []).unwrap();
    computer.run();
    assert_eq!(computer.word_at(0x100), 77);
    computer.model.set("handle_0", other);
    assert_eq!(computer.word_at(0x100), 0);
    assert_eq!(computer.call("ram_peak", 0, &mut []), 0);

    for function in ["ram_load", "ram_dump"] {
        for (offset, address, cause) in [(0, RAM_BYTES - 3, "beyond"), (8, 0, "handle")] {
            let mut model = Computer::new(&[]).model;
            let arguments = [model.get("handle_0") + offset, address.into()];
            let refusal = model.call(function, &arguments, &mut [0; 4]).unwrap_err();
            assert!(refusal.to_string().contains(cause), "{refusal}");
        }
    }
}

#[test]
fn images_deal_words_to_the_banks_and_fill_the_ram() {
    let program: Vec<u8> = (1..=18).collect();
    let files = bank_images("rank0", &program, 1024).unwrap();
    let starts = files.iter().map(|(name, text)| (&name[..], &text[..18]));
    let expected = [
        ("rank0_bank0.hex", "04030201\n00001211\n"),
        ("rank0_bank1.hex", "08070605\n00000000\n"),
        ("rank0_bank2.hex", "0c0b0a09\n00000000\n"),
        ("rank0_bank3.hex", "100f0e0d\n00000000\n"),
    ];
    assert_eq!(starts.collect::<Vec<_>>(), expected);
    assert!(files.iter().all(|(_, text)| text.lines().count() == 64));

    assert!(bank_images("rank0", &[0; 1024], 1024).is_ok());
    let refusal = bank_images("rank0", &[0; 1030], 1024).unwrap_err();
    assert!(refusal.to_string().contains("6 bytes too large"));
}
