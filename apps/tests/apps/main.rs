//! The two commands, as their users run them.

#[path = "../../wht/kernel.rs"]
#[expect(
    unreachable_pub,
    reason = "a kernel's file is the root of its own crate"
)]
mod kernel;
mod spmv;
mod wht;

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder in which one of the commands runs.
struct Desk {
    folder: TempDir,
    command: &'static str,
}

impl Desk {
    fn new(command: &'static str) -> Self {
        let folder = TempDir::with_prefix("my desk ").unwrap();
        Self { folder, command }
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Asserts the status, and gives both outputs. `arguments` are apart by spaces.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> [String; 2] {
        let mut command = Command::new(self.command);
        let output = command
            .args(arguments.split(' '))
            .current_dir(&self.folder)
            .output()
            .unwrap();
        let texts = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(
            output.status.code(),
            Some(status),
            "{arguments}\n{}",
            texts[1]
        );
        texts
    }

    /// The result, and the report.
    #[track_caller]
    fn result<T: std::str::FromStr<Err: std::fmt::Debug>>(
        &self,
        arguments: &str,
    ) -> (Vec<T>, Value) {
        let [out, _] = self.run(&format!("{arguments} --report r.json"), 0);
        (
            out.lines().map(|line| line.parse().unwrap()).collect(),
            self.json("r.json"),
        )
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, phrase: &str) {
        let [out, error] = self.run(arguments, 2);
        assert!(
            out.is_empty() && error.contains(phrase),
            "no {phrase:?} in: {error}"
        );
    }
}

#[test]
fn the_flags_are_those_recorded() {
    let mut lines = String::new();
    for (name, command) in [
        ("rankwire-wht", env!("CARGO_BIN_EXE_rankwire-wht")),
        ("rankwire-spmv", env!("CARGO_BIN_EXE_rankwire-spmv")),
    ] {
        let help = Command::new(command).arg("-h").output().unwrap().stdout;
        let help = String::from_utf8(help).unwrap();
        let flags = help.lines().map(str::trim).filter(|it| it.starts_with('-'));
        lines.extend(flags.map(|it| format!("{name} {}\n", it.split("  ").next().unwrap())));
    }
    expect_test::expect_file!["../../../tests/recorded/apps.txt"].assert_eq(&lines);
}
