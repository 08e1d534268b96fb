//! Backtraces, and what a deadlock's report says of its causes. A body begins on line 9.

use object::{Object, ObjectSection};
use rankwire::firmware::Program;
use rankwire::run::Cache;
use serde_json::{Value, json};

use crate::outcomes::{assert_has, pair, reported};
use crate::simulate::{program, with_adder};
use crate::support::Project;

/// The lines of the user's frames.
fn lines(rank: &Value) -> Value {
    let frames = rank["backtrace"].as_array().unwrap().iter();
    let own = frames.filter(|frame| frame["library"] == false);
    own.map(|frame| frame["line"].clone()).collect()
}

const NESTED: &str =
    "#[inline(always)] fn inlined() { processors().any_process().receive::<u8>(); }
    #[inline(never)] fn called() { inlined() }
    #[inline(never)] fn jumps() { called() }
    if rank == 1 { jumps() }";

#[test]
fn a_backtrace_has_the_users_lines_through_inlining_and_tail_calls() {
    let frames =
        "any tag\n    at main.rs:9 in inlined\n    at main.rs:10 in program::main::called\n";
    let report = reported(&pair(), NESTED, 3, &[frames, "rank 0, which has exited"]);
    assert_eq!(lines(&report["ranks"][1]), json!([9, 10, 11, 12]));
    assert_has(
        &report["ranks"][1]["backtrace"][0],
        json!({"library": true}),
    );
}

#[test]
fn a_panic_and_a_trap_have_backtraces() {
    for fault in [
        "assert!(cycles() == 0)",
        "unsafe { (0x4000_0000 as *mut u32).write_volatile(1) }",
    ] {
        let body = format!("#[inline(never)] fn fail() {{ {fault} }}\nif rank == 1 {{ fail() }}");
        let report = reported(&pair(), &body, 1, &["at main.rs:9 in program::main::fail"]);
        assert_eq!(lines(&report["ranks"][1]), json!([9, 10]));
    }
}

#[test]
fn a_stack_overflow_has_a_short_backtrace_that_reaches_main() {
    let body = "#[inline(never)] fn ping() { if cycles() > 0 { pong(); cycles(); } }
        #[inline(never)] fn pong() { if cycles() > 1 { ping(); cycles(); } }
        if rank == 1 { ping() }";
    let report = reported(&pair(), body, 1, &["stack overflow", " more calls\n"]);
    let lines = lines(&report["ranks"][1]);
    let lines = lines.as_array().unwrap();
    assert!(
        lines.len() <= 32 && lines.ends_with(&[json!(10), json!(9), json!(11)]),
        "{lines:?}"
    );
}

#[test]
fn a_fault_in_a_handler_is_traced_back_to_the_code_that_was_interrupted() {
    let body = "#[inline(never)] fn spin() { loop {} }
        if rank == 0 { while cycles() < 5000 {} return world.process_at_rank(1).send(&()) }
        let room = &mut (); scope(|scope| { let it = world.any_process().immediate_receive_into(scope, room);
        it.on_complete(|_, _| panic!());
        spin() })";
    let report = reported(&pair(), body, 1, &["rank 1 panicked"]);
    assert_eq!(lines(&report["ranks"][1]), json!([12, 9, 13, 11]));
}

#[test]
fn without_debug_information_a_backtrace_has_symbols_and_without_those_addresses() {
    let built = Program::from_source("main.rs", &program(NESTED), &Cache::open().unwrap(), |_| {});
    let built = built.unwrap();
    let (file, project) = (object::File::parse(built.elf()).unwrap(), Project::new());
    let mut elf = built.elf().to_vec();
    for (sections, phrase) in [
        (".debug", " in program::main::jumps\n"),
        (".symtab", "\n    at 0x"),
    ] {
        for section in file
            .sections()
            .filter(|it| it.name().unwrap().starts_with(sections))
        {
            let (start, length) = section.file_range().unwrap();
            elf[start as usize..][..length as usize].fill(0);
        }
        let run = ["run", "-n", "2", "p.elf", "--trace", "t"];
        let ran = project.write("p.elf", &elf).rankwire(&run[..4]);
        assert!(!ran.ends(3, &[phrase]).stderr.contains("main.rs"));
        project.rankwire(&run).ends(2, &["debug information"]);
    }
}

#[test]
fn sends_head_to_head_are_a_cycle_whose_cure_depends_on_their_length() {
    for (sends, cure) in [
        (
            "for _ in 0..5 { peer.send(&0) }",
            "raise its `buffers` from 4",
        ),
        ("peer.send(&[0u8; 300]);", "more `buffers` would not help"),
    ] {
        let body = format!("let peer = world.process_at_rank(1 - rank);\n{sends} peer.probe();");
        let phrases = ["rank 0 -> rank 1 -> rank 0", "call send_receive", cure];
        let report = reported(&pair(), &body, 3, &phrases);
        let count = if sends.contains("for") { 5 } else { 1 };
        let sends = json!({"op": "send", "rank": 1, "peer": 0, "line": 10, "count": count});
        assert_has(&report["deadlock"]["unmatched"][1], sends);
    }
}

#[test]
fn a_near_miss_names_the_one_thing_that_differs() {
    let to = |rank| format!("world.process_at_rank({rank})");
    for (destination, source, miss) in [
        (
            to(1),
            to(0) + ".probe_with_tag(8)",
            "sends tag 7, rank 1 waits for tag 8",
        ),
        (
            to(1),
            to(2) + ".receive::<u8>()",
            "sends to rank 1, rank 1 waits for rank 2",
        ),
        (
            to(2),
            to(0) + ".receive::<u8>()",
            "sends to rank 2, rank 1 waits for rank 0",
        ),
        (
            to(1),
            "processors().any_process().receive::<u8>()".into(),
            "waits in context 2",
        ),
        (
            to(3),
            to(0) + ".receive::<u8>()",
            "sends to rank 3, rank 1 waits for rank 0",
        ),
    ] {
        let body = format!(
            "if rank == 0 {{ {destination}.send_with_tag(&0u8, 7) }} if rank == 1 {{ {source}; }}"
        );
        reported(&with_adder(""), &body, 3, &["near miss: rank 0 ", miss]);
    }
}

#[test]
fn what_has_matched_is_not_listed_though_nobody_waited_for_it() {
    let body = "let (peer, [a, b]) = (world.process_at_rank(1 - rank), &mut [0; 2]);
        scope(|scope| { world.any_process().immediate_receive_into(scope, a);
        peer.send(&1);
        peer.receive_into(b); })";
    let report = reported(&pair(), body, 3, &["let one send first"]);
    let unmatched = report["deadlock"]["unmatched"].as_array().unwrap().iter();
    let unmatched: Value = unmatched.map(|it| json!([it["op"], it["line"]])).collect();
    assert_eq!(unmatched, json!([["recv", 12], ["recv", 12]]));
}

#[test]
fn a_cycle_goes_through_any_request_of_a_wait_for_any_and_through_a_barrier() {
    let body = "if rank == 2 { world.barrier() }
        if rank == 0 { let rooms = &mut [0; 2]; scope(|scope| { let mut source = 0;
            wait_any(&mut rooms.each_mut().map(|room| { source += 1;
                Some(world.process_at_rank(source).immediate_receive_into(scope, room)) })); }) }";
    let report = reported(
        &with_adder(""),
        body,
        3,
        &["ranks 0 and 1 did not reach the barrier"],
    );
    assert_has(&report["deadlock"], json!({"cycle": [0, 2]}));
}

#[test]
fn ranks_in_different_collectives_are_told_so() {
    let body = "if rank == 0 { world.process_at_rank(1).broadcast_into(&mut 0); } else { world.duplicate(); }";
    let phrases = [
        "rank 0 -> rank 1 -> rank 0",
        "rank 1 is not in rank 0's broadcast",
    ];
    reported(&pair(), body, 3, &phrases);
}

#[test]
fn an_engine_whose_answer_goes_astray_is_blamed_and_no_other_rank() {
    let project = Project::new();
    project.rankwire(&["new", ".", "--engine", "verilog"]).ok();
    let (system, kernel) = (project.read("system.toml"), project.read("doubler.v"));
    let body = "let engine = world.process_at_rank(1);\nengine.send(&1);\nengine.receive_with_tag::<i32>(9);";
    project.write("main.rs", program(body));
    let hints = |outputs: &str, kernel: &str| {
        project.write("system.toml", system.replace("outputs = [0]", outputs));
        project.write("doubler.v", kernel);
        project
            .rankwire(&["run", "system.toml", "--report", "r.json"])
            .ends(3, &[]);
        serde_json::from_str::<Value>(&project.read("r.json")).unwrap()["hints"].to_string()
    };
    let endless = kernel.replace("<= inputs_0_tlast", "<= 0");
    for (outputs, kernel, hint) in [
        ("outputs = [0]", &kernel, "only tag 0, and not 9"),
        (
            "outputs = [{ rank = 1, tag = 3 }]",
            &kernel,
            "no output of rank 1 leads to rank 0",
        ),
        (
            "outputs = [{ rank = 0, tag = 9 }]",
            &endless,
            "must raise `tlast`",
        ),
    ] {
        let hints = hints(outputs, kernel);
        assert!(hints.contains(hint) && !hints.contains("exited"), "{hints}");
    }
}

#[test]
fn code_that_the_linker_dropped_is_in_no_backtrace() {
    let project = Project::new();
    let ring = std::fs::read(crate::support::checkout("examples/ring/main.c")).unwrap();
    let line = "run -n 2 main.c --max-cycles 100 --report r.json";
    (project
        .write("main.c", ring)
        .rankwire(&Vec::from_iter(line.split(' '))))
    .ends(4, &[]);
    let report: Value = serde_json::from_str(&project.read("r.json")).unwrap();
    let frames = report["ranks"][0]["backtrace"].as_array().unwrap();
    let functions: Value = frames.iter().map(|it| it["function"].clone()).collect();
    assert_eq!(functions, json!(["rankwire_reset", "rankwire_vector"]));
}
