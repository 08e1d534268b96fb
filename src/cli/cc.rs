//! `rankwire cc`.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;

use crate::firmware::{CCompiler, LoadError, Variant};
use crate::run::Cache;

use super::output::{self, Progress};
use super::{Failure, Status};

const EXAMPLES: &str = "\
Besides GCC's own flags:
  -show        print the command in place of running it
  --include-dir
               print the folder of mpi.h and mpi_extensions.h
  --no-dma     link for a processor with `dma = false`
  --planned    link for a run with --plan or --ample

Examples:
  rankwire cc -O2 main.c grid.c -lm -o heat && rankwire run -n 4 heat
  make CC=\"rankwire cc\"";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, disable_version_flag = true)]
pub(super) struct Arguments {
    /// What mpicc would take
    #[arg(
        value_name = "ARGS",
        required = true,
        trailing_var_arg = true,
        allow_hyphen_values = true
    )]
    arguments: Vec<OsString>,
}

pub(super) fn run(Arguments { mut arguments }: Arguments) -> Result<Status, Failure> {
    let mut take = |flag: &str| arguments.extract_if(.., |it| it == flag).count() > 0;
    let [shows, locates] = ["-show", "--include-dir"].map(&mut take);
    let mut variant = Variant::default();
    [variant.no_dma, variant.planned] = ["--no-dma", "--planned"].map(&mut take);
    let cache = Cache::open()?;
    let compiler = CCompiler::new(variant, &cache).map_err(LoadError::from)?;
    if locates {
        output::result(format!("{}\n", compiler.include_folder().display()))?;
        return Ok(Status::Success);
    }

    let progress = Progress::new();
    let command = compiler.command(&arguments, |step| progress.step(step));
    let mut command = command.map_err(LoadError::from)?;
    drop(progress);
    if shows {
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
        let line = shlex::try_join(words.iter().map(AsRef::as_ref));
        output::result(line.map_err(|cause| Failure::new(Status::BadInput, cause))? + "\n")?;
        return Ok(Status::Success);
    }
    let cause = command.exec();
    let error = io::Error::other(format!(
        "cannot run {}: {cause}",
        command.get_program().display()
    ));
    Err(Failure::new(Status::Failed, error))
}
