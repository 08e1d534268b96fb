//! `rankwire generate`.

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use rankwire::generate::{self, Difference, Output};
use rankwire::plan::{BlockPlan, Plan};
use rankwire_sim::cache::Cache;

use super::{Failure, Status, output};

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
    /// The folder for rtl/, images/ and files.f; other files in it are left alone
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write nothing, and end with status 1 unless DIR is current
    #[arg(long)]
    check: bool,
    #[arg(long, value_name = "NAME", group = "source", help = block_help())]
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
    let (files, sheet) = match &arguments.system {
        Some(system) => (system_files(system)?, String::new()),
        None => {
            let name = arguments.block.unwrap_or_default();
            let plan = BlockPlan::new(&name, &arguments.set, arguments.prefix.as_deref())?;
            generate::block(&plan)?
        }
    };
    if arguments.check {
        return check(&files, &arguments.output);
    }
    write(&files, &arguments.output)?;
    output::result(sheet)?;
    Ok(Status::Success)
}

fn system_files(system: &Path) -> Result<Output, Failure> {
    let (plan, progress) = (Plan::load(system)?, output::Progress::new());
    Ok(generate::system(&plan, &Cache::open()?, |step| {
        progress.step(step)
    })?)
}

fn check(files: &Output, folder: &Path) -> Result<Status, Failure> {
    let differences = files.compare(folder)?;
    for (path, how) in &differences {
        output::result(format!("{path} {how}\n"))?;
    }
    let (verdict, status) = match differences.is_empty() {
        true => ("current", Status::Success),
        false => ("not current", Status::Failed),
    };
    output::result(format!("{} is {verdict}\n", folder.display()))?;
    Ok(status)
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
