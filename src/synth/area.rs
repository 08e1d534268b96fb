//! Counts a netlist's cells, and shares them out among tiles and blocks.
//!
//! Synthesis is flat, so a LUT can hold logic of several blocks. It counts for the block whose
//! register or memory it reaches through the fewest cells. So the shares add up to the whole.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::netlist::{Direction, Names, Netlist};
use super::{BlockArea, TileArea};
use crate::Plan;
use crate::board::Area;

/// The owner of all that is outside the system.
const BOARD: &str = "board";

/// The instances that complete a shell for a kernel of the user's.
const FITTINGS: [&str; 3] = ["alarm", "_sieve", "_framer"];

/// What one cell takes. Wide multiplexers and carry chains take nothing beyond their LUTs.
fn of_cell(kind: &str) -> Area {
    let luts = |count| [count, 0, 0, 0];
    Area::new(match kind {
        "LUT1" | "LUT2" | "LUT3" | "LUT4" | "LUT5" | "LUT6" | "LUT6_2" | "INV" => luts(1),
        "SRL16E" | "SRLC16E" | "SRLC32E" | "RAM32X1S" | "RAM64X1S" => luts(1),
        "CCU2C" | "RAM32X1D" | "RAM64X1D" | "RAM128X1S" => luts(2),
        "RAM32M" | "RAM64M" | "RAM128X1D" | "RAM256X1S" => luts(4),
        "TRELLIS_DPR16X4" => luts(6),
        "TRELLIS_FF" | "LDCE" | "LDPE" => [0, 1, 0, 0],
        _ if kind.starts_with("FD") => [0, 1, 0, 0],
        "DP16KD" | "PDPW16KD" | "RAMB18E1" => [0, 0, 1, 0],
        "RAMB36E1" => [0, 0, 2, 0],
        "MULT18X18D" | "DSP48E1" => [0, 0, 0, 1],
        _ => [0; 4],
    })
}

pub(super) fn total(netlist: &Netlist) -> Area {
    netlist.cells.values().map(|cell| of_cell(&cell.kind)).sum()
}

/// Every rank's tile in order, and then the other parts of the chip.
pub(super) fn by_tile(netlist: &Netlist, owners: &Owners, plan: &Plan) -> Vec<TileArea> {
    let mut parts: BTreeMap<&str, BTreeMap<&str, Area>> = BTreeMap::new();
    for (name, cell) in &netlist.cells {
        let (part, block) = owners
            .get(name.as_str())
            .map_or((BOARD, ""), |path| place(path));
        let share = parts.entry(part).or_default().entry(block).or_default();
        *share = *share + of_cell(&cell.kind);
    }

    let mut tiles = Vec::new();
    for (rank, tile) in plan.ranks() {
        let name = format!("rank{rank}");
        let blocks = parts.remove(&*name).unwrap_or_default();
        let area = blocks.values().copied().sum();
        let blocks = blocks.into_iter().map(|(name, area)| BlockArea {
            name: name.into(),
            area,
        });
        let (kind, blocks) = (Some(tile.kind().name()), blocks.collect());
        tiles.push(TileArea {
            name,
            kind,
            area,
            blocks,
        });
    }
    tiles.extend(parts.into_iter().map(|(name, blocks)| TileArea {
        name: name.into(),
        kind: None,
        area: blocks.into_values().sum(),
        blocks: Vec::new(),
    }));
    tiles
}

/// For each cell that has one, the path of the nearest named state that it is or feeds.
pub(super) type Owners<'a> = HashMap<&'a str, &'a str>;

pub(super) fn owners<'a>(netlist: &'a Netlist, names: &'a Names) -> Owners<'a> {
    let cells = || {
        netlist
            .cells
            .iter()
            .map(|(name, cell)| (name.as_str(), cell))
    };
    let mut drivers = HashMap::new();
    for (name, cell) in cells() {
        drivers.extend(cell.nets(Direction::Output).map(|net| (net, (name, cell))));
    }
    let state = cells().filter_map(|(name, cell)| {
        let ours = names.get(name).filter(|ours| ours.is_state)?;
        Some((name, cell, ours.path.as_str()))
    });
    let mut pending: VecDeque<_> = state.collect();
    let mut owners: HashMap<_, _> = pending
        .iter()
        .map(|&(name, _, path)| (name, path))
        .collect();
    while let Some((_, cell, path)) = pending.pop_front() {
        for &(name, driver) in cell
            .nets(Direction::Input)
            .filter_map(|net| drivers.get(&net))
        {
            owners.entry(name).or_insert_with(|| {
                pending.push_back((name, driver, path));
                path
            });
        }
    }
    owners
}

/// The part of the chip and the block within it that hold a register.
fn place(path: &str) -> (&str, &str) {
    match path.split('.').collect::<Vec<_>>()[..] {
        [] | [_] => (BOARD, ""),
        [part, ..] if part.starts_with("router") => ("network", ""),
        [part, ..] if part.starts_with("link") => (part, ""),
        [part, _] => (part, "other"),
        [part, "shell", "mpe", _, ..] => (part, "mpe"),
        [part, block, ..] if block.ends_with("crossing") => (part, "crossings"),
        [part, block, ..] if FITTINGS.iter().any(|end| block.ends_with(end)) => (part, "shell"),
        // A block that a tile may lack is the first of a list.
        [part, block, ..] => (part, block.trim_end_matches("_0")),
    }
}
