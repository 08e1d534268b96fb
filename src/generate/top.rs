//! A system's modules, and the top level that joins them.

use std::collections::BTreeMap;

use askama::Template;
use rankwire_hdl::board::Controller;
use rankwire_hdl::engine::{Shell, ShellConfig};
use rankwire_hdl::memory::Storage;
use rankwire_hdl::prelude::Block;
use rankwire_hdl::tile::{AdderConfig, AdderTile, ProcessorConfig, ProcessorTile};
use rankwire_hdl::timer::{SkippingTimer, Timer};
use rankwire_hdl::verilog::{self, DEFAULT_PREFIX, Module};
use rankwire_protocol::Rank;

use super::instance::{Declaration, Instance, declaration, parts, path_parts, vector, wire};
use super::links::Links;
use super::network::{self, Network, link};
use super::tile::{Fittings, OuterPort, TileModule};
use super::{Error, Structure, Verilog, board, engine, taps};
use crate::Plan;
use crate::board::Pinout;
use crate::kernel::Kernels;
use crate::kernel::socket::Direction;
use crate::plan::{Engine, Tile};

/// The ports that the template gives every top level.
const OWN_PORTS: [(Direction, usize, &str); 5] = [
    (Direction::Input, 1, "clk"),
    (Direction::Input, 1, "rst"),
    (Direction::Output, 1, "at_rest"),
    (Direction::Output, 1, "network_at_rest"),
    (Direction::Output, 64, "cycles"),
];

/// What the Verilog is for.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    /// RAM is the simulator's, and tiles have taps. No program, size of RAM or name may show in the text.
    Simulation,
    /// RAM is block RAM.
    Synthesis {
        /// The name of the image that each processor's starts with.
        images: &'a BTreeMap<Rank, String>,
        /// With one, RAM can be loaded, and the top module is the board's.
        board: Option<&'a Pinout>,
    },
}

impl<'a> Form<'a> {
    fn board(self) -> Option<&'a Pinout> {
        match self {
            Self::Synthesis { board, .. } => board,
            Self::Simulation => None,
        }
    }

    fn is_tapped(self) -> bool {
        matches!(self, Self::Simulation)
    }
}

#[derive(Template)]
#[template(path = "top.v", escape = "none")]
struct Top<'a> {
    name: &'a str,
    purpose: String,
    preloaded: bool,
    /// Those of the whole system.
    ranks: usize,
    timer: Instance,
    tiles: Vec<WiredTile>,
    network: Network,
}

impl Top<'_> {
    /// The timer comes first, then the tiles in order, and then the routers.
    fn structure(self, plan: &Plan) -> Structure {
        let own = OWN_PORTS.map(|(direction, width, name)| declaration(direction, width, name));
        let (mut ports, mut instances) = (Vec::from(own), vec![(self.timer, None)]);
        ports.extend((!self.preloaded).then(|| declaration(Direction::Input, 64, "skipped")));
        for tile in self.tiles {
            ports.extend(tile.ports);
            let (router, _) = plan.network().routing().home(tile.rank.get() as usize);
            instances.push((tile.instance, Some(router)));
        }
        ports.extend(self.network.ports.into_iter().flat_map(|(_, ports)| ports));
        let others = self.network.instances.into_iter();
        instances.extend(others.map(|(instance, router)| (instance, Some(router))));
        Structure {
            ports,
            instances,
            delays: self.network.delays,
        }
    }
}

struct WiredTile {
    rank: Rank,
    purpose: String,
    /// What it adds to the top level's ports.
    ports: Vec<Declaration>,
    /// Its links.
    wires: Vec<String>,
    instance: Instance,
}

pub(super) fn verilog(
    plan: &Plan,
    kernels: &Kernels,
    name: &str,
    form: Form,
) -> Result<Verilog, Error> {
    let preloaded = matches!(form, Form::Synthesis { .. });
    let timer: Box<dyn Block> = match preloaded {
        true => Box::new(Timer::default()),
        false => Box::new(SkippingTimer::default()),
    };
    let mut blocks = vec![timer];
    blocks.extend(network::blocks(plan)?);
    let routers = 1..blocks.len();
    let links = Links::new(plan, !preloaded, &mut blocks);
    let mut distinct: Vec<Hardware> = Vec::new();
    let mut module_of = Vec::new();
    for (_, tile) in plan.ranks() {
        let hardware = Hardware::of(tile, form);
        let known = distinct.iter().position(|other| *other == hardware);
        module_of.push(blocks.len() - distinct.len() + known.unwrap_or(distinct.len()));
        if known.is_none() {
            blocks.push(hardware.block(form));
            distinct.push(hardware);
        }
    }
    if let Some(pinout) = form.board() {
        blocks.push(Box::new(Controller::new(&board::controller(plan, pinout))));
    }
    let design = verilog::emit_all(DEFAULT_PREFIX, blocks.iter().map(Box::as_ref))?;
    let modules: Vec<_> = design.tops().collect();

    let (mut tiles, mut own) = (Vec::new(), OwnTiles::default());
    for ((rank, tile), module) in plan.ranks().zip(module_of) {
        let (mut wired, ports) = match tile {
            Tile::Engine(engine) => own.wired(modules[module], rank, engine, kernels, form)?,
            _ => {
                let ports = modules[module].ports().iter().map(OuterPort::from);
                (wired(modules[module], rank, tile, form), ports.collect())
            }
        };
        if form.is_tapped() {
            wired.instance.module = taps::wrap(&wired.instance.module, ports, &mut own.fittings)?;
        }
        tiles.push(wired);
    }
    let mut network = Network::default();
    links.wire(plan, &modules, &mut network, &mut own.fittings);
    network.add_routers(plan, &modules[routers]);
    let top = Top {
        name,
        purpose: plan.outline(),
        preloaded,
        ranks: plan.world().len(),
        timer: Instance::new(modules[0], "timer", |port| port.name.clone()),
        tiles,
        network,
    };
    let mut verilog = Verilog::of(&design);
    // An adder has brought the tap already.
    for (name, _) in &verilog.files {
        own.fittings.remove(name);
    }
    verilog.files.extend(own.fittings);
    verilog.files.extend(own.files);
    verilog.files.push((format!("{name}.v"), top.to_string()));
    verilog.top = name.to_owned();
    verilog.structure = top.structure(plan);
    if let Some((pinout, controller)) = form.board().zip(modules.last()) {
        let ports = verilog.structure.ports.clone();
        board::wrap(&mut verilog, &ports, controller, plan, pinout);
    }
    Ok(verilog)
}

/// All that decides a tile's module. The rest comes in by ports and the image.
#[derive(PartialEq)]
enum Hardware {
    Processor(ProcessorConfig),
    Adder(AdderConfig),
    /// All of a user's engine that is written in rust-hdl.
    Shell(ShellConfig),
}

impl Hardware {
    fn of(tile: &Tile, form: Form) -> Self {
        match tile {
            Tile::Processor(processor) => Self::Processor(ProcessorConfig {
                storage: match form {
                    Form::Simulation => Storage::Host,
                    Form::Synthesis { .. } => Storage::Block {
                        bytes: processor.memory.bytes() as usize,
                        image: String::new(),
                        loadable: form.board().is_some(),
                    },
                },
                dma: processor.dma,
                mpe: processor.mpe,
                rma: processor.rma,
                instruments: processor.instruments,
            }),
            Tile::Engine(engine) => Self::Shell(ShellConfig {
                inputs: engine.inputs.len(),
                outputs: engine.outputs.len(),
                store: engine.store.map(|store| store.bytes() as usize),
                mpe: engine.mpe,
            }),
            Tile::VectorAdder(adder) => Self::Adder(AdderConfig {
                outputs: adder.outputs.len(),
                store: adder.store.map(|store| store.bytes() as usize),
                mpe: adder.mpe,
            }),
        }
    }

    fn block(&self, form: Form) -> Box<dyn Block> {
        match self {
            Self::Processor(config) => Box::new(ProcessorTile::new(config)),
            Self::Shell(config) => Box::new(Shell::steered(config)),
            Self::Adder(config) if form.is_tapped() => Box::new(AdderTile::tapped(config)),
            Self::Adder(config) => Box::new(AdderTile::new(config)),
        }
    }
}

/// Connects what the system supplies. Any other port of the tile becomes one of the top level.
fn wired(module: &Module, rank: Rank, tile: &Tile, form: Form) -> WiredTile {
    let (mut ports, mut wires) = (Vec::new(), Vec::new());
    let mut instance = Instance::new(module, format!("rank{rank}"), |port| {
        let constant = |value: u32| format!("{}'d{value}", port.width);
        let (field, index, member) = parts(port);
        match (field, tile, form) {
            ("clock", ..) => port.name.clone(),
            ("cycles", ..) => field.into(),
            ("rank", ..) => constant(rank.get()),
            ("ranks", ..) => "RANKS".into(),
            ("memory_size", Tile::Processor(processor), Form::Synthesis { .. }) => {
                constant(processor.memory.bytes())
            }
            ("input_peers", Tile::VectorAdder(adder), _) => constant(adder.inputs[index].get()),
            ("output_peers", Tile::VectorAdder(adder), _) => constant(adder.outputs[index].get()),
            ("link_in" | "link_out", ..) => {
                let name = link(field == "link_in", rank, &member);
                wires.push(wire(port, &name));
                name
            }
            _ => {
                // A tile has one of these or none, and so keeps it in a `Vec`.
                let own = match field {
                    "handle" | "load" => port.name.replacen("_0", "", 1),
                    _ => port.name.clone(),
                };
                let name = format!("rank{rank}_{own}");
                ports.push(OuterPort::from(port).declared(&name));
                name
            }
        }
    });
    if let Form::Synthesis { images, .. } = form {
        let image = |name| ("IMAGE".into(), format!("{{IMAGES, \"{name}\"}}"));
        instance.parameters.extend(images.get(&rank).map(image));
    }
    WiredTile {
        rank,
        purpose: format!("Rank {rank}: a {}.", tile.kind().name().replace('-', " ")),
        ports,
        wires,
        instance,
    }
}

/// The distinct tiles of users' engines.
#[derive(Default)]
struct OwnTiles {
    /// Each one's name, by its text under the name that it wishes for.
    names: BTreeMap<String, String>,
    files: Vec<(String, String)>,
    fittings: Fittings,
}

impl OwnTiles {
    /// Names `tile` as an equal one is named, or else keeps it.
    fn share(&mut self, tile: &mut TileModule) {
        let text = tile.to_string();
        if let Some(name) = self.names.get(&text) {
            return tile.name.clone_from(name);
        }
        let wish = tile.name.clone();
        for suffix in 2.. {
            if !self
                .names
                .values()
                .any(|name| name.eq_ignore_ascii_case(&tile.name))
            {
                break;
            }
            tile.name = format!("{wish}_{suffix}");
        }
        self.names.insert(text, tile.name.clone());
        self.files
            .push((format!("{}.v", tile.name), tile.to_string()));
    }

    fn wired(
        &mut self,
        shell: &Module,
        rank: Rank,
        engine: &Engine,
        kernels: &Kernels,
        form: Form,
    ) -> Result<(WiredTile, Vec<OuterPort>), Error> {
        let socket = kernels.socket(rank).expect("the kernels are this plan's");
        let module = kernels.module(rank);
        let mut tile = engine::tile(
            engine,
            socket,
            module,
            shell,
            form.is_tapped(),
            &mut self.fittings,
        )?;
        self.share(&mut tile);

        let (mut ports, mut wires, mut connections) = (Vec::new(), Vec::new(), Vec::new());
        for port in &tile.ports {
            let number =
                |rank: Option<Rank>| format!("{}'d{}", port.width, rank.unwrap_or_default());
            let value = match path_parts(&port.signal) {
                ("clock" | "cycles", ..) => port.name.clone(),
                ("rank", ..) => number(Some(rank)),
                ("ranks", ..) => "RANKS".into(),
                ("input_peers", index, _) => {
                    number(engine.inputs[index].and_then(|from| from.source))
                }
                ("output_peers", index, _) => number(engine.outputs[index].destination),
                (field @ ("link_in" | "link_out"), _, member) => {
                    let name = link(field == "link_in", rank, &member);
                    wires.push(vector(port.width, &name));
                    name
                }
                _ => {
                    let name = format!("rank{rank}_{}", port.name);
                    ports.push(port.declared(&name));
                    name
                }
            };
            connections.push((port.name.clone(), value));
        }
        let wired = WiredTile {
            rank,
            purpose: match module {
                Some(module) => format!("Rank {rank}: the kernel {}.", module.name),
                None => format!("Rank {rank}: external."),
            },
            ports,
            wires,
            instance: Instance {
                module: tile.name,
                name: format!("rank{rank}"),
                parameters: Vec::new(),
                connections,
            },
        };
        Ok((wired, tile.ports))
    }
}
