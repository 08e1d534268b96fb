//! The `[network]` table.

use rankwire_hdl::network::Grid;
use rankwire_protocol::MAX_RANKS;

use super::table::Value;
use super::{Error, Fault, devices, home};
use crate::plan::Topology;
use crate::plan::network::Cable;
use crate::prose::counted;

pub(super) const KEYS: &[&str] = &["topology", "size", "carrier", "latency", "width"];
const SIZE: &str = "write the columns and the rows, as in size = [4, 4]";

/// What a description says of its network, before its ranks are known.
#[derive(Default)]
pub(super) struct Network<'a> {
    pub(super) topology: Topology,
    size: Option<Value<'a>>,
    /// What a link between devices has, unless it says otherwise.
    pub(super) cable: Cable,
}

impl<'a> Network<'a> {
    pub(super) fn read(value: Value<'a>) -> Result<Self, Error> {
        let table = value.table("write the line [network], then topology = \"mesh\"")?;
        let topology = table.get("topology");
        let topology = topology.map(|value| value.choice(&Topology::ALL, Topology::name));
        let topology = topology.transpose()?.unwrap_or_default();
        table.allow("[network]", KEYS, home)?;
        let size = table.get("size");
        let cable = devices::cable(&table, Cable::default())?;
        Ok(Self {
            topology,
            size,
            cable,
        })
    }

    /// Where `ranks` ranks stand, unless that is on a crossbar.
    pub(super) fn grid(&self, ranks: usize) -> Result<Option<Grid>, Error> {
        let Some(size) = self.size else {
            return Ok(self.topology.grid(ranks));
        };
        let name = self.topology.name();
        let refuse =
            |cause: String, advice: String| size.blame(Fault::OutOfRange.error(cause, advice));
        let new = match self.topology {
            Topology::Mesh => Grid::mesh,
            Topology::Torus => Grid::torus,
            Topology::Crossbar | Topology::Ring => {
                let cause = format!("a {name} has no `size`: it is as large as its ranks need");
                return Err(refuse(
                    cause,
                    "remove it, or choose a mesh or a torus".into(),
                ));
            }
        };
        let [columns, rows] = size.list(SIZE)?[..] else {
            return Err(refuse("`size` needs two numbers".into(), SIZE.into()));
        };
        let most = MAX_RANKS as usize;
        let (columns, rows) = (columns.number(1..=most)?, rows.number(1..=most)?);
        let places = columns * rows;
        // Routers without a rank may fill up the last row, but a whole row of them is a mistake.
        if places <= most && (places - columns + 1..=places).contains(&ranks) {
            return Ok(Some(new(columns, rows)));
        }
        let room = match places > most {
            true => format!("more than {most} places"),
            false => format!(
                "{}, for {}",
                counted(places, "place"),
                counted(ranks, "rank")
            ),
        };
        let [across, down] = Topology::squarest(ranks);
        Err(refuse(
            format!("a {name} of {columns} by {rows} has {room}"),
            format!("change the ranks, or leave `size` out for {across} by {down}"),
        ))
    }
}
