//! A simulated system as parts, so that each distinct tile and router is compiled once.

use std::collections::{BTreeMap, BTreeSet};

use rankwire_sim::verilated::{Assembly, Build, Connection, Member};

use super::Verilog;
use crate::Plan;
use crate::plan::Tile;

/// Stands for the top module of `verilog`, which is the [`simulation`](super::simulation) of `plan`.
/// `prepare` completes each part's build, and is told whether that has a kernel of the user's.
pub(crate) fn assembly(
    plan: &Plan,
    verilog: &Verilog,
    prepare: impl Fn(Build, bool) -> Build,
) -> Assembly {
    let tiles: BTreeMap<_, _> = (plan
        .ranks()
        .map(|(rank, tile)| (format!("rank{rank}"), tile)))
    .collect();
    let (mut parts, mut members) = (BTreeMap::new(), Vec::new());
    for instance in &verilog.structure.instances {
        let tile = tiles.get(&instance.name);
        parts.entry(&instance.module).or_insert_with(|| {
            let build = Build::new(&instance.module).sources(needed(verilog, &instance.module));
            prepare(build, matches!(tile, Some(Tile::Engine(_))))
        });
        let connections = instance.connections.iter();
        members.push(Member {
            name: instance.name.clone(),
            part: instance.module.clone(),
            // A kernel may count the time while it is idle, and the monitor samples its stalled ports.
            may_sleep: instance.name != "timer" && matches!(tile, None | Some(Tile::Processor(_))),
            connections: connections
                .map(|(port, to)| (port.clone(), connection(to, plan)))
                .collect(),
        });
    }
    Assembly {
        parts: parts.into_values().collect(),
        members,
        ports: verilog
            .structure
            .ports
            .iter()
            .map(|it| it.name.clone())
            .collect(),
        cpp: String::new(),
    }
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
