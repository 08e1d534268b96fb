//! Multiplies a rank's rows by a vector that is spread over all ranks.
//!
//! Every mode sums a row's products in the order of its entries, so all give the same bits.
#![no_std]
#![no_main]

mod exchange;
mod terms;
mod threads;

use rankwire_firmware::host;
use rankwire_firmware::prelude::*;
use rankwire_firmware::rma::{self, Key, Region, Rights};
use terms::{Counts, EXCHANGE, INDEX_BITS, MIGRATE, PLAIN};

/// This rank's rows, in CSR.
struct Rows {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Rows {
    /// Each row's product with `x`, if columns are indices into that.
    fn products(&self, x: &[f64]) -> impl Iterator<Item = f64> {
        self.starts.array_windows().map(|&[start, end]| {
            let range = start as usize..end as usize;
            let entries = self.columns[range.clone()].iter().zip(&self.values[range]);
            entries.fold(0.0, |sum, (&column, value)| {
                sum + value * x[column as usize]
            })
        })
    }
}

/// The rank of a place, and its index there.
fn split(place: u32) -> (Rank, usize) {
    (
        (place >> INDEX_BITS) as Rank,
        place as usize % (1 << INDEX_BITS),
    )
}

/// The vector y, on all ranks.
struct Results<'a> {
    own: &'a Region<f64>,
    keys: Vec<Key>,
    /// Of this rank's rows.
    places: Vec<u32>,
    remote_writes: u32,
}

impl Results<'_> {
    fn write(&mut self, row: usize, sum: f64) {
        let (rank, index) = split(self.places[row]);
        if rank == world().rank() {
            return self.own.write(index, sum);
        }
        let (owner, key) = (world().process_at_rank(rank), self.keys[rank as usize]);
        let written = owner.put(key, index * size_of::<f64>(), &sum);
        written.expect("the owner has registered its part");
        self.remote_writes += 1;
    }
}

entry!(main);

fn main() -> Result<(), rma::Error> {
    let [mode, threads] = host::read::<[u32; 2]>()[0];
    let (starts, columns, values) = (host::read(), host::read(), host::read());
    let rows = Rows {
        starts,
        columns,
        values,
    };
    let (places, mut x) = (host::read(), host::read::<f64>());
    let mut y = vec![0.0; host::read::<usize>()[0]];
    let mut counts: Counts = [rows.values.len() as u32, 0, 0];
    let mut samples = Vec::new();

    if mode == PLAIN {
        host::measured(|| (y.iter_mut().zip(rows.products(&x))).for_each(|(y, sum)| *y = sum));
    } else {
        rma::register(&mut y, Rights::Write, |own| {
            let mut keys = vec![Key::default(); world().size() as usize];
            world().all_gather_into(&own.key(), &mut keys);
            let mut results = Results {
                own,
                keys,
                places,
                remote_writes: 0,
            };
            match mode {
                EXCHANGE => exchange::multiply(&rows, &mut x, &mut results),
                MIGRATE => {
                    ([counts[0], counts[1]], samples) =
                        threads::multiply(&rows, &x, threads, &mut results)
                }
                _ => unreachable!(),
            }
            counts[2] = results.remote_writes;
            // Others may still be writing.
            world().barrier();
        })?;
    }
    host::write(&y);
    host::write(&counts);
    host::write(&samples);
    Ok(())
}
