//! Turns the events of each cycle into lines of output and an ending.

use std::io;

use rankwire_protocol::Rank;
use rankwire_protocol::host::DOORBELL;

use super::lines::Lines;
use super::span::Spans;
use super::taps::{BATCH, Taps};
use super::top::{Event, Top};
use super::{
    Asked, Console, Core, Cycles, Ending, Engine, Error, Fault, Host, Settings, Span, Stream, Tile,
    Traffic, engine,
};
use crate::monitor::Breach;
use crate::verilated::{Halt, Library, Model, Port};

/// Once the last processor has exited, users' kernels get this long to come to rest. They may yet
/// find fault with what it sent.
pub const GRACE: Cycles = Cycles(10_000);

/// A system between two cycles.
///
/// # Panics
///
/// If the tiles are not those of the model, or a method for one kind of rank is given another.
pub struct Simulation {
    system: Top,
    taps: Taps,
    host: Box<dyn Host>,
    /// Indexed by [`Stream`].
    lines: [Lines; 2],
    /// By rank: the status and time of its exit.
    exits: Vec<Option<(u8, Cycles)>>,
    processors: usize,
    running: usize,
    spans: Spans,
    has_kernels: bool,
    /// Host code takes part, so that neither rest nor the last exit ends the run.
    held: bool,
    /// When the run is finished, at rest or not.
    deadline: Option<Cycles>,
    /// The first processor to have failed, while the others go on.
    failure: Option<Rank>,
    /// The assertion that halted the model.
    assertion: Option<(Rank, String)>,
    ending: Option<Ending>,
}

impl Simulation {
    /// Loads the RAMs and resets the system. `library` is the top level generated for simulation,
    /// with its host RAM; `tiles` are in rank order.
    pub fn new(
        library: &Library,
        tiles: &[Tile],
        settings: &Settings,
        host: Box<dyn Host>,
    ) -> Result<Self, Error> {
        let is_processor = |tile: &&Tile| matches!(tile, Tile::Processor { .. });
        let processors = tiles.iter().filter(is_processor).count();
        Ok(Self {
            system: Top::new(library, tiles, settings)?,
            taps: Taps::new(tiles.len() as u32, settings),
            lines: [Stream::Out, Stream::Error].map(|stream| Lines::new(stream, tiles.len())),
            exits: vec![None; tiles.len()],
            processors,
            running: processors,
            spans: Spans::default(),
            has_kernels: tiles.iter().any(|tile| matches!(tile, Tile::Kernel { .. })),
            held: false,
            deadline: None,
            failure: None,
            host,
            assertion: None,
            ending: None,
        })
    }

    /// Runs to the time `until`, or to the ending if that comes no later.
    pub fn advance(
        &mut self,
        until: Cycles,
        console: &mut dyn Console,
    ) -> Result<Option<Ending>, Error> {
        let mut events = Vec::new();
        let mut yields = false;
        while self.ending.is_none() && self.cycles() < until && !yields {
            let until = self.deadline.map_or(until, |deadline| deadline.min(until));
            let until = until.min(Cycles(self.cycles().0 + BATCH.0));
            let advanced = self.system.advance(until, &mut events);
            let (now, at_rest) = (self.cycles(), events.contains(&Event::Rest));
            self.taps.drain(self.system.model(), now, at_rest)?;
            // It came before this cycle's events, and may be their cause.
            if let Some((rank, _)) = self.taps.breach {
                self.display(console);
                self.ending = Some(Ending::Breach(rank));
                self.wind_down(until)?;
                break;
            }
            let is_running = advanced.is_ok();
            match advanced {
                Ok(()) => self.display(console),
                Err(halt) => self.ending = Some(self.halted(halt, console)?),
            }
            for event in events.drain(..) {
                yields |= matches!(event, Event::Rest | Event::Attention);
                let ending = self.handle(event, console)?;
                self.ending = self.ending.or(ending);
            }
            if self.deadline == Some(self.cycles()) {
                self.ending.get_or_insert(Ending::Finished);
            }
            if let (Some(rank), Some(_)) = (self.failure, self.ending) {
                self.ending = Some(Ending::Failed(rank));
            }
            if self.ending.is_some() && is_running {
                self.wind_down(until)?;
            }
        }
        self.system.check_waves()?;
        Ok(self.ending)
    }

    /// What happens after the ending counts for the traffic, but can neither change it nor print.
    fn wind_down(&mut self, until: Cycles) -> Result<(), Halt> {
        _ = self.system.complete_stride(until);
        let (now, breach) = (self.cycles(), self.taps.breach.take());
        self.taps.drain(self.system.model(), now, false)?;
        self.taps.breach = breach;
        Ok(())
    }

    /// Lets the time pass, to just before `time`, with no cycle simulated. It is for a system in which
    /// nothing would change but the time.
    pub fn skip_to(&mut self, time: Cycles) {
        let time = self.deadline.map_or(time, |deadline| deadline.min(time));
        self.system.skip(time.0.saturating_sub(self.cycles().0 + 1));
    }

    /// The first processor that has exited with a status other than 0.
    pub fn failure(&self) -> Option<Rank> {
        self.failure
    }

    /// Lets host code take part. Until [`release`](Self::release), only a failure ends the run, and
    /// [`advance`](Self::advance) returns early when all is at rest or one of `ports` is high.
    pub fn hold(&mut self, ports: &[Port]) {
        self.held = true;
        self.system.attend(ports);
    }

    /// The host has done.
    pub fn release(&mut self) {
        self.held = false;
        self.system.attend(&[]);
        if self.running == 0 {
            self.deadline = Some(Cycles(self.cycles().0 + GRACE.0));
        }
    }

    /// The model, for its ports that the simulation leaves alone: those of external ranks, and
    /// those that kernels pass to the top level.
    pub fn model(&mut self) -> &mut Model {
        self.system.model()
    }

    /// Passes on every unfinished line, and completes the waves. Call it when the run is over, for
    /// whatever reason.
    pub fn finish(&mut self, console: &mut dyn Console) -> Result<(), Error> {
        let mut ranks = (0..self.exits.len() as u32).map(Rank::from_bits);
        ranks.try_for_each(|rank| self.close_lines(rank, console))?;
        self.system.close_waves()
    }

    /// The time since reset.
    pub fn cycles(&self) -> Cycles {
        self.system.cycles()
    }

    /// What has been sent and received since reset.
    pub fn traffic(&mut self) -> Result<Traffic, Error> {
        Ok(self.taps.traffic(self.system.model())?)
    }

    /// What the programs have had measured, in order.
    pub fn spans(&self) -> &[Span] {
        &self.spans.complete
    }

    /// The first rule that the monitor has seen broken.
    pub fn breach(&self) -> Option<&Breach> {
        self.taps.breach.as_ref().map(|(_, breach)| breach)
    }

    /// The status with which a rank exited, and when.
    pub fn exit(&self, rank: Rank) -> Option<(u8, Cycles)> {
        self.exits[rank.get() as usize]
    }

    /// Whether nothing in a rank's tile will change until a packet comes.
    pub fn is_at_rest(&self, rank: Rank) -> bool {
        self.system.is_at_rest(rank)
    }

    /// The address of the last instruction that a processor retired.
    pub fn pc(&self, rank: Rank) -> u32 {
        self.system.pc(rank)
    }

    /// Fills `bytes` from a processor's RAM. Returns false if they do not all lie within it.
    #[must_use]
    pub fn read(&mut self, rank: Rank, address: u32, bytes: &mut [u8]) -> bool {
        self.system.ram(rank).read(address, bytes)
    }

    /// The bytes of RAM that a processor has needed: all but the longest stretch never written,
    /// which lies between its heap and its stack.
    pub fn peak_ram(&mut self, rank: Rank) -> Result<u32, Error> {
        Ok(self.system.peak_ram(rank)?)
    }

    /// The tap on a processor's core.
    pub fn core(&mut self, rank: Rank) -> Core<'_> {
        self.system.core(rank)
    }

    /// What an engine is doing.
    pub fn engine(&self, rank: Rank) -> Engine {
        let mut engine = self.system.engine(rank);
        if let Some((_, words)) = self.assertion.as_ref().filter(|(at, _)| *at == rank) {
            engine.fault = Some(Fault::Assertion(words.clone()));
        }
        engine
    }

    /// The model as it stands, to be driven some other way.
    pub fn into_model(self) -> Model {
        self.system.into_model()
    }

    fn display(&mut self, console: &mut dyn Console) {
        if self.has_kernels {
            let text = self.system.take_output();
            if !text.is_empty() {
                console.display(&text);
            }
        }
    }

    /// A halt is an ending if it can be laid at a rank's door, or cuts no program short.
    fn halted(&mut self, halt: Halt, console: &mut dyn Console) -> Result<Ending, Halt> {
        let Halt::Failed(output) = &halt else {
            self.display(console);
            return if self.running == 0 {
                Ok(Ending::Finished)
            } else {
                Err(halt)
            };
        };
        let found = engine::assertion(output);
        let found = found.filter(|(_, rank, _)| (rank.get() as usize) < self.exits.len());
        let (earlier, rank, words) = found.ok_or_else(|| halt.clone())?;
        console.display(earlier);
        self.assertion = Some((rank, words));
        Ok(Ending::Failed(rank))
    }

    fn handle(&mut self, event: Event, console: &mut dyn Console) -> Result<Option<Ending>, Error> {
        Ok(match event {
            Event::Printed(rank, Stream::Error, DOORBELL) if self.answer(rank, console)? => None,
            Event::Printed(rank, stream, byte) => {
                self.lines[stream as usize].push(rank, byte, console)?;
                None
            }
            Event::Exited(rank, status) => {
                self.exits[rank.get() as usize] = Some((status, self.cycles()));
                self.running -= 1;
                self.close_lines(rank, console)?;
                match status {
                    0 if self.running > 0 || self.held => None,
                    0 if self.has_kernels => {
                        self.deadline = Some(Cycles(self.cycles().0 + GRACE.0));
                        None
                    }
                    0 => Some(Ending::Finished),
                    _ => self.fail(rank),
                }
            }
            Event::Delivered(rank) => {
                console.delivered(rank, self.cycles());
                None
            }
            Event::Faulted(rank) => Some(Ending::Failed(rank)),
            Event::Malformed(rank) => Some(Ending::Malformed(rank)),
            Event::DeadLink(link) => Some(Ending::DeadLink(link)),
            Event::Attention => None,
            Event::Rest if self.held => None,
            Event::Rest if self.running == 0 => Some(Ending::Finished),
            Event::Rest => Some(Ending::Deadlock),
        })
    }

    fn answer(&mut self, rank: Rank, console: &mut dyn Console) -> Result<bool, Error> {
        if self.host.is_interactive() && rank.get() == 0 {
            (self.lines.iter_mut()).try_for_each(|lines| lines.show(rank, console))?;
        }
        let asked = self.host.answer(rank, self.system.ram(rank), console);
        match asked {
            Some(Asked::Begin) if self.spans.begun.is_none() => {
                self.spans.begun = Some((self.cycles(), self.traffic()?));
            }
            Some(Asked::End) if self.spans.ended + 1 < self.processors => self.spans.ended += 1,
            Some(Asked::End) => {
                let (now, traffic) = (self.cycles(), self.traffic()?);
                self.spans.close(now, &traffic);
            }
            _ => {}
        }
        Ok(asked.is_some())
    }

    /// The run ends when the others have, or have had their time.
    fn fail(&mut self, rank: Rank) -> Option<Ending> {
        let first = *self.failure.get_or_insert(rank);
        let patience = self.host.patience(rank, self.system.ram(rank));
        let deadline = Cycles(self.cycles().0 + patience.0);
        self.deadline = Some(self.deadline.map_or(deadline, |it| it.min(deadline)));
        (self.running == 0 || self.held || patience.0 == 0).then_some(Ending::Failed(first))
    }

    fn close_lines(&mut self, rank: Rank, console: &mut dyn Console) -> io::Result<()> {
        (self.lines.iter_mut()).try_for_each(|lines| lines.close(rank, console))
    }
}
