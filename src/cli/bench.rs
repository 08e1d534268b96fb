//! `rankwire bench`.

use std::io;
use std::path::PathBuf;

use crate::bench::{self, Group, Table};
use crate::run::{self, Cache};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output::{self, Progress};
use super::{Failure, Status};

const EXAMPLES: &str = "\
Examples:
  rankwire bench core
  rankwire bench mpi --json --plot ping-pong.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The figures to measure [default: core, issue and mpi; the others take minutes]
    #[arg(ignore_case = true, value_parser = group())]
    group: Option<Group>,
    /// Print a list of {"name", "value", "unit"} in place of the table
    #[arg(long)]
    json: bool,
    /// Draw the ping-pong of `mpi`, or the networks of `scale`
    #[arg(long, value_name = "F.svg")]
    plot: Option<PathBuf>,
}

fn group() -> impl TypedValueParser<Value = Group> {
    PossibleValuesParser::new(Group::ALL.map(Group::name)).try_map(|name| {
        let is_named = |group: &Group| group.name().eq_ignore_ascii_case(&name);
        Group::ALL.into_iter().find(is_named).ok_or("no such group")
    })
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let (cache, progress) = (Cache::open()?, Progress::new());
    let mut figures = Vec::new();
    let is_wanted = |&group: &Group| match arguments.group {
        Some(wanted) => group == wanted,
        None => matches!(group, Group::Core | Group::Issue | Group::Mpi),
    };
    if arguments.plot.is_some() && ![Group::Mpi, Group::Scale].iter().any(is_wanted) {
        let advice = io::Error::other("only the figures of `mpi` and `scale` have a plot");
        return Err(Failure::new(Status::BadInput, advice));
    }
    (arguments.plot.as_deref().map(run::check_writable)).transpose()?;
    for group in Group::ALL.into_iter().filter(is_wanted) {
        figures.extend(group.measure(&cache, |step| progress.step(step))?);
    }
    drop(progress);
    match arguments.json {
        true => output::result(format!("{:#}\n", serde_json::json!(figures))),
        false => output::result(Table(&figures)),
    }?;
    if let Some((path, svg)) = arguments.plot.zip(bench::plot(&figures)) {
        run::write_whole(&path, svg)?;
    }
    Ok(Status::Success)
}
