//! Deadlocks that come of how an engine is wired, or of how it streams.

use rankwire_protocol::{Context, Rank, Tag};
use rankwire_sim::cosim::Simulation;

use crate::Plan;
use crate::firmware::Direction;
use crate::kernel::socket::Stream;
use crate::plan::Tile;
use crate::prose::listed;
use crate::run::{RankReport, State, System};

/// Each is the whole story of the waits that it speaks of.
pub(in crate::run) fn engine_hints(
    system: &System,
    simulation: &Simulation,
    ranks: &[RankReport],
) -> Vec<String> {
    let mut hints = streaming(system.plan(), ranks);
    hints.extend(
        ranks
            .iter()
            .find_map(|client| unanswered(system, simulation, ranks, client)),
    );
    hints
}

/// Why the engine from which `client` waits to receive gives it nothing, if the engine is to blame.
fn unanswered(
    system: &System,
    simulation: &Simulation,
    ranks: &[RankReport],
    client: &RankReport,
) -> Option<String> {
    let State::Blocked(wait) = client.state else {
        return None;
    };
    let is_receive = wait.direction == Direction::Receive && wait.context == Context::default();
    let (client, engine) = (client.rank, wait.peer.filter(|_| is_receive)?);
    let tags = tags_for(system, engine, client)?;
    let fixed: Option<Vec<Tag>> = tags.iter().copied().collect();
    let is_stalled = match &ranks[engine.get() as usize].state {
        State::Waiting(waits) => waits.unread.is_empty() && waits.sending.is_empty(),
        _ => false,
    };
    match fixed.zip(wait.tag) {
        _ if tags.is_empty() => Some(format!(
            "no output of rank {engine} leads to rank {client}: see its `outputs`"
        )),
        Some((sent, wanted)) if !sent.contains(&wanted) => Some(format!(
            "rank {engine} sends rank {client} only tag {}, and not {wanted}: receive that, or write \
             {{ rank = {client}, tag = {wanted} }} in its `outputs`",
            listed(sent, "or")
        )),
        _ if is_stalled && simulation.engine(engine).busy => Some(format!(
            "rank {engine} rests part way through a message: if its kernel has answered, it must \
             raise `tlast` with the last word"
        )),
        _ => None,
    }
}

/// The tag of each output of `engine` that can reach `client`, where it is constant. `None` for a
/// processor.
fn tags_for(system: &System, engine: Rank, client: Rank) -> Option<Vec<Option<Tag>>> {
    let routes = match system.plan().ranks().nth(engine.get() as usize)?.1 {
        Tile::Processor(_) => return None,
        Tile::VectorAdder(adder) => {
            return Some(Vec::from_iter(
                adder.outputs.contains(&client).then_some(None),
            ));
        }
        Tile::Engine(it) => &it.outputs,
    };
    let undriven = |output| {
        let mut signals = system.kernels().socket(engine)?.signals.iter();
        let tag =
            signals.find(|it| (it.stream, it.member) == (Some(Stream::Output(output)), "tag"));
        Tag::new(tag?.constant?)
    };
    let reaching =
        (routes.iter().enumerate()).filter(|(_, it)| it.destination.is_none_or(|to| to == client));
    Some(
        reaching
            .map(|(output, it)| it.tag.or_else(|| undriven(output)))
            .collect(),
    )
}

/// One for each engine that cannot pass on its result while a client is blocked sending to it.
fn streaming(plan: &Plan, ranks: &[RankReport]) -> Vec<String> {
    let hint = |((rank, tile), report): ((Rank, &Tile), &RankReport)| {
        let (store, sending, [engine, input, result]) = match (tile, &report.state) {
            (Tile::VectorAdder(adder), State::Busy { sending, .. }) => {
                (adder.store, sending, ["adder", "vector", "sum"])
            }
            (Tile::Engine(engine), State::Waiting(waits)) => (
                engine.store,
                &waits.sending,
                ["engine", "message", "result"],
            ),
            _ => return None,
        };
        let clients = ranks.iter().filter(|client| {
            matches!(client.state, State::Blocked(wait)
                if wait.direction == Direction::Send && wait.peer == Some(rank))
        });
        let clients: Vec<_> = clients
            .map(|client| format!("rank {}", client.rank))
            .collect();
        let (cause, cure) = match store {
            None => (
                "streams",
                format!("give the {engine} a `store` that holds a whole {input}"),
            ),
            Some(_) => (
                "has filled its store",
                format!("enlarge its `store` if a {input} is longer"),
            ),
        };
        (!sending.is_empty() && !clients.is_empty()).then(|| {
            format!(
                "rank {rank} {cause}, so it takes no more from {} until its {result} is received: \
                 post the receive before the send, or call send_receive, or {cure}",
                listed(clients, "or")
            )
        })
    };
    plan.ranks().zip(ranks).filter_map(hint).collect()
}
