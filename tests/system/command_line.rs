//! What all commands share, and `doctor`.

use crate::support::{Project, Ran};

#[test]
fn version_and_help_are_results() {
    let project = Project::new();
    let version = format!("rankwire {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(project.rankwire(&["--version"]).ok(), version);
    let help = project.rankwire(&["--help"]).ok();
    for word in ["check", "generate", "doctor", "Examples", "3 deadlock"] {
        assert!(help.contains(word), "{word}");
    }
}

#[test]
fn a_misused_command_is_bad_input() {
    let project = Project::new();
    for (arguments, phrase) in [
        ("", "Usage"),
        ("chekc", "'check'"),
        ("check", "<SYSTEM>"),
        ("generate -o out", "<SYSTEM|--block <NAME>>"),
        ("generate system.toml", "--output"),
        ("generate system.toml --block core -o out", "cannot be used"),
        ("generate system.toml --set a=1 -o out", "cannot be used"),
    ] {
        let arguments: Vec<_> = arguments.split_whitespace().collect();
        project.rankwire(&arguments).ends(2, &[phrase]);
    }
}

#[test]
fn a_reader_that_has_gone_is_no_failure() {
    let project = Project::new();
    for (arguments, status) in [
        (&["generate", "--block", "router", "-o", "out"][..], 0),
        (&["--help"], 0),
        (&["check", "absent.toml"], 2),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = project.command(arguments);
        command.stdout(closed.try_clone().unwrap()).stderr(closed);
        Ran::of(&mut command).ends(status, &[]);
    }
}

#[test]
fn doctor_gives_the_version_of_each_tool() {
    let report = Project::new().rankwire(&["doctor"]).ok();
    let verilator = rankwire_sim::tools::VERILATOR.find().unwrap();
    let line = report.lines().find(|line| line.contains("Verilator"));
    let words: Vec<_> = line.unwrap().split_whitespace().collect();
    let version = verilator.version.to_string();
    assert_eq!(words[..3], ["found", "Verilator", &version]);
}

#[test]
fn doctor_says_how_to_get_what_is_missing() {
    let project = Project::new();
    let mut command = project.command(&["doctor"]);
    command.env("PATH", project.path("empty"));
    command.env("RANKWIRE_TOOLS", project.path("empty"));
    let report = Ran::of(&mut command).ends(5, &["cannot work"]).stdout;
    assert!(report.contains("MISSING   Verilator") && report.contains("apt install verilator"));
    assert!(report.contains("optional  Yosys"));
}

#[test]
fn a_file_of_the_wrong_sort_is_named_for_what_it_is() {
    let project = Project::new();
    project
        .write("dot.v", "module dot;")
        .write("system.toml", "");
    (project.rankwire(&["conform", "--engine", "dot.v"])).ends(2, &["this is Verilog"]);
    (project.rankwire(&["run", "-n", "2", "system.toml"])).ends(2, &["without -n"]);
}
