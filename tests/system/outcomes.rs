//! Each way in which a run ends: its exit status, its summary and its report.

use rankwire::run::{Cycles, Options, Outcome, Warning};
use rankwire_protocol::Rank;
use serde_json::{Value, json};

use crate::simulate::{Run, processors, program, with_adder};
use crate::support::Project;

/// Runs the command, asserts its status and phrases of its summary, and returns its report.
#[track_caller]
pub(crate) fn reported(description: &str, body: &str, status: i32, phrases: &[&str]) -> Value {
    let project = Project::new();
    project.write("system.toml", description);
    project.write("main.rs", program(body));
    let arguments = "run system.toml --report r.json --max-cycles 400000";
    let ran = project.rankwire(&arguments.split(' ').collect::<Vec<_>>());
    ran.ends(status, phrases);
    serde_json::from_str(&project.read("r.json")).unwrap()
}

#[track_caller]
pub(crate) fn assert_has(object: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&object[key], value, "{key} of {object:#}");
    }
}

pub(crate) fn pair() -> String {
    processors(2, "")
}

#[test]
fn a_run_finishes_when_its_last_processor_exits() {
    let body = "while cycles() < 10_000 * rank as u64 {}";
    let phrases = [
        "finished after 10,",
        "cycles a second",
        "peak RAM",
        "of 64 KiB",
    ];
    let report = reported(&pair(), body, 0, &phrases);
    assert_has(&report, json!({"outcome": "finished", "failed_rank": null}));
    let last = json!({"rank": 1, "kind": "processor", "state": "exited", "status": 0});
    assert_has(&report["ranks"][1], last);
    assert_eq!(report["ranks"][1]["ended"], report["cycles"]);
    assert!(report["ranks"][0]["ended"].as_u64().unwrap() < 10_000);
}

#[test]
fn the_first_failing_exit_ends_the_run_while_others_still_work() {
    // A panic has this status too, and this is none.
    let body = "if rank == 1 { exit(101) } loop { core::hint::black_box(cycles()); }";
    let report = reported(&pair(), body, 1, &["rank 1 exited with status 101"]);
    assert_has(&report, json!({"outcome": "failed", "failed_rank": 1}));
    assert_has(&report["ranks"][0], json!({"state": "running"}));
}

#[test]
fn a_panic_gives_its_rank_line_and_message() {
    let body = r#"assert!(rank == 0, "no {}", "good"); world.barrier();"#;
    let phrases = ["main.rs:9:", "no good", "cycles: rank 1 panicked"];
    let report = reported(&pair(), body, 1, &phrases);
    assert_has(&report["ranks"][1], json!({"state": "panicked"}));
}

#[test]
fn a_trap_gives_its_rank_cause_address_and_function() {
    let body = "#[inline(never)]
        fn scribble() { unsafe { (0x4000_0000 as *mut u32).write_volatile(1) } }
        if rank == 1 { scribble() }";
    let phrases = [
        "rank 1 trapped in program::main::scribble: stray store",
        "0x40000000",
    ];
    let report = reported(&pair(), body, 1, &phrases);
    let trap = json!({"state": "trapped", "cause": "stray store", "address": 0x4000_0000});
    assert_has(&report["ranks"][1], trap);
}

#[test]
fn a_deadlock_is_reported_at_once_with_what_each_rank_waits_for() {
    let body = "if rank == 0 { world.process_at_rank(1).synchronous_send_with_tag(&1u8, 7) }
        else { world.any_process().receive_with_tag::<u8>(8); }";
    let phrases = [
        "deadlock",
        "for rank 1 to receive its message with tag 7",
        "for a message from any rank with tag 8",
    ];
    let report = reported(&pair(), body, 3, &phrases);
    assert_has(&report, json!({"outcome": "deadlock"}));
    assert_has(
        &report["ranks"][0],
        json!({"direction": "send", "peer": 1, "tag": 7}),
    );
    assert_has(
        &report["ranks"][1],
        json!({"call": "receive", "peer": null, "tag": 8}),
    );
    assert!(report["cycles"].as_u64().unwrap() < 4000, "{report}");
}

#[test]
fn waiting_for_a_rank_that_has_exited_is_a_deadlock() {
    let report = reported(
        &pair(),
        "if rank == 0 { world.barrier() }",
        3,
        &["in barrier"],
    );
    assert_has(&report["ranks"][1], json!({"state": "exited"}));
}

#[test]
fn a_processor_that_sleeps_on_its_own_is_a_deadlock_with_its_place() {
    let body = r#"#[inline(never)]
        fn doze() { loop { unsafe { core::arch::asm!("wfi") } } }
        doze()"#;
    reported(&pair(), body, 3, &["sleeps at pc 0x", "doze"]);
}

/// Ranks 1 and 2 send more than the streams can hold before they receive.
const SEND_FIRST: &str = "if rank > 0 {
    let (adder, mut vector) = (world.process_at_rank(3), vec![rank; 4096]);
    adder.send(&vector);
    adder.receive_into(&mut vector);
    assert!(vector.iter().all(|&sum| sum == 3));
}";

#[test]
fn sending_first_to_a_streaming_adder_deadlocks_with_a_hint() {
    let phrases = [
        "hint: rank 3 streams",
        "post the receive before the send",
        "`store`",
    ];
    let report = reported(&with_adder(""), SEND_FIRST, 3, &phrases);
    assert_has(&report["deadlock"], json!({"cycle": [1, 3]}));
    assert_has(
        &report["ranks"][3],
        json!({"kind": "vector-adder", "sending": [1, 2]}),
    );
}

#[test]
fn the_store_that_the_hint_offers_cures_that_deadlock() {
    Run::of(&with_adder("store = \"64KiB\""), &program(SEND_FIRST)).ok();
}

#[test]
fn a_store_that_is_too_small_gets_a_hint_of_its_own() {
    let body = SEND_FIRST.replace("4096", "40_000");
    reported(
        &with_adder("store = \"64KiB\""),
        &body,
        3,
        &["enlarge its `store`"],
    );
}

#[test]
fn an_adder_that_lacks_an_input_names_it_and_the_rank_that_left() {
    let body = format!("if rank == 1 {{ {SEND_FIRST} }}");
    let report = reported(&with_adder(""), &body, 3, &["waits for data from rank 2"]);
    let causes = json!({"cycle": [], "abandoned": [{"rank": 3, "exited": 2}]});
    assert_has(&report["deadlock"], causes);
    assert!(!report["hints"].to_string().contains("streams"));
    assert_has(
        &report["ranks"][3],
        json!({"receiving": [2], "sending": []}),
    );
}

#[test]
fn ranks_that_poll_or_spin_get_a_warning_and_meet_the_cycle_limit() {
    let body = "if rank == 1 { loop {} } while world.any_process().immediate_probe().is_none() {}";
    let phrases = ["warning: ranks 0 and 1 seem to poll", "cycle limit"];
    let report = reported(&pair(), body, 4, &phrases);
    assert_has(
        &report,
        json!({"outcome": "cycle-limit", "cycles": 400_000}),
    );
}

#[test]
fn polling_is_no_cause_for_a_warning_until_the_last_working_rank_stops() {
    let body = "if rank == 1 { while cycles() < 400_000 {} }
        else { while world.any_process().immediate_probe().is_none() {} }";
    let mut options = Options::default();
    options.max_cycles = Some(Cycles(700_000));
    let run = Run::with(&pair(), &program(body), options).ends(Outcome::CycleLimit);
    let [Warning::Polling { ranks, since }] = &run.warnings[..] else {
        panic!("{:?}", run.warnings);
    };
    assert_eq!(ranks, &[Rank::from_bits(0)]);
    assert!((390_000..410_000).contains(&since.0), "{since}");
}

#[test]
fn a_running_rank_is_never_placed_at_an_instruction_that_it_jumped_over() {
    let places = [5000, 5001, 5002].map(|limit| {
        let mut options = Options::default();
        options.max_cycles = Some(Cycles(limit));
        let mut report = Run::with(&pair(), &program("loop {}"), options).report;
        report.ranks.remove(0).state
    });
    assert!(
        places[0] == places[1] && places[1] == places[2],
        "{places:?}"
    );
}

#[test]
fn the_cycle_limit_is_exact() {
    let run = |limit| {
        let mut options = Options::default();
        options.max_cycles = limit;
        let report = Run::with(&pair(), &program(""), options).report;
        (report.outcome, report.cycles)
    };
    let (_, needed) = run(None);
    assert_eq!(run(Some(needed)), (Outcome::Finished, needed));
    for limit in [Cycles(needed.0 - 1), Cycles(0)] {
        assert_eq!(run(Some(limit)), (Outcome::CycleLimit, limit));
    }
}

#[test]
fn peak_ram_counts_what_a_rank_wrote_and_not_what_it_was_given() {
    let body = "core::hint::black_box(vec![1u8; 1 + 40_000 * rank as usize]);";
    let run = Run::of(&processors(2, "memory = \"256MiB\""), &program(body));
    let report = run.ends(Outcome::Finished).report;
    let [less, more] = [0, 1].map(|rank| report.ranks[rank].ram.unwrap().peak.bytes());
    assert!(less < 30_000, "{less}");
    assert!((39_900..40_100).contains(&(more - less)), "{less} {more}");
}
