//! The tile of a user's engine: a steered shell, and the kernel on the wires of its [`Socket`].
//!
//! ```text
//! shell -- sieve -- crossing -- socket -- kernel, or the tile's ports
//!       ----------- crossing -- socket -- framer
//! ```
//!
//! Peers come in by ports, so engines that differ only in them are one module.

use std::collections::BTreeMap;

use askama::Template;
use rankwire_hdl::engine::{Alarm, Framer, Sieve};
use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog::{self, DEFAULT_PREFIX, Module, Port, PortDirection};

use super::Error;
use super::instance::{Instance, declaration, parts, vector};
use crate::kernel::socket::{Direction, Signal, Socket, Stream};
use crate::plan::{self, Engine, Pattern, Reset};

const CROSSINGS: [(&str, &str); 2] = [
    (
        "rankwire_crossing.v",
        include_str!("../../templates/crossing.v"),
    ),
    (
        "rankwire_reset_crossing.v",
        include_str!("../../templates/reset_crossing.v"),
    ),
];

/// The files of the small modules that tiles use, by name.
pub(super) type Fittings = BTreeMap<String, String>;

/// One of a tile's ports.
pub(super) struct TilePort {
    pub(super) name: String,
    direction: Direction,
    pub(super) width: usize,
    /// The path of the shell's port that it continues, or of the peer that it gives.
    pub(super) signal: String,
}

impl TilePort {
    pub(super) fn declared(&self, name: &str) -> String {
        declaration(self.direction, self.width, name)
    }
}

/// A tile's module.
#[derive(Template, Default)]
#[template(path = "tile.v", escape = "none")]
pub(super) struct EngineTile {
    pub(super) name: String,
    purpose: String,
    pub(super) ports: Vec<TilePort>,
    wires: Vec<String>,
    assignments: Vec<(String, String)>,
    instances: Vec<Instance>,
    unused: Vec<String>,
}

/// `module` is the kernel's, unless the rank is external.
pub(super) fn tile(
    engine: &Engine,
    socket: &Socket,
    module: Option<&plan::Module>,
    shell: &Module,
    fittings: &mut Fittings,
) -> Result<EngineTile, Error> {
    let mut builder = Builder {
        engine,
        socket,
        crosses: engine
            .kernel
            .as_ref()
            .is_some_and(|kernel| kernel.clock.is_some()),
        fittings,
        resting: Vec::new(),
        tile: EngineTile::default(),
    };
    builder.shell(shell);
    builder.socket();
    builder.fit()?;
    if builder.crosses {
        builder.cross();
    }
    module.inspect(|module| builder.kernel(module));

    // All but the kernel: the simulator's clue that one without `idle` has stopped.
    let quiet = format!("&{{{}}}", builder.resting.join(", "));
    for (name, value) in [("quiet", quiet), ("at_rest", "quiet & idle".into())] {
        builder.port(name, Direction::Output, 1, "");
        builder.assign(name, value);
    }
    let (stem, purpose) = match module {
        Some(module) => (
            &*module.name,
            format!("A rank whose kernel is {}.", module.name),
        ),
        None => ("external", "A rank whose streams are ports.".into()),
    };
    let name = format!("{DEFAULT_PREFIX}tile_{stem}");
    Ok(EngineTile {
        name,
        purpose,
        ..builder.tile
    })
}

struct Builder<'a> {
    engine: &'a Engine,
    socket: &'a Socket,
    /// The kernel has a clock of its own.
    crosses: bool,
    fittings: &'a mut Fittings,
    /// The `at_rest` of each part.
    resting: Vec<String>,
    tile: EngineTile,
}

impl Builder<'_> {
    fn port(&mut self, name: &str, direction: Direction, width: usize, signal: &str) -> String {
        self.tile.ports.push(TilePort {
            name: name.into(),
            direction,
            width,
            signal: signal.into(),
        });
        name.into()
    }

    fn wire(&mut self, name: impl Into<String>, width: usize) -> String {
        let name = name.into();
        self.tile.wires.push(vector(width, &name));
        name
    }

    fn ignored(&mut self, name: impl Into<String>, width: usize) -> String {
        let name = self.wire(name, width);
        self.tile.unused.push(name.clone());
        name
    }

    fn assign(&mut self, name: &str, value: String) {
        self.tile.assignments.push((name.into(), value));
    }

    /// The wire for the `at_rest` of an instance.
    fn rest(&mut self, instance: &str) -> String {
        let name = self.wire(format!("{instance}_at_rest"), 1);
        self.resting.push(name.clone());
        name
    }

    /// The wire on the shell's side of a signal.
    fn near(&self, stream: Stream, member: &str) -> String {
        format!(
            "{}{stream}_{member}",
            if self.crosses { "shell_" } else { "" }
        )
    }

    /// The kernel's `clk` or `rst`, which is active high.
    fn domain(&self, member: &str) -> String {
        format!("{}{member}", if self.crosses { "kernel_" } else { "" })
    }

    fn is_sieved(&self, stream: Stream) -> bool {
        let has = |member| self.socket.has(Some(stream), member);
        matches!(stream, Stream::Input(_)) && !has("tkeep") && !has("tlast")
    }

    fn shell(&mut self, shell: &Module) {
        let instance = Instance::new(shell, "shell", |port| self.shell_connection(port));
        self.tile.instances.push(instance);
    }

    fn shell_connection(&mut self, port: &Port) -> String {
        let (inputs, outputs) = (&self.engine.inputs, &self.engine.outputs);
        let (field, index, member) = parts(port);
        let (input, output) = (Stream::Input(index), Stream::Output(index));
        let constant = |value: u32| format!("{}'d{value}", port.width);
        let direction = match port.direction {
            PortDirection::Input => Direction::Input,
            PortDirection::Output => Direction::Output,
        };
        let mut peer = |key: &str| {
            let (name, signal) = (format!("{key}_{index}"), format!("{key}[{index}]"));
            self.port(&name, Direction::Input, port.width, &signal)
        };
        match (field, &*member) {
            ("input_peers", _) => constant(turn(inputs, index, |&pattern| pattern)),
            ("output_peers", _) => constant(turn(outputs, index, |route| {
                Some((route.destination?, route.tag))
            })),
            ("receives", member) => match (inputs[index], member) {
                (None, _) => self.near(Stream::Receive(index), member),
                (Some(_), "tready") => self.ignored(&port.name, 1),
                (
                    Some(Pattern {
                        source: Some(_), ..
                    }),
                    "source",
                ) => peer("input_peers"),
                (Some(pattern), _) => constant(standing_receive(pattern, member)),
            },
            ("destinations", _) if outputs[index].destination.is_some() => peer("output_peers"),
            ("destinations", _) => self.near(output, "destination"),
            ("to_kernel", "tvalid" | "tready") if self.is_sieved(input) => self.wire(&port.name, 1),
            ("to_kernel", _) => self.near(input, &member),
            ("from_kernel", _) => self.near(output, &member),
            ("statuses", "truncated") => self.near(input, &member),
            ("statuses", _) => {
                // Of other ports, the description says what they wait for.
                let name = match inputs[index] {
                    None => self.port(&port.name, direction, port.width, ""),
                    Some(_) => self.ignored(&port.name, port.width),
                };
                if member == "source" {
                    self.assign(&self.near(input, &member), name.clone());
                }
                name
            }
            ("latest", _) if outputs[index].destination.is_some() => {
                self.ignored(&port.name, port.width)
            }
            ("at_rest", _) => self.rest("shell"),
            _ => self.port(&port.name, direction, port.width, &port.signal),
        }
    }

    /// The signals that a stream has as wires. A fixed destination is a port of the tile instead.
    fn members(&self, stream: Option<Stream>) -> Vec<Signal> {
        let is_wire = |signal: &&Signal| match signal.member {
            "clk" | "rst" | "rank" | "ranks" => false,
            "destination" => !signal.is_overridden(),
            _ => true,
        };
        let signals = self
            .socket
            .signals
            .iter()
            .filter(|signal| signal.stream == stream);
        signals.filter(is_wire).cloned().collect()
    }

    fn socket(&mut self) {
        let streams = self.socket.streams().into_iter().map(Some);
        for stream in std::iter::once(None).chain(streams) {
            for signal in self.members(stream) {
                let (name, width) = (signal.name(), signal.width);
                match (&self.engine.kernel, &signal.port, signal.direction) {
                    (None, Some(_), Direction::Input) => {
                        self.port(&name, Direction::Output, width, "")
                    }
                    (None, Some(_), _) => self.port(&name, Direction::Input, width, ""),
                    (_, None, Direction::Input) => self.ignored(&name, width),
                    _ => self.wire(&name, width),
                };
                if let Some(value) = signal.constant {
                    self.assign(&name, format!("{width}'d{value}"));
                }
            }
        }
    }

    /// Supplies what the kernel's ports leave out.
    fn fit(&mut self) -> Result<(), Error> {
        self.fitting(&Alarm::default(), "alarm", |this, port| match port {
            "clk" | "rst" => this.domain(port),
            "failed" => this.port(port, Direction::Output, 1, ""),
            "at_rest" => this.rest("alarm"),
            _ => port.into(),
        })?;
        for stream in self.socket.streams() {
            match stream {
                Stream::Input(index) if self.is_sieved(stream) => {
                    self.fitting(
                        &Sieve::default(),
                        &format!("{stream}_sieve"),
                        |this, port| match port.strip_prefix("kernel_") {
                            None if port != "tkeep" => format!("to_kernel_{index}_{port}"),
                            member => this.near(stream, member.unwrap_or(port)),
                        },
                    )?;
                }
                Stream::Output(index) if self.engine.outputs[index].length.is_some() => {
                    self.fitting(
                        &Framer::default(),
                        &format!("{stream}_framer"),
                        |this, port| match port {
                            "clk" | "rst" => this.domain(port),
                            _ => format!("{stream}_{port}"),
                        },
                    )?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn fitting(
        &mut self,
        block: &dyn Block,
        name: &str,
        connect: impl Fn(&mut Self, &str) -> String,
    ) -> Result<(), Error> {
        let design = verilog::emit(block)?;
        let modules = design.modules().iter();
        self.fittings
            .extend(modules.map(|module| (module.file_name(), module.text().into())));
        let instance = Instance::new(design.top(), name, |port| connect(self, &port.name));
        self.tile.instances.push(instance);
        Ok(())
    }

    /// Puts a queue in each stream, and brings the reset across.
    fn cross(&mut self) {
        let streams = self.socket.streams();
        let needed = &CROSSINGS[usize::from(streams.is_empty())..];
        self.fittings.extend(
            needed
                .iter()
                .map(|&(name, text)| (name.into(), text.into())),
        );
        let connections = [
            ("clk", "clk".into()),
            ("rst", "rst".into()),
            (
                "kernel_clk",
                self.port("kernel_clk", Direction::Input, 1, ""),
            ),
            ("clear", self.wire("clear", 1)),
            ("kernel_clear", self.wire("kernel_clear", 1)),
            ("kernel_rst", self.wire("kernel_rst", 1)),
            ("at_rest", self.rest("reset_crossing")),
        ];
        if streams.is_empty() {
            self.tile
                .unused
                .extend(["clear".into(), "kernel_clear".into()]);
        }
        self.tile.instances.push(Instance {
            module: "rankwire_reset_crossing".into(),
            name: "reset_crossing".into(),
            parameters: Vec::new(),
            connections: connections.map(|(port, wire)| (port.into(), wire)).into(),
        });
        streams
            .into_iter()
            .for_each(|stream| self.cross_stream(stream));
    }

    fn cross_stream(&mut self, stream: Stream) {
        let mut members = self.members(Some(stream));
        for signal in &members {
            self.wire(self.near(stream, signal.member), signal.width);
        }
        members.retain(|signal| !["tvalid", "tready"].contains(&signal.member));
        let (shell, kernel) = (("", "shell_"), ("kernel_", ""));
        let sides = match stream {
            Stream::Input(_) => [("in", shell), ("out", kernel)],
            _ => [("in", kernel), ("out", shell)],
        };
        let name = format!("{stream}_crossing");
        let mut connections = Vec::new();
        for (side, (domain, wires)) in sides {
            let data: Vec<_> = members
                .iter()
                .map(|signal| format!("{wires}{}", signal.name()))
                .collect();
            let side = |(port, wire)| (format!("{side}_{port}"), wire);
            connections.extend(
                [
                    ("clk", format!("{domain}clk")),
                    ("clear", format!("{domain}clear")),
                    ("tvalid", format!("{wires}{stream}_tvalid")),
                    ("tready", format!("{wires}{stream}_tready")),
                    ("data", format!("{{{}}}", data.join(", "))),
                ]
                .map(side),
            );
        }
        connections.push(("at_rest".into(), self.rest(&name)));
        let width: usize = members.iter().map(|signal| signal.width).sum();
        self.tile.instances.push(Instance {
            module: "rankwire_crossing".into(),
            name,
            parameters: vec![("WIDTH".into(), width.to_string())],
            connections,
        });
    }

    fn kernel(&mut self, module: &plan::Module) {
        let (socket, mut connections) = (self.socket, Vec::new());
        let reset = self.engine.kernel.as_ref().map(|kernel| kernel.reset);
        for signal in &socket.signals {
            let Some(port) = signal.port.clone() else {
                continue;
            };
            let wire = match signal.member {
                "rst" if reset == Some(Reset::ActiveLow) => format!("!{}", self.domain("rst")),
                "clk" | "rst" => self.domain(signal.member),
                _ if signal.is_overridden() => {
                    self.ignored(format!("ignored_{}", signal.name()), signal.width)
                }
                _ => signal.name(),
            };
            connections.push((port, wire));
        }
        for (port, value) in &socket.tied {
            connections.push((port.name.clone(), format!("{}'d{value}", port.width)));
        }
        for port in &socket.passed {
            let wire = self.port(&format!("io_{}", port.name), port.direction, port.width, "");
            connections.push((port.name.clone(), wire));
        }
        self.tile.instances.push(Instance {
            module: module.name.clone(),
            name: "kernel".into(),
            parameters: module.parameters.clone().into_iter().collect(),
            connections,
        });
    }
}

/// Ports take turns if their messages cannot be told apart: each gets the number of the first such.
fn turn<T, K: PartialEq>(ports: &[T], index: usize, key: impl Fn(&T) -> Option<K>) -> u32 {
    let own = key(&ports[index]);
    let first = ports
        .iter()
        .position(|port| own.is_some() && key(port) == own);
    first.unwrap_or(index) as u32
}

/// One member of the receive that an input with a fixed pattern always offers.
fn standing_receive(pattern: Pattern, member: &str) -> u32 {
    match member {
        "tvalid" => 1,
        "tag" => pattern.tag.unwrap_or_default().get(),
        "any_source" => pattern.source.is_none().into(),
        "any_tag" => pattern.tag.is_none().into(),
        "capacity" => rankwire_protocol::MAX_MESSAGE_BYTES,
        _ => 0,
    }
}
