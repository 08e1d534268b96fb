//! `rankwire new`.

use std::path::PathBuf;

use crate::generate::{self, Language};

use super::{Failure, Status, output};

const EXAMPLES: &str = "\
Examples:
  rankwire new first
  rankwire new filter --engine verilog";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The project's folder; files that are in it are left alone
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Make rank 1 an engine in this language, in place of a processor
    #[arg(long, ignore_case = true)]
    engine: Option<Engine>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    Verilog,
    Rust,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let language = arguments.engine.map(|engine| match engine {
        Engine::Verilog => Language::Verilog,
        Engine::Rust => Language::Rust,
    });
    generate::project(&arguments.folder, language)?;
    let folder = arguments.folder.display();
    output::note(format!(
        "made {folder}; in it, try: rankwire run system.toml"
    ));
    Ok(Status::Success)
}
