//! Builds a program that is a Cargo package.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rankwire_sim::tools;
use serde::Deserialize;

use super::rustc::Compiler;
use super::sysroot::TARGET;
use super::{Error, Step};

pub(super) const MANIFEST: &str = "Cargo.toml";

/// The parts of `cargo metadata` that matter here.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    default_run: Option<String>,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

/// A line of `cargo build`'s JSON.
#[derive(Deserialize)]
struct Message {
    executable: PathBuf,
}

impl Package {
    fn binary(&self) -> Option<&str> {
        let is_binary = |target: &&Target| target.kind.iter().any(|kind| kind == "bin");
        let binaries: Vec<_> = self.targets.iter().filter(is_binary).collect();
        match binaries[..] {
            [only] => Some(&only.name),
            _ => self.default_run.as_deref(),
        }
    }
}

/// Builds the package in `folder` with its release profile, and returns its executable.
pub(super) fn build(folder: &Path, compiler: &mut Compiler<'_>) -> Result<PathBuf, Error> {
    let cargo = tools::CARGO.find()?;
    let place = folder.canonicalize().map_err(Error::reading(folder))?;
    let command = |arguments: &[&str]| {
        let mut command = cargo.command();
        command.current_dir(&place).args(arguments).arg("--quiet");
        command
    };
    let no_binary = || Error::NoSingleBinary(folder.to_owned());

    let metadata = tools::run(&mut command(&[
        "metadata",
        "--format-version=1",
        "--no-deps",
    ]));
    let metadata = metadata.map_err(Error::compiling(folder))?;
    let metadata: Metadata = serde_json::from_str(&metadata).map_err(|error| tools::Failed {
        program: cargo.path.clone(),
        message: format!("its metadata cannot be read: {error}"),
    })?;
    let is_ours = |package: &&Package| package.manifest_path == place.join(MANIFEST);
    let package = metadata
        .packages
        .iter()
        .find(is_ours)
        .ok_or_else(no_binary)?;
    let binary = package.binary().ok_or_else(no_binary)?;

    // A package that does not bring its own copy of the library gets ours, and needs no registry.
    let mut flags = compiler.target_arguments()?;
    flags.extend(compiler.variant.iter().map(Into::into));
    let is_library = |dependency: &Dependency| dependency.name == "rankwire-firmware";
    if !package.dependencies.iter().any(is_library) {
        flags.extend(compiler.library_arguments()?);
    }

    (compiler.progress)(Step::Program);
    let mut build = command(&["build", "--release", "--target", TARGET, "--bin", binary]);
    build.arg("--message-format=json-render-diagnostics");
    // Backtraces and traces need these, and they take no room in RAM.
    build.env("CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only");
    build.env("CARGO_PROFILE_RELEASE_STRIP", "none");
    build.env("RUSTC", &compiler.rustc.path);
    build.env("CARGO_ENCODED_RUSTFLAGS", flags.join(OsStr::new("\x1f")));
    let messages = tools::run(&mut build).map_err(|mut failed| {
        // The diagnostics follow the messages that are meant for programs.
        let lines = failed
            .message
            .lines()
            .skip_while(|line| line.starts_with('{'));
        failed.message = lines.collect::<Vec<_>>().join("\n");
        Error::compiling(folder)(failed)
    })?;
    let mut messages = messages.lines().flat_map(serde_json::from_str::<Message>);
    Ok(messages.next_back().ok_or_else(no_binary)?.executable)
}
