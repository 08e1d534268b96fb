//! The links between devices in a top level: one device's ends, or in a simulation both ends of
//! each, with their cables.

use std::ops::Range;

use rankwire_hdl::bridge;
use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog::Module;

use super::instance::{Instance, parts, path_parts};
use super::link_end::{self, BEAT};
use super::network::{self, Network};
use super::tile::{Fittings, TileModule};
use crate::Plan;
use crate::plan::network::{Cable, End, Link};

/// The distinct cables of a top level, each with the places of its end's blocks.
pub(super) struct Links {
    ends: Vec<(Cable, Range<usize>)>,
    /// The place of the cable's own block.
    cable: Option<usize>,
}

impl Links {
    /// Adds the blocks that they need.
    pub(super) fn new(plan: &Plan, simulated: bool, blocks: &mut Vec<Box<dyn Block>>) -> Self {
        let inner = plan.network().links.iter().filter(|_| simulated);
        let mut ends = Vec::<(Cable, _)>::new();
        for link in inner.chain(plan.outer_links().map(|(link, _)| link)) {
            if ends.iter().all(|(known, _)| *known != link.cable) {
                let first = blocks.len();
                blocks.extend(link_end::blocks(plan, link.cable, simulated));
                ends.push((link.cable, first..blocks.len()));
            }
        }
        let cable = (simulated && !ends.is_empty()).then_some(blocks.len());
        blocks.extend(cable.map(|_| Box::new(bridge::Cable::default()) as _));
        Self { ends, cable }
    }

    /// `modules` are those of all the blocks.
    pub(super) fn wire(
        &self,
        plan: &Plan,
        modules: &[&Module],
        network: &mut Network,
        fittings: &mut Fittings,
    ) {
        let simulated = self.cable.is_some();
        let module = |(cable, places): &(Cable, Range<usize>)| {
            let module = link_end::module(*cable, simulated, &modules[places.clone()], fittings);
            (*cable, module)
        };
        let ends: Vec<_> = self.ends.iter().map(module).collect();
        let module_of = |link: &Link| {
            let found = ends.iter().find(|(cable, _)| *cable == link.cable);
            &found.expect("each cable has its module").1
        };
        for (number, (link, end)) in plan.outer_links().enumerate() {
            let name = format!("link{number}");
            add_end(network, (&name, module_of(link)), link, end, |_| None);
        }
        let Some(cable) = self.cable else { return };
        for (number, link) in plan.network().links.iter().enumerate() {
            let names = [0, 1].map(|side| format!("link{number}_{side}"));
            for (side, end) in link.ends.into_iter().enumerate() {
                let (own, other) = (&names[side], &names[1 - side]);
                let inner = |port: &str| match port.split_once('_') {
                    Some(("tx" | "rx", _)) => Some(format!("{own}_{port}")),
                    _ if port == "place" => Some(format!("10'd{}", 2 * number + side)),
                    _ => (port == "cycles").then(|| port.into()),
                };
                add_end(network, (own, module_of(link)), link, end, inner);
                add_cable(network, modules[cable], [own, other], link, end);
            }
        }
    }
}

/// A port that is not the network's, and that `inner` does not connect, becomes the top level's.
fn add_end(
    network: &mut Network,
    (name, module): (&str, &TileModule),
    link: &Link,
    end: End,
    inner: impl Fn(&str) -> Option<String>,
) {
    network.attach(name, end);
    let (mut outer, mut connections) = (Vec::new(), Vec::new());
    for port in &module.ports {
        let value = match path_parts(&port.signal) {
            ("clock", ..) => port.name.clone(),
            ("at_rest", ..) => network.rest(name),
            ("link_in", _, member) => network::output(end.router, end.output, &member),
            ("link_out", _, member) => network.declare(port.width, format!("{name}_out_{member}")),
            _ => inner(&port.name).unwrap_or_else(|| {
                let own = format!("{name}_{}", port.name);
                outer.push(port.declared(&own));
                own
            }),
        };
        connections.push((port.name.clone(), value));
    }
    // A simulation's text has no name of the user's, so that changing one rebuilds nothing.
    let about = match inner("place") {
        Some(_) => "One end of a link between devices.".into(),
        None => format!("The link {}: {}.", link.name, link.cable),
    };
    network.ports.push((about, outer));
    let instance = Instance {
        module: module.name.clone(),
        name: name.into(),
        parameters: Vec::new(),
        connections,
    };
    network.instances.push((instance, end.router));
}

/// From the end called `from`, beside which it stands, to the other.
fn add_cable(network: &mut Network, module: &Module, [from, to]: [&str; 2], link: &Link, end: End) {
    let (name, latency) = (format!("{from}_cable"), link.cable.latency);
    let instance = Instance::new(module, &name, |port| match parts(port) {
        ("near", _, member) => network.declare(port.width, format!("{from}_tx_{member}")),
        ("far", _, member) => network.declare(port.width, format!("{to}_rx_{member}")),
        ("latency", ..) => format!("{}'d{latency}", port.width),
        ("at_rest", ..) => network.rest(&name),
        _ => port.name.clone(),
    });
    network.instances.push((instance, end.router));
    let delay = |(member, _)| {
        (
            format!("{to}_rx_{member}"),
            format!("{from}_tx_{member}"),
            latency,
        )
    };
    network.delays.extend(BEAT.map(delay));
}
