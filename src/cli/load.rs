//! `rankwire load`.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use rankwire::board::{Board, DEFAULT_BAUD};
use rankwire::firmware::{Programs, Site};
use rankwire::load::{self, Connection, Ending};
use rankwire::run::{Cache, Console, Stream};
use rankwire::{Plan, Rank};
use rankwire_protocol::boot::NOMINAL_HERTZ;

use super::output::{self, Progress};
use super::{Failure, Status};

const EXAMPLES: &str = "\
Examples:
  rankwire load system.toml --port /dev/ttyUSB0
  rankwire load system.toml --port /dev/ttyUSB0 --board my-board.toml -- 100";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The description of the system that the board holds
    system: PathBuf,
    /// The board's serial port
    #[arg(long, value_name = "PATH")]
    port: String,
    /// The board, given as for `synth`, which has the speeds of the port and the clock
    #[arg(long, value_name = "NAME")]
    board: Option<PathBuf>,
    /// The port's speed [default: the board's, or 115200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
    /// The programs' arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let plan = Plan::load(&arguments.system)?;
    let board = arguments.board.map(Board::find).transpose()?;
    let hertz = board.as_ref().map_or(NOMINAL_HERTZ, Board::hertz);
    let baud = board.map(|board| board.baud().ok_or_else(|| no_uart(&board)));
    let baud = arguments.baud.or(baud.transpose()?).unwrap_or(DEFAULT_BAUD);
    let connection = Connection::open(&arguments.port, baud)?;

    let (cache, progress) = (Cache::open()?, Progress::new());
    let programs = Programs::build(
        &plan,
        &arguments.arguments,
        Site::Loader(hertz),
        &cache,
        |step| {
            progress.step(rankwire::run::Step::Firmware(step));
        },
    )?;
    let running = connection.load(&plan, &programs, |done, all| {
        progress.count(format!("loading {all} KiB"), done, all);
    })?;
    drop(progress);

    let ending = match running.follow(&mut Terminal) {
        Err(load::Error::Output(cause)) if cause.kind() == ErrorKind::BrokenPipe => {
            return Ok(Status::Success);
        }
        ending => ending?,
    };
    output::note(&ending);
    if ending != Ending::Finished {
        output::note("hint: `rankwire run` on the same system shows where each rank was");
    }
    Ok(match ending {
        Ending::Finished => Status::Success,
        Ending::Deadlock => Status::Deadlock,
        _ => Status::Failed,
    })
}

fn no_uart(board: &Board) -> Failure {
    let cause = format!("{} has no [uart], so nothing can be loaded", board.name());
    Failure::new(Status::BadInput, io::Error::other(cause))
}

struct Terminal;

impl Console for Terminal {
    fn print(&mut self, _: Rank, stream: Stream, text: &[u8]) -> io::Result<()> {
        output::printed(stream, text)
    }
}
