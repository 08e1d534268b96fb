//! The one place where a kernel's ports meet the shell. `docs/engines.md` lists the signals.
//!
//! Each [`Signal`] is a wire of that name in the rank's tile, in the kernel's clock domain, whether
//! or not the kernel has a port for it. An external rank has them as ports of the top level.

use std::collections::BTreeSet;
use std::fmt;

use rankwire_hdl::verilog::check_identifier;
pub use rankwire_sim::verilated::{Direction, PortInfo};

use super::Fault;
use crate::plan::{Engine, Kernel, Reset};
use crate::prose::{counted, nearest, quoted};

use Direction::{Input, Output};

/// One of a kernel's AXI4-Streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stream {
    /// The messages for this input.
    Input(usize),
    /// The receives that the kernel issues for this input.
    Receive(usize),
    /// The messages of this output.
    Output(usize),
}

/// The stem of its signals' names: `inputs_0`, `receives_0` or `outputs_0`.
impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(index) => write!(f, "inputs_{index}"),
            Self::Receive(index) => write!(f, "receives_{index}"),
            Self::Output(index) => write!(f, "outputs_{index}"),
        }
    }
}

/// A signal between a kernel and its shell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signal {
    /// The stream that it belongs to, if any.
    pub stream: Option<Stream>,
    /// Its name within that stream: `tdata`, `idle`.
    pub member: &'static str,
    /// Which way it goes, as the kernel sees it.
    pub direction: Direction,
    /// Its bits.
    pub width: usize,
    /// The kernel's port for it, if there is one.
    pub port: Option<String>,
    /// What it carries where the description fixes that, or the kernel does not drive it.
    pub constant: Option<u32>,
    need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Need {
    Required,
    /// If the kernel does not drive it, it has this value.
    Optional(u32),
    /// The description gives its value, whatever the kernel does.
    Fixed(u32),
    /// The tile derives it from the length that the description gives.
    Framed,
    /// The kernel may ignore it.
    Spare,
}

impl Signal {
    /// Whether the description overrides what the kernel drives.
    pub fn is_overridden(&self) -> bool {
        matches!(self.need, Need::Fixed(_) | Need::Framed)
    }

    /// rankwire's name for it: `inputs_0_tdata`, `idle`.
    pub fn name(&self) -> String {
        match self.stream {
            Some(stream) => format!("{stream}_{}", self.member),
            None => self.member.into(),
        }
    }
}

/// How one kernel meets its shell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Socket {
    /// Every signal, stream by stream.
    pub signals: Vec<Signal>,
    /// The kernel's inputs that the description ties to a constant.
    pub tied: Vec<(PortInfo, u64)>,
    /// Its other ports, which pass to the top level.
    pub passed: Vec<PortInfo>,
}

/// Every signal of an engine, not yet bound to ports.
fn signals(engine: &Engine, reset: Reset) -> Vec<Signal> {
    use Need::{Fixed, Framed, Optional, Required, Spare};
    let unknown = rankwire_protocol::words::length::UNKNOWN.put(1);
    let mut signals = Vec::new();
    let mut add = |stream, members: &[(&'static str, Direction, usize, Need)]| {
        signals.extend(
            members
                .iter()
                .map(|&(member, direction, width, need)| Signal {
                    stream,
                    member,
                    direction,
                    width,
                    port: None,
                    constant: None,
                    need,
                }),
        );
    };
    add(None, &[("clk", Input, 1, Required)]);
    add(
        None,
        &[("rst", Input, 1, Required)][..usize::from(reset != Reset::None)],
    );
    #[rustfmt::skip]
    add(None, &[
        ("rank", Input, 10, Spare),
        ("ranks", Input, 11, Spare),
        ("idle", Output, 1, Optional(0)),
        ("error", Output, 1, Optional(0)),
    ]);
    for (index, pattern) in engine.inputs.iter().enumerate() {
        #[rustfmt::skip]
        add(Some(Stream::Input(index)), &[
            ("tvalid", Input, 1, Required),
            ("tready", Output, 1, Required),
            ("tdata", Input, 32, Required),
            ("tkeep", Input, 4, Spare),
            ("tlast", Input, 1, Spare),
            ("length", Input, 32, Spare),
            ("tag", Input, 24, Spare),
            ("source", Input, 10, Spare),
            ("truncated", Input, 1, Spare),
        ]);
        if pattern.is_none() {
            #[rustfmt::skip]
            add(Some(Stream::Receive(index)), &[
                ("tvalid", Output, 1, Required),
                ("tready", Input, 1, Required),
                ("source", Output, 10, Required),
                ("tag", Output, 24, Required),
                ("any_source", Output, 1, Optional(0)),
                ("any_tag", Output, 1, Optional(0)),
                ("capacity", Output, 31, Optional(rankwire_protocol::MAX_MESSAGE_BYTES)),
            ]);
        }
    }
    for (index, route) in engine.outputs.iter().enumerate() {
        let length = route.length.map(|length| length.bytes());
        #[rustfmt::skip]
        add(Some(Stream::Output(index)), &[
            ("tvalid", Output, 1, Required),
            ("tready", Input, 1, Required),
            ("tdata", Output, 32, Required),
            ("tkeep", Output, 4, length.map_or(Optional(0xF), |_| Framed)),
            ("tlast", Output, 1, length.map_or(Required, |_| Framed)),
            ("length", Output, 32, length.map_or(Optional(unknown), Fixed)),
            ("tag", Output, 24, route.tag.map_or(Optional(0), |tag| Fixed(tag.get()))),
            ("destination", Output, 10, route.destination.map_or(Required, |to| Fixed(to.get()))),
        ]);
    }
    signals
}

impl Socket {
    /// That of an external rank, whose port for each signal has the signal's name.
    pub(super) fn external(engine: &Engine) -> Self {
        let mut signals = signals(engine, Reset::None);
        for signal in &mut signals {
            match (signal.need, signal.stream, signal.member) {
                (Need::Fixed(value), ..) => signal.constant = Some(value),
                (Need::Framed, ..) | (_, None, "clk" | "rank" | "ranks") => {}
                _ => signal.port = Some(signal.name()),
            }
        }
        let (tied, passed) = Default::default();
        Self {
            signals,
            tied,
            passed,
        }
    }

    /// Finds each signal among a kernel's `ports`, and names all that is amiss.
    pub(super) fn bind(
        engine: &Engine,
        kernel: &Kernel,
        ports: &[PortInfo],
    ) -> Result<Self, Fault> {
        let mut signals = signals(engine, kernel.reset);
        let mut faults = stray_keys(kernel, &signals);
        let mut free: Vec<_> = ports.iter().collect();
        let mut missing = Vec::new();
        for signal in &mut signals {
            let mapped = kernel.ports.get(&signal.name());
            let stem = signal
                .stream
                .and_then(|stream| kernel.ports.get(&stream.to_string()));
            let stemmed = stem.map(|stem| format!("{stem}_{}", signal.member));
            let wanted = mapped.cloned().or(stemmed).unwrap_or_else(|| signal.name());
            // A port that the description names for another use is not found by its name alone.
            let is_open = |name: &String| {
                mapped.is_some() || kernel.ports.values().all(|taken| taken != name)
            };
            let exact = free.iter().position(|port| port.name == wanted);
            let found = exact.or_else(|| {
                free.iter()
                    .position(|port| port.name.eq_ignore_ascii_case(&wanted))
            });
            let port = found
                .filter(|&at| is_open(&free[at].name))
                .map(|at| free.remove(at));
            match port {
                Some(port) if (port.direction, port.width) != (signal.direction, signal.width) => {
                    faults.push(format!(
                        "{} is {}, but as `{}` it must be {}",
                        quoted(&port.name),
                        shape(port.direction, port.width),
                        signal.name(),
                        shape(signal.direction, signal.width),
                    ));
                }
                // An empty name says that the kernel has no such signal.
                None if mapped.is_some_and(|name| !name.is_empty())
                    || signal.need == Need::Required =>
                {
                    missing.push((signal.clone(), wanted));
                }
                _ => {}
            }
            signal.port = port.map(|port| port.name.clone());
            signal.constant = match signal.need {
                Need::Fixed(value) => Some(value),
                Need::Optional(value) if port.is_none() => Some(value),
                _ => None,
            };
        }
        faults.extend(
            missing
                .iter()
                .map(|(signal, wanted)| absence(signal, wanted, &free)),
        );

        let tied = tie(kernel, &mut free, &mut faults);
        faults.extend(
            free.iter()
                .filter_map(|port| unpassable(&port.name, &signals)),
        );
        faults.extend(
            ports
                .iter()
                .filter(|port| check_identifier(&port.name).is_err())
                .map(|port| format!("{} is no plain identifier: rename it", quoted(&port.name))),
        );
        let mut passed: Vec<_> = free.into_iter().cloned().collect();
        // Verilator's order differs between its versions.
        passed.sort_by(|a, b| a.name.cmp(&b.name));
        match faults.is_empty() {
            true => Ok(Self {
                signals,
                tied,
                passed,
            }),
            false => Err(Fault::Ports(faults)),
        }
    }

    /// The streams, in the order of their signals.
    pub fn streams(&self) -> Vec<Stream> {
        let mut streams: Vec<_> = self
            .signals
            .iter()
            .filter_map(|signal| signal.stream)
            .collect();
        streams.dedup();
        streams
    }

    /// Whether the kernel has a port for this member of a stream, or of none.
    pub fn has(&self, stream: Option<Stream>, member: &str) -> bool {
        let is_it = |signal: &Signal| (signal.stream, signal.member) == (stream, member);
        self.signals
            .iter()
            .any(|signal| is_it(signal) && signal.port.is_some())
    }
}

/// The keys of `ports` that name neither a signal nor a stream.
fn stray_keys(kernel: &Kernel, signals: &[Signal]) -> Vec<String> {
    let stems = signals
        .iter()
        .filter_map(|signal| Some(signal.stream?.to_string()));
    let known: BTreeSet<_> = stems.chain(signals.iter().map(Signal::name)).collect();
    let strays = kernel.ports.keys().filter(|key| !known.contains(*key));
    let fault = |key: &String| {
        let advice = match nearest(key, &known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "its keys are rankwire's names, such as `clk` and `inputs_0`".into(),
        };
        format!("`ports` maps `{key}`, which this rank does not have: {advice}")
    };
    strays.map(fault).collect()
}

fn tie(
    kernel: &Kernel,
    free: &mut Vec<&PortInfo>,
    faults: &mut Vec<String>,
) -> Vec<(PortInfo, u64)> {
    let mut tied = Vec::new();
    for (name, &value) in &kernel.ties {
        let at = free
            .iter()
            .position(|port| port.name == *name && port.direction == Input);
        match at.map(|at| free.remove(at)) {
            Some(port) if (u64::BITS - value.leading_zeros()) as usize <= port.width => {
                tied.push((port.clone(), value));
            }
            Some(port) => {
                let bits = counted(port.width, "bit");
                faults.push(format!(
                    "`tie` gives {value} to `{name}`, which has only {bits}"
                ));
            }
            None => faults.push(format!(
                "`tie` names `{name}`, which is no spare input of the module"
            )),
        }
    }
    tied
}

fn absence(signal: &Signal, wanted: &str, free: &[&PortInfo]) -> String {
    let fitting = free
        .iter()
        .filter(|port| (port.direction, port.width) == (signal.direction, signal.width));
    let name = signal.name();
    let advice = match (
        nearest(wanted, fitting.map(|port| &port.name)),
        signal.member,
    ) {
        (Some(port), _) => format!(
            "if that is {}, give ports.{name} = \"{port}\"",
            quoted(port)
        ),
        (None, "rst") => "name it in `ports`, or give reset = \"none\"".into(),
        (None, "tlast") => "add it, or give that output a `length`".into(),
        (None, _) => "add it, or name it in `ports`".into(),
    };
    let shape = shape(signal.direction, signal.width);
    format!("there is no port {}, {shape}: {advice}", quoted(wanted))
}

/// A port that is named like a stream's, and so was hardly meant for the top level.
fn unpassable(name: &str, signals: &[Signal]) -> Option<String> {
    let (key, rest) = name.split_once('_')?;
    let index = rest.split_once('_')?.0.parse().ok()?;
    let (stream, cure) = match key {
        "inputs" => (Stream::Input(index), "add to `inputs`"),
        "outputs" => (Stream::Output(index), "add to `outputs`"),
        "receives" => (Stream::Receive(index), "make that input \"dynamic\""),
        _ => return None,
    };
    let members = signals
        .iter()
        .filter(|signal| signal.stream == Some(stream));
    let members: Vec<_> = members.map(Signal::name).collect();
    Some(match nearest(name, &members) {
        Some(meant) => format!(
            "{} is no signal of its stream: did you mean `{meant}`?",
            quoted(name)
        ),
        None if members.is_empty() => {
            format!("{} belongs to no stream of this rank: {cure}", quoted(name))
        }
        None => format!("{} is no signal of its stream: rename it", quoted(name)),
    })
}

fn shape(direction: Direction, width: usize) -> String {
    let direction = match direction {
        Input => "input",
        Output => "output",
        Direction::Inout => "inout",
    };
    format!("an {direction} of {}", counted(width, "bit"))
}
