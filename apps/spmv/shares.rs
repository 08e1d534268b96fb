//! Deals a matrix and its vectors out to the ranks, as `firmware/terms.rs` has them.

use std::collections::BTreeMap;

use bytemuck::cast_slice;

use crate::choices::{Choices, Distribute, Layout, Mode};
use crate::common::machine::Arrays;
use crate::matrix::Matrix;
use crate::order::Order;
use crate::terms::{EXCHANGE, INDEX_BITS, MIGRATE};

/// Where a vector's elements are.
struct Spread {
    /// By rank: its elements' indices in the file.
    parts: Vec<Vec<usize>>,
    /// By that index.
    places: Vec<u32>,
}

impl Spread {
    fn new(order: &[usize], layout: Layout, ranks: usize) -> Self {
        let (mut parts, mut places) = (vec![Vec::new(); ranks], vec![0; order.len()]);
        for (position, &index) in order.iter().enumerate() {
            let rank = match layout {
                Layout::Block => position * ranks / order.len(),
                Layout::Cyclic => position % ranks,
            };
            places[index] = (rank << INDEX_BITS | parts[rank].len()) as u32;
            parts[rank].push(index);
        }
        Self { parts, places }
    }
}

fn split(place: u32) -> (usize, u32) {
    ((place >> INDEX_BITS) as usize, place % (1 << INDEX_BITS))
}

pub(crate) struct Shares<'a> {
    matrix: &'a Matrix,
    mode: Mode,
    /// By rank: its rows' numbers in the file.
    pub(crate) rows: Vec<Vec<usize>>,
    x: Spread,
    y: Spread,
}

impl<'a> Shares<'a> {
    pub(crate) fn new(matrix: &'a Matrix, order: &Order, choices: Choices, ranks: usize) -> Self {
        let mut rows = Spread::new(&order.rows, Layout::Block, ranks).parts;
        if choices.distribute == Distribute::Nonzeros && matrix.entries() > 0 {
            // A row goes to the rank in whose share of the entries its middle lies.
            rows.iter_mut().for_each(Vec::clear);
            order.rows.iter().fold(0, |before, &row| {
                let after = before + matrix.row(row).len();
                let rank = (before + after) * ranks / (2 * matrix.entries());
                rows[rank.min(ranks - 1)].push(row);
                after
            });
        }
        Self {
            matrix,
            mode: choices.mode,
            rows,
            x: Spread::new(&order.columns, choices.layout, ranks),
            y: Spread::new(&order.rows, choices.layout, ranks),
        }
    }

    pub(crate) fn entries(&self, rank: usize) -> impl Iterator<Item = &'a (u32, f64)> {
        self.rows[rank].iter().flat_map(|&row| self.matrix.row(row))
    }

    /// The places of others' elements that a rank needs, each with the index that it has there.
    fn ghosts(&self, rank: usize) -> BTreeMap<u32, u32> {
        let places = self
            .entries(rank)
            .map(|&(column, _)| self.x.places[column as usize]);
        let foreign = places.filter(|&place| self.mode == Mode::Exchange && split(place).0 != rank);
        let mut ghosts: BTreeMap<_, _> = foreign.map(|place| (place, 0)).collect();
        (ghosts.values_mut().zip(self.x.parts[rank].len() as u32..))
            .for_each(|(to, index)| *to = index);
        ghosts
    }

    pub(crate) fn arrays(&self, x: &[f64], threads: u32) -> Arrays {
        let ranks = self.rows.len();
        let ghosts: Vec<_> = (0..ranks).map(|rank| self.ghosts(rank)).collect();
        let (mut wanted, mut counts) = (
            vec![Vec::new(); ranks],
            vec![vec![[0_u32; 2]; ranks]; ranks],
        );
        for (rank, ghosts) in ghosts.iter().enumerate() {
            for (owner, index) in ghosts.keys().copied().map(split) {
                wanted[owner].push(index);
                counts[owner][rank][0] += 1;
                counts[rank][owner][1] += 1;
            }
        }

        let arrays = |rank: usize| {
            let (rows, ghosts) = (&self.rows[rank], &ghosts[rank]);
            let mut starts = vec![0];
            rows.iter().for_each(|&row| {
                starts.push(starts[starts.len() - 1] + self.matrix.row(row).len() as u32)
            });
            let column =
                |&(column, _): &(u32, f64)| match (self.mode, self.x.places[column as usize]) {
                    (Mode::Migrate, place) => place,
                    (Mode::Exchange, place) => {
                        ghosts.get(&place).copied().unwrap_or(split(place).1)
                    }
                };
            let mut own: Vec<_> = self.x.parts[rank].iter().map(|&index| x[index]).collect();
            own.resize(own.len() + ghosts.len(), 0.0);
            let mode = match self.mode {
                Mode::Migrate => MIGRATE,
                Mode::Exchange => EXCHANGE,
            };
            vec![
                cast_slice(&[mode, threads]).into(),
                cast_slice(&starts).into(),
                cast_slice(&Vec::from_iter(self.entries(rank).map(column))).into(),
                cast_slice(&Vec::from_iter(self.entries(rank).map(|entry| entry.1))).into(),
                cast_slice(&Vec::from_iter(rows.iter().map(|&row| self.y.places[row]))).into(),
                cast_slice(&own).into(),
                (self.y.parts[rank].len() as u32).to_le_bytes().into(),
                cast_slice(&wanted[rank]).into(),
                cast_slice(&counts[rank]).into(),
            ]
        };
        (0..ranks).map(arrays).collect()
    }

    /// The bytes that a rank needs for its `arrays`, for y, and for the elements that it packs.
    pub(crate) fn bytes(&self, rank: usize, arrays: &[Vec<u8>]) -> u64 {
        let packed = 2 * arrays[7].len();
        (arrays.iter().map(Vec::len).sum::<usize>() + 8 * self.y.parts[rank].len() + packed) as u64
    }

    /// y in the file's order, from each rank's part.
    pub(crate) fn gather(&self, parts: &[Vec<f64>]) -> Vec<f64> {
        let element = |(rank, index): (usize, u32)| parts[rank][index as usize];
        self.y
            .places
            .iter()
            .copied()
            .map(split)
            .map(element)
            .collect()
    }
}
