//! A plan in words.

use std::fmt;

use super::{Engine, InstrumentsConfig, Plan, Route, Source, Tile};
use crate::prose::{counted, listed, ranks_named};

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.name, self.outline())?;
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
        self.write_devices(f)
    }
}

impl Plan {
    fn write_devices(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (device, name) in self.network.devices.iter().enumerate() {
            let ranks = self.world().map(|(rank, _)| rank);
            let ranks = ranks.filter(|rank| self.network.device_of(rank.get() as usize) == device);
            writeln!(f, "device {name}: {}", ranks_named(&Vec::from_iter(ranks)))?;
            for (number, (link, _)) in self.network.links_of(device).enumerate() {
                writeln!(f, "  link{number} is {}: {}", link.name, link.cable)?;
            }
        }
        Ok(())
    }
}

fn job(tile: &Tile) -> String {
    match tile {
        Tile::Processor(processor) => {
            let program = processor.program.display();
            let dma = if processor.dma { "" } else { ", without DMA" };
            let regions = processor.rma.map(|rma| counted(rma.regions, "region"));
            let rma = regions.map_or(String::new(), |regions| format!(", with RMA for {regions}"));
            let mut job = format!("runs {program} in {} of RAM{dma}{rma}", processor.memory);
            let InstrumentsConfig { tee, watchdog } = processor.instruments;
            job.extend(tee.map(|headers| format!(", with a tee for {headers} headers")));
            job.extend(watchdog.map(|it| format!(", with a watchdog at {}", counted(it, "cycle"))));
            job
        }
        Tile::Engine(engine) => engine_job(engine),
        Tile::VectorAdder(adder) => {
            let (inputs, outputs) = (listed(adder.inputs, "and"), listed(&adder.outputs, "and"));
            match adder.store {
                None => format!("adds {inputs} for {outputs}, streaming"),
                Some(store) => format!("adds {inputs} for {outputs}, storing up to {store}"),
            }
        }
    }
}

fn engine_job(engine: &Engine) -> String {
    let kernel = engine.kernel.as_ref();
    let mut job = match kernel.map(|kernel| &kernel.source) {
        Some(Source::Verilog(module)) => format!("module {}", module.name),
        Some(Source::Package(folder)) => format!("package {}", folder.display()),
        None => "ports of the top level".into(),
    };
    let chosen = || "the ranks that it names".to_owned();
    let inputs = engine.inputs.iter();
    let inputs = inputs.map(|input| input.map_or_else(chosen, |pattern| pattern.to_string()));
    let route = |route: &Route| {
        let rank = (route.destination).map_or_else(chosen, |rank| format!("rank {rank}"));
        rank + &route
            .tag
            .map(|tag| format!(" with tag {tag}"))
            .unwrap_or_default()
    };
    for (verb, peers) in [
        ("receives from", listed(inputs, "and")),
        ("sends to", listed(engine.outputs.iter().map(route), "and")),
    ] {
        job.extend((!peers.is_empty()).then(|| format!("; {verb} {peers}")));
    }
    job.extend(engine.store.map(|store| format!("; stores up to {store}")));
    let clock = kernel.and_then(|kernel| kernel.clock);
    job.extend(clock.map(|ratio| format!("; own clock at {}:{}", ratio.kernel, ratio.system)));
    job
}
