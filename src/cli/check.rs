//! `rankwire check`.

use std::path::PathBuf;

use rankwire::board::{Board, Pinout};
use rankwire::kernel::Kernels;
use rankwire::run::{Cache, Step};
use rankwire::{Plan, synth};

use super::{Failure, Status, output};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The system description, such as system.toml
    system: PathBuf,
    /// Also check its RAM, pins and clocks against a board, given as for `synth`
    #[arg(long, value_name = "NAME")]
    board: Option<PathBuf>,
    /// Draw its tiles, routers and links
    #[arg(long, value_name = "F.svg")]
    svg: Option<PathBuf>,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let plan = Plan::load(arguments.system)?;
    let board = arguments.board.map(Board::find).transpose()?;
    let ram = board.as_ref().map(|board| synth::check_ram(&plan, board));
    let ram = ram.transpose().map_err(synth::Error::from)?;
    let mut kernels = Kernels::default();
    if plan.own_engines().next().is_some() {
        let progress = output::Progress::new();
        kernels = Kernels::load(&plan, &Cache::open()?, || progress.step(Step::Kernel))?;
    }
    let mut summary = format!("{plan}{kernels}");
    if let Some((board, ram)) = board.zip(ram) {
        let pinout = Pinout::new(&plan, &kernels, &board)?;
        let available = board.part().capacity.block_rams;
        summary +=
            &format!("{pinout}  `memory` and `store` take {ram} of {available} block RAMs\n");
    }
    if let Some(path) = arguments.svg {
        output::file(&path, rankwire::picture(&plan, None))?;
    }
    output::result(summary)?;
    Ok(Status::Success)
}
