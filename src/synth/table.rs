//! A report as people read it.

use std::fmt;

use super::{ClockTiming, Crossing, Report, TimedPath};
use crate::board::{Area, Resource};

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} on {} ({})\n", self.system, self.board, self.part)?;
        let mut row = |name: &str, cells: [String; 4]| {
            let [luts, flip_flops, block_rams, dsps] = cells;
            writeln!(
                f,
                "{name:26}{luts:>7}{flip_flops:>12}{block_rams:>12}{dsps:>6}"
            )
        };
        let amounts = |area: Area| Resource::ALL.map(|resource| area.of(resource).to_string());
        row("", Resource::ALL.map(|resource| resource.name().into()))?;
        for tile in &self.tiles {
            let name = format!("{} {}", tile.name, tile.kind.unwrap_or_default());
            row(&name, amounts(tile.area))?;
            for block in &tile.blocks {
                row(&format!("  {}", block.name), amounts(block.area))?;
            }
        }
        row("total", amounts(self.total))?;
        row("available", amounts(self.available))?;
        let share =
            |resource| (100 * self.total.of(resource)).div_ceil(self.available.of(resource));
        row(
            "used",
            Resource::ALL.map(|resource| format!("{}%", share(resource))),
        )?;

        let verdict = |met| if met { "met" } else { "MISSED" };
        for clock in &self.clocks {
            writeln!(f, "\n{clock}: {}", verdict(clock.met))?;
            (clock.critical_path.iter()).try_for_each(|path| path.fmt(f))?;
        }
        for crossing in &self.crossings {
            writeln!(f, "\n{crossing}: {}", verdict(crossing.met))?;
            crossing.longest_path.fmt(f)?;
        }
        Ok(())
    }
}

impl fmt::Display for ClockTiming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, reached, mhz) = (&self.name, self.reached_mhz, self.mhz);
        write!(f, "{name} reaches {reached} MHz, and runs at {mhz}")
    }
}

impl fmt::Display for Crossing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            from, to, limit_ns, ..
        } = self;
        let ns = self.longest_path.ns;
        write!(
            f,
            "the crossing from {from} to {to} takes {ns} ns, and may take {limit_ns}"
        )
    }
}

/// In indented lines.
impl fmt::Display for TimedPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ns, routing) = (self.ns, self.routing_ns);
        writeln!(f, "  critical path: {ns} ns, {routing} of them in routing")?;
        writeln!(f, "  from     {}", self.from)?;
        for wire in &self.through {
            writeln!(f, "  through  {wire}")?;
        }
        writeln!(f, "  to       {}", self.to)
    }
}
