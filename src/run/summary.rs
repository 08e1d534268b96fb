//! A report in words.

use std::fmt;

use rankwire_protocol::Rank;

use super::{Outcome, Place, Ram, RankReport, Report, State, Waits, fold};
use crate::plan::Pattern;
use crate::prose::{counted, listed, ranks_named};

/// The profile, the ranks, the verdict, its causes and the hints.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.profile.iter().try_for_each(|profile| profile.fmt(f))?;
        self.write_ranks(f)?;
        self.write_traffic(f)?;

        let cycles = self.cycles;
        match self.outcome {
            Outcome::Finished => write!(f, "finished after {cycles} cycles"),
            Outcome::Failed(_) if let Some(breach) = &self.breach => write!(f, "failed: {breach}"),
            Outcome::Failed(rank) => {
                let state = &self.ranks[rank.get() as usize].state;
                write!(f, "failed after {cycles} cycles: rank {rank} {state}")
            }
            Outcome::DeadLink => {
                let name = self.dead_link.as_deref().unwrap_or_default();
                write!(f, "failed after {cycles} cycles: the link {name} is dead")
            }
            Outcome::Deadlock => write!(f, "deadlock after {cycles} cycles: no rank can go on"),
            Outcome::CycleLimit => write!(f, "stopped at the cycle limit, after {cycles} cycles"),
            Outcome::Interrupted => write!(f, "interrupted after {cycles} cycles"),
        }?;
        self.deadlock.iter().try_for_each(|causes| causes.fmt(f))?;
        (self.hints.iter()).try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

impl Report {
    /// A line for each rank or group of ranks, and under it the backtrace, if that is of interest.
    fn write_ranks(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = (self.ranks.last()).map_or(0, |last| last.rank.to_string().len());
        let ram = |rank: &RankReport| rank.ram.map(|ram| ram.to_string()).unwrap_or_default();
        let kinds = self.ranks.iter().map(|rank| rank.kind.name().len());
        let kind_width = kinds.max().unwrap_or(0);
        let ram_width = self.ranks.iter().map(|it| ram(it).len()).max().unwrap_or(0);

        let groups = fold::groups(&self.ranks);
        for group in groups.iter().take(fold::LINES) {
            let (first, ram) = (group[0], ram(group[0]));
            let (rank, kind, state) = (first.rank, first.kind.name(), &first.state);
            let members: Vec<_> = group.iter().map(|it| it.rank).collect();
            if members.len() > 1 {
                writeln!(f, "{} are alike:", ranks_named(&members))?;
            }
            writeln!(
                f,
                "rank {rank:digits$}  {kind:kind_width$}  {ram:ram_width$}  {state}"
            )?;
            if !matches!(self.outcome, Outcome::Failed(failed) if !members.contains(&failed)) {
                fold::write_backtrace(f, &first.backtrace)?;
            }
        }
        match groups.iter().skip(fold::LINES).flatten().count() {
            0 => Ok(()),
            more => writeln!(
                f,
                "and {}, which --report lists",
                counted(more, "more rank")
            ),
        }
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
            Self::Faulted(fault) => write!(f, "{fault}"),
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
