//! The processors that compute a product, and what they say of it.

use bytemuck::{cast_slice, pod_collect_to_vec, pod_read_unaligned};
use rankwire::Size;
use rankwire::run::{Embedded, Span};
use serde::Serialize;

use crate::choices::{Choices, Distribute, Layout, Mode, Reorder};
use crate::common::Error;
use crate::common::machine::{Arrays, Machine, check_fit};
use crate::matrix::Matrix;
use crate::order::Order;
use crate::shares::Shares;
use crate::terms::{Counts, PLAIN};

const FILES: &[(&str, &str)] = &[
    ("main.rs", include_str!("firmware/main.rs")),
    ("exchange.rs", include_str!("firmware/exchange.rs")),
    ("terms.rs", include_str!("firmware/terms.rs")),
    ("threads.rs", include_str!("firmware/threads.rs")),
];

/// All threads may be at one rank: in a queue that has just doubled, and again on their way out.
const BYTES_PER_THREAD: u64 = 256;

#[derive(Clone, Copy)]
pub(crate) struct Ranks {
    pub(crate) count: usize,
    pub(crate) memory: Size,
    /// That each starts.
    pub(crate) threads: u32,
}

/// One rank's work.
#[derive(Serialize)]
pub(crate) struct Load {
    pub(crate) rows: usize,
    pub(crate) entries: usize,
    pub(crate) multiplications: u32,
    /// The threads that left it.
    pub(crate) migrations: u32,
    pub(crate) remote_writes: u32,
    /// The end of each stretch of time, and the sum of its threads over that stretch's cycles.
    #[serde(skip)]
    pub(crate) samples: Vec<[u64; 2]>,
}

pub(crate) struct Product {
    pub(crate) choices: Choices,
    pub(crate) y: Vec<f64>,
    pub(crate) span: Span,
    pub(crate) loads: Vec<Load>,
}

impl Product {
    pub(crate) fn total(&self, count: impl Fn(&Load) -> u32) -> u64 {
        self.loads.iter().map(|load| u64::from(count(load))).sum()
    }

    /// The busiest rank's multiplications, over the mean.
    pub(crate) fn imbalance(&self) -> f64 {
        let most = self.loads.iter().map(|load| load.multiplications).max();
        match self.total(|load| load.multiplications) {
            0 => 1.0,
            all => f64::from(most.unwrap_or(0)) * self.loads.len() as f64 / all as f64,
        }
    }
}

impl Ranks {
    /// Refuses at once a matrix that would not fit however evenly it were shared.
    pub(crate) fn admit(self, [rows, columns, entries]: [usize; 3]) -> Result<(), Error> {
        check_fit(
            ((16 * rows + 8 * columns + 12 * entries) / self.count) as u64,
            self.memory,
        )
    }

    pub(crate) fn multiply(
        self,
        matrix: &Matrix,
        x: &[f64],
        choices: Choices,
    ) -> Result<Product, Error> {
        self.run(matrix, x, choices, |_| {})
    }

    /// The same by one processor's loop over the rows, with nothing else in it.
    pub(crate) fn multiply_plainly(self, matrix: &Matrix, x: &[f64]) -> Result<Product, Error> {
        let choices = Choices {
            mode: Mode::Exchange,
            layout: Layout::Block,
            distribute: Distribute::Rows,
            reorder: Reorder::None,
        };
        let plain = |arrays: &mut Arrays| arrays[0][0] = cast_slice(&[PLAIN, 0]).into();
        Self { count: 1, ..self }.run(matrix, x, choices, plain)
    }

    fn run(
        self,
        matrix: &Matrix,
        x: &[f64],
        choices: Choices,
        adjust: impl FnOnce(&mut Arrays),
    ) -> Result<Product, Error> {
        let order = Order::new(matrix, choices.reorder, choices.distribute, self.count)?;
        let shares = Shares::new(matrix, &order, choices, self.count);
        let mut arrays = shares.arrays(x, self.threads);
        adjust(&mut arrays);
        let threads = match choices.mode {
            Mode::Migrate => (self.threads as usize * self.count).min(matrix.rows()) as u64,
            Mode::Exchange => 0,
        };
        let bytes = arrays
            .iter()
            .enumerate()
            .map(|(rank, arrays)| shares.bytes(rank, arrays));
        check_fit(
            bytes.max().unwrap_or(0) + BYTES_PER_THREAD * threads,
            self.memory,
        )?;

        let mut harvest = self.machine()?.run(arrays)?;
        let parts = harvest
            .arrays
            .iter()
            .map(|arrays| pod_collect_to_vec(&arrays[0]));
        let y = shares.gather(&Vec::from_iter(parts));
        let is_same =
            |(a, b): (&f64, f64)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
        if let Some(row) = y
            .iter()
            .zip(matrix.times(x))
            .position(|pair| !is_same(pair))
        {
            return Err(Error::Failed(format!(
                "the ranks' result is wrong in row {}",
                row + 1
            )));
        }
        let load = |(rank, arrays): (usize, &Vec<Vec<u8>>)| {
            let [multiplications, migrations, remote_writes]: Counts =
                pod_read_unaligned(&arrays[1]);
            Load {
                rows: shares.rows[rank].len(),
                entries: shares.entries(rank).count(),
                multiplications,
                migrations,
                remote_writes,
                samples: pod_collect_to_vec(&arrays[2]),
            }
        };
        Ok(Product {
            choices,
            y,
            span: harvest.spans.remove(0),
            loads: harvest.arrays.iter().enumerate().map(load).collect(),
        })
    }

    fn machine(self) -> Result<Machine, Error> {
        let Self { count, memory, .. } = self;
        let description = format!(
            "name = 'spmv'\nnetwork.topology = '{}'\n[[ranks]]\nkind = 'processor'\ncount = {count}\n\
             program = 'main.rs'\nmemory = '{memory}'\nrma = true\n",
            crate::common::machine::topology(count)
        );
        Machine::build(Embedded {
            description: &description,
            files: FILES,
        })
    }
}
