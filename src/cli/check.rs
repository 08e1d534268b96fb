//! `rankwire check`.

use std::path::PathBuf;

use crate::board::{Board, Pinout};
use crate::kernel::Kernels;
use crate::run::{self, Cache, Step};
use crate::{Plan, synth};

use super::{Failure, Status, devices, output};

const EXAMPLES: &str = "\
Examples:
  rankwire check system.toml --svg system.svg
  rankwire check system.toml --board ulx3s-85f";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The system description, such as system.toml
    system: PathBuf,
    /// Also check its RAM, pins and clocks against a board, given as for `synth`
    #[arg(long, value_name = "NAME")]
    board: Option<PathBuf>,
    #[command(flatten)]
    devices: devices::Choice,
    /// Draw its tiles, routers and links
    #[arg(long, value_name = "F.svg")]
    svg: Option<PathBuf>,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let plan = Plan::load(arguments.system)?;
    let board = arguments.board.map(Board::find).transpose()?;
    let mut placed = Vec::new();
    for (device, board) in arguments
        .devices
        .of(&plan)?
        .into_iter()
        .zip(board.iter().cycle())
    {
        let ram = synth::check_ram(&device, board).map_err(synth::Error::from)?;
        placed.push((device, board, ram));
    }
    let mut kernels = Kernels::default();
    if plan.own_engines().next().is_some() {
        let progress = output::Progress::new();
        kernels = Kernels::load(&plan, &Cache::open()?, || progress.step(Step::Kernel))?;
    }
    let mut summary = format!("{plan}{kernels}");
    for (device, board, ram) in placed {
        let pinout = Pinout::new(&device, &kernels, board)?;
        summary.extend(device.device().map(|name| format!("{name} ")));
        let available = board.part().capacity.block_rams;
        summary +=
            &format!("{pinout}  `memory` and `store` take {ram} of {available} block RAMs\n");
    }
    if let Some(path) = arguments.svg {
        run::write_whole(&path, crate::picture(&plan, None))?;
    }
    output::result(summary)?;
    Ok(Status::Success)
}
