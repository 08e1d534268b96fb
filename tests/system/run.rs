//! `rankwire run` and `demo`: examples, output, files, the cache and bad input.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use rankwire::Plan;
use rankwire::run::{Cache, Options, Step, System};
use rankwire_sim::cosim::LONGEST_LINE;

use crate::simulate::{Run, processors, program, with_adder};
use crate::support::{Project, Ran, checkout};

const ON_TWO: [&str; 4] = ["run", "-n", "2", "main.rs"];

fn project(body: &str) -> Project {
    let project = Project::new();
    project.write("main.rs", program(body));
    project
}

fn on_two(project: &Project, more: &[&str]) -> Ran {
    project.rankwire(&[&ON_TWO, more].concat())
}

#[test]
fn every_example_keeps_the_rules_finishes_and_prints() {
    let examples: Vec<_> = fs::read_dir(checkout("examples"))
        .unwrap()
        .flatten()
        .collect();
    assert!(!examples.is_empty());
    for example in examples {
        let description = example.path().join("system.toml");
        let ran = Project::new().rankwire(&["run", description.to_str().unwrap(), "--check"]);
        // Nobody plays its external rank.
        if example.file_name() == "external" {
            ran.ends(3, &[]);
        } else {
            assert!(ran.ok().ends_with('\n'), "{description:?}");
        }
    }
}

#[test]
fn the_demo_is_the_example_and_leaves_nothing_in_its_folder() {
    let (project, example) = (Project::new(), checkout("examples/vector-add/system.toml"));
    let stdout = project.rankwire(&["demo"]).ok();
    assert!(stdout.contains("all 2048 sums are correct"), "{stdout}");
    assert_eq!(
        stdout,
        project.rankwire(&["run", example.to_str().unwrap()]).ok()
    );
    assert!(project.tree(".").is_empty());
}

#[test]
fn ranks_that_print_at_once_give_whole_lines_with_standard_error_apart() {
    let body = r#"for line in 0..20 {
        for _ in 0..30 { print!("{rank}"); eprint!("e{rank}"); }
        if line < 19 { println!() }
    }"#;
    let ran = on_two(&project(body), &[]).ends(0, &[]);
    for rank in ["0", "1"] {
        let lines = ran.stdout.split_inclusive('\n');
        assert_eq!(
            lines.filter(|line| *line == rank.repeat(30) + "\n").count(),
            20
        );
        assert!(
            ran.stderr
                .lines()
                .any(|line| line == format!("e{rank}").repeat(600))
        );
    }
    assert_eq!(ran.stdout.lines().count(), 40);
}

#[test]
fn an_unfinished_line_survives_a_deadlock() {
    let body = r#"print!("rank {rank} got "); world.any_process().receive::<u8>();"#;
    let ran = on_two(&project(body), &[]).ends(3, &[]);
    assert_eq!(ran.stdout, "rank 0 got \nrank 1 got \n");
}

#[test]
fn bytes_that_are_not_utf8_pass_through_in_a_line_of_any_length() {
    let count = LONGEST_LINE + 1000;
    let console = rankwire_protocol::registers::Register::Console.address();
    let body = format!(
        "for index in 0..{count} * rank as u32 {{
            unsafe {{ ({console}usize as *mut u32).write_volatile(index as u8 as u32 | 0x80) }}
            core::hint::black_box(index);
        }}"
    );
    let output = project(&body).command(&ON_TWO).output().unwrap();
    let expected = (0..count).map(|index| index as u8 | 0x80).chain(*b"\n");
    assert!(output.status.success() && output.stdout.into_iter().eq(expected));
}

#[test]
fn lines_come_as_they_are_printed_and_a_closed_pipe_ends_the_run_quietly() {
    let project = project(r#"loop { println!("yes") }"#);
    let mut command = project.command(&ON_TWO);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "yes");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0), "{output:?}");
}

#[test]
fn a_report_is_written_though_nobody_reads_the_output() {
    let project = project(r#"println!("unread"); exit(3)"#);
    let (_, pipe) = std::io::pipe().unwrap();
    let mut command = project.command(&ON_TWO);
    command
        .args(["--report", "r.json"])
        .stdout(pipe.try_clone().unwrap())
        .stderr(pipe);
    assert_eq!(command.status().unwrap().code(), Some(1));
    assert!(project.read("r.json").contains(r#""outcome": "failed""#));
}

#[test]
fn arguments_and_memory_reach_the_programs() {
    let body = r#"if rank == 1 { println!("{:?}", args().collect::<Vec<_>>()) }"#;
    let ran = on_two(
        &project(body),
        &["--memory", "1 MiB", "--", "-n", "two words", ""],
    );
    assert_eq!(
        ran.ends(0, &["of 1 MiB"]).stdout,
        "[\"-n\", \"two words\", \"\"]\n"
    );
}

#[test]
fn a_race_has_the_same_output_and_report_every_time() {
    let source = program(
        r#"for _ in 0..20 {
            if rank > 0 { world.process_at_rank(0).send(&[rank; 100]) } else {
                let mut from = || world.any_process().receive_vec::<i32>().1.source_rank();
                println!("{} {} {}", from(), from(), cycles());
            }
        }"#,
    );
    let [first, second] = [(); 2].map(|()| Run::of(&with_adder(""), &source));
    assert_eq!(first, second);
    assert_eq!(first.ok().lines().count(), 20);
}

#[test]
fn another_program_memory_size_or_name_does_not_rebuild_the_model() {
    Run::on(2, &program("")).ok();
    // The text is new to the cache, however often this test has run.
    let project = Project::new();
    project.write(
        "main.rs",
        program(&format!("print!({:?});", project.path(""))),
    );
    let description = processors(2, "memory = \"77KiB\"").replace("test", "other");
    let plan = Plan::parse(&description, project.path("system.toml")).unwrap();
    let steps = || {
        let (mut steps, cache) = (Vec::new(), Cache::open().unwrap());
        System::build(plan.clone(), Options::default(), &cache, |step| {
            steps.push(step)
        })
        .unwrap();
        steps
    };
    assert_eq!(steps(), [Step::Firmware(rankwire::firmware::Step::Program)]);
    assert_eq!(steps(), []);
}

#[test]
fn waves_cover_a_failing_run_to_its_last_cycle_and_do_not_change_it() {
    let project = project("exit(5)");
    on_two(&project, &["--report", "plain.json"]).ends(1, &[]);
    on_two(&project, &["--report", "r.json", "--wave", "my waves.VCD"]).ends(1, &[]);
    assert_eq!(project.read("r.json"), project.read("plain.json"));

    let report: serde_json::Value = serde_json::from_str(&project.read("r.json")).unwrap();
    let waves = project.read("my waves.VCD");
    assert!(waves.contains("rank1_exit_status") && waves.contains("$scope module core"));
    // Reset takes a cycle, and each is 10 ns.
    let end = 10 * (report["cycles"].as_u64().unwrap() + 1);
    assert_eq!(
        waves.lines().rfind(|line| line.starts_with('#')),
        Some(&*format!("#{end}"))
    );
}

#[test]
fn waves_can_be_limited_to_a_window_and_to_ranks() {
    let project = project("");
    let limits = ["--wave-from", "20", "--wave-to", "29", "--wave-ranks", "1"];
    on_two(&project, &[&["--wave", "w.vcd"], &limits[..]].concat()).ok();
    let waves = project.read("w.vcd");
    assert!(waves.contains("$scope module rank1 ") && waves.contains("$scope module core"));
    assert!(!waves.contains("rank0") && !waves.contains("$scope module network"));
    let times = waves
        .lines()
        .filter_map(|line| line.strip_prefix('#')?.parse::<u32>().ok());
    assert!(times.eq((210..310).step_by(5)));
    let clock = waves
        .lines()
        .find(|line| line.ends_with(" cycles [63:0] $end"));
    let code = clock.unwrap().split_whitespace().nth(3).unwrap();
    assert!(waves.contains(&format!("{:08b} {code}\n", 20)));

    for (limits, phrase) in [
        (&["--wave-ranks", "0,2"][..], "there is no rank 2"),
        (&["--wave-from", "9", "--wave-to", "8"], "comes after"),
    ] {
        on_two(&project, &[&["--wave", "w.vcd"], limits].concat()).ends(2, &[phrase]);
    }
}

#[test]
fn ctrl_c_leaves_a_summary_a_report_and_complete_waves() {
    let project = project(r#"if rank == 1 { println!("spinning"); loop {} }"#);
    let mut command = project.command(&ON_TWO);
    command.args(["--report", "r.json", "--wave", "w.fst"]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(
        BufReader::new(child.stdout.as_mut().unwrap())
            .lines()
            .take(1)
            .count(),
        1
    );
    Ran::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).ok();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        output.status.signal(),
        Some(signal_hook::consts::SIGINT),
        "{output:?}"
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("was running at pc"));

    let report: serde_json::Value = serde_json::from_str(&project.read("r.json")).unwrap();
    assert_eq!(report["outcome"], "interrupted");
    // An FST file's header gives its last time at byte 17.
    let end = 10 * (report["cycles"].as_u64().unwrap() + 1);
    assert_eq!(
        fs::read(project.path("w.fst")).unwrap()[17..25],
        end.to_be_bytes()
    );
}

#[test]
fn waves_that_outgrow_the_disk_end_the_run_with_an_error() {
    let project = project("");
    for name in ["w.vcd", "w.fst"] {
        // Builds what the second run needs, which can write no file beyond 32 KiB.
        on_two(&project, &["--wave", name]).ok();
        let limited = format!("trap '' XFSZ; ulimit -f 64; \"$0\" run -n 2 main.rs --wave {name}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &limited, env!("CARGO_BIN_EXE_rankwire")]);
        Ran::of(shell.current_dir(project.path(""))).ends(1, &["cannot write waves to", name]);
    }
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_anything_is_built() {
    let project = project("");
    project.write("folder.fst/file", "");
    for (option, path, phrase) in [
        ("--wave", "waves.txt", ".fst or .vcd"),
        (
            "--wave",
            "absent/waves.fst",
            "cannot write absent/waves.fst",
        ),
        ("--wave", "folder.fst", "cannot write folder.fst"),
        ("--report", "absent/r.json", "cannot write absent/r.json"),
    ] {
        let mut command = project.command(&ON_TWO);
        command
            .args([option, path])
            .env("RANKWIRE_CACHE", project.path("cache"));
        Ran::of(&mut command).ends(2, &[phrase]);
        assert!(!project.path("cache").exists());
    }
}

#[test]
fn a_faulty_program_is_bad_input_and_leaves_no_report() {
    let files = ["--report", "r.json", "--wave", "w.fst"];
    let project = project("let number: u8 = \"text\";");
    on_two(&project, &files).ends(2, &["main.rs", "mismatched types"]);
    project.write("main.rs", program(""));
    on_two(&project, &["--memory", "4KiB"]).ends(2, &["rank 0", "bytes too large"]);
    project
        .rankwire(&["run", "main.rs"])
        .ends(2, &["rankwire run -n 4 main.rs"]);
    assert_eq!(
        project.tree(".").into_keys().collect::<Vec<_>>(),
        ["main.rs"]
    );
}

#[test]
fn a_missing_tool_is_status_5_with_how_to_get_it() {
    let project = project("");
    let mut command = project.command(&ON_TWO);
    command
        .env("PATH", project.path(""))
        .env("RANKWIRE_TOOLS", project.path(""));
    Ran::of(&mut command).ends(5, &["not found", "rustup"]);
}
