//! The option `--plan`, of every command that builds a system.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Plan, buffers};

use super::{Failure, Status, output};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Choice {
    /// Give the ranks the buffers and barriers of this plan, from `rankwire buffers --json`
    #[arg(long, value_name = "F.json")]
    plan: Option<PathBuf>,
}

impl Choice {
    pub(super) fn apply(&self, system: Plan) -> Result<Plan, Failure> {
        let Some(path) = &self.plan else {
            return Ok(system);
        };
        let bytes = fs::read(path).map_err(|cause| refusal(path, None, cause))?;
        let plan = buffers::Plan::parse(&String::from_utf8_lossy(&bytes));
        let plan = plan.map_err(|error| refusal(path, error.line, &error))?;
        let system = system
            .with_buffers(plan)
            .map_err(|cause| refusal(path, None, cause))?;
        (system.caveats().iter())
            .for_each(|it| output::note(format!("warning: no guarantee: {it}")));
        Ok(system)
    }
}

/// A fault of a trace or a plan.
pub(super) fn refusal(path: &Path, line: Option<u32>, cause: impl Display) -> Failure {
    let line = line.map_or(String::new(), |line| format!(":{line}"));
    Failure::new(
        Status::BadInput,
        io::Error::other(format!("{}{line}: {cause}", path.display())),
    )
}
