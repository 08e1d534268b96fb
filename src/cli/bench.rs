//! `rankwire bench`.

use std::io;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rankwire::bench::{self, Group, Table};
use rankwire::run::Cache;

use super::output::{self, Progress};
use super::{Failure, Status};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The figures to measure [default: core, issue and mpi; the others take minutes]
    #[arg(ignore_case = true, value_parser = group())]
    group: Option<Group>,
    /// Print a list of {"name", "value", "unit"} in place of the table
    #[arg(long)]
    json: bool,
    /// Draw the ping-pong of `mpi`, or the networks of `scale`, in this SVG file
    #[arg(long, value_name = "FILE")]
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
    for group in Group::ALL.into_iter().filter(is_wanted) {
        figures.extend(group.measure(&cache, |step| progress.step(step))?);
    }
    drop(progress);
    match arguments.json {
        true => output::result(format!("{:#}\n", serde_json::json!(figures))),
        false => output::result(Table(&figures)),
    }?;
    if let Some((path, svg)) = arguments.plot.zip(bench::plot(&figures)) {
        output::file(&path, svg)?;
    }
    Ok(Status::Success)
}
