//! `rankwire load`, with the board at the other end of a pseudo-terminal.

use std::io::{Read, Write};
use std::thread;

use serialport::{SerialPort, TTYPort};

use super::{Bench, FAILED, FINISHED, PROCESSORS, RUNNING, project};
use crate::support::{Project, Ran};

/// A pseudo-terminal has no speed, so this only sets the host's patience: nine seconds a block.
pub(super) const BAUD: &str = "1200";

/// The board's end, which no command inherits, and the host's.
pub(super) fn pseudo_terminal() -> (TTYPort, TTYPort) {
    let (line, host) = TTYPort::pair().unwrap();
    (line.try_clone_native().unwrap(), host)
}

impl Bench {
    /// `noise` gets each byte on its way to the board, with its number, and may change or lose it.
    fn load_through(
        &mut self,
        project: &Project,
        arguments: &[&str],
        mut noise: impl FnMut(usize, u8) -> Option<u8>,
    ) -> Ran {
        let (mut line, host) = pseudo_terminal();
        let path = host.name().unwrap();
        let load = ["load", "system.toml", "--port", &path, "--baud", BAUD, "--"];
        let mut command = project.command(&[&load, arguments].concat());
        let loading = thread::spawn(move || Ran::of(&mut command));
        let mut count = 0;
        while !loading.is_finished() {
            let mut bytes = vec![0; line.bytes_to_read().unwrap() as usize];
            line.read_exact(&mut bytes).unwrap();
            for byte in bytes {
                // The host's clock is a little fast for a while, and then a little slow.
                let percent = [98, 102][count / 100 % 2];
                noise(count, byte).inspect(|&byte| self.send(byte, percent));
                count += 1;
            }
            (0..1000).for_each(|_| self.step());
            // As on a real line, what the host has no room for is lost.
            _ = line.write_all(&std::mem::take(&mut self.received));
        }
        loading.join().unwrap()
    }

    fn load(&mut self, project: &Project, arguments: &[&str]) -> Ran {
        self.load_through(project, arguments, |_, byte| Some(byte))
    }
}

pub(super) fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort();
    lines
}

#[test]
fn a_loaded_program_prints_and_ends_as_in_simulation() {
    let project = project(PROCESSORS);
    let mut bench = Bench::of(&project);
    let echoed = bench.load(&project, &["echo", "é\r"]);
    let echoed = echoed.ends(0, &["0 1\n", "1 1\n", "finished"]);
    assert!(
        ["0 é\r\n1 é\r\n", "1 é\r\n0 é\r\n"].contains(&&*echoed.stdout),
        "{echoed:?}"
    );
    assert_eq!(bench.leds(), FINISHED);

    let raw = bench.load(&project, &["raw"]).ok();
    assert_eq!(raw, "a\u{fffd}\u{fffd}\0b\n".repeat(2));

    let long = bench.load(&project, &["long"]).ok();
    assert_eq!(sorted(&long), [0, 1].map(|rank| format!("{rank:>3000}")));

    let failed = bench.load(&project, &["status"]);
    let failed = failed.ends(1, &["rank 1 exited with status 7"]);
    assert!(sorted(&failed.stdout).contains(&"last words"), "{failed:?}");
    assert_eq!(bench.leds(), FAILED);

    let stuck = bench.load(&project, &["deadlock"]).ends(3, &["deadlock"]);
    assert_eq!(
        (&*stuck.stdout, bench.leds()),
        ("waiting\nwaiting\n", FAILED)
    );
}

#[test]
fn each_rank_gets_its_own_program_whole_through_a_noisy_line() {
    let project = project(PROCESSORS);
    let mut bench = Bench::of(&project);
    let other = project
        .read("board.rs")
        .replace("\"{rank} {}\"", "\"another {}\"");
    let second = "[[ranks]]\nkind = 'processor'\nprogram = 'other.rs'";
    project.write("other.rs", other);
    project.write("system.toml", PROCESSORS.replace("count = 2", "") + second);

    let noise = |place, byte: u8| match place {
        // In the first command, and in two blocks of code.
        5 | 4000 => Some(byte ^ 0x10),
        9000 => None,
        _ => Some(byte),
    };
    let printed = bench.load_through(&project, &["echo", "it"], noise).ok();
    assert_eq!(sorted(&printed), ["0 it", "another it"]);
}

#[test]
fn a_load_that_breaks_off_leaves_the_system_halted_until_the_next() {
    let project = project(PROCESSORS);
    let mut bench = Bench::of(&project);
    let noise =
        |place: usize, byte: u8| Some(byte ^ u8::from(place > 3000 && place.is_multiple_of(401)));
    let broken = bench.load_through(&project, &["echo", "it"], noise);
    broken.ends(1, &["broke off", "load again"]);
    assert_eq!(bench.leds(), 0);
    let printed = bench.load(&project, &["echo", "it"]).ok();
    assert_eq!(sorted(&printed), ["0 it", "1 it"]);
}

#[test]
fn programs_for_other_hardware_are_refused_and_do_no_harm() {
    let project = project(PROCESSORS);
    let mut bench = Bench::of(&project);
    for change in ["memory = '128KiB'", "dma = false", "rma = true"] {
        project.write("system.toml", format!("{PROCESSORS}{change}"));
        bench.load(&project, &[]).ends(2, &["another system"]);
        assert!([RUNNING, FINISHED].contains(&bench.leds()));
    }
    bench.reset();
    assert!(bench.run(2_000_000).1.contains("rank 1 ends\r\n"));
}

#[test]
fn a_kernel_can_fail_the_run_after_the_last_processor_has_exited() {
    let kernel =
        "[[ranks]]\nkind = 'verilog'\nmodule = 'grudge'\nsources = ['grudge.v']\ninputs = [0]";
    let project = project(&(PROCESSORS.replace("count = 2", "") + kernel));
    let mut bench = Bench::of(&project);
    bench.load(&project, &["0"]).ok();
    let failed = bench.load(&project, &["1"]);
    failed.ends(1, &["rank 1 raised its kernel's `error`"]);
}

#[test]
fn a_port_that_is_absent_silent_or_lost_is_named() {
    let project = project(PROCESSORS);
    let load = |port| ["load", "system.toml", "--port", port];
    for path in ["absent", "system.toml"] {
        project
            .rankwire(&load(path))
            .ends(2, &["cannot open", path]);
    }
    let (mut line, host) = pseudo_terminal();
    let path = host.name().unwrap();
    let silent = project.rankwire(&load(&path));
    silent.ends(1, &["does not answer at 115200 baud"]);

    line.read_to_end(&mut Vec::new()).unwrap_err();
    let mut command = project.command(&[&load(&path)[..], &["--baud", BAUD]].concat());
    let loading = thread::spawn(move || Ran::of(&mut command));
    while line.read(&mut [0]).is_err() && !loading.is_finished() {}
    drop(line);
    loading
        .join()
        .unwrap()
        .ends(1, &["line to the board is lost"]);
}
