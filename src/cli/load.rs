//! `rankwire load`.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use crate::board::{Board, DEFAULT_BAUD};
use crate::firmware::{Programs, Site};
use crate::load::{self, Connection, Ending};
use crate::run::{Cache, Console, Stream};
use crate::{Plan, Rank};
use rankwire_protocol::boot::NOMINAL_HERTZ;

use super::output::{self, Progress};
use super::{Failure, Status, devices, planned};

const EXAMPLES: &str = "\
Examples:
  rankwire load system.toml --port /dev/ttyUSB0
  rankwire load system.toml --port /dev/ttyUSB0 --board my-board.toml -- 100
  rankwire load system.toml --port left=/dev/ttyUSB0 --port right=/dev/ttyUSB1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The description of the system that the board holds
    system: PathBuf,
    /// The board's serial port; with several devices, DEVICE=PATH for each
    #[arg(long, value_name = "PATH", required = true)]
    port: Vec<String>,
    /// The board, given as for `synth`, which has the speeds of the port and the clock
    #[arg(long, value_name = "NAME")]
    board: Option<PathBuf>,
    /// The port's speed [default: the board's, or 115200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
    #[command(flatten)]
    planned: planned::Choice,
    /// The programs' arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

pub(super) fn run(arguments: Arguments) -> Result<Status, Failure> {
    let plans = arguments
        .planned
        .apply(Plan::load(&arguments.system)?)?
        .devices();
    let board = arguments.board.map(Board::find).transpose()?;
    let hertz = board.as_ref().map_or(NOMINAL_HERTZ, Board::hertz);
    let baud = board.map(|board| board.baud().ok_or_else(|| no_uart(&board)));
    let baud = arguments.baud.or(baud.transpose()?).unwrap_or(DEFAULT_BAUD);
    let ports = ports(&plans, &arguments.port)?.into_iter();
    let connections = ports.map(|port| Connection::open(port, baud));
    let connections = connections.collect::<Result<Vec<_>, _>>()?;

    let (cache, progress) = (Cache::open()?, Progress::new());
    let build = |plan| {
        let step = |step| progress.step(crate::run::Step::Firmware(step));
        Programs::build(
            plan,
            &arguments.arguments,
            Site::Loader(hertz),
            &cache,
            step,
        )
    };
    let programs = plans.iter().map(build).collect::<Result<Vec<_>, _>>()?;
    let boards = connections.into_iter().zip(&plans).zip(&programs);
    let boards = boards.map(|((connection, plan), programs)| (connection, plan, programs));
    let running = Connection::load(boards.collect(), |done, all| {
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
    if matches!(ending, Ending::Failed(..) | Ending::Deadlock) {
        output::note("hint: `rankwire run` on the same system shows where each rank was");
    }
    Ok(match ending {
        Ending::Finished => Status::Success,
        Ending::Deadlock => Status::Deadlock,
        _ => Status::Failed,
    })
}

/// Each device's, in order.
fn ports<'a>(plans: &[Plan], given: &'a [String]) -> Result<Vec<&'a str>, Failure> {
    if let ([_], [port]) = (plans, given) {
        return Ok(vec![port]);
    }
    let mut ports = vec![None; plans.len()];
    for (name, path) in given.iter().filter_map(|port| port.split_once('=')) {
        ports[devices::find(plans, name)?] = Some(path);
    }
    let ports: Option<_> = ports.into_iter().collect();
    ports.filter(|_| given.len() == plans.len()).ok_or_else(|| {
        let option = |plan: &Plan| match plan.device() {
            Some(name) => format!(" --port {name}=PATH"),
            None => " --port PATH".into(),
        };
        let options: String = plans.iter().map(option).collect();
        let cause = format!("each device needs one port:{options}");
        Failure::new(Status::BadInput, io::Error::other(cause))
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
