//! A simulated system as parts, so that each distinct tile and router is compiled once.

use std::collections::{BTreeMap, BTreeSet};

use rankwire_protocol::Rank;
use rankwire_sim::verilated::{Assembly, Build, Connection, Delay, Member};

use super::Verilog;
use crate::Plan;
use crate::plan::Tile;

/// Stands for the top module of `verilog`, which is the [`simulation`](super::simulation) of `plan`.
/// Its members fall into so many `shares`. `prepare` completes each part's build, and is told whether that has a kernel of the user's.
pub(crate) fn assembly(
    plan: &Plan,
    verilog: &Verilog,
    shares: usize,
    prepare: impl Fn(Build, bool) -> Build,
) -> Assembly {
    let tiles: BTreeMap<_, _> = (plan
        .ranks()
        .map(|(rank, tile)| (format!("rank{rank}"), (rank, tile))))
    .collect();
    let (mut parts, mut members) = (BTreeMap::new(), Vec::new());
    for (instance, router) in &verilog.structure.instances {
        let (rank, tile) = tiles.get(&instance.name).copied().unzip();
        parts.entry(&instance.module).or_insert_with(|| {
            let build = Build::new(&instance.module).sources(needed(verilog, &instance.module));
            prepare(build, matches!(tile, Some(Tile::Engine(_))))
        });
        let connections = instance.connections.iter();
        members.push(Member {
            name: instance.name.clone(),
            part: instance.module.clone(),
            share: router.map(|router| share(plan, shares, router, rank)),
            // A kernel may count the time while it is idle, and the monitor samples its stalled ports.
            may_sleep: instance.name != "timer" && matches!(tile, None | Some(Tile::Processor(_))),
            connections: connections
                .map(|(port, to)| (port.clone(), connection(to, plan)))
                .collect(),
        });
    }
    let delays = verilog.structure.delays.iter().cloned();
    let delay = |(net, origin, cycles)| Delay {
        net,
        origin,
        cycles: cycles as u64,
    };
    Assembly {
        parts: parts.into_values().collect(),
        members,
        ports: verilog
            .structure
            .ports
            .iter()
            .map(|it| it.name.clone())
            .collect(),
        delays: delays.map(delay).collect(),
        cpp: String::new(),
    }
}

/// Devices stay whole if there are enough, as their cables then allow for looking ahead. Otherwise
/// neighbouring ranks go together, and a router with the first of its own.
fn share(plan: &Plan, shares: usize, router: usize, rank: Option<Rank>) -> usize {
    let (network, ranks) = (plan.network(), plan.world().len());
    if network.devices.len() >= shares {
        return network.placement[router] * shares / network.devices.len();
    }
    let first = || (0..ranks).find(|&rank| network.routing().home(rank).0 == router);
    let rank = rank.map(|rank| rank.get() as usize).or_else(first);
    rank.unwrap_or(ranks - 1) * shares / ranks
}

fn connection(expression: &str, plan: &Plan) -> Connection {
    let value = match expression.split_once("'d") {
        Some((_, digits)) => digits.parse().ok(),
        None => (expression == "RANKS").then_some(plan.ranks().len() as u64),
    };
    value.map_or_else(|| Connection::Net(expression.into()), Connection::Constant)
}

/// The files of `module` and of all that is in it. No other may be a part of its key in the cache.
fn needed<'a>(verilog: &'a Verilog, module: &'a str) -> BTreeMap<&'a str, &'a str> {
    let modules = verilog
        .files()
        .filter_map(|file| Some((file.0.strip_suffix(".v")?, file)));
    let mut unmet: BTreeMap<_, _> = modules.collect();
    let (mut files, mut wanted) = (BTreeMap::new(), BTreeSet::from([module]));
    while let Some(name) = wanted.pop_first() {
        if let Some((file, text)) = unmet.remove(name) {
            files.insert(file, text);
            // An instance starts its line with its module's name.
            wanted.extend(
                text.lines()
                    .filter_map(|line| line.split_whitespace().next()),
            );
        }
    }
    files
}
