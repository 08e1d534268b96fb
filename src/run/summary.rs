//! A report in words.

use std::fmt;

use rankwire_protocol::Rank;

use super::{Fault, Outcome, Place, Ram, Report, State, Waits};
use crate::plan::Pattern;
use crate::prose::listed;

/// A line for each rank, the verdict, and the hints.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self
            .ranks
            .last()
            .map_or(0, |last| last.rank.to_string().len());
        let kinds = self.ranks.iter().map(|rank| rank.kind.name().len());
        let rams: Vec<_> = (self.ranks.iter())
            .map(|rank| rank.ram.map(|ram| ram.to_string()).unwrap_or_default())
            .collect();
        let kind_width = kinds.max().unwrap_or(0);
        let ram_width = rams.iter().map(String::len).max().unwrap_or(0);
        for (report, ram) in self.ranks.iter().zip(rams) {
            let (rank, kind, state) = (report.rank, report.kind.name(), &report.state);
            writeln!(
                f,
                "rank {rank:digits$}  {kind:kind_width$}  {ram:ram_width$}  {state}"
            )?;
        }

        self.write_traffic(f)?;

        let cycles = self.cycles;
        match self.outcome {
            Outcome::Finished => write!(f, "finished after {cycles} cycles"),
            Outcome::Failed(_) if let Some(breach) = &self.breach => write!(f, "failed: {breach}"),
            Outcome::Failed(rank) => {
                let state = &self.ranks[rank.get() as usize].state;
                write!(f, "failed after {cycles} cycles: rank {rank} {state}")
            }
            Outcome::Deadlock => write!(f, "deadlock after {cycles} cycles: no rank can go on"),
            Outcome::CycleLimit => write!(f, "stopped at the cycle limit, after {cycles} cycles"),
            Outcome::Interrupted => write!(f, "interrupted after {cycles} cycles"),
        }?;
        (self.hints.iter()).try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

impl fmt::Display for Ram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kib = f64::from(self.peak.bytes()) / 1024.0;
        write!(f, "peak RAM {kib:.1} KiB of {}", self.size)
    }
}

/// To follow "rank 3".
impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Panicked => write!(f, "panicked"),
            Self::Trapped(trap, function) => write!(f, "trapped{}: {trap}", within(function)),
            Self::Blocked(wait) => write!(f, "waits {wait}"),
            Self::Asleep(place) => write!(f, "sleeps {place}"),
            Self::Running(place) => write!(f, "was running {place}"),
            Self::Idle => write!(f, "is idle"),
            Self::Busy { receiving, sending } => {
                let data = ranks(receiving).map(|ranks| format!("for data from {ranks}"));
                let room = ranks(sending).map(|ranks| format!("for {ranks} to receive its result"));
                match listed(data.into_iter().chain(room), "and") {
                    needs if needs.is_empty() => write!(f, "was at work"),
                    needs => write!(f, "waits {needs}"),
                }
            }
            Self::Waiting(waits) => waits.fmt(f),
            Self::Faulted(Fault::Error) => write!(f, "raised its kernel's `error`"),
            Self::Faulted(Fault::BadRank) => write!(f, "named a rank that does not exist"),
            Self::Faulted(Fault::Assertion(words)) => write!(f, "stopped at {words}"),
            Self::Malformed => write!(f, "received a packet that breaks the wire format"),
        }
    }
}

impl fmt::Display for Waits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let senders =
            |patterns: &[Pattern]| (!patterns.is_empty()).then(|| listed(patterns, "and"));
        let parts = [
            senders(&self.receiving).map(|from| format!("waits for data from {from}")),
            ranks(&self.sending).map(|to| format!("waits for {to} to receive its message")),
            senders(&self.unread).map(|from| format!("does not take its data from {from}")),
        ];
        f.write_str(&listed(parts.into_iter().flatten(), "and"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at pc {:#010x}{}", self.pc, within(&self.function))
    }
}

fn within(function: &Option<String>) -> String {
    let name = function.iter();
    name.map(|name| format!(" in {}", name.escape_debug()))
        .collect()
}

fn ranks(ranks: &[Rank]) -> Option<String> {
    let named = ranks.iter().map(|rank| format!("rank {rank}"));
    (!ranks.is_empty()).then(|| listed(named, "and"))
}
