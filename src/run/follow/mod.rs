//! Follows the ranks' calls through the taps on their cores, and adds what it learns to the report.
//!
//! It is at work in every run, since a deadlock cannot be foreseen.

mod calls;
mod files;
mod ledger;
mod sources;
mod words;

use rankwire_protocol::Rank;
use rankwire_sim::cosim::{self, Simulation};

use super::deadlock::{self, Unmatched};
use super::profile::Profiler;
use super::system::SLICE;
use super::{Cycles, Error, Outcome, Report, State, System};
use crate::firmware::Direction;
use calls::{Call, Calls};
use files::Files;
use ledger::Ledger;
use sources::Sources;

pub(super) struct Follower<'a> {
    system: &'a System,
    /// By rank.
    calls: Vec<Calls>,
    ledger: Ledger<'a>,
    sources: Sources<'a>,
    files: Files<'a>,
    profiler: Option<Profiler>,
    /// Some option needs each call.
    records: bool,
    /// When it last collected the hits.
    looked: Cycles,
}

impl<'a> Follower<'a> {
    /// Switches on the taps of a simulation that has yet to run.
    pub(super) fn new(system: &'a System, simulation: &mut Simulation) -> Result<Self, Error> {
        let (plan, options) = (system.plan(), system.options());
        let writes = options.trace.is_some() || options.timeline.is_some();
        for (rank, program) in system.programs() {
            if writes && program.watchpoints.is_empty() {
                return Err(Error::NoProbes(rank));
            }
            let mut core = simulation.core(rank);
            let profiled = if options.profile { program.size() } else { 0 };
            (core.know(&program.functions))
                .and_then(|()| core.watch(&program.watchpoints))
                .and_then(|()| core.profile(profiled))
                .map_err(cosim::Error::from)?;
        }
        let is_seen = |rank| (system.program(rank)).is_some_and(|it| !it.watchpoints.is_empty());
        Ok(Self {
            system,
            calls: plan.ranks().map(|(rank, _)| Calls::new(rank)).collect(),
            ledger: Ledger::new(plan, is_seen, options.timeline.is_some()),
            sources: Sources::new(system),
            files: Files::create(options, plan)?,
            profiler: options.profile.then(Profiler::default),
            records: writes || options.profile,
            looked: Cycles(0),
        })
    }

    /// Deals with what has happened, if enough time has passed for that to be worth while.
    pub(super) fn keep_up(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        match simulation.cycles().0 - self.looked.0 >= SLICE {
            true => self.catch_up(simulation),
            false => Ok(()),
        }
    }

    /// Completes the files, and the report of a run that has ended.
    pub(super) fn finish(
        &mut self,
        simulation: &mut Simulation,
        mut report: Report,
    ) -> Result<Report, Error> {
        self.catch_up(simulation)?;
        let unfinished: Vec<_> = self.calls.iter().flat_map(Calls::unfinished).collect();
        for mut call in unfinished {
            call.event.unfinished = true;
            self.record(call, report.cycles)?;
        }
        self.files.finish()?;

        for (rank, _) in self.system.programs() {
            let report = &mut report.ranks[rank.get() as usize];
            let fault = match report.state {
                State::Exited(0) => continue,
                State::Trapped(trap, _) => Some(trap.pc),
                _ => None,
            };
            let places = simulation.core(rank).calls(fault);
            let mut places = places.map_err(cosim::Error::from)?;
            if fault.is_none() && simulation.is_at_rest(rank) {
                places[0] = simulation.pc(rank);
            }
            report.backtrace = self.sources.of(rank).backtrace(&places);
        }
        if let Some(mut profiler) = self.profiler.take() {
            for (rank, _) in self.system.programs() {
                let spent = simulation.core(rank).spent().map_err(cosim::Error::from)?;
                let sleeps = simulation.is_at_rest(rank) && simulation.exit(rank).is_none();
                let until = if sleeps { report.cycles } else { spent.until };
                profiler.add_rank(rank, &spent, until, self.sources.of(rank));
            }
            report.profile = Some(profiler.finish());
        }
        if report.outcome == Outcome::Deadlock {
            let unmatched = self.unmatched(&report);
            let alternatives: Vec<_> = self.calls.iter().map(Calls::alternatives).collect();
            let tiles = self.system.plan().ranks();
            let mpes: Vec<_> = tiles.map(|(_, tile)| tile.mpe()).collect();
            deadlock::explain(&mut report, unmatched, &alternatives, &mpes);
        }
        Ok(report)
    }

    fn catch_up(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        self.looked = simulation.cycles();
        let mut hits = Vec::new();
        for (rank, _) in self.system.programs() {
            let more = simulation.core(rank).hits();
            hits.push((rank, more.map_err(cosim::Error::from)?));
        }
        let hits = hits
            .iter()
            .flat_map(|(rank, hits)| hits.iter().map(move |hit| (rank, hit)));
        let mut hits: Vec<_> = hits.collect();
        hits.sort_by_key(|(_, hit)| hit.cycles);

        let mut ended = Vec::new();
        for (rank, hit) in hits {
            self.calls[rank.get() as usize].take(hit, &mut self.ledger, &mut ended);
            for call in ended.drain(..) {
                self.record(call, hit.cycles)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, mut call: Call, end: Cycles) -> Result<(), Error> {
        let event = &mut call.event;
        if !self.records || words::is_internal(event.context) {
            return Ok(());
        }
        let peers = [event.peer, event.received.and_then(|it| it.peer)];
        event.engine = (peers.into_iter().flatten()).any(|peer| self.ledger.is_engine(peer));
        event.cycles = Some(call.start.cycles);
        event.end = (!event.unfinished).then_some(end);
        if let Some(site) = self.sources.of(event.rank).site(&call.start.places) {
            (event.file, event.line) = (site.file.clone(), site.line);
        }
        if let Some(profiler) = &mut self.profiler {
            profiler.add_call(event, Cycles(end.0 - call.start.cycles.0));
        }
        self.files.write(&call, end, &self.ledger)
    }

    /// Oldest first. A receive from an unseen rank may be complete, unless its rank waits for it.
    fn unmatched(&mut self, report: &Report) -> Vec<Unmatched> {
        let waits_for = |rank: Rank, source| {
            matches!(report.ranks[rank.get() as usize].state, State::Blocked(wait)
                if wait.direction == Direction::Receive && wait.peer == Some(source))
        };
        let [messages, receives] = self.ledger.unmatched();
        let messages = messages.into_iter().map(|it| (Direction::Send, it));
        let receives = receives.into_iter().filter(|(key, _)| {
            (key.source).is_none_or(|it| self.ledger.sees(it) || waits_for(key.receiver, it))
        });
        let receives = receives.map(|it| (Direction::Receive, it));
        let mut all: Vec<_> = messages.chain(receives).collect();
        all.sort_by_key(|(_, (key, _))| key.order);
        let describe = |(direction, (key, entry)): (_, (ledger::Key, ledger::Entry))| {
            let (rank, peer) = match (direction, key.source) {
                (Direction::Send, Some(source)) => (source, Some(key.receiver)),
                _ => (key.receiver, key.source),
            };
            Unmatched {
                direction,
                rank,
                peer,
                tag: key.tag,
                context: key.context,
                bytes: entry.bytes,
                mode: entry.mode,
                count: 1,
                site: self.sources.of(rank).site(&entry.start.places).cloned(),
            }
        };
        all.into_iter().map(describe).collect()
    }
}
