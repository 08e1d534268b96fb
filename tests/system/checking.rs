//! `--check`, `--jitter` and `--strict`, on kernels and programs that work only by luck.

use std::collections::BTreeSet;

use rankwire::run::{Options, Outcome};
use serde_json::{Value, json};

use crate::simulate::{Run, processors, program};
use crate::support::{Project, checkout};

/// Two processors that run `body`, of which rank 0 has instruments, and tests/kernels/sloppy.v.
pub(crate) fn sloppy_system(body: &str) -> Project {
    let others = "[[ranks]]\nkind = 'processor'\nprogram = 'main.rs'\n\
                  [[ranks]]\nkind = 'verilog'\nmodule = 'sloppy'\nsources = ['sloppy.v']\n\
                  inputs = [0]\noutputs = [0]\nlanes = 1";
    let project = Project::new();
    project
        .write(
            "system.toml",
            processors(1, &format!("tee = 7\nwatchdog = 100\n{others}")),
        )
        .write("sloppy.v", include_str!("../kernels/sloppy.v"))
        .write("main.rs", program(body));
    project
}

/// Its arguments are the kernel's flaw and the answer's words. It is in no hurry to receive them.
const ASKER: &str = r#"if rank == 0 {
    let [flaw, words] = [0, 1].map(|at| args().nth(at).unwrap().parse::<i32>().unwrap());
    let kernel = world.process_at_rank(2);
    kernel.send_with_tag(&words, flaw);
    let start = cycles();
    while cycles() < start + 2000 {}
    let mut answer = vec![0; words as usize];
    kernel.receive_into(&mut answer);
    println!("{}", answer.into_iter().eq(1..=words));
}"#;

fn ask(project: &Project, options: &[&str], flaw: &str, words: &str) -> crate::support::Ran {
    let run = ["run", "system.toml", "--report", "r.json"];
    project.rankwire(&[&run, options, &["--", flaw, words]].concat())
}

#[test]
fn a_breach_fails_the_run_with_its_rule_cycle_port_and_word() {
    let project = sloppy_system(ASKER);
    assert_eq!(ask(&project, &[], "0", "300").ok(), "true\n");
    let plain = project.read("r.json");
    ask(&project, &["--check"], "0", "300").ok();
    assert_eq!(project.read("r.json"), plain);

    // A lane takes two packets, so the 129th word is the first to wait.
    for (flaw, rule, word) in [
        ("1", "S2", "tdata 00000082"),
        ("2", "S1", "tdata 00000081"),
        ("3", "K1", "tdata 00000007, tkeep 0011"),
        ("4", "K2", "tdata 0000012c, tlast"),
    ] {
        let ran = ask(&project, &["--check"], flaw, "300");
        let report: Value = serde_json::from_str(&project.read("r.json")).unwrap();
        let breach = &report["breach"];
        let place = format!("in cycle {} at rank 2 outputs_0", breach["cycle"]);
        let ran = ran.ends(1, &[&format!("failed: rule {rule} "), &place, word]);
        assert_eq!(ran.stdout, "");
        assert_eq!(
            json!([
                report["outcome"],
                report["failed_rank"],
                breach["rule"],
                breach["port"]
            ]),
            json!(["failed", 2, rule, "rank 2 outputs_0"])
        );
        assert!(breach["packet"].as_str().unwrap().starts_with(word));
    }
}

#[test]
fn jitter_brings_out_a_kernel_that_ignores_back_pressure() {
    let project = sloppy_system(ASKER);
    assert_eq!(ask(&project, &["--check"], "1", "32").ok(), "true\n");
    assert_eq!(ask(&project, &["--jitter", "1"], "1", "32").ok(), "false\n");
    let both = ["--jitter", "1", "--check"];
    ask(&project, &both, "1", "32").ends(1, &["rule S2"]);
    assert_eq!(ask(&project, &both, "0", "32").ok(), "true\n");
}

fn jittered(source: &str, jitter: Option<u64>) -> Run {
    let mut options = Options::default();
    (options.check, options.jitter) = (true, jitter);
    Run::with(&processors(4, ""), source, options)
}

#[test]
fn jitter_reorders_a_race_and_each_seed_repeats_its_run() {
    // Each rank has a lead of 200 cycles on the next.
    let race = program(
        r#"if rank > 0 {
            while cycles() < 5000 + 200 * rank as u64 {}
            return world.process_at_rank(0).send(&rank);
        }
        for _ in 1..4 { print!("{}", world.any_process().receive::<i32>().0) }"#,
    );
    assert_eq!(jittered(&race, None).ok(), "123\n");
    let orders: BTreeSet<_> = (0..8)
        .map(|seed| jittered(&race, Some(seed)).ok())
        .collect();
    assert!(orders.len() >= 3, "{orders:?}");
    assert_eq!(jittered(&race, Some(5)), jittered(&race, Some(5)));
}

#[test]
fn a_true_deadlock_is_still_found_under_jitter() {
    let source = program("world.barrier(); world.any_process().receive::<i32>();");
    jittered(&source, Some(0)).ends(Outcome::Deadlock);
}

#[test]
fn the_adder_keeps_the_rules_and_its_sums_under_jitter() {
    let example = checkout("examples/vector-add/system.toml");
    let arguments = ["run", example.to_str().unwrap(), "--check", "--jitter", "7"];
    assert!(
        Project::new()
            .rankwire(&arguments)
            .ok()
            .contains("sums are correct")
    );
}

#[test]
fn strict_deadlocks_a_ring_that_counts_on_buffers() {
    let ring = "world.process_at_rank((rank + 1) % 4).send(&rank);
                world.any_process().receive::<i32>();";
    let project = Project::new();
    project.write("main.rs", program(ring));
    project.rankwire(&["run", "-n", "4", "main.rs"]).ok();
    project
        .rankwire(&["run", "-n", "4", "main.rs", "--strict"])
        .ends(3, &["for rank 1 to receive its message"]);
}
