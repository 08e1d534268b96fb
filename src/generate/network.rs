//! The routers of a top level, the ends of its links to other devices, and the wires between them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use rankwire_hdl::network::{Crossbar, Grid, GridRouter};
use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog::{Module, Port, PortDirection};

use super::Error;
use super::instance::{Declaration, Instance, parts, vector};
use crate::Plan;
use crate::plan::network::End;

/// A network's part of the top level.
#[derive(Default)]
pub(super) struct Network {
    /// What each link to another device adds to the top level's ports, under a comment.
    pub(super) ports: Vec<(String, Vec<Declaration>)>,
    pub(super) wires: Vec<String>,
    /// Each with the router that it is or stands beside.
    pub(super) instances: Vec<(Instance, usize)>,
    /// For each of them, the wire that says whether it is at rest, unless there is one crossbar.
    pub(super) rests: Vec<String>,
    /// The outputs that lead nowhere.
    pub(super) unused: Vec<String>,
    /// Each wire that only repeats another, with that one and the cycles between them.
    pub(super) delays: Vec<(String, String, usize)>,
    /// The instance that feeds a router's input from another device.
    feeds: BTreeMap<(usize, usize), String>,
    /// The outputs that lead to one.
    drains: BTreeSet<(usize, usize)>,
}

/// The plan's routers. Those of a grid share one block, and a crossbar has its own.
pub(super) fn blocks(plan: &Plan) -> Result<Vec<Box<dyn Block>>, Error> {
    let network = plan.network();
    if !network.routing().is_deadlock_free() {
        return Err(Error::CouldDeadlock);
    }
    let crossbar = |router| {
        let ports = network.routing().ports(router);
        Box::new(Crossbar::with_table(ports, table(plan, router).len())) as _
    };
    Ok(match network.grid() {
        Some(grid) => vec![Box::new(GridRouter::new(grid))],
        None => routers(plan).map(crossbar).collect(),
    })
}

fn routers(plan: &Plan) -> impl Iterator<Item = usize> {
    (0..plan.network().routing().routers()).filter(|&router| plan.has_router(router))
}

/// The first and last rank of each stretch that leaves a device's crossbar by one port, and that.
fn table(plan: &Plan, router: usize) -> Vec<[usize; 3]> {
    let (routing, ranks) = (plan.network().routing(), 0..plan.world().len());
    let outputs: Vec<_> = (ranks.map(|rank| (rank, routing.output(router, rank)))).collect();
    let stretches = outputs.chunk_by(|one, next| one.1 == next.1);
    let stretches = stretches.map(|all| [all[0].0, all[all.len() - 1].0, all[0].1]);
    stretches.filter(|_| routing.routers() > 1).collect()
}

/// Names one signal of the link towards a rank, or away from it.
pub(super) fn link(towards: bool, rank: impl Display, member: &str) -> String {
    let direction = if towards { "to" } else { "from" };
    format!("{direction}_rank{rank}_{member}")
}

/// A wire between routers has the name of the output that it starts at.
pub(super) fn output(router: usize, port: usize, member: &str) -> String {
    format!("router{router}_outputs_{port}_{member}")
}

impl Network {
    /// Has the routers meet the instance `name` at `end`. Call it before [`Self::add_routers`].
    pub(super) fn attach(&mut self, name: &str, end: End) {
        self.feeds.insert((end.router, end.input), name.into());
        self.drains.insert((end.router, end.output));
    }

    /// `modules` are those of [`blocks`].
    pub(super) fn add_routers(&mut self, plan: &Plan, modules: &[&Module]) {
        let routing = plan.network().routing();
        let homes = (0..plan.world().len()).map(|rank| (routing.home(rank), rank));
        let ranks: BTreeMap<_, _> = homes.collect();
        let is_alone = plan.network().grid().is_none() && routing.routers() == 1;
        let first = self.instances.len();
        for (router, module) in routers(plan).zip(modules.iter().cycle()) {
            let name = match is_alone {
                true => "network".into(),
                false => format!("router{router}"),
            };
            let table = plan.network().grid().is_none().then(|| table(plan, router));
            let instance = Instance::new(module, name, |port| match parts(port) {
                ("at_rest", ..) if is_alone => "network_at_rest".into(),
                (field @ ("inputs" | "outputs"), index, member)
                    if let Some(rank) = ranks.get(&(router, index)) =>
                {
                    link(field == "outputs", rank, &member)
                }
                ("table", index, member) if let Some(table) = &table => {
                    let column = ["first", "last"].iter().position(|it| *it == member);
                    format!("{}'d{}", port.width, table[index][column.unwrap_or(2)])
                }
                _ => self.connect(plan, router, port),
            });
            self.instances.push((instance, router));
        }
        self.instances.rotate_left(first);
    }

    pub(super) fn declare(&mut self, width: usize, name: String) -> String {
        self.wires.push(vector(width, &name));
        name
    }

    /// Declares the wire for an instance's `at_rest`.
    pub(super) fn rest(&mut self, instance: &str) -> String {
        let name = self.declare(1, format!("{instance}_at_rest"));
        self.rests.push(name.clone());
        name
    }

    fn connect(&mut self, plan: &Plan, router: usize, port: &Port) -> String {
        let constant = |value: usize| format!("{}'d{value}", port.width);
        let (network, own) = (plan.network(), format!("router{router}_{}", port.name));
        let beside = |port| {
            let (next, _) = network.routing().onward(router, port)?;
            (network.placement[next] == network.placement[router]).then_some(next)
        };
        let (field, index, member) = parts(port);
        match field {
            "clock" => port.name.clone(),
            "ranks" => "RANKS".into(),
            "at_rest" => self.rest(&format!("router{router}")),
            "spans" if let Some(grid) = network.grid() => {
                let span = grid.span(router, index);
                constant(match &*member {
                    "lowest" => span.lowest,
                    "first" => span.first,
                    "last" => span.last,
                    _ => span.highest,
                })
            }
            "outputs" if self.drains.contains(&(router, index)) || beside(index).is_some() => {
                self.declare(port.width, own)
            }
            "inputs" if let Some(end) = self.feeds.get(&(router, index)) => {
                format!("{end}_out_{member}")
            }
            "inputs" if let Some(source) = Grid::opposite(index).and_then(beside) => {
                output(source, index, &member)
            }
            _ if port.direction == PortDirection::Input => constant(0),
            _ => {
                self.unused.push(own.clone());
                self.declare(port.width, own)
            }
        }
    }
}
