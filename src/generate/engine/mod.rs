//! The tile of a user's engine: a steered shell, and the kernel on the wires of its [`Socket`].
//!
//! ```text
//! shell -- sieve -- crossing -- tap -- socket -- kernel, or the tile's ports
//!       ----------- crossing -- tap -- socket -- framer
//! ```
//!
//! Peers come in by ports, so engines that differ only in them are one module.

mod crossing;
mod shell;
mod taps;

use rankwire_hdl::engine::{Alarm, Framer, Sieve};
use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog::{DEFAULT_PREFIX, Module};

use super::Error;
use super::instance::Instance;
use super::tile::{Fittings, OuterPort, TileModule, fit};
use crate::kernel::socket::{Direction, Signal, Socket, Stream};
use crate::plan::{self, Engine, Reset};

/// `module` is the kernel's, unless the rank is external. A simulator's tile is `tapped`.
pub(super) fn tile(
    engine: &Engine,
    socket: &Socket,
    module: Option<&plan::Module>,
    shell: &Module,
    tapped: bool,
    fittings: &mut Fittings,
) -> Result<TileModule, Error> {
    let mut builder = Builder {
        engine,
        socket,
        crosses: engine
            .kernel
            .as_ref()
            .is_some_and(|kernel| kernel.clock.is_some()),
        tapped,
        fittings,
        resting: Vec::new(),
        tile: TileModule::default(),
    };
    builder.shell(shell);
    builder.socket();
    builder.fit()?;
    if builder.crosses {
        builder.cross();
    }
    if tapped {
        builder.tap()?;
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
    Ok(TileModule {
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
    tapped: bool,
    fittings: &'a mut Fittings,
    /// The `at_rest` of each part.
    resting: Vec<String>,
    tile: TileModule,
}

impl Builder<'_> {
    fn port(&mut self, name: &str, direction: Direction, width: usize, signal: &str) -> String {
        self.tile.ports.push(OuterPort {
            name: name.into(),
            direction,
            width,
            signal: signal.into(),
        });
        name.into()
    }

    fn wire(&mut self, name: impl Into<String>, width: usize) -> String {
        self.tile.wire(name, width)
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
        match self.crosses {
            true => format!("shell_{stream}_{member}"),
            false => self.far(stream, member),
        }
    }

    /// The wire on the kernel's side of any crossing, and the shell's side of any tap.
    fn far(&self, stream: Stream, member: &str) -> String {
        let is_gated = self.tapped && ["tvalid", "tready"].contains(&member);
        format!("{}{stream}_{member}", if is_gated { "tapped_" } else { "" })
    }

    /// The kernel's `clk` or `rst`, which is active high.
    fn domain(&self, member: &str) -> String {
        format!("{}{member}", if self.crosses { "kernel_" } else { "" })
    }

    fn is_sieved(&self, stream: Stream) -> bool {
        let has = |member| self.socket.has(Some(stream), member);
        matches!(stream, Stream::Input(_)) && !has("tkeep") && !has("tlast")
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
        let design = fit(block, self.fittings)?;
        let instance = Instance::new(design.top(), name, |port| connect(self, &port.name));
        self.tile.instances.push(instance);
        Ok(())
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
