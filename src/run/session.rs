//! A run in which host code plays the external ranks.

use rankwire_protocol::{Rank, Tag};
use rankwire_sim::cosim::{Ending, Simulation};
use rankwire_sim::verilated::Port;

use super::follow::Follower;
use super::seat::{Message, Seat};
use super::system::SLICE;
use super::{Cycles, Error, Observer, Report, System, Traffic, examine};
use crate::kernel::socket::Direction;
use crate::plan::Pattern;
use crate::prose::quoted;

/// A system that runs only while host code waits for it.
///
/// The host sends and receives as any external rank, on the emitted Verilog, and drives the ports
/// that kernels pass to the top level. If the run fails, deadlocks or reaches its cycle limit during
/// a call, that returns [`Error::Ended`].
///
/// ```
/// use rankwire::plan::Pattern;
/// use rankwire::run::{Cache, Options, Outcome, System, Transcript};
/// use rankwire::{Plan, Rank, Tag};
///
/// let [host, filter] = [0, 1].map(Rank::from_bits);
/// let plan = Plan::load("examples/fir/system.toml")?.with_external(host).unwrap();
/// let system = System::build(plan, Options::default(), &Cache::open()?, |_| {})?;
/// let mut transcript = Transcript::default();
/// let mut session = system.session(&mut transcript)?;
/// session.send(host, filter, Tag::default(), &1_i32.to_le_bytes())?;
/// let reply = session.receive(host, Pattern::default())?;
/// assert_eq!((reply.source, reply.bytes.len()), (filter, 4));
/// assert_eq!(session.finish()?.outcome, Outcome::Finished);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session<'a> {
    system: &'a System,
    observer: &'a mut dyn Observer,
    simulation: Simulation,
    follower: Follower<'a>,
    seats: Vec<Seat<'a>>,
    ended: Option<Report>,
}

impl<'a> Session<'a> {
    pub(super) fn new(system: &'a System, observer: &'a mut dyn Observer) -> Result<Self, Error> {
        let external = system
            .plan()
            .own_engines()
            .filter(|(_, engine)| engine.kernel.is_none());
        let mut simulation = system.start()?;
        Ok(Self {
            system,
            observer,
            follower: Follower::new(system, &mut simulation)?,
            simulation,
            seats: external
                .map(|(rank, engine)| Seat::new(rank, engine))
                .collect(),
            ended: None,
        })
    }

    /// Queues a message from the external rank `from`, and returns at once. An output sends its
    /// messages one after another, while the host waits for anything.
    pub fn send(&mut self, from: Rank, to: Rank, tag: Tag, bytes: &[u8]) -> Result<(), Error> {
        let length = bytes.len();
        let refusal =
            || format!("rank {from} has no output for {length} bytes to rank {to} with tag {tag}");
        let queued = self.seat(from)?.send(to, tag, bytes);
        queued.then_some(()).ok_or_else(|| Error::NoPort(refusal()))
    }

    /// Runs until the external rank `at` has received a message. That takes an input that has this
    /// very pattern, or else a dynamic one.
    pub fn receive(&mut self, at: Rank, pattern: Pattern) -> Result<Message, Error> {
        if !self.seat(at)?.post(pattern) {
            return Err(Error::NoPort(format!(
                "rank {at} has no input for {pattern}"
            )));
        }
        loop {
            self.step(None)?;
            if let Some(message) = self.seat(at)?.take() {
                return Ok(message);
            }
        }
    }

    /// Lets this many cycles pass.
    pub fn advance(&mut self, cycles: Cycles) -> Result<(), Error> {
        let until = Cycles(self.cycles().0.saturating_add(cycles.0));
        while self.cycles() < until {
            self.step(Some(until))?;
        }
        Ok(())
    }

    /// The time since reset.
    pub fn cycles(&self) -> Cycles {
        self.simulation.cycles()
    }

    /// What has been sent and received since reset. For a stretch of a run, take it at both ends
    /// and use [`Traffic::since`].
    pub fn traffic(&mut self) -> Result<Traffic, Error> {
        Ok(self.simulation.traffic()?)
    }

    /// Drives an input of up to 64 bits that the kernel of `rank` passes to the top level. Until
    /// then it is zero.
    pub fn set(&mut self, rank: Rank, port: &str, value: u64) -> Result<(), Error> {
        let port = self.passed(rank, port, Direction::Output)?;
        self.simulation.model().set(port, value);
        Ok(())
    }

    /// Reads such an output.
    pub fn get(&mut self, rank: Rank, port: &str) -> Result<u64, Error> {
        let port = self.passed(rank, port, Direction::Input)?;
        // A model that has halted says so when it next runs.
        _ = self.simulation.model().try_eval();
        Ok(self.simulation.model().get(port))
    }

    /// Sends what is queued, and lets the system run to its end.
    pub fn finish(mut self) -> Result<Report, Error> {
        while self.ended.is_none() && self.seats.iter().any(Seat::is_sending) {
            match self.step(None) {
                Err(Error::Ended(_)) => {}
                other => other?,
            }
        }
        if let Some(report) = self.ended {
            return Ok(report);
        }
        self.seats
            .iter()
            .for_each(|seat| seat.drive(self.simulation.model()));
        self.simulation.release();
        self.system
            .conclude(&mut self.simulation, &mut self.follower, self.observer)
    }

    fn seat(&mut self, rank: Rank) -> Result<&mut Seat<'a>, Error> {
        let seat = self.seats.iter_mut().find(|seat| seat.rank == rank);
        seat.ok_or_else(|| {
            Error::NoPort(format!(
                "rank {rank} is not external: see Plan::with_external"
            ))
        })
    }

    fn passed(&mut self, rank: Rank, name: &str, not: Direction) -> Result<Port, Error> {
        let mut ports = self
            .system
            .kernels()
            .socket(rank)
            .into_iter()
            .flat_map(|socket| &socket.passed);
        if !ports.any(|port| port.name == name && port.direction != not && port.width <= 64) {
            let sort = if not == Direction::Input {
                "output"
            } else {
                "input"
            };
            let name = quoted(name);
            return Err(Error::NoPort(format!(
                "rank {rank} passes no {sort} {name} of up to 64 bits to the top level"
            )));
        }
        Ok(self
            .simulation
            .model()
            .port(&format!("rank{rank}_io_{name}")))
    }

    /// Runs to the next cycle that the host must see. Unless it waits `until` a time, rest is a
    /// deadlock.
    fn step(&mut self, until: Option<Cycles>) -> Result<(), Error> {
        if let Some(report) = &self.ended {
            return Err(Error::Ended(report.clone().into()));
        }
        let (now, limit) = (self.cycles(), self.system.limit());
        if now == limit {
            return self.end(None);
        }
        self.follower.keep_up(&mut self.simulation)?;
        let model = self.simulation.model();
        self.seats.iter().for_each(|seat| seat.drive(model));
        let halted = model.try_eval().is_err();
        let mut moved = false;
        for seat in &mut self.seats {
            moved |= seat.sample(model);
        }
        if !moved && !halted && until.is_none() && model.is_high("at_rest") {
            return self.end(Some(Ending::Deadlock));
        }

        let awaited: Vec<_> = self
            .seats
            .iter()
            .filter_map(|seat| seat.awaited(model))
            .collect();
        self.simulation.hold(&awaited);
        let span = if moved || self.seats.iter().any(Seat::is_offering) {
            1
        } else {
            SLICE
        };
        let until = Cycles(now.0 + span).min(until.unwrap_or(limit)).min(limit);
        match self.simulation.advance(until, self.observer)? {
            Some(ending) => self.end(Some(ending)),
            None if span > 1 && self.observer.progress(self.simulation.cycles()).is_break() => {
                self.end(None)
            }
            None => Ok(()),
        }
    }

    fn end(&mut self, ending: Option<Ending>) -> Result<(), Error> {
        self.simulation.finish(self.observer)?;
        let report = examine::report(
            self.system,
            &mut self.simulation,
            ending,
            self.system.limit(),
        )?;
        let report = self.follower.finish(&mut self.simulation, report)?;
        Err(Error::Ended(self.ended.insert(report).clone().into()))
    }
}
