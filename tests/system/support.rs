//! Runs the `rankwire` command, and the tools that read its output, in a folder of their own.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rankwire_sim::tools::{IVERILOG, VERILATOR, YOSYS};
use tempfile::TempDir;

/// The path of a file in the checkout.
pub(crate) fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// How a command ended.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().expect("no signal ends it"),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// Asserts its status, and that standard error holds each of `phrases`.
    #[track_caller]
    pub(crate) fn ends(self, status: i32, phrases: &[&str]) -> Self {
        let Self { stdout, stderr, .. } = &self;
        assert_eq!(self.status, status, "\n{stdout}{stderr}");
        for phrase in phrases {
            assert!(stderr.contains(phrase), "no {phrase:?} in:\n{stderr}");
        }
        self
    }

    /// Asserts success, and returns standard output.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        self.ends(0, &[]).stdout
    }
}

/// A user's folder. Its path has a space in it.
pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn new() -> Self {
        Self(TempDir::with_prefix("my project ").unwrap())
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Every file under `folder`, with its text.
    pub(crate) fn tree(&self, folder: &str) -> BTreeMap<String, String> {
        let mut tree = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().flatten() {
            let name = entry.file_name().into_string().unwrap();
            let path = format!("{folder}/{name}");
            if entry.path().is_dir() {
                let within = self.tree(&path).into_iter();
                tree.extend(within.map(|(path, text)| (format!("{name}/{path}"), text)));
            } else {
                tree.insert(name, self.read(&path));
            }
        }
        tree
    }

    /// The `rankwire` command, to be run here.
    pub(crate) fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rankwire"));
        command.current_dir(&self.0).args(arguments);
        command
    }

    pub(crate) fn rankwire(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs Icarus on `files.f` and `bench.v` in `folder`, allowing no warning, and returns what
    /// the bench printed.
    #[track_caller]
    pub(crate) fn icarus(&self, folder: &str, bench: &str) -> String {
        self.write(&format!("{folder}/bench.v"), bench);
        let (icarus, folder) = (IVERILOG.find().unwrap(), self.path(folder));
        let arguments = "-g2005 -Wall -s bench -o bench.vvp -f files.f bench.v".split(' ');
        let compiled = Ran::of(icarus.command().current_dir(&folder).args(arguments));
        assert_eq!((compiled.status, &*compiled.stderr), (0, ""));
        Ran::of(icarus.sibling("vvp").current_dir(folder).arg("bench.vvp")).ok()
    }

    /// Verilator's lint has nothing to say of `files.f` in `folder`.
    #[track_caller]
    pub(crate) fn assert_lint_free(&self, folder: &str, top: &str) {
        let mut verilator = VERILATOR.find().unwrap().command();
        verilator.args(["--lint-only", "-Wall", "--top-module", top, "-f", "files.f"]);
        Ran::of(verilator.current_dir(self.path(folder))).ok();
    }

    /// Runs a Yosys script on `files.f` in `folder`.
    #[track_caller]
    pub(crate) fn yosys(&self, folder: &str, script: &str) {
        let files = self.read(&format!("{folder}/files.f"));
        let mut yosys = YOSYS.find().unwrap().command();
        yosys.args(["-q", "-p", script]).args(files.lines());
        Ran::of(yosys.current_dir(self.path(folder))).ok();
    }
}
