//! `rankwire generate`.

use std::path::{Path, PathBuf};

use crate::generate::{self, Difference, Output};
use crate::plan::{BlockPlan, Plan};
use clap::ArgGroup;
use rankwire_sim::cache::Cache;

use super::{Failure, Status, devices, output, planned};

const EXAMPLES: &str = "\
Examples:
  rankwire generate system.toml -o out
  rankwire generate system.toml -o out --check
  rankwire generate --block mpe -o out --set lanes=2 --prefix acme_";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("source").required(true))]
pub(super) struct Arguments {
    /// The system description, such as system.toml
    #[arg(group = "source")]
    system: Option<PathBuf>,
    /// The folder for rtl/, images/ and files.f, or for a folder for each device; other files in it are left alone
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    devices: devices::Choice,
    #[command(flatten)]
    planned: planned::Choice,
    /// Write nothing, and end with status 1 unless DIR is current
    #[arg(long)]
    check: bool,
    #[arg(long, value_name = "NAME", group = "source", conflicts_with_all = ["device", "plan"], help = block_help())]
    block: Option<String>,
    /// Set one of the block's parameters
    #[arg(long, value_name = "KEY=VALUE", conflicts_with = "system")]
    set: Vec<String>,
    /// Start the names of the block's modules with this in place of rankwire_
    #[arg(long, value_name = "P", conflicts_with = "system")]
    prefix: Option<String>,
}

fn block_help() -> String {
    let names: Vec<_> = BlockPlan::names().collect();
    format!("One block in place of a system: {}", names.join(", "))
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let (outputs, sheet) = match &arguments.system {
        Some(system) => (system_files(system, &arguments)?, String::new()),
        None => {
            let name = arguments.block.unwrap_or_default();
            let plan = BlockPlan::new(&name, &arguments.set, arguments.prefix.as_deref())?;
            let (files, sheet) = generate::block(&plan)?;
            (vec![(arguments.output, files)], sheet)
        }
    };
    let mut is_current = true;
    for (folder, files) in &outputs {
        match arguments.check {
            true => is_current &= check(files, folder)?,
            false => write(files, folder)?,
        }
    }
    if !arguments.check {
        output::result(sheet)?;
    }
    Ok(if is_current {
        Status::Success
    } else {
        Status::Failed
    })
}

/// Each device's folder and files.
fn system_files(system: &Path, arguments: &Arguments) -> Result<Vec<(PathBuf, Output)>, Failure> {
    let (plan, progress) = (
        arguments.planned.apply(Plan::load(system)?)?,
        output::Progress::new(),
    );
    let files = |device: Plan| {
        let files = generate::system(&device, &Cache::open()?, |step| progress.step(step))?;
        Ok((devices::folder(&arguments.output, &device), files))
    };
    arguments
        .devices
        .of(&plan)?
        .into_iter()
        .map(files)
        .collect()
}

fn check(files: &Output, folder: &Path) -> Result<bool, Failure> {
    let differences = files.compare(folder)?;
    for (path, how) in &differences {
        output::result(format!("{path} {how}\n"))?;
    }
    let verdict = match differences.is_empty() {
        true => "current",
        false => "not current",
    };
    output::result(format!("{} is {verdict}\n", folder.display()))?;
    Ok(differences.is_empty())
}

fn write(files: &Output, folder: &Path) -> Result<(), Failure> {
    let differences = files.write(folder)?;
    let removed = differences
        .values()
        .filter(|&&how| how == Difference::Stale);
    let removed = removed.count();
    let written = differences.len() - removed;
    output::note(format!(
        "{}: top module {}; files: {written} written, {} unchanged, {removed} removed",
        folder.display(),
        files.top(),
        files.files().count() - written,
    ));
    Ok(())
}
