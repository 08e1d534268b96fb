//! The routers of a top level, and the wires between them.

use std::fmt::Display;

use rankwire_hdl::network::{Crossbar, Grid, GridRouter, LOCAL};
use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog::{Module, Port, PortDirection};

use super::Error;
use super::instance::{Instance, parts, wire};
use crate::Plan;

/// A network's part of the top level.
#[derive(Default)]
pub(super) struct Network {
    pub(super) wires: Vec<String>,
    pub(super) routers: Vec<Instance>,
    /// For each router of a grid, the wire that says whether it is at rest.
    pub(super) rests: Vec<String>,
    /// The outputs that lead nowhere.
    pub(super) unused: Vec<String>,
}

/// The block of which all the plan's routers are instances.
pub(super) fn router(plan: &Plan) -> Result<Box<dyn Block>, Error> {
    Ok(match plan.grid() {
        None => Box::new(Crossbar::new(plan.ranks().len())),
        Some(grid) if grid.is_deadlock_free() => Box::new(GridRouter::new(grid)),
        Some(_) => return Err(Error::CouldDeadlock),
    })
}

/// Names one signal of the link towards a rank, or away from it.
pub(super) fn link(towards: bool, rank: impl Display, member: &str) -> String {
    let direction = if towards { "to" } else { "from" };
    format!("{direction}_rank{rank}_{member}")
}

impl Network {
    /// `module` is that of [`router`].
    pub(super) fn new(plan: &Plan, module: &Module) -> Self {
        let mut network = Self::default();
        let Some(grid) = plan.grid() else {
            let crossbar = Instance::new(module, "network", |port| match parts(port) {
                ("inputs", rank, member) => link(false, rank, &member),
                ("outputs", rank, member) => link(true, rank, &member),
                ("clock", ..) => port.name.clone(),
                _ => "network_at_rest".into(),
            });
            network.routers.push(crossbar);
            return network;
        };
        for place in 0..grid.places() {
            let has_rank = place < plan.ranks().len();
            let router = Instance::new(module, format!("router{place}"), |port| {
                network.connect(grid, place, has_rank, port)
            });
            network.routers.push(router);
        }
        network
    }

    fn declare(&mut self, port: &Port, name: String) -> String {
        self.wires.push(wire(port, &name));
        name
    }

    /// A wire between routers has the name of the output that it starts at.
    fn connect(&mut self, grid: Grid, place: usize, has_rank: bool, port: &Port) -> String {
        let constant = |value: usize| format!("{}'d{value}", port.width);
        let own = format!("router{place}_{}", port.name);
        let (field, index, member) = parts(port);
        match field {
            "clock" => port.name.clone(),
            "ranks" => "RANKS".into(),
            "at_rest" => {
                self.rests.push(own.clone());
                self.declare(port, own)
            }
            "spans" => {
                let span = grid.span(place, index);
                constant(match &*member {
                    "lowest" => span.lowest,
                    "first" => span.first,
                    "last" => span.last,
                    _ => span.highest,
                })
            }
            _ if index == LOCAL && has_rank => link(field == "outputs", place, &member),
            "outputs" if grid.neighbour(place, index).is_some() => self.declare(port, own),
            "inputs" if let Some(source) = grid.source(place, index) => {
                format!("router{source}_outputs_{index}_{member}")
            }
            _ if port.direction == PortDirection::Input => constant(0),
            _ => {
                self.unused.push(own.clone());
                self.declare(port, own)
            }
        }
    }
}
