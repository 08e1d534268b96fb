//! A run in the Trace Event format, which Perfetto opens. A microsecond there is a cycle.

use std::fmt::Arguments;
use std::io::{self, Write};

use rankwire_protocol::Rank;

use super::Event;
use crate::cosim::Cycles;

/// Writes as it is told, in any order of time, and keeps nothing.
#[derive(Debug)]
pub struct Timeline<W> {
    file: W,
    arrows: u64,
}

impl<W: Write> Timeline<W> {
    /// Begins with a track for each rank, from rank 0 on, named for its kind.
    pub fn new<'a>(mut file: W, kinds: impl IntoIterator<Item = &'a str>) -> io::Result<Self> {
        let process = r#""ph":"M","name":"process_name","pid":1,"args":{"name":"ranks"}"#;
        write!(file, "{{\"traceEvents\":[\n{{{process}}}")?;
        let mut timeline = Self { file, arrows: 0 };
        for (rank, kind) in (0..).map(Rank::from_bits).zip(kinds) {
            let name = serde_json::to_string(&format!("rank {rank}: {kind}"))?;
            let keys = format_args!(r#""ph":"M","name":"thread_name","args":{{"name":{name}}}"#);
            timeline.write(rank, keys)?;
        }
        Ok(timeline)
    }

    /// Draws a call on its rank's track, from `start` to `end`, or else one cycle wide.
    pub fn call(&mut self, event: &Event, start: Cycles, end: Cycles) -> io::Result<()> {
        let (op, details) = (event.op, serde_json::to_string(event)?);
        let (start, length) = (start.0, end.0.saturating_sub(start.0).max(1));
        self.write(
            event.rank,
            format_args!(r#""ph":"X","name":"{op}","ts":{start},"dur":{length},"args":{details}"#),
        )
    }

    /// Draws an arrow between the calls that are open on two tracks in these cycles.
    pub fn arrow(&mut self, from: (Rank, Cycles), to: (Rank, Cycles)) -> io::Result<()> {
        self.arrows += 1;
        let id = self.arrows;
        // An end binds to the slice around it, so it keeps clear of the edges.
        for ((rank, Cycles(time)), phase, part) in [(from, "s", 25), (to, r#"f","bp":"e"#, 75)] {
            let name = r#""name":"message","cat":"message""#;
            let keys = format_args!(r#""ph":"{phase}",{name},"id":{id},"ts":{time}.{part}"#);
            self.write(rank, keys)?;
        }
        Ok(())
    }

    /// Ends the file.
    pub fn finish(mut self) -> io::Result<()> {
        self.file.write_all(b"\n]}\n")?;
        self.file.flush()
    }

    /// Thread 0 is Linux's idle task to a viewer, so tracks count from 1.
    fn write(&mut self, rank: Rank, keys: Arguments<'_>) -> io::Result<()> {
        let track = rank.get() + 1;
        write!(self.file, ",\n{{{keys},\"pid\":1,\"tid\":{track}}}")
    }
}
