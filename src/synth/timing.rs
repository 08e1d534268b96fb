//! nextpnr's report of timing, and its translation into our names.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use super::area::Owners;
use super::netlist::Names;
use super::{ClockTiming, Crossing, TimedPath};
use crate::board::Pinout;

/// What nextpnr calls the clock of a pad.
const UNCLOCKED: &str = "<async>";

#[derive(Deserialize)]
pub(super) struct Timing {
    /// By the name of each clock's net.
    fmax: BTreeMap<String, Speed>,
    /// The worst for each pair of clocks.
    critical_paths: Vec<Path>,
}

#[derive(Deserialize)]
struct Speed {
    achieved: f64,
    constraint: f64,
}

#[derive(Deserialize)]
struct Path {
    /// An edge and a net: `posedge $glbnet$clk`.
    from: String,
    to: String,
    path: Vec<Segment>,
}

#[derive(Deserialize)]
struct Segment {
    #[serde(rename = "type")]
    kind: String,
    delay: f64,
    to: End,
}

#[derive(Deserialize)]
struct End {
    cell: String,
}

impl End {
    /// nextpnr splits some of Yosys's cells, and names the pieces `CELL$PIECE`.
    fn find<'a, T>(&self, cells: &'a HashMap<&str, T>) -> Option<&'a T> {
        let whole = || cells.get(self.cell.rsplit_once('$')?.0);
        cells.get(&*self.cell).or_else(whole)
    }
}

impl Timing {
    /// What the slowest clock reaches.
    pub(super) fn mhz(&self) -> Option<f64> {
        let speeds = self.fmax.values().map(|speed| speed.achieved);
        speeds.min_by(f64::total_cmp).map(rounded)
    }

    /// Each clock, the system's first, and each crossing between two.
    pub(super) fn judge(
        &self,
        pinout: &Pinout,
        names: &Names,
        owners: &Owners,
    ) -> (Vec<ClockTiming>, Vec<Crossing>) {
        // nextpnr adds to a net's name on both sides, with `$` between.
        let ours = |net: &str| {
            let mut clocks = pinout.clocks.iter();
            clocks.position(|clock| net.split('$').any(|part| part == clock.name))
        };
        let identify = |net: &str| match (ours(net), self.fmax.get(net)) {
            (Some(index), _) => (pinout.clocks[index].name.clone(), pinout.clocks[index].mhz),
            (None, speed) => (
                net.into(),
                speed.map_or(pinout.mhz(), |speed| speed.constraint),
            ),
        };

        let mut speeds: Vec<_> = self.fmax.iter().collect();
        speeds.sort_by_key(|(net, _)| ours(net).unwrap_or(usize::MAX));
        let clocks = speeds.into_iter().map(|(net, speed)| {
            let (name, mhz) = identify(net);
            let mut paths = self.critical_paths.iter();
            let path = paths.find(|path| path.nets() == [net, net]);
            ClockTiming {
                name,
                mhz: rounded(mhz),
                reached_mhz: rounded(speed.achieved),
                met: speed.achieved >= mhz,
                critical_path: path.map(|path| path.named(names, owners)),
            }
        });
        let crossings = self.critical_paths.iter().filter_map(|path| {
            let [from, to] = path.nets();
            (from != to && from != UNCLOCKED && to != UNCLOCKED).then(|| {
                let ((from, one), (to, other)) = (identify(from), identify(to));
                let (limit, path) = (1000.0 / one.max(other), path.named(names, owners));
                Crossing {
                    from,
                    to,
                    limit_ns: rounded(limit),
                    met: path.ns <= limit,
                    longest_path: path,
                }
            })
        });
        (clocks.collect(), crossings.collect())
    }
}

impl Path {
    /// The clocks at its start and its end.
    fn nets(&self) -> [&str; 2] {
        [&self.from, &self.to].map(|edge| edge.split_once(' ').map_or(&**edge, |(_, net)| net))
    }

    fn named(&self, names: &Names, owners: &Owners) -> TimedPath {
        let ours = |segment: &Segment| Some(segment.to.find(names)?.path.clone());
        // Yosys makes some registers itself, as for a memory's port.
        let end = |segment: Option<&Segment>| {
            let fed = |end: &End| Some(format!("a register before {}", end.find(owners)?));
            let name = segment.and_then(|segment| ours(segment).or_else(|| fed(&segment.to)));
            name.unwrap_or_else(|| "a register without a name".into())
        };
        let time = |is_counted: fn(&str) -> bool| {
            let segments = self.path.iter().filter(|segment| is_counted(&segment.kind));
            rounded(segments.map(|segment| segment.delay).sum())
        };
        // Skew between the two clock pins comes first, where it is given.
        let mut data = self.path.iter().filter(|segment| is_data(&segment.kind));
        let logic = self.path.iter().filter(|segment| segment.kind == "logic");
        let mut through: Vec<_> = logic.filter_map(ours).collect();
        through.dedup_by(|a, b| a.split('[').next() == b.split('[').next());
        let (from, to) = (end(data.next()), end(data.next_back()));
        through.retain(|wire| *wire != from && *wire != to);
        TimedPath {
            from,
            to,
            through,
            ns: time(is_data),
            routing_ns: time(|kind| kind == "routing"),
        }
    }
}

fn is_data(segment: &str) -> bool {
    !["clk-skew", "clk-to-clk"].contains(&segment)
}

/// To the hundredths that nextpnr prints.
fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}
