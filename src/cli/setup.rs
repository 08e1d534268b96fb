//! `rankwire setup`, which runs a copy of the script `setup`.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{Failure, Status};
use crate::firmware::unpack;
use crate::run::Cache;

const EXAMPLES: &str = "\
The tools go to RANKWIRE_TOOLS, or else to `rankwire` in your data folder, where later runs find
them. Root gets Debian's packages installed instead.

Examples:
  rankwire setup && rankwire demo
  rankwire setup synth";

/// The script, and what it reads beside itself.
const FILES: &[(&str, &str)] = &[
    ("setup", include_str!("../../setup")),
    (
        "flows/requirements.txt",
        include_str!("../../flows/requirements.txt"),
    ),
    (
        "Cargo.toml",
        concat!("rust-version = \"", env!("CARGO_PKG_RUST_VERSION"), "\"\n"),
    ),
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// What the tools are for
    #[arg(default_value = "sim", ignore_case = true)]
    purpose: Purpose,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Purpose {
    /// Running programs in Rust and C
    Sim,
    /// That, and making bitstreams
    Synth,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let script = unpack(&Cache::open()?, FILES)?.join("setup");
    let purpose = match arguments.purpose {
        Purpose::Sim => "sim",
        Purpose::Synth => "synth",
    };
    let cause = Command::new("bash").arg(script).arg(purpose).exec();
    let error = format!("cannot run bash: {cause}; `rankwire doctor` lists what to install");
    Err(Failure::new(Status::MissingTool, io::Error::other(error)))
}
