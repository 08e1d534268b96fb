//! Plans of buffers, from a trace to the RTL.

use std::fs;

use rankwire_sim::tools::{self, MPICH};
use serde_json::{Value, json};

use crate::support::{Project, Ran, checkout};

impl Project {
    fn line(&self, line: &str) -> Ran {
        self.rankwire(&line.split(' ').collect::<Vec<_>>())
    }

    fn with_copy(path: &str, name: &str) -> Self {
        let project = Self::new();
        project.write(name, fs::read(checkout(path)).unwrap());
        project
    }

    /// Traces a run, and saves its plan as `plan.json`.
    fn plan(&self, run: &str) -> Value {
        self.line(&format!("{run} --ample --trace trace.jsonl"))
            .ok();
        self.write("plan.json", self.line("buffers trace.jsonl --json").ok());
        serde_json::from_str(&self.read("plan.json")).unwrap()
    }

    fn finishes_under_its_plan(&self, run: &str, phrase: &str) {
        for more in ["", " --jitter 1 --check", " --jitter 2 --check"] {
            let printed = self.line(&format!("{run} --plan plan.json{more}")).ok();
            assert!(printed.contains(phrase), "{printed}");
        }
    }
}

fn described(ranks: usize, buffers: usize) -> String {
    format!(
        "name = 's'\n[[ranks]]\nkind = 'processor'\nprogram = 'main.c'\ncount = {ranks}\nbuffers = {buffers}"
    )
}

#[test]
fn an_exchange_hangs_without_buffers_and_finishes_under_its_plan() {
    let project = Project::with_copy("examples/buffers/exchange.c", "main.c");
    let run = "run -n 2 main.c --buffers 0";
    project.line(run).ends(3, &["rankwire buffers"]);
    let plan = project.plan(run);
    assert_eq!(
        [&plan["buffers"], &plan["eager"], &plan["barriers"]],
        [&json!([1, 1]), &json!([4, 4]), &json!([[], []])]
    );
    project.finishes_under_its_plan(run, "rank 0 got 1");
    assert!(
        project
            .line("buffers trace.jsonl")
            .ok()
            .contains("waits to send to rank 1 with tag 0, at main.c:10")
    );

    // An executable must have been linked for a plan.
    project.line("cc main.c -o plain").ok();
    project
        .line("run -n 2 plain --plan plan.json")
        .ends(2, &["--planned"]);
    project.line("cc main.c --planned -o planned").ok();
    for more in [" --plan plan.json", ""] {
        project.line(&format!("run -n 2 planned{more}")).ok();
    }
    project
        .line("run -n 1 main.c --plan plan.json")
        .ends(2, &["for 2 ranks"]);

    // No buffer holds a kibibyte, but an ample run does.
    let long = project
        .read("main.c")
        .replace("theirs;", "theirs, all[256] = {0};");
    project.write(
        "main.c",
        long.replace("&rank, 1", "all, 256")
            .replace("&theirs, 1", "all, 256"),
    );
    assert!(
        project.plan(run)["caveats"][0]
            .to_string()
            .contains("a buffer of 1024 bytes")
    );
}

#[test]
fn a_program_hangs_by_a_stolen_buffer_and_finishes_under_its_plan() {
    let project = Project::with_copy("examples/buffers/stolen.c", "main.c");
    project
        .write("system.toml", described(3, 1))
        .write("roomy.toml", described(3, 2));
    project.line("run system.toml").ends(3, &["main.c:17"]);
    let plan = project.plan("run system.toml");
    assert_eq!(
        [&plan["buffers"], &plan["barriers"]],
        [&json!([1, 1, 0]), &json!([[2], [2], [0]])]
    );
    project.finishes_under_its_plan("run system.toml", "rank 1 got 0 and 42");

    let schedule = project
        .line("buffers trace.jsonl --verify system.toml")
        .ends(3, &[])
        .stdout;
    assert!(
        schedule.contains("at main.c:13, and takes a buffer"),
        "{schedule}"
    );
    let verdict = project
        .line("buffers trace.jsonl --verify roomy.toml --json --svg graph.svg")
        .ok();
    assert_eq!(verdict, "{\"verdict\":\"safe\"}\n");
    assert!(project.read("graph.svg").contains("barrier 1"));

    // A plan may be typed. Its barrier is what matters.
    project.write(
        "plan.json",
        r#"{"buffers": [1, 1, 0], "barriers": [[2], [2], [0]]}"#,
    );
    project.line("run system.toml --plan plan.json").ok();
    project
        .line("generate system.toml -o out --plan plan.json")
        .ok();
    project
        .line("generate system.toml -o out --check")
        .ends(1, &[]);
    project.write("plan.json", r#"{"buffers": [1, 1, 0]}"#);
    project
        .line("run system.toml --plan plan.json")
        .ends(3, &[]);
    project.write("plan.json", r#"{"buffers": [65, 1, 0]}"#);
    project
        .line("run system.toml --plan plan.json")
        .ends(2, &["plan.json", "at most 64"]);

    project.write(
        "trace.jsonl",
        project.read("trace.jsonl") + "{\"rank\": 2, \"op\": \"send\", \"peer\": 0}",
    );
    project
        .line("buffers trace.jsonl")
        .ends(2, &["trace.jsonl:9", "unmatched"]);
}

#[test]
fn a_plan_covers_every_kind_of_call_and_a_departure_stops_the_program() {
    let project = Project::with_copy("tests/programs/planned.rs", "main.rs");
    let run = "run -n 4 main.rs --buffers 0";
    assert_eq!(project.plan(run)["guaranteed"], true);
    project.finishes_under_its_plan(run, "done");

    // The inserted barriers have no lines, so a planned run gives the same plan.
    project
        .line(&format!("{run} --plan plan.json --trace again.jsonl"))
        .ok();
    assert_eq!(
        project.line("buffers again.jsonl --json").ok(),
        project.read("plan.json")
    );
    let departure = project.line(&format!("{run} --plan plan.json -- other"));
    departure.ends(
        1,
        &["departs from its plan", "with tag 1, where the plan has"],
    );
}

#[test]
fn the_recorder_gives_the_plan_that_a_simulation_does() {
    for (path, ranks) in [
        ("examples/buffers/stolen.c", "3"),
        ("tests/c/recorded.c", "4"),
    ] {
        let project = Project::with_copy(path, "main.c");
        project.write("recorder.c", project.line("buffers --recorder").ok());
        for (tool, arguments) in [
            (
                "mpicc.mpich",
                "-g -Wall -Wextra -Werror -Wno-stringop-overflow main.c recorder.c".to_owned(),
            ),
            (
                "mpiexec.mpich",
                format!("-n {ranks} -env RANKWIRE_TRACE theirs.jsonl ./a.out"),
            ),
        ] {
            let mut command = MPICH.find().unwrap().sibling(tool);
            tools::run(
                command
                    .current_dir(project.path(""))
                    .args(arguments.split(' ')),
            )
            .unwrap();
        }
        let run = format!("run -n {ranks} main.c");
        project.plan(&run);
        for more in ["", " --json"] {
            let [ours, theirs] = ["trace", "theirs"]
                .map(|it| project.line(&format!("buffers {it}.jsonl{more}")).ok());
            assert_eq!(ours, theirs);
        }
        project.line(&format!("{run} --plan plan.json")).ok();
    }
}
