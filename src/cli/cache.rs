//! `rankwire cache`.

use indicatif::HumanBytes;

use super::{Failure, Status, output};
use crate::run::Cache;

const EXAMPLES: &str = "\
RANKWIRE_CACHE chooses the folder, and RANKWIRE_CACHE_LIMIT the size to which it is trimmed.

Examples:
  rankwire cache --clear
  RANKWIRE_CACHE_LIMIT=20GiB rankwire run system.toml";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// Delete all that it holds
    #[arg(long)]
    clear: bool,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let cache = Cache::open()?;
    if arguments.clear {
        cache.clear()?;
    }
    let [size, limit] = [cache.size(), cache.limit()].map(HumanBytes);
    output::result(format!("{}: {size} of {limit}\n", cache.root().display()))?;
    Ok(Status::Success)
}
