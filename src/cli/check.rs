//! `rankwire check`.

use std::path::PathBuf;

use rankwire::Plan;

use super::{Failure, Status, output};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The system description, such as system.toml
    system: PathBuf,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    output::result(Plan::load(arguments.system)?)?;
    Ok(Status::Success)
}
