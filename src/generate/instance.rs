//! The pieces of structural Verilog: an instance, and the declarations of what it is wired to.

use std::fmt;

use askama::Template;
use rankwire_hdl::verilog::{DEFAULT_PREFIX, Module, Port, PortDirection};

use crate::kernel::socket::Direction;

/// An instance of a module, with every port connected.
#[derive(Clone, Debug, PartialEq, Eq, Template)]
#[template(path = "instance.v", escape = "none")]
pub(super) struct Instance {
    pub(super) module: String,
    pub(super) name: String,
    /// Each parameter that is set, with its expression.
    pub(super) parameters: Vec<(String, String)>,
    /// Each port, with its expression.
    pub(super) connections: Vec<(String, String)>,
}

impl Instance {
    /// Of one of rankwire's modules that is literal Verilog, named without the prefix.
    pub(super) fn of<P: Into<String>>(
        module: &str,
        name: &str,
        connections: impl IntoIterator<Item = (P, String)>,
    ) -> Self {
        let connections = connections.into_iter();
        Self {
            module: format!("{DEFAULT_PREFIX}{module}"),
            name: name.into(),
            parameters: Vec::new(),
            connections: connections.map(|(port, to)| (port.into(), to)).collect(),
        }
    }

    /// `connect` gives the expression for each port.
    pub(super) fn new(
        module: &Module,
        name: impl Into<String>,
        mut connect: impl FnMut(&Port) -> String,
    ) -> Self {
        let ports = module.ports().iter();
        Self {
            module: module.name().into(),
            name: name.into(),
            parameters: Vec::new(),
            connections: ports
                .map(|port| (port.name.clone(), connect(port)))
                .collect(),
        }
    }
}

pub(super) fn direction(port: &Port) -> &'static str {
    match port.direction {
        PortDirection::Input => "input",
        PortDirection::Output => "output",
    }
}

/// Declares a wire as wide as `port`.
pub(super) fn wire(port: &Port, name: &str) -> String {
    vector(port.width, name)
}

/// A port, which displays as its declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Declaration {
    pub(super) direction: Direction,
    pub(super) width: usize,
    pub(super) name: String,
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let direction = match self.direction {
            Direction::Input => "input",
            Direction::Output => "output",
            Direction::Inout => "inout",
        };
        write!(f, "{direction:6} {}", vector(self.width, &self.name))
    }
}

/// Declares a port.
pub(super) fn declaration(direction: Direction, width: usize, name: &str) -> Declaration {
    let name = name.into();
    Declaration {
        direction,
        width,
        name,
    }
}

/// Declares a wire.
pub(super) fn vector(width: usize, name: &str) -> String {
    let range = match width {
        1 => String::new(),
        width => format!("[{}:0]", width - 1),
    };
    format!("wire {range:6} {name}")
}

/// The field of the block that holds `port`, its index if that is a `Vec`, and the rest of the
/// path in Verilog's spelling: `inputs[2].reply.tdata` gives `inputs`, 2 and `reply_tdata`.
pub(super) fn parts(port: &Port) -> (&str, usize, String) {
    path_parts(&port.signal)
}

/// [`parts`], of a port's path alone.
pub(super) fn path_parts(path: &str) -> (&str, usize, String) {
    let (head, rest) = path.split_once('.').unwrap_or((path, ""));
    let (field, index) = head.split_once('[').unwrap_or((head, ""));
    let index = index.trim_end_matches(']').parse().unwrap_or(0);
    (field, index, rest.replace('.', "_"))
}
