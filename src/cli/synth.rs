//! `rankwire synth`.

use std::path::{Path, PathBuf};

use crate::Plan;
use crate::board::Board;
use crate::run::Cache;
use crate::synth::{DEFAULT_SEED, Design, Outcome, Report};
use miette::MietteDiagnostic;

use super::output::{self, Progress};
use super::{Failure, Status, devices, planned};

const EXAMPLES: &str = "\
Examples:
  rankwire synth system.toml --board ulx3s-85f -o out
  rankwire synth system.toml --board my-board.toml -o out --mhz 40";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The system description, such as system.toml
    system: PathBuf,
    #[arg(long, value_name = "NAME", help = board_help())]
    board: PathBuf,
    /// The folder for the Verilog, the constraints, the report and NAME.bit
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    devices: devices::Choice,
    #[command(flatten)]
    planned: planned::Choice,
    /// The speed of the system's clock [default: the board's system_mhz]
    #[arg(long, value_name = "F")]
    mhz: Option<f64>,
    /// The placer's seed; another may reach a faster clock
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED,
          value_parser = clap::value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    seed: u32,
    /// Print the report as JSON in place of the table
    #[arg(long)]
    json: bool,
}

fn board_help() -> String {
    let names: Vec<_> = Board::names().collect();
    format!("The board: {}, or a file of your own", names.join(", "))
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let plan = arguments.planned.apply(Plan::load(&arguments.system)?)?;
    let mut board = Board::find(&arguments.board)?;
    if let Some(mhz) = arguments.mhz {
        board = board.at_mhz(mhz);
    }
    // Every device is checked before the first spends minutes.
    let (cache, progress, mut designs) = (Cache::open()?, Progress::new(), Vec::new());
    for device in arguments.devices.of(&plan)? {
        let folder = devices::folder(&arguments.output, &device);
        designs.push((
            Design::new(device, &board, &cache, |step| progress.step(step))?,
            folder,
        ));
    }
    drop(progress);
    for (design, folder) in &designs {
        build(design, folder, &arguments, &cache)?;
    }
    Ok(Status::Success)
}

fn build(
    design: &Design,
    folder: &Path,
    arguments: &Arguments,
    cache: &Cache,
) -> Result<(), Failure> {
    let progress = Progress::new();
    let report = design.build(folder, arguments.seed, cache, |step| progress.step(step))?;
    drop(progress);
    match arguments.json {
        true => output::result(report.json()),
        false => output::result(&report),
    }?;

    let program = design.programming_command(folder);
    match report.outcome {
        Outcome::Bitstream => output::note(format!("To program the board: {program}")),
        Outcome::DoesNotFit(overflow) => return Err(Failure::explained(Status::Failed, overflow)),
        Outcome::MissedTiming => return Err(missed(&report)),
        _ => output::note(format!(
            "The area is Yosys's estimate, and there is no bitstream: this part needs Vivado.\n\
             To make one, by a script that has never met Vivado: {}\n\
             Then, to program the board: {program}",
            design.vivado_command(folder)
        )),
    }
    Ok(())
}

fn missed(report: &Report) -> Failure {
    let misses: String = report.misses().map(|miss| format!("\n  {miss}")).collect();
    let slower = match report.clocks.first().filter(|clock| !clock.met) {
        // With room, as each speed gives another placement.
        Some(clock) => format!("`--mhz {}`", (clock.reached_mhz * 0.95).floor()),
        None => "`--mhz`, or a kernel's `clock`".into(),
    };
    let error = MietteDiagnostic::new(format!(
        "timing is missed, so there is no bitstream:{misses}"
    ));
    let advice = format!("slow the clock by {slower}, or try another `--seed`");
    Failure::explained(Status::Failed, error.with_help(advice))
}
