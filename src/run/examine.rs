//! Makes the report from a simulation that has stopped.

use rankwire_protocol::Rank;
use rankwire_sim::cosim::{Ending, Simulation};

use super::deadlock::engine_hints;
use super::{Cycles, Error, Outcome, Place, Ram, RankReport, Report, State, System, Waits};
use crate::Size;
use crate::firmware::Program;
use crate::plan::{Engine, Pattern, Tile, VectorAdder};

/// A rank's RAM, in the form that [`Program`] reads. What lies outside it is left as it was.
pub(super) fn ram(simulation: &mut Simulation, rank: Rank) -> impl FnMut(u32, &mut [u8]) {
    move |address, bytes| _ = simulation.read(rank, address, bytes)
}

/// Without an `ending`, the run was stopped: by `limit`, or before it.
pub(super) fn report(
    system: &System,
    simulation: &mut Simulation,
    ending: Option<Ending>,
    limit: Cycles,
) -> Result<Report, Error> {
    let mut ranks = Vec::new();
    for (rank, tile) in system.plan().ranks() {
        let (state, ram) = match tile {
            Tile::Processor(processor) => {
                let program = system.program(rank).expect("a processor has a program");
                let (size, peak) = (processor.memory, Size::new(simulation.peak_ram(rank)?));
                let state = processor_state(program, simulation, rank);
                (state, Some(Ram { size, peak }))
            }
            Tile::VectorAdder(adder) => (adder_state(adder, simulation, rank), None),
            Tile::Engine(engine) => {
                let stuck = !matches!(ending, Some(Ending::Finished | Ending::Failed(_)));
                (engine_state(engine, simulation, rank, stuck), None)
            }
        };
        let malformed = ending == Some(Ending::Malformed(rank));
        ranks.push(RankReport {
            rank,
            kind: tile.kind(),
            state: if malformed { State::Malformed } else { state },
            ended: simulation.exit(rank).map(|(_, time)| time),
            ram,
            backtrace: Vec::new(),
        });
    }
    let outcome = match ending {
        Some(Ending::Finished) => Outcome::Finished,
        Some(Ending::Failed(rank) | Ending::Malformed(rank) | Ending::Breach(rank)) => {
            Outcome::Failed(rank)
        }
        Some(Ending::DeadLink(_)) => Outcome::DeadLink,
        Some(Ending::Deadlock) => Outcome::Deadlock,
        None if simulation.cycles() == limit => Outcome::CycleLimit,
        None => Outcome::Interrupted,
    };
    let hints = match outcome {
        Outcome::Deadlock => engine_hints(system, simulation, &ranks),
        _ => Vec::new(),
    };
    let dead_link = match ending {
        Some(Ending::DeadLink(link)) => Some(system.plan().network().links[link].name.clone()),
        _ => None,
    };
    Ok(Report {
        hints,
        dead_link,
        traffic: simulation.traffic()?,
        spans: simulation.spans().into(),
        breach: simulation.breach().cloned(),
        ..Report::new(outcome, simulation.cycles(), ranks)
    })
}

fn processor_state(program: &Program, simulation: &mut Simulation, rank: Rank) -> State {
    if let Some(trap) = program.ending(ram(simulation, rank)) {
        return State::Trapped(trap, program.function_at(trap.pc));
    }
    if program.has_panicked(ram(simulation, rank)) {
        return State::Panicked;
    }
    if let Some((status, _)) = simulation.exit(rank) {
        return State::Exited(status);
    }
    if let Some(wait) = program.waits(ram(simulation, rank)) {
        return State::Blocked(wait);
    }
    let pc = simulation.pc(rank);
    let function = program.function_at(pc);
    match simulation.is_at_rest(rank) {
        true => State::Asleep(Place { pc, function }),
        false => State::Running(Place { pc, function }),
    }
}

fn adder_state(adder: &VectorAdder, simulation: &Simulation, rank: Rank) -> State {
    let engine = simulation.engine(rank);
    let peers = |ports: &[usize], peers: &[Rank]| {
        let peers = ports.iter().filter_map(|&port| peers.get(port));
        peers.copied().collect()
    };
    match engine.busy {
        false => State::Idle,
        true => State::Busy {
            receiving: peers(&engine.waiting_to_receive, &adder.inputs),
            sending: peers(&engine.waiting_to_send, &adder.outputs),
        },
    }
}

/// Between messages, what an engine waits for is of interest only if the run is `stuck`.
fn engine_state(engine: &Engine, simulation: &Simulation, rank: Rank, stuck: bool) -> State {
    let seen = simulation.engine(rank);
    if let Some(fault) = seen.fault {
        return State::Faulted(fault);
    }
    let mut waits = Waits::default();
    for (input, fixed) in engine.inputs.iter().enumerate() {
        let issued = seen.issued.iter().find(|(port, ..)| *port == input);
        let pattern = fixed.or(issued.map(|&(_, source, tag)| Pattern { source, tag }));
        match seen.waiting_to_receive.contains(&input) {
            true => waits.receiving.extend(pattern),
            false => waits.unread.extend(pattern),
        }
    }
    for &output in &seen.waiting_to_send {
        let addressed = seen.addressed.iter().find(|(port, _)| *port == output);
        let fixed = engine.outputs[output].destination;
        waits.sending.extend(fixed.or(addressed.map(|&(_, to)| to)));
    }
    match (stuck || seen.busy) && waits != Waits::default() {
        true => State::Waiting(waits),
        false => State::Idle,
    }
}
