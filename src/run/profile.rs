//! Where the processors' cycles went. Every cycle is counted: nothing is sampled.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use rankwire_protocol::Rank;
use rankwire_sim::cosim::Spent;
use rankwire_sim::trace::{Event, Op};
use serde_json::{Value, json};

use super::Cycles;
use crate::firmware::Symbols;
use crate::prose::counted;

/// How many lines of each table are displayed.
const SHOWN: usize = 12;

/// The cycles of all processors together. Each list has its largest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// Each function's own cycles at work. Library code that was inlined counts as its caller's.
    pub functions: Vec<(String, Cycles)>,
    /// The time in the library's calls, at work or blocked.
    pub calls: Vec<CallTime>,
    /// Each processor, the most blocked first.
    pub ranks: Vec<RankTime>,
}

/// The calls of one kind that one line makes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallTime {
    /// Which call.
    pub op: Op,
    /// Its source file, if that is known.
    pub file: Option<String>,
    /// The line there.
    pub line: Option<u32>,
    /// How often it was made.
    pub count: usize,
    /// How long that took in all.
    pub cycles: Cycles,
}

/// One processor's time, up to its program's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RankTime {
    /// Its number.
    pub rank: Rank,
    /// Running instructions.
    pub working: Cycles,
    /// Asleep.
    pub blocked: Cycles,
}

/// A call's line, operation and file.
type Site = (Option<u32>, Op, Option<String>);

#[derive(Default)]
pub(super) struct Profiler {
    functions: BTreeMap<String, u64>,
    /// How often each was made, and its cycles in all.
    calls: BTreeMap<Site, (usize, u64)>,
    ranks: Vec<RankTime>,
}

impl Profiler {
    pub(super) fn add_call(&mut self, event: &Event, cycles: Cycles) {
        let key = (event.line, event.op, event.file.clone());
        let (count, sum) = self.calls.entry(key).or_default();
        (*count, *sum) = (*count + 1, *sum + cycles.0);
    }

    /// The rank slept from its last instruction `until` this time.
    pub(super) fn add_rank(
        &mut self,
        rank: Rank,
        spent: &Spent,
        until: Cycles,
        symbols: &mut Symbols,
    ) {
        let words = (0..).step_by(4).zip(&spent.by_word);
        for (pc, cycles) in words.filter(|(_, cycles)| **cycles > 0) {
            let frames = symbols.frames(pc);
            let owner = frames.iter().find(|it| !it.library).or(frames.last());
            let name = owner.and_then(|it| it.function.as_deref());
            *(self.functions.entry(name.unwrap_or("?").into())).or_default() += cycles;
        }
        self.ranks.push(RankTime {
            rank,
            working: Cycles(spent.by_word.iter().sum()),
            blocked: Cycles(spent.asleep.0 + until.0 - spent.until.0),
        });
    }

    pub(super) fn finish(self) -> Profile {
        let call = |((line, op, file), (count, cycles))| CallTime {
            op,
            file,
            line,
            count,
            cycles: Cycles(cycles),
        };
        let functions = self.functions.into_iter();
        let mut profile = Profile {
            functions: functions.map(|(name, sum)| (name, Cycles(sum))).collect(),
            calls: self.calls.into_iter().map(call).collect(),
            ranks: self.ranks,
        };
        profile.functions.sort_by_key(|&(_, sum)| Reverse(sum));
        profile.calls.sort_by_key(|it| Reverse(it.cycles));
        profile.ranks.sort_by_key(|it| Reverse(it.blocked));
        profile
    }
}

impl Profile {
    pub(super) fn json(&self) -> Value {
        let function =
            |(name, sum): &(String, Cycles)| json!({ "function": name, "cycles": sum.0 });
        let call = |it: &CallTime| {
            let (count, cycles) = (it.count, it.cycles.0);
            json!({ "op": it.op, "file": it.file, "line": it.line, "count": count, "cycles": cycles })
        };
        let rank = |it: &RankTime| {
            let (working, blocked) = (it.working.0, it.blocked.0);
            json!({ "rank": it.rank.get(), "working": working, "blocked": blocked })
        };
        json!({
            "functions": self.functions.iter().map(function).collect::<Value>(),
            "calls": self.calls.iter().map(call).collect::<Value>(),
            "ranks": self.ranks.iter().map(rank).collect::<Value>(),
        })
    }
}

/// Three tables, each line with its newline.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lifetime = |it: &RankTime| it.working.0 + it.blocked.0;
        let total: u64 = self.ranks.iter().map(lifetime).sum();
        let functions = (self.functions.iter())
            .map(|(name, cycles)| (*cycles, total, name.escape_debug().to_string()));
        let calls = self.calls.iter().map(|it| {
            let file = (it.file.iter()).map(|file| format!(" at {}", file.escape_debug()));
            let place = file.chain(it.line.map(|line| format!(":{line}")));
            let (place, times) = (place.collect::<String>(), counted(it.count, "time"));
            (it.cycles, total, format!("{}{place}, {times}", it.op))
        });
        let ranks =
            (self.ranks.iter()).map(|it| (it.blocked, lifetime(it), format!("rank {}", it.rank)));
        table(f, "cycles at work, by function", functions)?;
        table(f, "cycles in the library's calls, by line", calls)?;
        table(f, "cycles blocked, by rank", ranks)
    }
}

/// Each row has its cycles, those of which it is a share, and its name.
fn table(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    rows: impl ExactSizeIterator<Item = (Cycles, u64, String)>,
) -> fmt::Result {
    let count = rows.len();
    writeln!(f, "{title}:")?;
    for (cycles, total, name) in rows.take(SHOWN) {
        let share = 100.0 * cycles.0 as f64 / total.max(1) as f64;
        writeln!(f, "{cycles:>15} {share:5.1}%  {name}")?;
    }
    match count.saturating_sub(SHOWN) {
        0 => Ok(()),
        more => writeln!(f, "{:24}and {more} more, which --report lists", ""),
    }
}
