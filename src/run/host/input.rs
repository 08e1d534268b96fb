//! What rank 0 reads as standard input.

use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};

use rustix::event::{PollFd, PollFlags, poll};

/// What rank 0 reads as standard input. The other ranks find theirs empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// Nothing.
    #[default]
    Empty,
    /// These bytes.
    Bytes(Vec<u8>),
    /// This process's own. Simulated time stands still while it is awaited.
    Inherited,
}

pub(super) struct Reader {
    source: Box<dyn BufRead>,
    pub(super) is_typed: bool,
}

impl Reader {
    pub(super) fn new(input: &Input) -> Self {
        Self {
            source: match input {
                Input::Empty => Box::new(io::empty()),
                Input::Bytes(bytes) => Box::new(Cursor::new(bytes.clone())),
                Input::Inherited => Box::new(BufReader::new(Interruptible { is_over: false })),
            },
            is_typed: *input == Input::Inherited && io::stdin().is_terminal(),
        }
    }

    /// Reads a line, or `most` bytes of it. So a run does not depend on how a pipe cuts its data.
    pub(super) fn line(&mut self, most: u32, bytes: &mut Vec<u8>) -> io::Result<usize> {
        (&mut self.source)
            .take(most.into())
            .read_until(b'\n', bytes)
    }
}

/// Standard input, which a signal ends. A plain read would go on waiting after Ctrl-C.
struct Interruptible {
    is_over: bool,
}

impl Read for Interruptible {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let input = io::stdin();
        self.is_over =
            self.is_over || poll(&mut [PollFd::new(&input, PollFlags::IN)], None).is_err();
        match self.is_over {
            true => Ok(0),
            false => Ok(rustix::io::read(&input, bytes)?),
        }
    }
}
