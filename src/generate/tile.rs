//! The module of a tile, or of a link's end, that only instantiates and wires.

use std::collections::BTreeMap;

use askama::Template;
use rankwire_hdl::prelude::Block;
use rankwire_hdl::verilog::{self, Design, Port, PortDirection};

use super::Error;
use super::instance::{Declaration, Instance, declaration, vector};
use crate::kernel::socket::Direction;

/// The files of the small modules that tiles use, by name.
pub(super) type Fittings = BTreeMap<String, String>;

/// The files of the clock crossing, and of the reset's.
pub(super) const CROSSINGS: [(&str, &str); 2] = [
    (
        "rankwire_crossing.v",
        include_str!("../../templates/crossing.v"),
    ),
    (
        "rankwire_reset_crossing.v",
        include_str!("../../templates/reset_crossing.v"),
    ),
];

/// Emits a block, and keeps its files.
pub(super) fn fit(block: &dyn Block, fittings: &mut Fittings) -> Result<Design, Error> {
    let design = verilog::emit(block)?;
    let modules = design.modules().iter();
    fittings.extend(modules.map(|module| (module.file_name(), module.text().into())));
    Ok(design)
}

/// One of a tile's ports.
#[derive(Clone)]
pub(super) struct OuterPort {
    pub(super) name: String,
    pub(super) direction: Direction,
    pub(super) width: usize,
    /// The path of the block's port that it continues, or of the peer that it gives.
    pub(super) signal: String,
}

impl OuterPort {
    pub(super) fn declared(&self, name: &str) -> Declaration {
        declaration(self.direction, self.width, name)
    }
}

impl From<&Port> for OuterPort {
    fn from(port: &Port) -> Self {
        Self {
            name: port.name.clone(),
            direction: match port.direction {
                PortDirection::Input => Direction::Input,
                PortDirection::Output => Direction::Output,
            },
            width: port.width,
            signal: port.signal.clone(),
        }
    }
}

#[derive(Template, Default)]
#[template(path = "tile.v", escape = "none")]
pub(super) struct TileModule {
    pub(super) name: String,
    pub(super) purpose: String,
    pub(super) ports: Vec<OuterPort>,
    pub(super) wires: Vec<String>,
    pub(super) assignments: Vec<(String, String)>,
    pub(super) instances: Vec<Instance>,
    pub(super) unused: Vec<String>,
}

impl TileModule {
    /// Declares a wire, and returns its name.
    pub(super) fn wire(&mut self, name: impl Into<String>, width: usize) -> String {
        let name = name.into();
        self.wires.push(vector(width, &name));
        name
    }
}
