//! `rankwire run`.

use std::path::PathBuf;

use crate::firmware::Program;
use crate::{Plan, Size};

use super::job::Job;
use super::{Failure, Status, simulate};

const EXAMPLES: &str = "\
Examples:
  rankwire run -n 4 main.c -- 1000
  rankwire run system.toml --check --jitter 1
  rankwire run system.toml --profile --timeline calls.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(override_usage = "rankwire run [OPTIONS] SYSTEM [-- ARGS...]\n       \
                            rankwire run [OPTIONS] -n N PROGRAM [-- ARGS...]")]
pub(super) struct Arguments {
    /// A system description; with -n, a .c or .rs file, a Cargo package's folder or an executable
    #[arg(value_name = "SYSTEM|PROGRAM")]
    path: PathBuf,
    /// Run PROGRAM on N processors, with no description
    #[arg(short = 'n', value_name = "N")]
    processors: Option<usize>,
    /// With -n: each processor's RAM, such as 256KiB [default: 16MiB]
    #[arg(long, value_name = "SIZE", requires = "processors")]
    memory: Option<Size>,
    /// With -n: how many unexpected messages each rank buffers [default: 4]
    #[arg(long, value_name = "N", requires = "processors")]
    buffers: Option<usize>,
    #[command(flatten)]
    common: simulate::Arguments,
    /// The programs' arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

pub(super) fn run(arguments: Arguments, job: Option<&mut Job>) -> Result<Status, Failure> {
    let Arguments {
        path,
        memory,
        buffers,
        ..
    } = arguments;
    let refuse = |advice: String| Failure::new(Status::BadInput, std::io::Error::other(advice));
    let is_description = (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    let plan = match arguments.processors {
        Some(_) if is_description && !Program::is_at(&path) => {
            return Err(refuse(format!(
                "{} is a system description, not a program; run it without -n",
                path.display()
            )));
        }
        Some(count) => Plan::processors(count, path, memory, buffers)?,
        None if Program::is_at(&path) => {
            return Err(refuse(format!(
                "{0} is a program, not a system description; say on how many processors to run \
                 it, as in `rankwire run -n 4 {0}`",
                path.display()
            )));
        }
        None => Plan::load(path)?,
    };
    simulate::run(plan, arguments.arguments, arguments.common, job)
}
