//! A plan in words.

use std::fmt;

use super::{Plan, Tile};
use crate::prose::{counted, listed};

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranks = counted(self.tiles.len(), "rank");
        writeln!(f, "{}: {ranks} on a {}", self.name, self.topology.name())?;
        let mut first = 0;
        for equal in self.tiles.chunk_by(|a, b| a == b) {
            let (tile, mpe) = (&equal[0], equal[0].mpe());
            let ranks = match equal.len() {
                1 => format!("rank {first}"),
                count => format!("ranks {first}-{}", first + count - 1),
            };
            writeln!(
                f,
                "  {ranks:<11}  {:<12}  {}",
                tile.kind().name(),
                job(tile)
            )?;
            writeln!(
                f,
                "{:29}lanes {}, envelopes {}, buffers {}, eager {}",
                "", mpe.lanes, mpe.envelopes, mpe.buffers, mpe.eager
            )?;
            first += equal.len();
        }
        Ok(())
    }
}

fn job(tile: &Tile) -> String {
    match tile {
        Tile::Processor(processor) => {
            let program = processor.program.display();
            format!("runs {program} in {} of RAM", processor.memory)
        }
        Tile::VectorAdder(adder) => {
            let (inputs, outputs) = (listed(adder.inputs, "and"), listed(&adder.outputs, "and"));
            match adder.store {
                None => format!("adds {inputs} for {outputs}, streaming"),
                Some(store) => format!("adds {inputs} for {outputs}, storing up to {store}"),
            }
        }
    }
}
