//! What users have stored opens whole. A file in `tests/formats` never changes once it is released:
//! a new version of a format gets a folder of its own.

use std::fs;
use std::path::PathBuf;

use expect_test::expect_file;
use rankwire::Plan;
use rankwire::board::Board;
use rankwire::buffers::{self, Analysis};
use rankwire::trace::Event;
use rankwire_protocol::packet::{Header, Malformed};
use rankwire_sim::monitor::Packet;
use serde_json::Value;

use crate::support::{Project, checkout};

pub(crate) fn stored(name: &str) -> PathBuf {
    checkout("tests/formats/1").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(stored(name)).unwrap()
}

/// Those of the MPE, and a put, a get and an answer.
pub(crate) fn packets() -> Vec<Vec<u32>> {
    let word = |word| u32::from_str_radix(word, 16).unwrap();
    let text = text("packets.txt");
    let lines = text.lines().map(|line| line.split_whitespace().map(word));
    lines.map(Vec::from_iter).collect()
}

/// `report` has every key of the stored one, with the same type.
#[track_caller]
pub(crate) fn assert_covers(report: &Value, name: &str) {
    fn covers(new: &Value, old: &Value, path: &str) {
        let same = std::mem::discriminant(new) == std::mem::discriminant(old);
        assert!(same, "{path} was {old}, and is {new}");
        for (key, old) in old.as_object().into_iter().flatten() {
            covers(new.get(key).expect(key), old, &format!("{path}.{key}"));
        }
        if let Some((new, old)) = new.get(0).zip(old.get(0)) {
            covers(new, old, path);
        }
    }
    covers(report, &serde_json::from_str(&text(name)).unwrap(), name);
    assert_eq!(report["version"], 1);
}

#[test]
fn descriptions_boards_and_packets_mean_what_they_did() {
    let mut meanings = String::new();
    for name in ["ranks.toml", "devices.toml"] {
        let plan = Plan::load(format!("tests/formats/1/{name}")).unwrap();
        meanings += &plan.to_string();
        meanings.extend(plan.ranks().map(|(_, tile)| format!("{tile:?}\n")));
    }
    let project = crate::synth::tiny("");
    project.write("mine.toml", text("board.toml"));
    meanings += &(project.rankwire(&["check", "system.toml", "--board", "mine.toml"])).ok();
    for words in packets() {
        meanings += &format!("{:?}\n", Packet::parse(&words).unwrap());
    }
    expect_file![checkout("tests/recorded/meanings.txt")].assert_eq(&meanings);
}

#[test]
fn a_trace_keeps_every_key_and_gives_the_stored_plan() {
    let trace = text("trace.jsonl");
    for line in trace.lines() {
        let event: Event = serde_json::from_str(line).unwrap();
        let mut expected: Value = serde_json::from_str(line).unwrap();
        expected.as_object_mut().unwrap().remove("version");
        assert_eq!(serde_json::to_value(event).unwrap(), expected);
    }
    let plan = buffers::Plan::parse(&text("plan.json")).unwrap();
    let expected: Value = serde_json::from_str(&text("plan.json")).unwrap();
    assert_eq!(serde_json::to_value(&plan).unwrap(), expected);
    assert_eq!(*Analysis::read(trace.as_bytes()).unwrap().plan(), plan);
}

#[test]
fn the_report_of_a_run_keeps_every_key() {
    let (project, program) = (Project::new(), checkout("examples/buffers/exchange.c"));
    project.write("main.c", fs::read(program).unwrap());
    let line = "run -n 2 main.c --buffers 0 --profile --report r.json";
    project
        .rankwire(&Vec::from_iter(line.split(' ')))
        .ends(3, &[]);
    let report = serde_json::from_str(&project.read("r.json")).unwrap();
    assert_covers(&report, "run-report.json");
}

#[test]
fn a_newer_version_is_refused_by_its_number() {
    let newer = |name| {
        let text = text(name).replace("version = 1", "version = 2");
        text.replace("\"version\":1", "\"version\":2")
    };
    let errors = [
        (Plan::parse(&newer("ranks.toml"), "a").unwrap_err()).to_string(),
        (Board::parse(&newer("board.toml"), "a").unwrap_err()).to_string(),
        (buffers::Plan::parse(&newer("plan.json")).unwrap_err()).to_string(),
        (Analysis::read(newer("trace.jsonl").as_bytes())
            .err()
            .unwrap())
        .to_string(),
    ];
    for error in errors {
        assert!(error.contains("version 2"), "{error}");
    }
    let first = packets()[0][0] ^ 3 << 30;
    assert_eq!(Header::parse(&[first]), Err(Malformed::Version(2)));
}
