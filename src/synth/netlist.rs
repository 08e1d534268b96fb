//! A flat netlist, as Yosys writes it in JSON, and our names for its cells.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::generate::Output;

/// The instances between the chip's top level and the tiles.
const WRAPPERS: [&str; 2] = ["board", "system"];

/// One module. Its maps are ordered, so that reports are the same from run to run.
#[derive(Deserialize)]
pub(super) struct Netlist {
    pub(super) ports: BTreeMap<String, Wire>,
    pub(super) cells: BTreeMap<String, Cell>,
    netnames: BTreeMap<String, Wire>,
}

#[derive(Deserialize)]
pub(super) struct Cell {
    #[serde(rename = "type")]
    pub(super) kind: String,
    attributes: Attributes,
    #[serde(default)]
    port_directions: BTreeMap<String, Direction>,
    connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Deserialize)]
pub(super) struct Wire {
    pub(super) bits: Vec<Bit>,
    /// Only a port has one.
    pub(super) direction: Option<Direction>,
    #[serde(default)]
    offset: isize,
    #[serde(default)]
    attributes: Attributes,
}

#[derive(Default, Deserialize)]
struct Attributes {
    /// A wire's path in the Verilog, with spaces between its parts.
    hdlname: Option<String>,
    /// Places such as `rtl/a.v:12.1-14.4`, with `|` between them.
    #[serde(default)]
    src: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Direction {
    Input,
    Output,
    Inout,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Bit {
    Net(usize),
    Constant(IgnoredAny),
}

impl Bit {
    fn net(&self) -> Option<usize> {
        match self {
            Self::Net(net) => Some(*net),
            Self::Constant(_) => None,
        }
    }
}

impl Attributes {
    /// The file and the line of each place.
    fn places(&self) -> impl Iterator<Item = (&str, usize)> {
        self.src.split('|').filter_map(|place| {
            let (file, span) = place.rsplit_once(':')?;
            Some((file, span.split('.').next()?.parse().ok()?))
        })
    }
}

impl Cell {
    /// The nets at its ports of one direction.
    pub(super) fn nets(&self, direction: Direction) -> impl Iterator<Item = usize> {
        let ports = self.connections.iter();
        let ports =
            ports.filter(move |(port, _)| self.port_directions.get(*port) == Some(&direction));
        ports.flat_map(|(_, bits)| bits.iter().filter_map(Bit::net))
    }

    pub(super) fn is_flip_flop(&self) -> bool {
        self.kind == "TRELLIS_FF" || self.kind.starts_with("FD")
    }

    fn is_memory(&self) -> bool {
        let kinds = ["DP16KD", "PDPW16KD", "TRELLIS_DPR16X4", "RAM"];
        kinds.iter().any(|kind| self.kind.starts_with(kind))
    }
}

/// What the Verilog calls a cell, or a wire that it drives: `rank0.core.fetch.pc[7]`.
pub(super) struct Name {
    pub(super) path: String,
    /// It is that of a register or a memory, and so says for certain which block holds the cell.
    pub(super) is_state: bool,
}

/// By Yosys's names for the cells. Logic that matches no wire of the Verilog has none.
pub(super) type Names<'a> = HashMap<&'a str, Name>;

impl Netlist {
    /// `sources` is what it was synthesised from.
    pub(super) fn names(&self, sources: &Output) -> Names<'_> {
        let lines = sources
            .files()
            .map(|(path, text)| (path, text.lines().collect()));
        let lines: HashMap<_, Vec<_>> = lines.collect();
        let is_register = |wire: &Wire| {
            let line = |(file, line): (&str, usize)| lines.get(file)?.get(line.checked_sub(1)?);
            let mut lines = wire.attributes.places().filter_map(line);
            lines.any(|line| line.split_whitespace().any(|word| word == "reg"))
        };
        let mut aliases: HashMap<_, Vec<_>> = HashMap::new();
        for (name, wire) in &self.netnames {
            // Those of the top module have no path, and nor have those that Yosys makes.
            let mut files = wire.attributes.places().map(|(file, _)| file);
            let is_top = !name.contains(['.', '$']) && files.all(|file| lines.contains_key(file));
            let path = wire.attributes.hdlname.as_ref();
            let path = path.or((is_top && !wire.attributes.src.is_empty()).then_some(name));
            for (index, bit) in wire.bits.iter().enumerate() {
                if let (Some(net), Some(path)) = (bit.net(), path) {
                    aliases.entry(net).or_default().push((wire, path, index));
                }
            }
        }

        let name = |name: &str, cell: &Cell| {
            if cell.is_memory() {
                // Yosys numbers the pieces of a memory after its name.
                let path = name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
                let (path, is_state) = (ours(path.split('.')), true);
                return Some(Name { path, is_state });
            }
            // Flattening gives a net the name of every port that it passes. A register's own is
            // declared in the file that assigns it.
            let is_own = |wire: &Wire| {
                let mut files = wire.attributes.places().map(|(file, _)| file);
                files.any(|file| cell.attributes.places().any(|(other, _)| other == file))
            };
            let wires = cell
                .nets(Direction::Output)
                .filter_map(|net| aliases.get(&net));
            let (wire, path, index) = wires.flatten().max_by_key(|(wire, path, _)| {
                let is_state = cell.is_flip_flop() && is_own(wire);
                (
                    is_state,
                    is_state && is_register(wire),
                    path.matches(' ').count(),
                )
            })?;
            let mut path = ours(path.split(' '));
            if wire.bits.len() > 1 {
                path += &format!("[{}]", wire.offset + *index as isize);
            }
            let is_state = cell.is_flip_flop() && is_own(wire);
            Some(Name { path, is_state })
        };
        let cells = self.cells.iter();
        let names = cells.filter_map(|(key, cell)| Some((key.as_str(), name(key, cell)?)));
        names.collect()
    }
}

/// Joins the parts of a path, without what the generator adds to them.
fn ours<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    let parts: Vec<_> = parts.map(|part| part.trim_end_matches("_inst")).collect();
    parts.strip_prefix(&WRAPPERS).unwrap_or(&parts).join(".")
}
