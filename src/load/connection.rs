//! Sends a board its programs, one command at a time, each until it is accepted.

use std::io::{self, BufReader, ErrorKind, Write};
use std::time::{Duration, Instant};

use rankwire_protocol::codes::Topic;
use rankwire_protocol::serial::BLOCK_BYTES;
use serialport::{ClearBuffer, SerialPort};

use super::wire::{Bulletin, Command, Decoder, LONGEST_FRAME};
use super::{Error, Running};
use crate::Plan;
use crate::firmware::Programs;

/// How often a command is sent before the load is given up.
const ATTEMPTS: usize = 6;
/// What an answer may take beyond its frame's time on the wire.
const LATENCY: Duration = Duration::from_millis(500);
/// With its start and stop bits.
const BITS_IN_A_BYTE: u32 = 10;

/// A serial port with a board at its other end.
#[derive(Debug)]
pub(crate) struct Connection {
    port: BufReader<Box<dyn SerialPort>>,
    baud: u32,
    decoder: Decoder,
    sequence: u8,
}

impl Connection {
    /// Opens the port for this process alone. It sends nothing yet.
    pub(crate) fn open(port: &str, baud: u32) -> Result<Self, Error> {
        let opened = serialport::new(port, baud).open();
        let opened = opened.map_err(|cause| Error::Open {
            port: port.into(),
            cause: cause.into(),
        })?;
        Ok(Self {
            port: BufReader::new(opened),
            baud,
            decoder: Decoder::default(),
            sequence: 0,
        })
    }

    /// Halts each board, writes its plan's programs and starts them. `progress` gets the number
    /// of blocks that are written, and of all.
    ///
    /// With several devices, all are halted before any starts, as a link takes it ill if one end is
    /// reset alone.
    pub(crate) fn load(
        mut boards: Vec<(Self, &Plan, &Programs)>,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Running, Error> {
        for (board, plan, _) in &mut boards {
            board.halt(plan).map_err(|error| error.on(plan))?;
        }
        let writes = boards
            .iter()
            .enumerate()
            .flat_map(|(board, &(_, plan, programs))| {
                (writes(plan, programs).into_iter()).map(move |write| (board, write))
            });
        let writes: Vec<_> = writes.collect();
        for (done, &(board, write)) in writes.iter().enumerate() {
            progress(done, writes.len());
            let (board, plan, _) = &mut boards[board];
            board.carry_out(&[write]).map_err(|error| error.on(plan))?;
        }
        for (board, plan, _) in &mut boards {
            // If the answer to a start is lost, then so is some output: the run must begin again.
            let started = board.carry_out(&[halt(plan), Command::Start]);
            started.map_err(|error| error.on(plan))?;
        }
        let boards = boards.into_iter();
        Ok(Running(
            boards
                .map(|(board, plan, _)| (board, plan.clone()))
                .collect(),
        ))
    }

    fn halt(&mut self, plan: &Plan) -> Result<(), Error> {
        let stale = self.port.get_ref().clear(ClearBuffer::Input);
        stale.map_err(|cause| Error::Lost(cause.into()))?;
        match self.insist(&[halt(plan)])? {
            Some(Topic::Accepted) => Ok(()),
            Some(_) => Err(Error::OtherSystem),
            None => Err(Error::Silent(self.baud)),
        }
    }

    fn carry_out(&mut self, commands: &[Command]) -> Result<(), Error> {
        let is_accepted = self.insist(commands)? == Some(Topic::Accepted);
        is_accepted.then_some(()).ok_or(Error::Interrupted)
    }

    /// Sends `commands` until all are accepted in a row or one is refused, and says which it was.
    fn insist(&mut self, commands: &[Command]) -> Result<Option<Topic>, Error> {
        let mut padding = 0;
        for _ in 0..ATTEMPTS {
            let mut answer = Some(Topic::Accepted);
            for &command in commands {
                if answer == Some(Topic::Accepted) {
                    answer = self.ask(command, std::mem::take(&mut padding))?;
                }
            }
            match answer {
                Some(Topic::Accepted | Topic::Refused) => return Ok(answer),
                // The loader may be waiting for the rest of a frame.
                _ => padding = LONGEST_FRAME,
            }
        }
        Ok(None)
    }

    /// Sends `padding` zeros and a command, and returns its answer, if that comes in time.
    fn ask(&mut self, command: Command, padding: usize) -> Result<Option<Topic>, Error> {
        self.sequence = self.sequence.wrapping_add(1);
        let bytes = [vec![0; padding], command.frame(self.sequence)].concat();
        let on_the_wire = Duration::from_secs(bytes.len() as u64) * BITS_IN_A_BYTE / self.baud;
        let deadline = Instant::now() + on_the_wire + LATENCY;
        self.decoder = Decoder::default();
        in_time(
            self.limit(deadline)
                .and_then(|()| self.port.get_mut().write_all(&bytes)),
        )?;
        while let Some(Bulletin { topic, value, .. }) = self.next(deadline)? {
            if matches!(topic, Topic::Accepted | Topic::Damaged | Topic::Refused)
                && value == self.sequence
            {
                return Ok(Some(topic));
            }
        }
        Ok(None)
    }

    /// The next bulletin, if it comes in time.
    pub(super) fn next(&mut self, deadline: Instant) -> Result<Option<Bulletin>, Error> {
        while Instant::now() < deadline {
            let read = (self.limit(deadline)).and_then(|()| self.decoder.read(&mut self.port));
            if let Some(bulletin) = in_time(read)?.flatten() {
                return Ok(Some(bulletin));
            }
        }
        Ok(None)
    }

    fn limit(&mut self, deadline: Instant) -> io::Result<()> {
        let left = deadline.saturating_duration_since(Instant::now());
        Ok(self.port.get_mut().set_timeout(left)?)
    }
}

fn halt(plan: &Plan) -> Command<'static> {
    let fingerprint = plan.fingerprint();
    Command::Halt { fingerprint }
}

fn in_time<T>(result: io::Result<T>) -> Result<Option<T>, Error> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::TimedOut => Ok(None),
        result => result.map(Some).map_err(Error::Lost),
    }
}

/// Processors that follow each other and have one image are written together.
fn writes<'a>(plan: &Plan, programs: &'a Programs) -> Vec<Command<'a>> {
    let images = plan
        .ranks()
        .filter_map(|(rank, _)| Some((rank, programs.image(rank)?)));
    let images: Vec<_> = images.collect();
    let mut writes = Vec::new();
    for run in images.chunk_by(|(_, one), (_, other)| one == other) {
        let ((first, image), (last, _)) = (run[0], run[run.len() - 1]);
        let blocks = (0..).zip(image.chunks(BLOCK_BYTES as usize));
        writes.extend(blocks.map(|(block, bytes)| Command::Write {
            first,
            last,
            block,
            bytes,
        }));
    }
    writes
}
