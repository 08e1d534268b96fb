//! Bad conditions end a command cleanly: with no stray process, and no half-written file.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use rankwire_sim::tools::RISCV_GCC;

use crate::simulate::program;
use crate::support::{Project, Ran};

const RUN: [&str; 4] = ["run", "-n", "2", "main.rs"];

/// A project whose program no cache has seen. It prints, and sends `messages`.
fn unseen(messages: usize) -> Project {
    let project = Project::new();
    let body = format!(
        "// {:?}\nprintln!(\"hello\");\nlet peer = world.process_at_rank(1 - rank);\n\
         for k in 0..{messages} {{ if rank == 0 {{ peer.send(&k) }} else {{ peer.receive::<i32>(); }} }}",
        project.path("")
    );
    project.write("main.rs", program(&body));
    project
}

/// Puts a script among the project's tools, and gives their folder.
fn install(project: &Project, name: &str, script: &str) -> PathBuf {
    let file = format!("tools/bin/{name}");
    project.write(&file, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.path(&file), fs::Permissions::from_mode(0o755)).unwrap();
    project.path("tools")
}

/// Runs `rankwire` from a line of the shell, where it is `"$@"`.
fn shell(project: &Project, line: &str, arguments: &[&str]) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", line, "sh", env!("CARGO_BIN_EXE_rankwire")]);
    shell.args(arguments).current_dir(project.path(""));
    shell
}

fn through_shell(project: &Project, line: &str, arguments: &[&str]) -> Ran {
    Ran::of(&mut shell(project, line, arguments))
}

#[test]
fn a_signal_in_mid_build_ends_the_tools_and_their_children_and_harms_no_later_build() {
    let (project, gcc) = (Project::new(), RISCV_GCC.find().unwrap().path);
    let source = format!(
        "const char *unseen = {:?};\nint main(void) {{}}",
        project.path("")
    );
    project.write("main.c", source);
    let stuck = r#"case "$*" in *" -o "*main.c) (echo begun; sleep 100; echo stray) >&3 & wait;; esac
                   exec "$REAL" "$@""#;
    let tools = install(&project, "riscv64-unknown-elf-gcc", stuck);
    let arguments = ["run", "-n", "2", "main.c"];
    for signal in ["TERM", "KILL"] {
        // Every descendant inherits the pipe as file 3, so it closes only when all have ended.
        let mut command = shell(&project, r#"exec "$@" 3>&1 >/dev/null 2>&1"#, &arguments);
        command.env("RANKWIRE_TOOLS", &tools).env("REAL", &gcc);
        let mut run = command.stdout(Stdio::piped()).spawn().unwrap();
        let (mut pipe, mut said) = (BufReader::new(run.stdout.take().unwrap()), String::new());
        pipe.read_line(&mut said).unwrap();
        through_shell(&project, &format!("kill -{signal} {}", run.id()), &[]).ok();
        assert_eq!(run.wait().unwrap().code(), None);
        pipe.read_to_string(&mut said).unwrap();
        assert_eq!(said, "begun\n");
    }
    project
        .rankwire(&arguments)
        .ends(0, &["compiling the program"]);
}

#[test]
fn runs_that_share_the_cache_build_a_program_once() {
    let project = unseen(1);
    let runs = std::thread::scope(|scope| {
        let runs = [(); 3].map(|()| scope.spawn(|| project.rankwire(&RUN)));
        runs.map(|run| run.join().unwrap().ends(0, &[]))
    });
    assert!(runs.iter().all(|run| run.stdout == "hello\nhello\n"));
    let builders = runs
        .iter()
        .filter(|run| run.stderr.contains("compiling the program"));
    assert_eq!(builders.count(), 1, "{runs:?}");
}

#[test]
fn a_full_disk_leaves_an_old_file_or_none_but_never_half_of_one() {
    let project = unseen(200);
    let full = "trap '' XFSZ; ulimit -f 1; exec \"$@\"";
    for (option, file, is_kept) in [
        ("--report", "out/report.json", true),
        ("--svg", "out/load.svg", true),
        ("--trace", "out/trace.jsonl", false),
        ("--timeline", "out/calls.json", false),
        ("--wave", "out/waves.vcd", false),
    ] {
        let arguments = [&RUN[..], &[option, file]].concat();
        project.write("out/other", "").rankwire(&arguments).ok();
        let mut expected = project.tree("out");
        expected.retain(|name, _| is_kept || !file.ends_with(name));
        let ran = through_shell(&project, full, &arguments);
        assert!(ran.status != 0 && ran.stderr.contains(file), "{ran:?}");
        assert!(project.tree("out") == expected, "{option}");
    }
    for arguments in [
        &["generate", "--block", "router", "-o", "new"][..],
        &["new", "new"],
    ] {
        through_shell(&project, full, arguments).ends(1, &["File too large"]);
        assert!(!project.path("new").exists());
    }
    let advice = "cannot write to standard output";
    through_shell(&project, "\"$@\" >/dev/full", &["schema"]).ends(1, &[advice]);
}

#[test]
fn a_reader_that_goes_away_cuts_no_trace_short() {
    let (project, (_, closed)) = (unseen(20), std::io::pipe().unwrap());
    let mut command = project.command(&[&RUN[..], &["--trace", "t.jsonl"]].concat());
    Ran::of(command.stdout(closed)).ends(0, &["finished"]);
    assert_eq!(project.read("t.jsonl").lines().count(), 40);
}

/// Not even root can make a file in /proc.
#[test]
fn a_read_only_folder_is_named_before_anything_is_built() {
    let project = unseen(1);
    for option in ["--report", "--trace", "--svg", "--wave"] {
        let ran = project.rankwire(&[&RUN[..], &[option, "/proc/out.vcd"]].concat());
        assert!(
            !ran.ends(2, &["cannot write /proc/out.vcd"])
                .stderr
                .contains("compiling")
        );
    }
    project
        .rankwire(&["new", "/proc/first"])
        .ends(1, &["/proc/first"]);
    let mut command = project.command(&RUN);
    Ran::of(command.env("RANKWIRE_CACHE", "/proc/cache"))
        .ends(1, &["/proc/cache", "RANKWIRE_CACHE"]);
}

#[test]
fn a_tool_that_is_too_old_is_named_with_its_remedy() {
    let project = Project::new();
    let tools = install(&project, "riscv64-unknown-elf-gcc", "echo 8.3.0");
    let mut command = project.command(&["cc", "main.c"]);
    command.env("RANKWIRE_TOOLS", tools).env("PATH", "");
    Ran::of(&mut command).ends(5, &["12.0 or later", "is version 8.3.0", "rankwire setup"]);
}

#[test]
fn the_cache_keeps_to_its_limit_by_losing_what_was_used_longest_ago_and_can_be_cleared() {
    let project = Project::new();
    let rankwire = |limit: &str, arguments: &[&str]| {
        let mut command = project.command(arguments);
        command.env("RANKWIRE_CACHE", project.path("cache"));
        Ran::of(command.env("RANKWIRE_CACHE_LIMIT", limit))
    };
    let entry = |age: u64| format!("cache/model/{age:032x}");
    let exist = || [1, 2, 3].map(|age| project.path(&entry(age)).exists());
    let use_it = || rankwire("3 mb", &["cc", "--include-dir"]).ok();
    let headers = use_it();
    for hours in 1..=3 {
        project.write(&(entry(hours) + ".lock"), "");
        project.write(&(entry(hours) + "/product"), vec![0; 1 << 20]);
        let used = SystemTime::now() - Duration::from_secs(3600 * hours);
        File::open(project.path(&entry(hours)))
            .unwrap()
            .set_modified(used)
            .unwrap();
    }
    project.write(&(entry(1) + ".partial/half"), "");
    project.write("cache/model/notes.txt", "not the cache's");

    let user = File::open(project.path("cache/.rankwire-users")).unwrap();
    user.lock_shared().unwrap();
    use_it();
    rankwire("", &["cache", "--clear"]).ends(1, &["is in use"]);
    assert_eq!(exist(), [true; 3]);
    user.unlock().unwrap();

    assert_eq!(use_it(), headers);
    assert_eq!(exist(), [true, true, false]);
    assert!(!project.path(&(entry(1) + ".partial")).exists());
    assert!(
        rankwire("1GiB", &["cache"])
            .ok()
            .ends_with(" MiB of 1.00 GiB\n")
    );
    assert!(
        rankwire("", &["cache", "--clear"])
            .ok()
            .ends_with(": 0 B of 4.00 GiB\n")
    );
    assert_eq!(
        Vec::from_iter(project.tree("cache/model").into_keys()),
        ["notes.txt"]
    );
    rankwire("plenty", &["cache"]).ends(2, &["RANKWIRE_CACHE_LIMIT is \"plenty\""]);
}
