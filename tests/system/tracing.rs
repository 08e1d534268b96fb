//! `--trace`, `--timeline` and `--profile`.

use std::collections::BTreeMap;
use std::fs;

use rankwire_sim::trace::Event;
use serde_json::{Value, json};

use crate::outcomes::assert_has;
use crate::simulate::{processors, program, with_adder};
use crate::support::{Project, checkout};

struct Traced {
    project: Project,
    lines: Vec<Value>,
    timeline: Vec<Value>,
    report: Value,
}

impl Traced {
    #[track_caller]
    fn of(description: &str, source: &str, status: i32) -> Self {
        let project = Project::new();
        project
            .write("s.toml", description)
            .write("main.rs", source);
        let arguments = "run s.toml --trace t --timeline l --profile --report r";
        let ran = project.rankwire(&arguments.split(' ').collect::<Vec<_>>());
        ran.ends(status, &["cycles blocked, by rank"]);
        let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        let trace = project.read("t");
        for line in trace.lines() {
            serde_json::from_str::<Event>(line).unwrap();
        }
        let timeline = parse(&project.read("l"));
        Self {
            lines: trace.lines().map(parse).collect(),
            timeline: timeline["traceEvents"].as_array().unwrap().clone(),
            report: parse(&project.read("r")),
            project,
        }
    }

    fn of_rank(&self, rank: u32) -> Vec<&Value> {
        self.lines.iter().filter(|it| it["rank"] == rank).collect()
    }

    /// The calls that each arrow joins: the innermost slices around its ends.
    fn arrows(&self) -> Vec<[&Value; 2]> {
        let time = |event: &Value, key| event[key].as_f64().unwrap();
        let mut arrows = BTreeMap::<u64, Vec<_>>::new();
        for end in self.timeline.iter().filter(|it| it["cat"] == "message") {
            let slices = self.timeline.iter().filter(|it| {
                (it["ph"] == "X" && it["tid"] == end["tid"])
                    && (0.0..time(it, "dur")).contains(&(time(end, "ts") - time(it, "ts")))
            });
            let slice = slices.min_by_key(|it| it["dur"].as_u64()).unwrap();
            let ends = arrows.entry(end["id"].as_u64().unwrap()).or_default();
            ends.push((time(end, "ts"), &slice["args"]));
        }
        let joined = arrows.into_values().map(|ends| {
            assert!(ends.len() == 2 && ends[0].0 < ends[1].0, "{ends:?}");
            [ends[0].1, ends[1].1]
        });
        joined.collect()
    }
}

fn every_call() -> String {
    fs::read_to_string(checkout("tests/programs/traced.rs")).unwrap()
}

#[test]
fn every_call_is_traced_in_order_with_its_line_and_what_it_asked_and_got() {
    assert_every_call_is_traced("");
}

#[test]
fn a_tile_without_dma_has_the_same_trace() {
    assert_every_call_is_traced("dma = false");
}

fn assert_every_call_is_traced(keys: &str) {
    let source = every_call();
    let traced = Traced::of(
        &processors(2, &format!("memory = \"128KiB\"\n{keys}")),
        &source,
        0,
    );
    let expected: Vec<_> = (1..)
        .zip(source.lines())
        .filter_map(|(number, line)| Some((number, line.split_once("; // ")?.1)))
        .flat_map(|(number, ops)| ops.split(' ').map(move |op| json!([op, "main.rs", number])))
        .collect();
    let lines = traced.of_rank(0);
    let seen = lines
        .iter()
        .map(|it| json!([it["op"], it["file"], it["line"]]));
    assert_eq!(seen.take(expected.len()).collect::<Vec<_>>(), expected);

    let message = |tag, bytes| json!({"peer": 1, "tag": tag, "bytes": bytes});
    let asked = |tag| json!({"asked": {"peer": null, "tag": tag, "bytes": 16}});
    for (index, keys) in [
        (0, message(7, 4)),
        (1, message(7, 4)),
        (2, message(7, 4)),
        (3, message(7, 4)),
        (3, asked(None)),
        (4, message(3, 2)),
        (4, asked(Some(3))),
        (4, json!({"received": message(3, 2)})),
        (5, json!({"context": 2})),
        (6, json!({"root": 1, "context": null})),
        (9, json!({"mode": "synchronous"})),
        (11, json!({"request": 2, "bytes": 2})),
        (12, json!({"request": 1, "bytes": 1})),
        (13, json!({"request": 3})),
        (15, json!({"detached": true, "bytes": 4})),
    ] {
        assert_has(lines[index], keys);
    }
    let flood = lines[expected.len()..].iter();
    let flood = flood.filter_map(|it| Some((it["op"].as_str()?, it["tag"].as_u64()?)));
    let sends = (100..140).map(|tag| ("isend", tag));
    assert!(flood.eq(sends.chain((100..140).rev().map(|tag| ("recv", tag)))));
}

#[test]
fn watching_changes_no_cycle_and_the_profile_accounts_for_each() {
    let traced = Traced::of(&processors(2, ""), &every_call(), 0);
    let project = &traced.project;
    project.rankwire(&["run", "s.toml", "--report", "p"]).ok();
    let plain: Value = serde_json::from_str(&project.read("p")).unwrap();
    assert_eq!(plain["ranks"], traced.report["ranks"]);
    for time in traced.report["profile"]["ranks"].as_array().unwrap() {
        let number = |value: &Value| value.as_u64().unwrap();
        let ended = number(&plain["ranks"][number(&time["rank"]) as usize]["ended"]);
        let counted = number(&time["working"]) + number(&time["blocked"]);
        assert!(counted.abs_diff(ended) < 8, "{time} of {ended}");
    }
}

#[test]
fn each_message_is_an_arrow_from_its_send_to_the_call_that_got_it() {
    let traced = Traced::of(&processors(2, ""), &every_call(), 0);
    let sends = ["send", "isend", "sendrecv"];
    let sent = (traced.lines.iter()).filter(|it| sends.iter().any(|&op| it["op"] == op));
    let arrows = traced.arrows();
    assert_eq!(arrows.len(), sent.count());
    for [from, to] in arrows {
        let got = to.get("received").unwrap_or(to);
        let message = json!({"peer": from["rank"], "tag": from["tag"], "bytes": from["bytes"]});
        assert_has(got, message);
    }
}

#[test]
fn the_profile_tells_the_function_that_works_from_the_line_that_waits() {
    let body = "#[inline(never)] fn grind() { while cycles() < 20_000 {} }
        if rank == 0 { grind() }
        world.barrier();";
    let traced = Traced::of(&processors(2, ""), &program(body), 0);
    let profile = &traced.report["profile"];
    let (busy, call, rank) = (
        &profile["functions"][0],
        &profile["calls"][0],
        &profile["ranks"][0],
    );
    assert_has(busy, json!({"function": "program::main::grind"}));
    assert_has(call, json!({"op": "barrier", "line": 11, "count": 2}));
    assert_has(rank, json!({"rank": 1}));
    for cycles in [&busy["cycles"], &call["cycles"], &rank["blocked"]] {
        assert!(
            (18_000..20_500).contains(&cycles.as_u64().unwrap()),
            "{profile:#}"
        );
    }
}

#[test]
fn an_engine_has_no_lines_but_its_messages_are_marked_and_drawn() {
    let body = "let adder = world.process_at_rank(3);
        if rank > 0 { send_receive::<_, i32>(&rank, &adder, &adder); }";
    let traced = Traced::of(&with_adder(""), &program(body), 0);
    assert_eq!((traced.lines.len(), traced.arrows().len()), (2, 4));
    let call = json!({"op": "sendrecv", "peer": 3, "engine": true});
    assert_has(traced.of_rank(2)[0], call);
}

#[test]
fn puts_and_gets_are_traced_with_the_waits_for_them() {
    let body =
        "let (peer, key) = (world.process_at_rank(1), rankwire_firmware::rma::Key::default());
        if rank == 0 { peer.put(key, 0, &[0u8; 12]); peer.get(key, 0, &mut 0u32); }";
    let traced = Traced::of(&processors(2, "rma = true"), &program(body), 0);
    let seen = (traced.lines.iter()).map(|it| json!([it["op"], it["peer"], it["bytes"]]));
    let flush = json!(["flush", null, null]);
    let expected = json!([["put", 1, 12], flush, ["get", 1, 4], flush]);
    assert_eq!(seen.collect::<Value>(), expected);
}

#[test]
fn the_trace_of_a_deadlock_ends_with_the_calls_that_hang() {
    let body = "world.process_at_rank(1 - rank).send(&[0u8; 300]);";
    let traced = Traced::of(&processors(2, ""), &program(body), 3);
    let call = json!({"op": "send", "bytes": 300, "unfinished": true, "end": null, "line": 9});
    assert_eq!(traced.lines.len(), 2);
    (traced.lines.iter()).for_each(|line| assert_has(line, call.clone()));
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let project = Project::new();
    project.write("main.rs", program("world.barrier()"));
    for option in ["--trace", "--timeline"] {
        for path in ["no/folder", "/dev/full"] {
            let ran = project.rankwire(&["run", "-n", "2", "main.rs", option, path]);
            ran.ends(2, &["cannot write", path]);
        }
    }
}
