//! The shape of a ring, a mesh or a torus, and the way that each packet takes through it.
//!
//! Places are numbered row by row, and rank k is at place k. A packet goes to its destination's row,
//! and then along that. So the places that a port leads to are an interval, and a router needs no
//! division to choose one.

use rankwire_protocol::MAX_RANKS;

use super::Routing;

/// The port of a router at which its own rank is.
const LOCAL: usize = 0;

/// Routers in rows and columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    columns: usize,
    rows: usize,
    /// 1 for a ring.
    dimensions: usize,
    wraps: bool,
}

/// What a router is told of its place in one dimension. The bounds are destinations, and rise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// Any below this is nearer by going up, and round the end.
    pub lowest: usize,
    /// From this to `last`, a packet has no further to go in this dimension.
    pub first: usize,
    /// See `first`.
    pub last: usize,
    /// Any above this is nearer by going down, and round the end.
    pub highest: usize,
}

/// What a port other than [`LOCAL`] is for.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    /// 0 along a row, and 1 from row to row.
    pub(super) dimension: usize,
    pub(super) down: bool,
    /// The packet has yet to go round the end. Such packets have links of their own, as in Dally and
    /// Seitz's torus, so that the links which wait for each other never close a circle.
    pub(super) will_wrap: bool,
}

impl Heading {
    pub(super) fn port(self, dimensions: usize) -> usize {
        let pair = usize::from(self.will_wrap) * dimensions + self.dimension;
        1 + 2 * pair + usize::from(self.down)
    }
}

impl Grid {
    /// Each of these panics unless it has from 1 to [`MAX_RANKS`] places.
    pub fn ring(places: usize) -> Self {
        Self {
            dimensions: 1,
            ..Self::torus(places, 1)
        }
    }

    /// See [`ring`](Self::ring).
    pub fn mesh(columns: usize, rows: usize) -> Self {
        assert!((1..=MAX_RANKS as usize).contains(&(columns * rows)));
        Self {
            columns,
            rows,
            dimensions: 2,
            wraps: false,
        }
    }

    /// See [`ring`](Self::ring).
    pub fn torus(columns: usize, rows: usize) -> Self {
        Self {
            wraps: true,
            ..Self::mesh(columns, rows)
        }
    }

    /// Its columns and its rows.
    pub fn size(self) -> [usize; 2] {
        [self.columns, self.rows]
    }

    pub(super) fn dimensions(self) -> usize {
        self.dimensions
    }

    pub(super) fn wraps(self) -> bool {
        self.wraps
    }

    /// The place's number in `dimension`, how many there are, and the distance between their places.
    fn axis(self, place: usize, dimension: usize) -> (usize, usize, usize) {
        match dimension {
            0 => (place % self.columns, self.columns, 1),
            _ => (place / self.columns, self.rows, self.columns),
        }
    }

    /// The bounds of the router at `place`.
    pub fn span(self, place: usize, dimension: usize) -> Span {
        let (index, count, stride) = self.axis(place, dimension);
        let reach = if self.wraps { count / 2 } else { count };
        let first = place - place % stride;
        let last = first + stride - 1;
        Span {
            lowest: first - reach.min(index) * stride,
            first,
            last,
            highest: last + reach.min(count - 1 - index) * stride,
        }
    }

    /// The port that faces the other way, unless this is the one of the router's own rank.
    pub fn opposite(port: usize) -> Option<usize> {
        Some(1 + (port.checked_sub(1)? ^ 1))
    }
}

impl Routing for Grid {
    fn routers(&self) -> usize {
        self.columns * self.rows
    }

    fn destinations(&self) -> usize {
        self.routers()
    }

    fn ports(&self, _: usize) -> usize {
        1 + 2 * self.dimensions * (1 + usize::from(self.wraps))
    }

    fn home(&self, rank: usize) -> (usize, usize) {
        (rank, LOCAL)
    }

    fn output(&self, place: usize, destination: usize) -> usize {
        let heading = |dimension| {
            let span = self.span(place, dimension);
            let will_wrap = !(span.lowest..=span.highest).contains(&destination);
            (!(span.first..=span.last).contains(&destination)).then_some(Heading {
                dimension,
                down: (destination < span.first) != will_wrap,
                will_wrap,
            })
        };
        let found = (0..self.dimensions).rev().find_map(heading);
        found.map_or(LOCAL, |heading| heading.port(self.dimensions))
    }

    /// A link arrives at the input that has its output's number.
    fn onward(&self, place: usize, port: usize) -> Option<(usize, usize)> {
        let number = port.checked_sub(1)?;
        let (index, count, stride) = self.axis(place, number / 2 % self.dimensions);
        let (end, step) = match number % 2 {
            0 => (count - 1, 1),
            _ => (0, count - 1),
        };
        let next = place - index * stride + (index + step) % count * stride;
        (index != end || (self.wraps && count > 2)).then_some((next, port))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_grids() -> impl Iterator<Item = Grid> {
        let sizes = (1..=7).flat_map(|columns| (1..=6).map(move |rows| (columns, rows)));
        let flat =
            sizes.flat_map(|(columns, rows)| [Grid::mesh, Grid::torus].map(|it| it(columns, rows)));
        flat.chain((1..=12).map(Grid::ring))
    }

    #[test]
    fn every_packet_arrives_by_a_shortest_way() {
        for grid in small_grids() {
            let distance = |from: usize, to: usize, count: usize| match from.abs_diff(to) {
                direct if grid.wraps => direct.min(count - direct),
                direct => direct,
            };
            let (places, [columns, rows]) = (grid.routers(), grid.size());
            for (from, to) in (0..places * places).map(|k| (k / places, k % places)) {
                let shortest = distance(from % columns, to % columns, columns)
                    + distance(from / columns, to / columns, rows);
                let step = |at| Some(grid.onward(at, grid.output(at, to))?.0);
                assert_eq!(
                    (0..shortest).try_fold(from, |at, _| step(at)),
                    Some(to),
                    "{grid:?}"
                );
                assert_eq!(grid.output(to, to), LOCAL);
            }
        }
    }

    #[test]
    fn no_grid_can_deadlock() {
        for grid in small_grids().chain([Grid::torus(33, 31)]) {
            assert!(grid.is_deadlock_free(), "{grid:?}");
        }
    }

    #[test]
    fn a_ring_with_one_link_each_way_could() {
        struct Shared(Grid);
        impl Routing for Shared {
            fn routers(&self) -> usize {
                5
            }
            fn destinations(&self) -> usize {
                5
            }
            fn ports(&self, _: usize) -> usize {
                3
            }
            fn home(&self, rank: usize) -> (usize, usize) {
                self.0.home(rank)
            }
            fn output(&self, place: usize, destination: usize) -> usize {
                [0, 1, 2, 1, 2][self.0.output(place, destination)]
            }
            fn onward(&self, place: usize, port: usize) -> Option<(usize, usize)> {
                self.0.onward(place, port)
            }
        }
        assert!(!Shared(Grid::ring(5)).is_deadlock_free());
    }
}
