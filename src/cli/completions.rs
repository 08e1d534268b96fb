//! `rankwire completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Failure, Status, output};

const EXAMPLES: &str = "\
Examples:
  source <(rankwire completions bash)
  rankwire completions fish > ~/.config/fish/completions/rankwire.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The shell that is to read them
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut Cli::command(),
        "rankwire",
        &mut script,
    );
    output::result(String::from_utf8_lossy(&script))?;
    Ok(Status::Success)
}
