//! An analysis in words.

use std::collections::HashMap;
use std::fmt;

use crate::Analysis;
use crate::graph::Kind;

/// No more different cycles are explained, nor ranks of one.
const CYCLES: usize = 20;
const RANKS: usize = 8;

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plan = &self.plan;
        writeln!(f, "rank    events  delay-free  buffers  eager")?;
        for (rank, program) in self.graph.trace.programs.iter().enumerate() {
            let [free, buffers, eager] =
                [&plan.delay_free, &plan.buffers, &plan.eager].map(|it| it[rank]);
            writeln!(
                f,
                "{rank:4}  {:8}  {free:10}  {buffers:7}  {eager:5}",
                program.lines.len()
            )?;
        }
        writeln!(
            f,
            "\n{} in {}, {} with a cycle",
            counted(self.graph.messages.len(), "message"),
            counted(self.epochs.count(), "epoch"),
            self.epochs.cycles.len()
        )?;
        self.write_cycles(f)?;

        let total = |counts: &[u32]| counts.iter().sum::<u32>() as usize;
        let barriers = counted(plan.barriers[0].len(), "barrier");
        let buffers = counted(total(&plan.buffers), "buffer");
        write!(f, "\nThe plan has {buffers} and {barriers}; ")?;
        writeln!(
            f,
            "the delay-free allocation has {}.",
            total(&plan.delay_free)
        )?;
        match (plan.guaranteed, plan.safe_without_buffers) {
            (true, true) => writeln!(f, "The program is safe without buffers."),
            (true, false) => writeln!(f, "Under the plan, the program cannot deadlock."),
            (false, _) => {
                (plan.caveats.iter()).try_for_each(|it| writeln!(f, "No guarantee: {it}."))
            }
        }
    }
}

impl Analysis {
    /// Cycles at the same places in the source, or without those between the same ranks, stand once.
    fn write_cycles(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (graph, mut groups, mut places) = (&self.graph, Vec::new(), HashMap::new());
        for cycle in &self.epochs.cycles {
            let mark = |&step: &u32| {
                let is_send = graph.step(step).kind == Kind::Sent;
                (graph.line(step).site.ok_or(graph.step(step).rank), is_send)
            };
            let mut marks: Vec<_> = cycle.iter().map(mark).collect();
            marks.sort_unstable();
            let place = *places.entry(marks).or_insert(groups.len());
            groups.extend((place == groups.len()).then_some((cycle, 0)));
            groups[place].1 += 1;
        }
        for (cycle, count) in groups.iter().take(CYCLES) {
            writeln!(f, "\nWithout buffers, in {}:", counted(*count, "epoch"))?;
            (cycle.iter().take(RANKS))
                .try_for_each(|&step| writeln!(f, "  {}", graph.describe(step)))?;
            if cycle.len() > RANKS {
                writeln!(f, "  and so on, round {} ranks", cycle.len())?;
            }
        }
        match groups.len().saturating_sub(CYCLES) {
            0 => Ok(()),
            more => writeln!(f, "\nAnd {}.", counted(more, "other cycle")),
        }
    }
}
