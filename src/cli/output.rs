//! Standard output carries the result; standard error, progress and remarks. Use these in place of
//! `println!`, which panics when its reader has gone.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use crate::run::Stream;
use indicatif::{ProgressBar, ProgressFinish};

use super::{Failure, Status};

/// Writes `text` to standard output. A reader that has had enough, like `head`, is no failure.
pub(super) fn result(text: impl Display) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match write!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            let error = io::Error::other(format!("cannot write to standard output: {cause}"));
            Err(Failure::new(Status::Failed, error))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(super) fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Passes on what a rank has printed. Only standard output can fail.
pub(super) fn printed(stream: Stream, text: &[u8]) -> io::Result<()> {
    let write = |file: &mut dyn Write| file.write_all(text).and_then(|()| file.flush());
    match stream {
        Stream::Out => write(&mut io::stdout()),
        Stream::Error => write(&mut io::stderr()).or(Ok(())),
    }
}

/// Says on standard error what a long job is doing: on a terminal in one line, which goes when this
/// is dropped, and elsewhere in a line for each step.
pub(super) struct Progress(ProgressBar);

impl Progress {
    /// Shows nothing until the first step.
    pub(super) fn new() -> Self {
        Self(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear))
    }

    pub(super) fn step(&self, step: impl Display) {
        let step = step.to_string();
        if io::stderr().is_terminal() {
            self.0.enable_steady_tick(Duration::from_millis(100));
        } else if step != self.0.message() {
            note(&step);
        }
        self.0.set_message(step);
    }

    /// A step of which `done` parts in `all` are done. Only a terminal shows the share.
    pub(super) fn count(&self, step: impl Display, done: usize, all: usize) {
        match io::stderr().is_terminal() {
            true => self.step(format!("{step}: {}%", 100 * done / all)),
            false => self.step(step),
        }
    }

    /// Takes the line off the terminal while `write` prints something else.
    pub(super) fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        // The bar would be drawn afterwards, even before its first step.
        match self.0.message().is_empty() {
            true => write(),
            false => self.0.suspend(write),
        }
    }
}
