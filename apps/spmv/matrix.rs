//! A sparse matrix on the host.

use std::collections::BTreeSet;

/// Rolinger and Krieger's probabilities of the first three quadrants, and their entries in a row.
const QUADRANTS: [f64; 3] = [0.45, 0.22, 0.22];
pub(crate) const RMAT_ROW: usize = 16;
const RMAT_SEED: u64 = 2018;

/// In CSR. A row may name a column twice.
pub(crate) struct Matrix {
    pub(crate) columns: usize,
    starts: Vec<usize>,
    entries: Vec<(u32, f64)>,
}

impl Matrix {
    /// Each row keeps its entries in the order given.
    pub(crate) fn new(rows: usize, columns: usize, mut entries: Vec<(u32, u32, f64)>) -> Self {
        entries.sort_by_key(|&(row, ..)| row);
        let mut starts = vec![0; rows + 1];
        entries
            .iter()
            .for_each(|&(row, ..)| starts[row as usize + 1] += 1);
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        let entries = entries
            .into_iter()
            .map(|(_, column, value)| (column, value));
        Self {
            columns,
            starts,
            entries: entries.collect(),
        }
    }

    /// The adjacency matrix of a graph of 2^`scale` vertices, by Chakrabarti, Zhan and Faloutsos's
    /// R-MAT. It draws edges until enough are distinct, or all are there.
    pub(crate) fn rmat(scale: u32) -> Self {
        let (vertices, mut rng) = (1 << scale, fastrand::Rng::with_seed(RMAT_SEED));
        let mut edges = BTreeSet::new();
        while edges.len() < vertices * RMAT_ROW.min(vertices) {
            edges.insert((0..scale).fold((0, 0), |(row, column), _| {
                let mut draw = rng.f64();
                let passed = QUADRANTS.iter().take_while(|&share| {
                    draw -= share;
                    draw >= 0.0
                });
                let quadrant = passed.count() as u32;
                (2 * row + quadrant / 2, 2 * column + quadrant % 2)
            }));
        }
        let entries = edges.into_iter().map(|(row, column)| (row, column, 1.0));
        Self::new(vertices, vertices, entries.collect())
    }

    pub(crate) fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn entries(&self) -> usize {
        self.entries.len()
    }

    /// Its columns and values.
    pub(crate) fn row(&self, row: usize) -> &[(u32, f64)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    /// What the ranks must find, to the bit.
    pub(crate) fn times(&self, x: &[f64]) -> Vec<f64> {
        let add = |sum, &(column, value): &(u32, f64)| sum + value * x[column as usize];
        (0..self.rows())
            .map(|row| self.row(row).iter().fold(0.0, add))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_rmat_graph_has_sixteen_entries_a_row_and_its_quadrants_have_their_shares() {
        let matrix = Matrix::rmat(10);
        assert_eq!(matrix.entries(), 16 << 10);
        let mut counts = [0.0; 4];
        for row in 0..1024 {
            (matrix.row(row).iter())
                .for_each(|it| counts[row / 512 * 2 + it.0 as usize / 512] += 1.0);
        }
        for (count, share) in counts.into_iter().zip([0.45, 0.22, 0.22, 0.11]) {
            assert!(f64::abs(count / 16_384.0 - share) < 0.03, "{counts:?}");
        }
        assert_eq!(Matrix::rmat(2).entries(), 16);
    }
}
