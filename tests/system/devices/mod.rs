//! Systems on several devices. `board/linked.rs` has two boards that are cabled together.

mod clocks;
mod refusals;

use rankwire::run::{Cycles, Noise, Options, Outcome};

use crate::scale::{ALL_TO_ALL, upsetting};
use crate::simulate::{Run, program};
use crate::support::{Project, checkout};

/// Processors that run `main.rs`, one on each of `devices`, after the lines `top`.
pub(crate) fn placed(top: &str, devices: &[&str]) -> String {
    let rank = |device| {
        format!("[[ranks]]\nkind = 'processor'\nprogram = 'main.rs'\ndevice = '{device}'\n")
    };
    format!(
        "name = 'test'\n{top}\n{}",
        String::from_iter(devices.iter().map(rank))
    )
}

/// Three devices in a row, with both carriers. Their ranks do not follow each other.
pub(crate) fn row() -> String {
    let links = "links = [{ between = ['a', 'b'] }, { between = ['c', 'b'], carrier = 'stream' }]";
    placed(links, &["a", "b", "c", "a", "c"])
}

fn noisy(share: f64, mut options: Options) -> Options {
    options.noise = Noise::new(share).unwrap();
    options
}

#[test]
fn every_message_arrives_once_and_in_order_over_noisy_links_on_every_network() {
    let ring = placed("network.topology = 'ring'", &["a", "a", "b", "b", "c"]);
    let mesh = placed("network.topology = 'mesh'", &["a", "b", "a", "b", "b"]);
    for description in [row(), ring, mesh] {
        let run = |options| Run::with(&description, &program(ALL_TO_ALL), options);
        let clean = run(Options::default()).ends(Outcome::Finished).report;
        let slowed = run(noisy(0.01, Options::default())).ends(Outcome::Finished);
        assert_ne!(slowed.report.cycles, clean.cycles);
        run(noisy(0.003, upsetting(2))).ok();
    }
}

#[test]
fn puts_and_gets_cross_a_link() {
    let description =
        placed("", &["a", "b"]).replace("device", "rma = true\nmemory = '1MiB'\ndevice");
    let source = format!("{:?}", checkout("src/bench/programs/put.rs"));
    let options = noisy(0.0005, upsetting(1));
    Run::with(&description.replace("'main.rs'", &source), "", options).ok();
}

#[test]
fn a_deadlock_across_devices_is_proved() {
    let body = "world.process_at_rank((rank + 1) % 5).synchronous_send(&rank);";
    Run::with(&row(), &program(body), noisy(0.01, Options::default())).ends(Outcome::Deadlock);
}

#[test]
fn a_dead_link_fails_the_run_by_name() {
    let mut options = Options::default();
    options.cuts = vec![("B-C".into(), Cycles(3000))];
    let run = Run::with(&row(), &program(ALL_TO_ALL), options).ends(Outcome::DeadLink);
    assert_eq!(run.report.dead_link.as_deref(), Some("b-c"));

    let project = Project::new();
    project
        .write("s.toml", row())
        .write("main.rs", program(ALL_TO_ALL));
    let run = |options: &[&str]| project.rankwire(&[&["run", "s.toml"], options].concat());
    run(&["--cut", "a-b", "--report", "r.json"]).ends(1, &["the link a-b is dead"]);
    assert!(project.read("r.json").contains(r#""dead_link": "a-b""#));
    run(&["--cut", "a-c"]).ends(2, &["no link `a-c`"]);
    run(&["--noise", "2"]).ends(2, &["from 0 to 1"]);
}

#[test]
fn each_device_gets_a_folder_of_clean_verilog() {
    let project = Project::new();
    project.write("main.rs", program(""));
    let torus = placed(
        "network = { topology = 'torus', width = 2 }",
        &["a", "b", "c"].repeat(3),
    );
    for (description, folder) in [(row(), "row"), (torus, "torus")] {
        project.write("s.toml", description);
        project.rankwire(&["generate", "s.toml", "-o", folder]).ok();
        for device in ["a", "b", "c"] {
            project.assert_lint_free(&format!("{folder}/{device}"), &format!("test_{device}"));
        }
    }
    let top = project.read("row/c/rtl/test_c.v");
    assert!(top.contains("rank4_exited") && !top.contains("rank0") && top.contains("link b-c"));

    project.write("torus/b/files.f", "");
    let check = ["generate", "s.toml", "-o", "torus", "--check"];
    assert!(
        project
            .rankwire(&check)
            .ends(1, &[])
            .stdout
            .contains("b is not current")
    );
    project
        .rankwire(&[&check[..], &["--device", "C"]].concat())
        .ok();
}

#[test]
fn a_picture_names_the_devices_and_has_the_load_of_a_packet_that_passes_through_one() {
    let body = "if rank == 0 { world.process_at_rank(4).send(&[0; 10]); }\n\
                if rank == 4 { world.any_process().receive::<[i32; 10]>(); }";
    let project = Project::new();
    project
        .write("s.toml", row())
        .write("main.rs", program(body));
    project.rankwire(&["run", "s.toml", "--svg", "p.svg"]).ok();
    let picture = project.read("p.svg");
    assert!(picture.contains("router 1 on b to router 2 on c: 10 words"));
    assert_eq!(picture.matches("stroke-dasharray").count(), 4);
}
