//! Finds a socket's signals among a kernel's ports, and says what is amiss.

use std::collections::BTreeSet;

use rankwire_hdl::verilog::check_identifier;

use super::Direction::{self, Input, Output};
use super::{Need, PortInfo, Signal, Socket, Stream, signals};
use crate::kernel::Fault;
use crate::plan::{Engine, Kernel};
use crate::prose::{counted, nearest, quoted};

impl Socket {
    /// Finds each signal among a kernel's `ports`, and names all that is amiss.
    pub(in crate::kernel) fn bind(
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

pub(crate) fn shape(direction: Direction, width: usize) -> String {
    let direction = match direction {
        Input => "input",
        Output => "output",
        Direction::Inout => "inout",
    };
    format!("an {direction} of {}", counted(width, "bit"))
}
