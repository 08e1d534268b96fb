//! `rankwire buffers`.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use crate::buffers::{Analysis, RECORDER, Room, Verdict};
use crate::{Plan, run};

use super::planned::refusal;
use super::{Failure, Status, output};

const EXAMPLES: &str = "\
Examples:
  rankwire run system.toml --ample --trace trace.jsonl
  rankwire buffers trace.jsonl --json > plan.json
  rankwire run system.toml --plan plan.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// A trace, from `rankwire run --trace`, from the recorder or written by hand
    #[arg(value_name = "TRACE.jsonl", required_unless_present = "recorder")]
    trace: Option<PathBuf>,
    /// Print the plan as JSON, for --plan, in place of the table
    #[arg(long)]
    json: bool,
    /// Draw the messages, with their epochs
    #[arg(long, value_name = "F.svg")]
    svg: Option<PathBuf>,
    /// Judge this system's buffers: safe (status 0), unsafe (3) or unknown (1)
    #[arg(long, value_name = "SYSTEM")]
    verify: Option<PathBuf>,
    /// Print the C source of a library that records a trace under MPICH
    #[arg(long, exclusive = true)]
    recorder: bool,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let Some(path) = &arguments.trace else {
        return output::result(RECORDER).map(|()| Status::Success);
    };
    let system = arguments.verify.as_ref().map(Plan::load).transpose()?;
    arguments
        .svg
        .as_deref()
        .map(run::check_writable)
        .transpose()?;
    let file = File::open(path).map_err(|cause| refusal(path, None, cause))?;
    let at_fault = |error: crate::buffers::Error| refusal(path, error.line, error);
    let analysis = Analysis::read(BufReader::new(file)).map_err(at_fault)?;
    if let Some(svg) = &arguments.svg {
        run::write_whole(svg, analysis.draw().map_err(at_fault)?)?;
    }

    let verdict = system
        .map(|system| verify(&analysis, &system, path))
        .transpose()?;
    let json = match &verdict {
        _ if !arguments.json => None,
        None => Some(serde_json::to_string(analysis.plan())),
        Some(verdict) => Some(serde_json::to_string(verdict)),
    };
    match (json, &verdict) {
        (Some(json), _) => output::result(json.expect("it is plain JSON") + "\n"),
        (None, Some(verdict)) => output::result(verdict),
        (None, None) => output::result(&analysis),
    }?;
    Ok(match verdict {
        None | Some(Verdict::Safe) => Status::Success,
        Some(Verdict::Unsafe(_)) => Status::Deadlock,
        Some(Verdict::Unknown(_)) => Status::Failed,
    })
}

fn verify(analysis: &Analysis, system: &Plan, trace: &Path) -> Result<Verdict, Failure> {
    let rooms = system.ranks().map(|(_, tile)| Room {
        buffers: tile.mpe().buffers as u32,
        eager: tile.mpe().eager as u32,
    });
    let (traced, ranks) = (analysis.plan().buffers.len(), rooms.len());
    match traced > ranks {
        true => Err(refusal(
            trace,
            None,
            format!("the trace has {traced} ranks, and the system {ranks}"),
        )),
        false => Ok(analysis.verify(&Vec::from_iter(rooms))),
    }
}
