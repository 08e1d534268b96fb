//! What both commands are made of.

pub(crate) mod machine;
pub(crate) mod numbers;

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rankwire::Size;
use rankwire::bench::{Figure, Table};
use rankwire::run::{self, Span};
use serde_json::Value;

/// The most processors.
pub(crate) const MAX_RANKS: u32 = 64;
/// A rank's RAM, unless the user gives it another.
pub(crate) const MEMORY: &str = "16MiB";

/// The options that both take.
#[derive(clap::Args)]
pub(crate) struct Common {
    /// Each processor's RAM
    #[arg(long, value_name = "SIZE", default_value = MEMORY)]
    pub(crate) memory: Size,
    /// Write the cycles, the words moved and the rest of the summary as JSON
    #[arg(long, value_name = "F.json")]
    pub(crate) report: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Measure, and print each figure beside its target
    Bench {
        /// Print JSON in place of the table
        #[arg(long)]
        json: bool,
    },
}

/// Why a command ends without a result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    BadInput(String),
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Run(#[from] run::Error),
}

impl Error {
    /// A fault of the user's file, or of one of its lines.
    pub(crate) fn at(file: &Path, line: Option<usize>, cause: impl Display) -> Self {
        let line = line.map_or(String::new(), |line| format!(":{line}"));
        Self::BadInput(format!("{}{line}: {cause}", file.display()))
    }
}

/// Reports an error, and gives the status that `rankwire` would.
pub(crate) fn conclude(outcome: Result<(), Error>) -> ExitCode {
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    note(format!("error: {error}"));
    ExitCode::from(match error {
        Error::Run(error) if error.is_missing_tool() => 5,
        Error::BadInput(_)
        | Error::Run(run::Error::Description(_) | run::Error::Unwritable { .. }) => 2,
        Error::Failed(_) | Error::Run(_) => 1,
    })
}

/// Writes a line to standard error.
pub(crate) fn note(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Writes lines to standard output. A reader that has had enough is no failure.
pub(crate) fn print(lines: impl IntoIterator<Item = impl Display>) -> Result<(), Error> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    let written = (lines.into_iter()).try_for_each(|line| writeln!(stdout, "{line}"));
    match written.and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("cannot write the result: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn print_figures(figures: &[Figure], json: bool) -> Result<(), Error> {
    match json {
        true => print([format!("{:#}", serde_json::json!(figures))]),
        false => print(Table(figures).to_string().lines()),
    }
}

/// Fails now if one of the files could not be written after the run.
pub(crate) fn check_writable<'a>(
    files: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Error> {
    Ok((files.into_iter()).try_for_each(|file| run::check_writable(file))?)
}

pub(crate) fn write(file: &Path, text: impl Display) -> Result<(), Error> {
    Ok(run::write_whole(file, format!("{text:#}\n"))?)
}

/// The payload that went from one rank to another.
pub(crate) fn words_moved(span: &Span) -> u64 {
    span.traffic.between_ranks().words
}

/// A report: what `span` measured, and the keys of `more`.
pub(crate) fn report(span: &Span, mut more: Value) -> Value {
    more["version"] = 1.into();
    more["cycles"] = span.cycles.0.into();
    more["words_moved"] = words_moved(span).into();
    more
}
