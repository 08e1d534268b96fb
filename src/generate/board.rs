//! The module `NAME_board`: a system behind a UART and LEDs, the same for every FPGA.

use std::collections::BTreeMap;

use askama::Template;
use rankwire_hdl::board::ControllerConfig;
use rankwire_hdl::verilog::{Module, Port};
use rankwire_protocol::Rank;
use rankwire_sim::cosim::GRACE;

use super::Verilog;
use super::instance::{Declaration, Instance, declaration, parts, vector, wire};
use crate::Plan;
use crate::board::Pinout;
use crate::kernel::socket::Direction;

#[derive(Template)]
#[template(path = "board.v", escape = "none")]
struct BoardModule<'a> {
    name: &'a str,
    bit_cycles: usize,
    /// The engines' and links' ports that pass through.
    extras: Vec<Declaration>,
    wires: Vec<String>,
    /// Reports find the tiles by this instance's name, `system`.
    system: Instance,
    controller: Instance,
    unused: Vec<String>,
}

/// The name of the board's module for the system `name`.
pub(crate) fn module_name(name: &str) -> String {
    format!("{name}_board")
}

pub(super) fn controller(plan: &Plan, pinout: &Pinout) -> ControllerConfig {
    ControllerConfig {
        ranks: plan.ranks().map(|(rank, _)| rank).collect(),
        links: plan.outer_links().count(),
        processors: plan.processor_ranks().map(|(rank, _)| rank).collect(),
        grace: (plan.own_engines().next()).map_or(0, |_| GRACE.0 as usize),
        bit_cycles: pinout.bit_cycles,
        fingerprint: plan.fingerprint(),
    }
}

/// Puts the board's module around the top module of `verilog`, which has these `ports`.
pub(super) fn wrap(
    verilog: &mut Verilog,
    ports: &[Declaration],
    controller: &Module,
    plan: &Plan,
    pinout: &Pinout,
) {
    let name = module_name(&verilog.top);
    let extras = pinout.extras.iter().map(|(port, _)| port);
    let extras: Vec<_> =
        (extras.map(|port| declaration(port.direction, port.width, &port.name))).collect();
    let is_inner =
        |port: &&Declaration| !["clk", "rst"].contains(&&*port.name) && !extras.contains(port);
    let mut wiring = Wiring {
        processors: plan.processor_ranks().map(|(rank, _)| rank).collect(),
        ranks: plan.ranks().map(|(rank, _)| rank).collect(),
        is_predictable: plan.own_engines().next().is_none() && plan.device().is_none(),
        spare: ports
            .iter()
            .filter(is_inner)
            .map(|port| (&*port.name, port))
            .collect(),
        wires: Vec::new(),
        unused: Vec::new(),
    };
    let controller = Instance::new(controller, "controller", |port| wiring.of_controller(port));
    let connections = ports
        .iter()
        .map(|port| (port.name.clone(), wiring.of_system(port)));
    let system = Instance {
        module: verilog.top.clone(),
        name: "system".into(),
        parameters: vec![("IMAGES".into(), "IMAGES".into())],
        connections: connections.collect(),
    };
    let module = BoardModule {
        name: &name,
        bit_cycles: pinout.bit_cycles,
        extras,
        wires: wiring.wires,
        system,
        controller,
        unused: wiring.unused,
    };
    (verilog.files).push((format!("{name}.v"), module.to_string()));
    verilog.top = name;
}

/// The wires between the controller and the system.
struct Wiring<'a> {
    processors: Vec<Rank>,
    ranks: Vec<Rank>,
    /// It has no kernel of the user's and no link to another device, which could act again after a rest.
    is_predictable: bool,
    /// The system's ports that nothing is yet connected to.
    spare: BTreeMap<&'a str, &'a Declaration>,
    wires: Vec<String>,
    unused: Vec<String>,
}

impl Wiring<'_> {
    fn of_controller(&mut self, port: &Port) -> String {
        let (field, index, member) = parts(port);
        let wanted = match field {
            "quiet" if self.is_predictable => "network_at_rest".into(),
            "quiet" => return "1'b0".into(),
            "ranks" => format!("rank{}_{member}", self.ranks[index]),
            "dead" => format!("link{index}_dead"),
            "consoles" => format!("rank{}_console_{member}", self.processors[index]),
            "load_write" => format!("rank{}_load_write", self.processors[index]),
            "halted" | "load_address" | "load_data" => {
                self.wires.push(wire(port, field));
                if self.processors.is_empty() && field != "halted" {
                    self.unused.push(field.into());
                }
                return field.into();
            }
            _ => return port.name.clone(),
        };
        if self.spare.remove(&*wanted).is_none() {
            // No kind of rank has every sign of an ending.
            return format!("{}'d{}", port.width, u8::from(member == "exited"));
        }
        self.wires.push(wire(port, &wanted));
        wanted
    }

    /// Follows all calls of [`Self::of_controller`].
    fn of_system(&mut self, port: &Declaration) -> String {
        let name = &*port.name;
        match name.split_once('_') {
            None if name == "rst" => "rst || halted".into(),
            _ if !self.spare.contains_key(name) => name.into(),
            Some((_, shared @ ("load_address" | "load_data"))) => shared.into(),
            _ if port.direction == Direction::Input => format!("{}'d0", port.width),
            _ => {
                self.wires.push(vector(port.width, name));
                self.unused.push(name.into());
                name.into()
            }
        }
    }
}
