//! Draws a system as SVG, with the load on its links if it has run.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use askama::Template;
use rankwire_hdl::network::Routing;

use crate::Plan;
use crate::plan::Kind;
use crate::plan::network::Network;
use crate::run::Report;

/// The distance between neighbouring routers, and from the picture's edges to the outermost.
const PITCH: f64 = 90.0;
/// Room for the heading, above all else.
const HEADING: f64 = 50.0;
const NARROWEST: f64 = 520.0;
/// How far each direction of a link lies from its middle.
const LANE: f64 = 3.0;

type Point = [f64; 2];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    Tile(usize),
    Router(usize),
}

#[derive(Template)]
#[template(path = "picture.svg", escape = "html")]
struct Picture {
    size: Point,
    heading: String,
    legend: String,
    strokes: Vec<Stroke>,
    routers: Vec<Point>,
    /// Each device's name, at its first router.
    devices: Vec<(Point, String)>,
    tiles: Vec<(Point, usize, Kind)>,
}

/// One direction of a link, or one end of that if it goes round the edge.
struct Stroke {
    ends: [Point; 2],
    colour: String,
    title: String,
    /// It joins two devices.
    is_cable: bool,
}

struct Layout<'a> {
    /// The columns and rows, unless the ranks stand in a circle.
    rows: Option<[usize; 2]>,
    network: &'a Network,
    ranks: usize,
    /// Each rank's place in the circle, where those of one router stand together.
    seats: Vec<usize>,
}

impl<'a> Layout<'a> {
    fn new(plan: &'a Plan) -> Self {
        let (network, ranks) = (plan.network(), plan.world().len());
        let mut order: Vec<_> = (0..ranks).collect();
        order.sort_by_key(|&rank| network.routing().home(rank));
        let mut seats = vec![0; ranks];
        (order.into_iter().enumerate()).for_each(|(seat, rank)| seats[rank] = seat);
        Self {
            rows: plan.columns_and_rows(),
            network,
            ranks,
            seats,
        }
    }

    fn routing(&self) -> &dyn Routing {
        self.network.routing()
    }

    fn radius(&self) -> f64 {
        PITCH * (self.ranks as f64 / TAU / 2.0).max(0.8)
    }

    fn size(&self) -> Point {
        let [width, height] = match self.rows {
            Some(size) => size.map(|count| PITCH * (count + 1) as f64),
            None => [2.0 * (self.radius() + PITCH); 2],
        };
        [width.max(NARROWEST), height + HEADING]
    }

    fn point(&self, node: Node) -> Point {
        let (Node::Tile(place) | Node::Router(place)) = node;
        let apart = if node == Node::Tile(place) {
            PITCH / 3.0
        } else {
            0.0
        };
        let [x, y] = match self.rows {
            Some([columns, _]) => {
                [place % columns, place / columns].map(|index| PITCH * (index + 1) as f64 + apart)
            }
            None => {
                let (seat, reach) = match node {
                    Node::Tile(rank) => (self.seats[rank] as f64, self.radius() + 1.5 * apart),
                    _ if self.network.grid().is_some() => (place as f64, self.radius()),
                    _ if self.routing().routers() == 1 => (0.0, 0.0),
                    _ => {
                        let own = (0..self.ranks).filter(|&rank| self.router_of(rank) == node);
                        let seats: Vec<_> = own.map(|rank| self.seats[rank]).collect();
                        let middle = (seats[0] + seats[seats.len() - 1]) as f64 / 2.0;
                        (middle, 0.6 * self.radius())
                    }
                };
                let (sine, cosine) = (TAU * seat / self.ranks as f64).sin_cos();
                [sine, -cosine].map(|share| self.radius() + PITCH + reach * share)
            }
        };
        [x, y + HEADING]
    }

    fn router_of(&self, rank: usize) -> Node {
        Node::Router(self.routing().home(rank).0)
    }

    /// Each direction of every link, with no words.
    fn links(&self) -> BTreeMap<[Node; 2], u64> {
        let local = (0..self.ranks).map(|rank| [Node::Tile(rank), self.router_of(rank)]);
        let routing = self.routing();
        let routers = 0..routing.routers();
        let outputs = routers.flat_map(|at| (0..routing.ports(at)).map(move |port| (at, port)));
        let between = outputs
            .filter_map(|(at, port)| Some([at, routing.onward(at, port)?.0].map(Node::Router)));
        let both = local
            .chain(between)
            .flat_map(|[from, to]| [[from, to], [to, from]]);
        both.map(|link| (link, 0)).collect()
    }

    /// All that a packet passes, its two tiles included.
    fn way(&self, from: usize, to: usize) -> Vec<Node> {
        let routing = self.routing();
        let next = |&at: &usize| Some(routing.onward(at, routing.output(at, to))?.0);
        let routers = std::iter::successors(Some(routing.home(from).0), next).map(Node::Router);
        [Node::Tile(from)]
            .into_iter()
            .chain(routers)
            .chain([Node::Tile(to)])
            .collect()
    }

    /// One line, or for a link that goes round the edge a stub at each end.
    fn lines(&self, link: [Node; 2]) -> Vec<[Point; 2]> {
        let [from, to] = link.map(|node| self.point(node));
        let length = (to[0] - from[0]).hypot(to[1] - from[1]);
        let wraps = self.rows.is_some() && length > 1.5 * PITCH;
        let along =
            [0, 1].map(|axis| (to[axis] - from[axis]) / if wraps { -length } else { length });
        let at = |[x, y]: Point, ahead: f64| {
            [
                x + ahead * along[0] - LANE * along[1],
                y + ahead * along[1] + LANE * along[0],
            ]
        };
        let stub = 0.7 * PITCH;
        match wraps {
            true => vec![
                [at(from, 0.0), at(from, stub)],
                [at(to, -stub), at(to, 0.0)],
            ],
            false => vec![[at(from, 0.0), at(to, 0.0)]],
        }
    }
}

fn name(node: Node, network: &Network) -> String {
    match node {
        Node::Tile(rank) => format!("rank {rank}"),
        Node::Router(place) => match network.devices.get(network.placement[place]) {
            Some(device) => format!("router {place} on {device}"),
            None => format!("router {place}"),
        },
    }
}

/// The system's tiles, routers and links. With the `report` of a run, each direction of a link is
/// coloured by the payload that went that way.
pub fn picture(plan: &Plan, report: Option<&Report>) -> String {
    let (layout, network) = (Layout::new(plan), plan.network());
    let mut links = layout.links();
    for (from, to, amount) in report.iter().flat_map(|report| report.traffic.flows()) {
        for &link in layout
            .way(from.get() as usize, to.get() as usize)
            .array_windows()
        {
            *links.entry(link).or_default() += amount.words;
        }
    }
    let most = links.values().copied().max().unwrap_or(0);

    let mut strokes = Vec::new();
    for (&link, &words) in &links {
        let colour = match words {
            0 => "#c8c8c8".into(),
            _ => format!(
                "#{:x}",
                colorous::PLASMA.eval_continuous(0.85 * (1.0 - words as f64 / most as f64))
            ),
        };
        let load = report.map_or(String::new(), |_| format!(": {words} words"));
        let [from, to] = link.map(|node| name(node, network));
        let title = format!("{from} to {to}{load}");
        let is_cable = matches!(link, [Node::Router(one), Node::Router(other)]
            if network.placement[one] != network.placement[other]);
        strokes.extend(layout.lines(link).into_iter().map(|ends| Stroke {
            ends,
            colour: colour.clone(),
            title: title.clone(),
            is_cable,
        }));
    }
    let legend = |report: &Report| {
        let rate = most as f64 / report.cycles.0.max(1) as f64;
        format!("Payload: grey for none, then yellow to blue for {most} words, {rate:.3} a cycle.")
    };
    let tiles = plan.world().enumerate();
    let devices = network.devices.iter().enumerate().map(|(device, name)| {
        let first = network.placement.iter().position(|&it| it == device);
        let first = Node::Router(first.expect("a device has a router"));
        (layout.point(first), name.clone())
    });
    let picture = Picture {
        size: layout.size(),
        heading: format!("{}: {}", plan.name(), plan.outline()),
        legend: report.map_or("Processors are blue, and engines orange.".into(), legend),
        strokes,
        routers: (0..layout.routing().routers())
            .map(|at| layout.point(Node::Router(at)))
            .collect(),
        devices: devices.collect(),
        tiles: tiles
            .map(|(rank, (_, tile))| (layout.point(Node::Tile(rank)), rank, tile.kind()))
            .collect(),
    };
    picture.to_string()
}
