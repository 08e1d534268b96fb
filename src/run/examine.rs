//! Makes the report from a simulation that has stopped.

use rankwire_protocol::Rank;
use rankwire_sim::cosim::{Ending, Simulation};

use super::{Cycles, Error, Outcome, Place, Ram, RankReport, Report, State, System};
use crate::firmware::{Direction, Program};
use crate::plan::{Tile, VectorAdder};
use crate::prose::listed;
use crate::{Plan, Size};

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
        };
        let malformed = ending == Some(Ending::Malformed(rank));
        ranks.push(RankReport {
            rank,
            kind: tile.kind(),
            state: if malformed { State::Malformed } else { state },
            ended: simulation.exit(rank).map(|(_, time)| time),
            ram,
        });
    }
    let outcome = match ending {
        Some(Ending::Finished) => Outcome::Finished,
        Some(Ending::Failed(rank) | Ending::Malformed(rank)) => Outcome::Failed(rank),
        Some(Ending::Deadlock) => Outcome::Deadlock,
        None if simulation.cycles() == limit => Outcome::CycleLimit,
        None => Outcome::Interrupted,
    };
    let hints = match outcome {
        Outcome::Deadlock => hints(system.plan(), &ranks),
        _ => Vec::new(),
    };
    Ok(Report {
        outcome,
        cycles: simulation.cycles(),
        ranks,
        hints,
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

/// One for each adder that cannot pass on its sum while a client is blocked sending to it.
fn hints(plan: &Plan, ranks: &[RankReport]) -> Vec<String> {
    let hint = |((rank, tile), report): ((Rank, &Tile), &RankReport)| {
        let (Tile::VectorAdder(adder), State::Busy { sending, .. }) = (tile, &report.state) else {
            return None;
        };
        let clients = ranks.iter().filter(|client| {
            matches!(client.state, State::Blocked(wait)
                if wait.direction == Direction::Send && wait.peer == Some(rank))
        });
        let clients: Vec<_> = clients
            .map(|client| format!("rank {}", client.rank))
            .collect();
        let (cause, cure) = match adder.store {
            None => (
                "streams",
                "give the adder a `store` that holds a whole vector",
            ),
            Some(_) => (
                "has filled its store",
                "enlarge its `store` if a vector is longer",
            ),
        };
        (!sending.is_empty() && !clients.is_empty()).then(|| {
            format!(
                "rank {rank} {cause}, so it takes no more from {} until its sum is received: \
                 post the receive before the send, or call send_receive, or {cure}",
                listed(clients, "or")
            )
        })
    };
    plan.ranks().zip(ranks).filter_map(hint).collect()
}
