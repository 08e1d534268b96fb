//! Orders of a matrix's rows and columns.
//!
//! They are orders of a graph's vertices. A square matrix has a vertex for a row and its column, so
//! that it keeps its diagonal. Any other has one for each row, and then one for each column.

use std::collections::VecDeque;

use crate::choices::{Distribute, Reorder};
use crate::common::Error;
use crate::matrix::Matrix;

const SEED: u64 = 1;
/// METIS complains on standard output if a part comes out empty. It does not, if each can have this
/// many vertices.
const LEAST_PART: usize = 8;

/// For each row on the ranks the one in the file, and likewise the columns.
pub(crate) struct Order {
    pub(crate) rows: Vec<usize>,
    pub(crate) columns: Vec<usize>,
}

/// Without loops or repeated edges.
struct Graph {
    starts: Vec<metis::Idx>,
    neighbours: Vec<metis::Idx>,
}

impl Graph {
    fn new(matrix: &Matrix, first_column: usize) -> Self {
        let mut edges = Vec::new();
        for row in 0..matrix.rows() {
            let ends = matrix
                .row(row)
                .iter()
                .map(|it| (row as i32, it.0 as i32 + first_column as i32));
            edges.extend(
                ends.filter(|(a, b)| a != b)
                    .flat_map(|(a, b)| [(a, b), (b, a)]),
            );
        }
        edges.sort_unstable();
        edges.dedup();
        let start = |vertex| edges.partition_point(|edge| (edge.0 as usize) < vertex) as i32;
        Self {
            starts: (0..=first_column + matrix.columns).map(start).collect(),
            neighbours: edges.iter().map(|edge| edge.1).collect(),
        }
    }

    /// Each component from its lowest vertex.
    fn breadth_first(&self) -> Vec<usize> {
        let (mut order, mut is_met) = (Vec::new(), vec![false; self.starts.len() - 1]);
        for root in 0..is_met.len() {
            let mut pending = VecDeque::from([root]);
            while let Some(vertex) = pending.pop_front() {
                if !std::mem::replace(&mut is_met[vertex], true) {
                    order.push(vertex);
                    let range = self.starts[vertex] as usize..self.starts[vertex + 1] as usize;
                    pending.extend(self.neighbours[range].iter().map(|&next| next as usize));
                }
            }
        }
        order
    }

    /// Part by part, of so many with equal `weights` and few edges between them.
    fn partitioned(&self, ranks: usize, mut weights: Vec<i32>) -> Result<Vec<usize>, Error> {
        let (parts, mut part_of) = (
            ranks.min(weights.len() / LEAST_PART),
            vec![0; weights.len()],
        );
        if parts > 1 {
            let total: usize = weights.iter().map(|&weight| weight as usize).sum();
            let heaviest = (total / (parts * LEAST_PART)) as i32;
            weights
                .iter_mut()
                .for_each(|weight| *weight = heaviest.min(*weight));
            let failed = |cause: &dyn ToString| {
                Error::Failed(format!("METIS failed: {}", cause.to_string()))
            };
            let graph = metis::Graph::new(1, parts as i32, &self.starts, &self.neighbours);
            let graph = graph.map_err(|cause| failed(&cause))?.set_vwgt(&weights);
            graph
                .part_kway(&mut part_of)
                .map_err(|cause| failed(&cause))?;
        }
        let mut order: Vec<_> = (0..part_of.len()).collect();
        order.sort_by_key(|&vertex| part_of[vertex]);
        Ok(order)
    }
}

impl Order {
    pub(crate) fn new(
        matrix: &Matrix,
        reorder: Reorder,
        distribute: Distribute,
        ranks: usize,
    ) -> Result<Self, Error> {
        let rows = matrix.rows();
        let first_column = if rows == matrix.columns { 0 } else { rows };
        let mut vertices: Vec<_> = (0..first_column + matrix.columns).collect();
        let weight = |&vertex: &usize| match distribute {
            Distribute::Nonzeros if vertex < rows => 1 + matrix.row(vertex).len() as i32,
            _ => 1,
        };
        match reorder {
            Reorder::None => {}
            Reorder::Random => fastrand::Rng::with_seed(SEED).shuffle(&mut vertices),
            Reorder::Bfs => vertices = Graph::new(matrix, first_column).breadth_first(),
            Reorder::Metis => {
                let weights = vertices.iter().map(weight).collect();
                vertices = Graph::new(matrix, first_column).partitioned(ranks, weights)?;
            }
        }
        let vertices = vertices.iter();
        Ok(Self {
            rows: vertices
                .clone()
                .copied()
                .filter(|&vertex| vertex < rows)
                .collect(),
            columns: vertices
                .filter_map(|vertex| vertex.checked_sub(first_column))
                .collect(),
        })
    }
}
