//! What each port of an engine's shell is connected to.

use rankwire_hdl::verilog::{Module, Port};

use super::Builder;
use crate::generate::instance::{Instance, parts};
use crate::generate::tile::OuterPort;
use crate::kernel::socket::{Direction, Stream};
use crate::plan::Pattern;

impl Builder<'_> {
    pub(super) fn shell(&mut self, shell: &Module) {
        let instance = Instance::new(shell, "shell", |port| self.shell_connection(port));
        self.tile.instances.push(instance);
    }

    fn shell_connection(&mut self, port: &Port) -> String {
        let (inputs, outputs) = (&self.engine.inputs, &self.engine.outputs);
        let (field, index, member) = parts(port);
        let (input, output) = (Stream::Input(index), Stream::Output(index));
        let constant = |value: u32| format!("{}'d{value}", port.width);
        let direction = OuterPort::from(port).direction;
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
