//! The kinds of network.

use rankwire_hdl::network::{Grid, MAX_PORTS};
use rankwire_protocol::MAX_RANKS;

/// How ranks are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// One switch, with a port for each rank.
    #[default]
    Crossbar,
    /// A router for each rank, in a circle.
    Ring,
    /// A router for each rank, in rows and columns.
    Mesh,
    /// A mesh whose rows and columns are circles.
    Torus,
}

impl Topology {
    pub(crate) const ALL: [Self; 4] = [Self::Crossbar, Self::Ring, Self::Mesh, Self::Torus];

    /// Its name in a description.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Crossbar => "crossbar",
            Self::Ring => "ring",
            Self::Mesh => "mesh",
            Self::Torus => "torus",
        }
    }

    /// The most ranks that it joins.
    pub const fn max_ranks(self) -> usize {
        match self {
            Self::Crossbar => MAX_PORTS,
            _ => MAX_RANKS as usize,
        }
    }

    /// The one for so many ranks, if no description chooses.
    pub(crate) fn suiting(ranks: usize) -> Self {
        match ranks <= Self::Crossbar.max_ranks() {
            true => Self::Crossbar,
            false => Self::Mesh,
        }
    }

    /// Its shape for a number of ranks that it can join, if no description gives one.
    pub(crate) fn grid(self, ranks: usize) -> Option<Grid> {
        let [columns, rows] = Self::squarest(ranks);
        match self {
            Self::Crossbar => None,
            Self::Ring => Some(Grid::ring(ranks)),
            Self::Mesh => Some(Grid::mesh(columns, rows)),
            Self::Torus => Some(Grid::torus(columns, rows)),
        }
    }

    /// The columns and rows of the smallest square that holds `ranks`, less its empty rows.
    pub(crate) fn squarest(ranks: usize) -> [usize; 2] {
        let columns = (ranks - 1).isqrt() + 1;
        [columns, ranks.div_ceil(columns)]
    }
}
