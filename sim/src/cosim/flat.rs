//! The generated top level as one Verilator model. Only this file knows its ports.

use std::path::Path;

use rankwire_protocol::Rank;

use super::{Cycles, Engine, Error, Stream, Tile};
use crate::verilated::{Halt, Library, Model, Port};

/// What a cycle showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    Printed(Rank, Stream, u8),
    Exited(Rank, u8),
    Malformed(Rank),
    Rest,
}

struct Processor {
    rank: Rank,
    ram: u64,
    printing: Port,
    byte: Port,
    is_error: Port,
    /// `None` once its exit has been reported.
    exited: Option<Port>,
    exit_status: Port,
    pc: Port,
}

pub(super) struct Flat {
    model: Model,
    /// By rank; `None` for an engine.
    processors: Vec<Option<Processor>>,
    malformed: Vec<(Rank, Port)>,
    /// By rank.
    resting: Vec<Port>,
    at_rest: Port,
    /// The ports that announce an event.
    watched: Vec<Port>,
    /// The model's own count of cycles when reset ended.
    start: u64,
}

fn port(model: &Model, rank: Rank, name: &str) -> Port {
    model.port(&format!("rank{rank}_{name}"))
}

impl Processor {
    fn load(model: &mut Model, rank: Rank, memory: u32, image: &[u8]) -> Result<Self, Halt> {
        let ram = model.call("ram_create", &[memory.into()], &mut [])?;
        model.call("ram_load", &[ram, 0], &mut image.to_vec())?;
        model.set(port(model, rank, "handle"), ram);
        model.set(port(model, rank, "memory_size"), memory.into());
        model.set(port(model, rank, "console_tready"), 1);
        Ok(Self {
            rank,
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

impl Flat {
    /// Loads the RAMs and resets the system.
    pub(super) fn new(
        library: &Library,
        tiles: &[Tile],
        waves: Option<&Path>,
    ) -> Result<Self, Error> {
        let mut model = library.instantiate();
        let (mut processors, mut malformed, mut resting) = (Vec::new(), Vec::new(), Vec::new());
        for (rank, tile) in (0..).map(Rank::from_bits).zip(tiles) {
            malformed.push((rank, port(&model, rank, "malformed")));
            resting.push(port(&model, rank, "at_rest"));
            processors.push(match tile {
                Tile::Processor { memory, image } => {
                    Some(Processor::load(&mut model, rank, *memory, image)?)
                }
                Tile::Engine => None,
            });
        }
        if let Some(path) = waves {
            model.record_waves(path)?;
        }
        model.set("rst", 1);
        model.run(1)?;
        model.set("rst", 0);

        let at_rest = model.port("at_rest");
        let mut watched = vec![at_rest];
        watched.extend(malformed.iter().map(|(_, port)| port));
        for processor in processors.iter().flatten() {
            watched.push(processor.printing);
            watched.extend(processor.exited);
        }
        Ok(Self {
            start: model.cycles(),
            model,
            processors,
            malformed,
            resting,
            at_rest,
            watched,
        })
    }

    pub(super) fn cycles(&self) -> Cycles {
        Cycles(self.model.cycles() - self.start)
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
        let broken = self
            .malformed
            .iter()
            .filter(|(_, port)| model.is_high(*port));
        events.extend(broken.map(|&(rank, _)| Event::Malformed(rank)));
        events.extend(model.is_high(self.at_rest).then_some(Event::Rest));
        Ok(())
    }

    pub(super) fn is_at_rest(&self, rank: Rank) -> bool {
        self.model.is_high(self.resting[rank.get() as usize])
    }

    pub(super) fn pc(&self, rank: Rank) -> u32 {
        self.model.get(self.processor(rank).pc) as u32
    }

    pub(super) fn read(&mut self, rank: Rank, address: u32, bytes: &mut [u8]) -> Result<(), Halt> {
        let arguments = [self.processor(rank).ram, address.into()];
        self.model.call("ram_dump", &arguments, bytes).map(drop)
    }

    pub(super) fn peak_ram(&mut self, rank: Rank) -> Result<u32, Halt> {
        let ram = self.processor(rank).ram;
        Ok(self.model.call("ram_peak", &[ram], &mut [])? as u32)
    }

    pub(super) fn engine(&self, rank: Rank) -> Engine {
        let high_bits = |name| {
            let port = port(&self.model, rank, name);
            let is_high = |&bit: &usize| self.model.get_field(port, bit, 1) != 0;
            (0..port.width()).filter(is_high).collect()
        };
        Engine {
            busy: self.model.is_high(port(&self.model, rank, "busy")),
            waiting_to_receive: high_bits("waiting_to_receive"),
            waiting_to_send: high_bits("waiting_to_send"),
        }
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
