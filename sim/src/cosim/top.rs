//! A model of the generated top level, flat or assembled. Only this file and `engine` know its ports.

use rankwire_protocol::Rank;

use super::{Core, Cycles, Engine, Error, Ram, Settings, Stream, Tile, engine, taps};
use crate::verilated::{Halt, Library, Model, Port, stride};

/// What a cycle showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    Printed(Rank, Stream, u8),
    Exited(Rank, u8),
    Malformed(Rank),
    Delivered(Rank),
    Faulted(Rank),
    DeadLink(usize),
    /// A port that the host watches is high.
    Attention,
    Rest,
}

struct Processor {
    rank: Rank,
    share: usize,
    ram: u64,
    printing: Port,
    byte: Port,
    is_error: Port,
    /// `None` once its exit has been reported.
    exited: Option<Port>,
    exit_status: Port,
    pc: Port,
}

pub(super) struct Top {
    model: Model,
    /// By rank; `None` for an engine.
    processors: Vec<Option<Processor>>,
    /// The ports that announce an event by themselves.
    flags: Vec<(Event, Port)>,
    /// By rank.
    resting: Vec<Port>,
    at_rest: Port,
    /// The ports that announce an event.
    watched: Vec<Port>,
    /// The model's own count of cycles when reset ended.
    start: u64,
    /// The cycles that have passed without being simulated.
    skipped: u64,
    stride: u64,
}

pub(super) fn port(model: &Model, rank: Rank, name: &str) -> Port {
    model.port(&format!("rank{rank}_{name}"))
}

/// The share of the model that has a rank's tile.
pub(super) fn share(model: &Model, rank: Rank) -> usize {
    model.share_of(port(model, rank, "at_rest"))
}

impl Processor {
    fn load(model: &mut Model, rank: Rank, memory: u32, image: &[u8]) -> Result<Self, Halt> {
        let share = share(model, rank);
        let ram = model.call_in(share, "ram_create", &[memory.into()], &mut [])?;
        model.call_in(share, "ram_load", &[ram, 0], &mut image.to_vec())?;
        model.set(port(model, rank, "handle"), ram);
        model.set(port(model, rank, "memory_size"), memory.into());
        model.set(port(model, rank, "console_tready"), 1);
        Ok(Self {
            rank,
            share,
            ram,
            printing: port(model, rank, "console_tvalid"),
            byte: port(model, rank, "console_tdata"),
            is_error: port(model, rank, "console_tuser"),
            exited: Some(port(model, rank, "exited")),
            exit_status: port(model, rank, "exit_status"),
            pc: port(model, rank, "pc"),
        })
    }
}

impl Top {
    /// Loads the RAMs and resets the system.
    pub(super) fn new(
        library: &Library,
        tiles: &[Tile],
        settings: &Settings,
    ) -> Result<Self, Error> {
        let mut model = library.instantiate();
        let (mut processors, mut flags, mut resting) = (Vec::new(), Vec::new(), Vec::new());
        for (rank, tile) in (0..).map(Rank::from_bits).zip(tiles) {
            flags.push((Event::Malformed(rank), port(&model, rank, "malformed")));
            if matches!(tile, Tile::Kernel { .. } | Tile::External) {
                flags.push((Event::Delivered(rank), port(&model, rank, "delivered")));
                for name in ["failed", "bad_rank"] {
                    flags.push((Event::Faulted(rank), port(&model, rank, name)));
                }
            }
            resting.push(port(&model, rank, "at_rest"));
            processors.push(match tile {
                Tile::Processor { memory, image } => {
                    Some(Processor::load(&mut model, rank, *memory, image)?)
                }
                Tile::Kernel { files, .. } => {
                    files
                        .iter()
                        .for_each(|(name, path)| model.redirect(name, path));
                    None
                }
                Tile::External => {
                    model.set(port(&model, rank, "idle"), 1);
                    None
                }
                Tile::Engine => None,
            });
        }
        for (link, end) in (0..2 * settings.latencies.len()).map(|k| (k / 2, k % 2)) {
            let dead = model.port(&format!("link{link}_{end}_dead"));
            flags.push((Event::DeadLink(link), dead));
        }
        taps::switch(&mut model, settings)?;
        if let Some(waves) = &settings.waves {
            waves.record(&mut model)?;
        }
        model.set("rst", 1);
        model.run(1)?;
        model.set("rst", 0);
        // Verilator only warns, and would go on with an empty memory.
        if let Some(line) =
            (model.output().lines()).find(|line| line.ends_with("$readmem file not found"))
        {
            return Err(Halt::Failed(line.into()).into());
        }
        for (rank, tile) in (0..).map(Rank::from_bits).zip(tiles) {
            if let Tile::Kernel {
                clock: Some((cycles, per)),
                ..
            } = *tile
            {
                model.add_clock(port(&model, rank, "kernel_clk"), cycles, per);
            }
        }

        let at_rest = model.port("at_rest");
        let mut watched = vec![at_rest];
        watched.extend(flags.iter().map(|(_, port)| port));
        for processor in processors.iter().flatten() {
            watched.push(processor.printing);
            watched.extend(processor.exited);
        }
        Ok(Self {
            start: model.cycles(),
            skipped: 0,
            stride: stride(settings.latencies.iter().copied()),
            model,
            processors,
            flags,
            resting,
            at_rest,
            watched,
        })
    }

    pub(super) fn cycles(&self) -> Cycles {
        Cycles(self.model.cycles() - self.start + self.skipped)
    }

    /// The ranks see the new time after the next edge.
    pub(super) fn skip(&mut self, cycles: u64) {
        self.skipped += cycles;
        self.model.set("skipped", self.skipped);
    }

    /// Makes these the ports that give [`Event::Attention`].
    pub(super) fn attend(&mut self, ports: &[Port]) {
        for (_, old) in self
            .flags
            .extract_if(.., |(event, _)| *event == Event::Attention)
        {
            self.watched.retain(|&port| port != old);
        }
        self.flags
            .extend(ports.iter().map(|&port| (Event::Attention, port)));
        self.watched.extend(ports);
    }

    pub(super) fn model(&mut self) -> &mut Model {
        &mut self.model
    }

    /// Runs to the first cycle that has events, or to the later time `until`, and appends that
    /// cycle's events: rank by rank, with `Rest` last.
    pub(super) fn advance(&mut self, until: Cycles, events: &mut Vec<Event>) -> Result<(), Halt> {
        let limit = until.0 - self.cycles().0;
        self.model.run_until_any(&self.watched, limit)?;

        let model = &self.model;
        for processor in self.processors.iter_mut().flatten() {
            let rank = processor.rank;
            if model.is_high(processor.printing) {
                let stream = match model.is_high(processor.is_error) {
                    true => Stream::Error,
                    false => Stream::Out,
                };
                events.push(Event::Printed(
                    rank,
                    stream,
                    model.get(processor.byte) as u8,
                ));
            }
            if let Some(exited) = processor.exited.take_if(|exited| model.is_high(*exited)) {
                self.watched.retain(|&port| port != exited);
                events.push(Event::Exited(rank, model.get(processor.exit_status) as u8));
            }
        }
        let raised = self.flags.iter().filter(|(_, port)| model.is_high(*port));
        events.extend(raised.map(|&(event, _)| event));
        events.extend(model.is_high(self.at_rest).then_some(Event::Rest));
        Ok(())
    }

    /// Runs on unwatched to the end of the stride, but not past `until`. Other processes may have got
    /// so far, and one process does the same in order to end as they do.
    pub(super) fn complete_stride(&mut self, until: Cycles) -> Result<(), Halt> {
        let done = self.model.cycles();
        let left = done.next_multiple_of(self.stride) - done;
        self.model.run(left.min(until.0 - self.cycles().0))
    }

    pub(super) fn is_at_rest(&self, rank: Rank) -> bool {
        self.model.is_high(self.resting[rank.get() as usize])
    }

    pub(super) fn pc(&self, rank: Rank) -> u32 {
        self.model.get(self.processor(rank).pc) as u32
    }

    pub(super) fn ram(&mut self, rank: Rank) -> Ram<'_> {
        Ram {
            share: self.processor(rank).share,
            handle: self.processor(rank).ram,
            model: &mut self.model,
        }
    }

    pub(super) fn core(&mut self, rank: Rank) -> Core<'_> {
        Core(self.ram(rank))
    }

    pub(super) fn peak_ram(&mut self, rank: Rank) -> Result<u32, Halt> {
        Ok(self.ram(rank).call("ram_peak", &[], &mut [])? as u32)
    }

    pub(super) fn engine(&self, rank: Rank) -> Engine {
        engine::state(&self.model, rank)
    }

    /// What kernels have printed since the last call.
    pub(super) fn take_output(&mut self) -> String {
        self.model.take_output()
    }

    pub(super) fn check_waves(&mut self) -> Result<(), Error> {
        Ok(self.model.check_waves()?)
    }

    pub(super) fn close_waves(&mut self) -> Result<(), Error> {
        Ok(self.model.close_waves()?)
    }

    pub(super) fn into_model(self) -> Model {
        self.model
    }

    fn processor(&self, rank: Rank) -> &Processor {
        let processor = self.processors[rank.get() as usize].as_ref();
        processor.unwrap_or_else(|| panic!("rank {rank} is no processor"))
    }
}
