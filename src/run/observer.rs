//! What a run tells its caller while it goes on.

use std::io;
use std::ops::ControlFlow;

use rankwire_protocol::Rank;

use super::{Console, Cycles, Stream, Warning};

/// Follows a run. The ranks' output comes through [`Console`].
pub trait Observer: Console {
    /// The run has reached this time. Called every few thousand cycles; `Break` ends the run as
    /// [`Interrupted`](super::Outcome::Interrupted).
    fn progress(&mut self, _cycles: Cycles) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Something is probably wrong, but the run goes on.
    fn warn(&mut self, _warning: &Warning) {}
}

/// An [`Observer`] that keeps everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transcript {
    /// What the ranks wrote to standard output.
    pub stdout: Vec<u8>,
    /// What they wrote to standard error, and what kernels displayed.
    pub stderr: Vec<u8>,
    /// The warnings, in order.
    pub warnings: Vec<Warning>,
    /// When each user's kernel took the last word of each message, in order.
    pub deliveries: Vec<(Rank, Cycles)>,
}

impl Console for Transcript {
    fn print(&mut self, _: Rank, stream: Stream, text: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Out => self.stdout.extend(text),
            Stream::Error => self.stderr.extend(text),
        }
        Ok(())
    }

    fn display(&mut self, text: &str) {
        self.stderr.extend(text.as_bytes());
    }

    fn delivered(&mut self, rank: Rank, cycles: Cycles) {
        self.deliveries.push((rank, cycles));
    }
}

impl Observer for Transcript {
    fn warn(&mut self, warning: &Warning) {
        self.warnings.push(warning.clone());
    }
}
