//! `rankwire run`.

use std::path::PathBuf;

use rankwire::firmware::Program;
use rankwire::{Plan, Size};

use super::job::Job;
use super::{Failure, Status, simulate};

#[derive(clap::Args)]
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
    let plan = match arguments.processors {
        Some(count) => Plan::processors(count, path, memory, buffers)?,
        None if Program::is_at(&path) => {
            let advice = format!(
                "{0} is a program, not a system description; say on how many processors to run \
                 it, as in `rankwire run -n 4 {0}`",
                path.display()
            );
            return Err(Failure::new(
                Status::BadInput,
                std::io::Error::other(advice),
            ));
        }
        None => Plan::load(path)?,
    };
    simulate::run(plan, arguments.arguments, arguments.common, job)
}
