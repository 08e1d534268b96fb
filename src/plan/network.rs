//! A system's routers, the devices that hold them, and the links between devices.

use std::fmt;

use rankwire_hdl::network::{Cluster, Grid, Routing};

use super::Topology;
use crate::prose::counted;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Network {
    pub(crate) topology: Topology,
    pub(crate) shape: Shape,
    /// Their names, unless there is only one.
    pub(crate) devices: Vec<String>,
    /// The device of each router.
    pub(crate) placement: Vec<usize>,
    pub(crate) links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// One on each device.
    Crossbars(Cluster),
    Grid(Grid),
}

/// Joins two routers on different devices, both ways.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub(crate) name: String,
    pub(crate) ends: [End; 2],
    pub(crate) cable: Cable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct End {
    pub(crate) router: usize,
    pub(crate) output: usize,
    pub(crate) input: usize,
}

/// What carries a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cable {
    pub(crate) carrier: Carrier,
    pub(crate) latency: usize,
    pub(crate) width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    Pins,
    /// For a transceiver.
    Stream,
}

impl Carrier {
    pub(crate) const ALL: [Self; 2] = [Self::Pins, Self::Stream];

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Pins => "pins",
            Self::Stream => "stream",
        }
    }
}

impl Default for Cable {
    fn default() -> Self {
        Self {
            carrier: Carrier::Pins,
            latency: 6,
            width: 32,
        }
    }
}

impl fmt::Display for Cable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let latency = counted(self.latency, "cycle");
        match self.carrier {
            Carrier::Pins => write!(f, "{} each way, {latency}", counted(self.width, "data pin")),
            Carrier::Stream => write!(f, "a transceiver's stream, {latency}"),
        }
    }
}

impl Network {
    /// On one device, with one crossbar unless there is a `grid`.
    pub(crate) fn whole(topology: Topology, grid: Option<Grid>, ranks: usize) -> Self {
        let crossbar = || Cluster::new(&vec![0; ranks], &[]).expect("one device needs no link");
        Self {
            topology,
            shape: grid.map_or_else(|| Shape::Crossbars(crossbar()), Shape::Grid),
            devices: Vec::new(),
            placement: vec![0; grid.map_or(1, |grid| grid.routers())],
            links: Vec::new(),
        }
    }

    pub(crate) fn routing(&self) -> &dyn Routing {
        match &self.shape {
            Shape::Crossbars(cluster) => cluster,
            Shape::Grid(grid) => grid,
        }
    }

    pub(crate) fn grid(&self) -> Option<Grid> {
        match self.shape {
            Shape::Crossbars(_) => None,
            Shape::Grid(grid) => Some(grid),
        }
    }

    pub(crate) fn device_of(&self, rank: usize) -> usize {
        self.placement[self.routing().home(rank).0]
    }

    /// Each link that reaches `device`, with its end there. The device numbers them in this order.
    pub(crate) fn links_of(&self, device: usize) -> impl Iterator<Item = (&Link, End)> {
        let ends = (self.links.iter()).flat_map(|link| link.ends.map(|end| (link, end)));
        ends.filter(move |(_, end)| self.placement[end.router] == device)
    }

    /// Adds a link, under a name of its own.
    pub(crate) fn link(&mut self, ends: [End; 2], cable: Cable) {
        let devices = |ends: [End; 2]| {
            let mut devices = ends.map(|end| self.placement[end.router]);
            devices.sort_unstable();
            devices
        };
        let earlier = self.links.iter();
        let earlier = earlier.filter(|link| devices(link.ends) == devices(ends));
        let name = devices(ends).map(|device| &*self.devices[device]).join("-");
        let name = match earlier.count() {
            0 => name,
            count => format!("{name}.{}", count + 1),
        };
        self.links.push(Link { name, ends, cable });
    }
}
