//! Rings, meshes and tori, and the two forms of model.

use fastrand::Rng;
use rankwire::Plan;
use rankwire::run::{Options, Outcome};

use crate::simulate::{Run, processors, program};
use crate::support::{Project, checkout};

/// Every cycle count, every byte printed and every state is the same in a flat model.
#[track_caller]
fn assert_as_flat(plan: &Plan, mut options: Options) -> Run {
    let assembled = Run::of_plan(plan.clone(), options.clone());
    options.flat = true;
    assert_eq!(assembled, Run::of_plan(plan.clone(), options), "{plan}");
    assembled
}

pub(crate) fn upsetting(seed: u64) -> Options {
    let mut options = Options::default();
    (options.check, options.jitter) = (true, Some(seed));
    options
}

#[test]
fn every_example_runs_as_it_does_in_a_flat_model() {
    for example in std::fs::read_dir(checkout("examples")).unwrap() {
        let plan = Plan::load(example.unwrap().path().join("system.toml")).unwrap();
        assert_as_flat(&plan, Options::default());
        assert_as_flat(&plan, upsetting(1));
    }
}

/// `RANKWIRE_SEEDS` asks for a longer search.
#[test]
fn random_systems_run_as_they_do_in_a_flat_model() {
    let source = checkout("tests/c/random.c");
    let seeds = rankwire_mutator::seeds().max(2);
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let topology = ["ring", "mesh", "torus", "crossbar"][seed as usize % 4];
        let mut description = format!("name = 'test'\nnetwork.topology = '{topology}'\n");
        for _ in 0..2 {
            description += &format!(
                "[[ranks]]\nkind = 'processor'\nprogram = {source:?}\nmemory = '1MiB'\n\
                 count = {}\nbuffers = {}\ndma = {}\n",
                rng.usize(1..=3),
                rng.usize(0..=1) * 4,
                rng.u8(..4) > 0,
            );
        }
        let plan = Plan::parse(&description, "system.toml").unwrap();
        for mut options in [Options::default(), upsetting(seed)] {
            options.arguments = vec![seed.to_string()];
            assert_as_flat(&plan, options).ok();
        }
    }
}

/// Each rank sends to all, and checks what it gets.
pub(crate) const ALL_TO_ALL: &str = r#"
    let peers = || (0..world.size()).map(|peer| world.process_at_rank(peer));
    let lengths = [100, 1, 70, 0];
    let mine = lengths.map(|length| vec![rank; length]);
    scope(|scope| {
        for (peer, message) in peers().flat_map(|peer| mine.iter().map(move |it| (peer, it))) {
            drop(peer.immediate_send(scope, message));
        }
        for (source, peer) in (0..).zip(peers()) {
            for length in lengths {
                assert_eq!(peer.receive_vec::<i32>().0, vec![source; length]);
            }
        }
    });"#;

#[test]
fn messages_between_any_two_ranks_keep_their_order_on_every_network() {
    for (network, ranks) in [("'ring'", 5), ("'mesh'\nsize = [2, 4]", 7), ("'torus'", 14)] {
        let description = processors(ranks, &format!("[network]\ntopology = {network}"));
        Run::with(&description, &program(ALL_TO_ALL), upsetting(7)).ok();
    }
}

#[test]
fn more_processors_than_a_crossbar_joins_get_a_mesh_and_the_same_result_each_time() {
    let body = r#"
        let sum = world.all_reduce(rank, op::Sum);
        if rank == 69 { println!("{sum}"); }"#;
    let project = Project::new();
    project.write("main.rs", program(body));
    let plan = Plan::processors(70, project.path("main.rs"), None, None).unwrap();
    assert!(plan.to_string().contains("70 ranks on a mesh of 9 by 8"));
    // So many ranks are shared among threads.
    let run = Run::of_plan(plan.clone(), upsetting(3));
    assert_eq!(run, Run::of_plan(plan, upsetting(3)));
    assert_eq!(run.ok(), "2415\n");
}

#[test]
fn a_kernels_time_scale_changes_neither_model() {
    let kernel = "`timescale 1ns/1ps\nmodule timed (input clk, rst, output idle);\n\
                  assign idle = 1;\n\
                  always @(posedge clk) if ($time == 105) $display(\"%0t\", $time);\nendmodule";
    let engine = "[[ranks]]\nkind = 'verilog'\nmodule = 'timed'\nsources = ['timed.v']";
    let project = Project::new();
    project
        .write("main.rs", program(""))
        .write("timed.v", kernel);
    let plan = Plan::parse(&processors(1, engine), project.path("s.toml")).unwrap();
    assert_eq!(assert_as_flat(&plan, Options::default()).stderr, "105\n");
}

#[test]
fn a_deadlock_on_a_mesh_is_proved() {
    let description = processors(6, "[network]\ntopology = 'mesh'");
    let body = "world.process_at_rank(5 - rank).synchronous_send(&rank);";
    Run::of(&description, &program(body)).ends(Outcome::Deadlock);
}

#[test]
fn a_network_that_cannot_be_is_refused_at_once() {
    let project = Project::new();
    project.write("main.rs", "");
    for (ranks, network, phrases) in [
        (33, "", ["33 ranks", "topology = \"mesh\""]),
        (1025, "topology = 'ring'", ["1025", "1 to 1024"]),
        (
            5,
            "topology = 'mesh'\nsize = [2, 2]",
            ["4 places, for 5 ranks", "3 by 2"],
        ),
        (
            4,
            "topology = 'torus'\nsize = [4, 4]",
            ["16 places", "2 by 2"],
        ),
        (
            4,
            "topology = 'mesh'\nsize = [4]",
            ["two numbers", "[4, 4]"],
        ),
        (
            4,
            "topology = 'mesh'\nsize = [0, 4]",
            ["`size` is 0", "1 to 1024"],
        ),
        (
            1024,
            "topology = 'mesh'\nsize = [33, 32]",
            ["more than 1024", "32 by 32"],
        ),
        (4, "size = [2, 2]", ["a crossbar has no `size`", "mesh"]),
    ] {
        project.write(
            "s.toml",
            processors(ranks, &format!("[network]\n{network}")),
        );
        project.rankwire(&["check", "s.toml"]).ends(2, &phrases);
    }
    project
        .rankwire(&["run", "-n", "1025", "main.rs"])
        .ends(2, &["1024"]);
}

#[test]
fn a_picture_has_every_link_and_a_run_colours_those_that_a_message_took() {
    let body = "if rank == 0 { world.process_at_rank(5).send(&[0; 10]); }\n\
                if rank == 5 { world.any_process().receive::<[i32; 10]>(); }";
    let project = Project::new();
    project.write("main.rs", program(body));
    project.write("s.toml", processors(6, "[network]\ntopology = 'mesh'"));
    project
        .rankwire(&["check", "s.toml", "--svg", "plain.svg"])
        .ok();
    assert_eq!(
        project.read("plain.svg").matches("<path").count(),
        2 * (6 + 7)
    );

    project
        .rankwire(&["run", "s.toml", "--svg", "load.svg"])
        .ok();
    let picture = project.read("load.svg");
    let titles = picture
        .split("<title>")
        .filter_map(|it| it.split_once(": 10 words<"));
    let way = [
        "rank 0 to router 0",
        "router 0 to router 3",
        "router 3 to router 4",
        "router 4 to router 5",
        "router 5 to rank 5",
    ];
    assert_eq!(Vec::from_iter(titles.map(|(link, _)| link)), way);
}

#[test]
fn the_verilog_of_each_network_passes_verilators_lint() {
    let project = Project::new();
    project.write("main.rs", program(""));
    for topology in ["ring", "mesh", "torus"] {
        project.write(
            "s.toml",
            processors(5, &format!("[network]\ntopology = '{topology}'")),
        );
        project
            .rankwire(&["generate", "s.toml", "-o", topology])
            .ok();
        let mut lint = rankwire_sim::tools::VERILATOR.find().unwrap().command();
        lint.args(["--lint-only", "-Wall", "-f", "files.f"]);
        crate::support::Ran::of(lint.current_dir(project.path(topology))).ok();
    }
}
