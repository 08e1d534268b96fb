//! The example of each kind of engine, and the projects that `rankwire new` makes.

use std::fs;

use rankwire::plan::Pattern;
use rankwire::run::{Cycles, Fault, Outcome, State, Transcript};
use rankwire::{Plan, Rank, Tag};
use rankwire_sim::tools::CARGO;

use crate::session::build;
use crate::simulate::program;
use crate::support::{Project, Ran, checkout};

const ENGINE: Rank = Rank::from_bits(1);

fn example(path: &str) -> String {
    checkout("examples").join(path).display().to_string()
}

/// A project with copies of an example's `files`.
fn copy(name: &str, files: &[&str]) -> Project {
    let project = Project::new();
    for file in files {
        project.write(file, fs::read(example(&format!("{name}/{file}"))).unwrap());
    }
    project
}

/// The number before the last word of a line that ends "in N cycles".
fn cycles(line: &str) -> u64 {
    line.split_whitespace()
        .nth_back(1)
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn the_rbm_engines_take_the_right_messages_and_fail_the_run_on_any_other() {
    let project = copy("rbm", &["system.toml", "rbm_checker.v", "rbm_idle.v"]);
    let run = |messages: &str| {
        let body =
            format!("let engine = world.process_at_rank(6); engine.send(&[0; 0]); {messages}");
        project.write("main.rs", program(&body));
        let mut transcript = Transcript::default();
        let system = build(Plan::load(project.path("system.toml")).unwrap());
        (system.run(&mut transcript).unwrap(), transcript.deliveries)
    };
    let engine = Rank::from_bits(6);
    let three = "engine.send(&[1536, 1537, 1538]);";
    let (report, deliveries) = run(&format!("{three} engine.send(&[1539, 1540, 1541, 1542]);"));
    assert_eq!(report.outcome, Outcome::Finished);
    assert!(deliveries.iter().map(|&(rank, _)| rank).eq([engine; 3]));
    assert!(deliveries.is_sorted_by(|a, b| a.1 < b.1) && deliveries[2].1 <= report.cycles);

    for last in [
        "[1539, 1540, 1541, 0]",
        "[1539, 1540, 1541]",
        "[1539, 1540, 1541, 1542, 1536]",
    ] {
        let (report, _) = run(&format!("{three} engine.send(&{last});"));
        assert_eq!(report.outcome, Outcome::Failed(engine));
        assert_eq!(report.ranks[6].state, State::Faulted(Fault::Error));
    }
    project.rankwire(&["run", &example("rbm/system.toml")]).ok();
}

#[test]
fn the_fir_engine_replaces_a_processor_under_the_same_program() {
    let run = |description| {
        cycles(
            &Project::new()
                .rankwire(&["run", &example(description)])
                .ok(),
        )
    };
    let (software, hardware) = (run("fir/software.toml"), run("fir/system.toml"));
    assert!(20 * hardware < software, "{hardware} and {software}");
}

#[test]
fn a_client_that_blocks_in_a_long_send_to_a_streaming_kernel_is_told_the_cure() {
    let project = copy("fir", &["system.toml", "fir.sv", "coefficients.hex"]);
    project.write(
        "main.rs",
        program("world.process_at_rank(1).send(&vec![0; 4096]);"),
    );
    let phrases = [
        "waits for rank 0 to receive its message",
        "give the engine a `store`",
    ];
    project.rankwire(&["run", "system.toml"]).ends(3, &phrases);
}

#[test]
fn the_sampler_reads_its_port_at_the_pace_of_its_own_clock() {
    let system = build(Plan::load(example("sampler/system.toml")).unwrap());
    let mut transcript = Transcript::default();
    let mut session = system.session(&mut transcript).unwrap();
    session.set(ENGINE, "adc", 1234).unwrap();
    assert_eq!(session.finish().unwrap().outcome, Outcome::Finished);
    let line = String::from_utf8(transcript.stdout).unwrap();
    assert!(line.starts_with("1000 readings, of mean 1234,"), "{line}");
    assert!((2500..4000).contains(&cycles(&line)), "{line}");
}

#[test]
fn a_test_plays_the_external_rank_and_a_plain_run_reports_its_silence() {
    let description = example("external/system.toml");
    let system = build(Plan::load(&description).unwrap());
    let mut transcript = Transcript::default();
    let mut session = system.session(&mut transcript).unwrap();
    let (processor, tag) = (Rank::from_bits(0), Tag::from_bits(3));
    let answers = Pattern {
        source: Some(processor),
        tag: None,
    };
    session.advance(Cycles(20_000)).unwrap();
    session.send(ENGINE, processor, tag, b"hello").unwrap();
    let answer = session.receive(ENGINE, answers).unwrap();
    assert_eq!((answer.tag, &*answer.bytes), (tag, &b"HELLO"[..]));
    session.send(ENGINE, processor, tag, b"").unwrap();
    assert_eq!(session.finish().unwrap().outcome, Outcome::Finished);
    assert_eq!(transcript.stdout, b"goodbye\n");

    Project::new()
        .rankwire(&["run", &description])
        .ends(3, &["from rank 1"]);
}

#[test]
fn a_test_takes_the_seat_of_a_processor() {
    let host = Rank::from_bits(0);
    let plan = Plan::load(example("fir/system.toml")).unwrap();
    let system = build(plan.with_external(host).unwrap());
    let mut transcript = Transcript::default();
    let mut session = system.session(&mut transcript).unwrap();
    let bytes = crate::session::bytes;
    for (signal, answer) in [
        ([1, 0, 0, 0], [-1, 2, 9, 22]),
        ([-2, 1, 0, 0], [2, -5, -16, -35]),
    ] {
        session
            .send(host, ENGINE, Tag::MAX, &bytes(&signal))
            .unwrap();
        let message = session.receive(host, Pattern::default()).unwrap();
        assert_eq!((message.tag, message.bytes), (Tag::MAX, bytes(&answer)));
    }
}

#[test]
fn a_rust_hdl_package_is_a_kernel_and_is_built_anew_and_linted_when_it_changes() {
    let project = copy(
        "checksum",
        &[
            "system.toml",
            "main.rs",
            "kernel/Cargo.toml",
            "kernel/src/lib.rs",
        ],
    );
    let printed = project.rankwire(&["run", "system.toml"]).ok();
    assert!(printed.ends_with("the first 100 numbers sum to 5050\n"));
    project
        .rankwire(&["generate", "system.toml", "-o", "out"])
        .ok();
    project.assert_lint_free("out", "checksum_system");

    let source = project.read("kernel/src/lib.rs");
    let idle = "self.idle.next = true;";
    for (from, to, phrase) in [
        (
            idle,
            "for k in 0..=1 { self.idle.next = k == 1; }",
            "would lose its last step",
        ),
        (idle, "", "idle"),
        ("pub fn kernel", "pub fn block", "kernel"),
    ] {
        project.write("kernel/src/lib.rs", source.replace(from, to));
        project
            .rankwire(&["check", "system.toml"])
            .ends(2, &["does not build", phrase]);
    }
}

#[test]
fn the_verilog_of_every_other_example_is_free_of_lint() {
    for (name, top) in [
        ("fir", "fir_system"),
        ("sampler", "sampler_system"),
        ("external", "embedded"),
        ("rbm", "rbm"),
    ] {
        let project = Project::new();
        project
            .rankwire(&[
                "generate",
                &example(&format!("{name}/system.toml")),
                "-o",
                "out",
            ])
            .ok();
        project.assert_lint_free("out", top);
    }
}

#[test]
fn a_new_project_runs_as_it_is_and_its_firmware_passes_cargo_check() {
    let project = Project::new();
    for (folder, engine) in [
        ("2 plain", &[][..]),
        ("doubler", &["--engine", "Verilog"]),
        ("rust", &["--engine", "rust"]),
    ] {
        project.rankwire(&[&["new", folder], engine].concat()).ok();
        let printed = project
            .rankwire(&["run", &format!("{folder}/system.toml")])
            .ok();
        assert_eq!(printed, "[1, 2, 3, 4] doubled is [2, 4, 6, 8]\n");

        let mut cargo = CARGO.find().unwrap().command();
        cargo
            .args(["check", "--quiet", "--offline"])
            .env_remove("CARGO_TARGET_DIR");
        let checked = Ran::of(cargo.current_dir(project.path(folder)));
        assert_eq!((checked.status, &*checked.stderr), (0, ""));
    }
}

#[test]
fn a_new_project_overwrites_nothing() {
    let project = Project::new();
    project.write("mine/main.rs", "mine");
    project
        .rankwire(&["new", "mine"])
        .ends(2, &["main.rs exists"]);
    project
        .rankwire(&["new", "mine/main.rs"])
        .ends(2, &["is a file"]);
    assert_eq!(
        project.tree("mine"),
        [("main.rs".into(), "mine".into())].into()
    );
}
