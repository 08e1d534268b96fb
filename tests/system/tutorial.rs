//! Follows `docs/tutorial.md`: it writes its files, runs its commands and expects what it shows.

use std::path::Path;
use std::process::Command;

use regex::Regex;

use crate::support::{Project, Ran};

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");

/// Runs the commands that `is_wanted`. A block whose first line is a comment that names a file is
/// that file, or more of it.
fn follow(is_wanted: impl Fn(&str) -> bool) -> Project {
    let project = Project::new();
    let own = Path::new(env!("CARGO_BIN_EXE_rankwire")).with_file_name("");
    let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
    let blocks = Regex::new(r"(?ms)^```(\w+)\n(.*?)^```$").unwrap();
    let naming = Regex::new(r"^(?://|#) ([\w.]+)(, at the end)?\n").unwrap();
    let mut printed = None;
    for (_, [language, text]) in blocks.captures_iter(TUTORIAL).map(|it| it.extract()) {
        match language {
            "sh" if is_wanted(text) => {
                let mut shell = Command::new("sh");
                shell.args(["-ec", text]).env("PATH", &path);
                let status = if text.contains("# deadlocks") { 3 } else { 0 };
                let ran = Ran::of(shell.current_dir(project.path(""))).ends(status, &[]);
                printed = Some(ran.stdout + &ran.stderr);
            }
            "sh" => printed = None,
            "text" => {
                for (line, printed) in text.lines().zip(printed.iter().cycle()) {
                    assert!(printed.contains(line), "no {line:?} in:\n{printed}");
                }
            }
            _ => {
                let named = naming.captures(text).expect(text);
                let start = named.get(2).map(|_| project.read(&named[1]));
                project.write(&named[1], start.unwrap_or_default() + text);
            }
        }
    }
    project
}

#[test]
fn its_commands_print_what_it_shows() {
    let project = follow(|commands| !commands.contains("synth"));
    assert!(project.path("out/rtl/counting.v").is_file());
}

#[test]
#[ignore = "`make bitstream` runs it, as placing and routing take many minutes"]
fn it_ends_with_a_bitstream() {
    assert!(follow(|_| true).path("chip/counting.bit").is_file());
}
