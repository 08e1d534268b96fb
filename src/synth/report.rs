//! What the flow found. `docs/synthesis.md` gives its JSON.

use serde::{Serialize, Serializer};

use super::Overflow;
use crate::Plan;
use crate::board::{Area, Board};

/// It changes only if a key goes, or changes its meaning.
const VERSION: u32 = 1;

/// The area and the timing of a system on a board. Displaying it gives a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    /// The system's name.
    pub system: String,
    /// The board's.
    pub board: String,
    /// The FPGA's.
    pub part: &'static str,
    /// How far the flow went.
    pub outcome: Outcome,
    /// The sum of `tiles`.
    pub total: Area,
    /// What the FPGA has.
    pub available: Area,
    /// Every rank's tile in order, and then the other parts of the chip.
    pub tiles: Vec<TileArea>,
    /// The system's clock first. Empty unless it was placed and routed.
    pub clocks: Vec<ClockTiming>,
    /// One for each way between two clocks.
    pub crossings: Vec<Crossing>,
}

/// How far the flow went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It meets its timing, and has a bitstream.
    Bitstream,
    /// It fits, and open tools can take its family no further.
    Synthesised,
    /// It was not placed.
    DoesNotFit(Overflow),
    /// It was routed, and is too slow. [`Report::misses`] says where.
    MissedTiming,
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(match self {
            Self::Bitstream => "bitstream",
            Self::Synthesised => "synthesised",
            Self::DoesNotFit(_) => "does-not-fit",
            Self::MissedTiming => "missed-timing",
        })
    }
}

/// A tile, or another part of the chip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TileArea {
    /// Its instance: `rank0`, `network`, `timer`, or `board` for all outside the system.
    pub name: String,
    /// A tile's `kind`.
    pub kind: Option<&'static str>,
    /// All of it.
    #[serde(flatten)]
    pub area: Area,
    /// A tile's blocks.
    pub blocks: Vec<BlockArea>,
}

/// One block of a tile.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BlockArea {
    /// Such as `core`, `mpe` or `kernel`.
    pub name: String,
    /// Its share.
    #[serde(flatten)]
    pub area: Area,
}

/// How fast one clock is, and could be.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClockTiming {
    /// `clk`, or a kernel's.
    pub name: String,
    /// Its speed on the board.
    pub mhz: f64,
    /// The most that its paths allow.
    pub reached_mhz: f64,
    /// That is enough.
    pub met: bool,
    /// The path that limits it.
    pub critical_path: Option<TimedPath>,
}

/// The paths from one clock to another.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Crossing {
    /// The clock at their start.
    pub from: String,
    /// The clock at their end.
    pub to: String,
    /// One period of the faster.
    pub limit_ns: f64,
    /// All are within that.
    pub met: bool,
    /// The worst of them.
    pub longest_path: TimedPath,
}

/// A path between two registers or memories, by their names in the Verilog.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TimedPath {
    /// Where it starts.
    pub from: String,
    /// Where it ends.
    pub to: String,
    /// Those of its wires that synthesis has kept, in order.
    pub through: Vec<String>,
    /// Its delay, with the set-up time.
    pub ns: f64,
    /// The part of that which is in wires.
    pub routing_ns: f64,
}

impl Report {
    pub(super) fn new(plan: &Plan, board: &Board, tiles: Vec<TileArea>) -> Self {
        Self {
            version: VERSION,
            system: plan.name().into(),
            board: board.name.clone(),
            part: board.part.name,
            outcome: Outcome::Synthesised,
            total: tiles.iter().map(|tile| tile.area).sum(),
            available: board.part.capacity,
            tiles,
            clocks: Vec::new(),
            crossings: Vec::new(),
        }
    }

    /// As JSON, with a last line end.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("it has only names and numbers") + "\n"
    }

    /// A phrase for each clock and each crossing that is too slow.
    pub fn misses(&self) -> impl Iterator<Item = String> {
        let clocks = self.clocks.iter().filter(|clock| !clock.met);
        let crossings = self.crossings.iter().filter(|crossing| !crossing.met);
        let clocks = clocks.map(ClockTiming::to_string);
        clocks.chain(crossings.map(Crossing::to_string))
    }
}
