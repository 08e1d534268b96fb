//! The pieces of structural Verilog: an instance, and the declarations of what it is wired to.

use askama::Template;
use rankwire_hdl::verilog::{Module, Port, PortDirection};

/// An instance of a module, with every port connected.
#[derive(Template)]
#[template(path = "instance.v", escape = "none")]
pub(super) struct Instance<'a> {
    module: &'a str,
    name: String,
    /// What its RAM starts with.
    pub(super) image: Option<String>,
    connections: Vec<(&'a str, String)>,
}

impl<'a> Instance<'a> {
    /// `connect` gives the expression for each port.
    pub(super) fn new(
        module: &'a Module,
        name: impl Into<String>,
        mut connect: impl FnMut(&Port) -> String,
    ) -> Self {
        let ports = module.ports().iter();
        Self {
            module: module.name(),
            name: name.into(),
            image: None,
            connections: ports.map(|port| (&*port.name, connect(port))).collect(),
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
    let range = match port.width {
        1 => String::new(),
        width => format!("[{}:0]", width - 1),
    };
    format!("wire {range:6} {name}")
}

/// The field of the block that holds `port`, its index if that is a `Vec`, and the rest of the
/// path in Verilog's spelling: `inputs[2].reply.tdata` gives `inputs`, 2 and `reply_tdata`.
pub(super) fn parts(port: &Port) -> (&str, usize, String) {
    let (head, rest) = port.signal.split_once('.').unwrap_or((&port.signal, ""));
    let (field, index) = head.split_once('[').unwrap_or((head, ""));
    let index = index.trim_end_matches(']').parse().unwrap_or(0);
    (field, index, rest.replace('.', "_"))
}
