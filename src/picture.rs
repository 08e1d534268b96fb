//! Draws a system as SVG, with the load on its links if it has run.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use askama::Template;
use rankwire_hdl::network::{Grid, LOCAL};

use crate::Plan;
use crate::plan::Kind;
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
    /// By its place. A crossbar's is 0.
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
    tiles: Vec<(Point, usize, Kind)>,
}

/// One direction of a link, or one end of that if it goes round the edge.
struct Stroke {
    ends: [Point; 2],
    colour: String,
    title: String,
}

struct Layout {
    /// The columns and rows, unless the ranks stand in a circle.
    rows: Option<[usize; 2]>,
    grid: Option<Grid>,
    ranks: usize,
}

impl Layout {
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
                let is_hub = self.grid.is_none() && apart == 0.0;
                let reach = if is_hub {
                    0.0
                } else {
                    self.radius() + 1.5 * apart
                };
                let (sine, cosine) = (TAU * place as f64 / self.ranks as f64).sin_cos();
                [sine, -cosine].map(|share| self.radius() + PITCH + reach * share)
            }
        };
        [x, y + HEADING]
    }

    fn router_of(&self, rank: usize) -> Node {
        Node::Router(self.grid.map_or(0, |_| rank))
    }

    /// Each direction of every link, with no words.
    fn links(&self) -> BTreeMap<[Node; 2], u64> {
        let local = (0..self.ranks).map(|rank| [Node::Tile(rank), self.router_of(rank)]);
        let between = self.grid.into_iter().flat_map(|grid| {
            let outputs = (0..grid.places())
                .flat_map(move |at| (0..grid.ports()).map(move |port| (at, port)));
            outputs.filter_map(move |(at, port)| {
                Some([at, grid.neighbour(at, port)?].map(Node::Router))
            })
        });
        let both = local
            .chain(between)
            .flat_map(|[from, to]| [[from, to], [to, from]]);
        both.map(|link| (link, 0)).collect()
    }

    /// All that a packet passes, its two tiles included.
    fn way(&self, from: usize, to: usize) -> Vec<Node> {
        let next = |&at: &usize| {
            let port = self.grid.map_or(LOCAL, |grid| grid.output(at, to));
            self.grid?.neighbour(at, port)
        };
        let routers = std::iter::successors(Some(from), next).map(|at| self.router_of(at));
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

fn name(node: Node) -> String {
    match node {
        Node::Tile(rank) => format!("rank {rank}"),
        Node::Router(place) => format!("router {place}"),
    }
}

/// The system's tiles, routers and links. With the `report` of a run, each direction of a link is
/// coloured by the payload that went that way.
pub fn picture(plan: &Plan, report: Option<&Report>) -> String {
    let layout = Layout {
        rows: plan.columns_and_rows(),
        grid: plan.grid(),
        ranks: plan.ranks().len(),
    };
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
        let title = format!("{} to {}{load}", name(link[0]), name(link[1]));
        strokes.extend(layout.lines(link).into_iter().map(|ends| Stroke {
            ends,
            colour: colour.clone(),
            title: title.clone(),
        }));
    }
    let legend = |report: &Report| {
        let rate = most as f64 / report.cycles.0.max(1) as f64;
        format!("Payload: grey for none, then yellow to blue for {most} words, {rate:.3} a cycle.")
    };
    let tiles = plan.ranks().enumerate();
    let picture = Picture {
        size: layout.size(),
        heading: format!("{}: {}", plan.name(), plan.outline()),
        legend: report.map_or("Processors are blue, and engines orange.".into(), legend),
        strokes,
        routers: (0..layout.grid.map_or(1, Grid::places))
            .map(|at| layout.point(Node::Router(at)))
            .collect(),
        tiles: tiles
            .map(|(rank, (_, tile))| (layout.point(Node::Tile(rank)), rank, tile.kind()))
            .collect(),
    };
    picture.to_string()
}
