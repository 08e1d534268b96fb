//! `rankwire check`.

use std::path::PathBuf;

use rankwire::Plan;
use rankwire::kernel::Kernels;
use rankwire::run::{Cache, Step};

use super::{Failure, Status, output};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The system description, such as system.toml
    system: PathBuf,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let plan = Plan::load(arguments.system)?;
    let mut kernels = Kernels::default();
    if plan.own_engines().next().is_some() {
        let progress = output::Progress::new();
        kernels = Kernels::load(&plan, &Cache::open()?, || progress.step(Step::Kernel))?;
    }
    output::result(format!("{plan}{kernels}"))?;
    Ok(Status::Success)
}
