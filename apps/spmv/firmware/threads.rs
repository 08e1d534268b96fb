//! The Emu's way: a thread takes an entry to the element of x that it needs, multiplies there, and
//! comes home for the next. When its row is done, it takes the next that no other has begun.

use rankwire_firmware::host;
use rankwire_firmware::migrate::{self, Next, Worker};
use rankwire_firmware::prelude::*;

use crate::{Results, Rows, split};

/// When there are so many samples, every other is dropped, and they come half as often.
const SAMPLES: usize = 512;
/// The `row` of a thread that has none, and the `element` of one that is not away.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(C)]
struct Thread {
    sum: f64,
    /// While it is away: what to multiply by which element of that rank's x.
    value: f64,
    element: u32,
    home: Rank,
    row: u32,
    /// The next of its row.
    entry: u32,
}

// SAFETY: numbers, without padding.
unsafe impl Equivalence for Thread {}

struct Site<'a, 'b> {
    rank: Rank,
    rows: &'a Rows,
    x: &'a [f64],
    results: &'a mut Results<'b>,
    next_row: u32,
    multiplications: u32,
    census: Census,
}

impl Worker<Thread> for Site<'_, '_> {
    #[inline]
    fn run(&mut self, thread: &mut Thread) -> Next {
        if thread.element != NONE {
            thread.sum += thread.value * self.x[thread.element as usize];
            thread.element = NONE;
            self.multiplications += 1;
            return Next::MoveTo(thread.home);
        }
        let Rows {
            starts,
            columns,
            values,
        } = self.rows;
        loop {
            if thread.row != NONE {
                for entry in thread.entry as usize..starts[thread.row as usize + 1] as usize {
                    let (owner, element) = split(columns[entry]);
                    if owner != self.rank {
                        (thread.value, thread.element) = (values[entry], element as u32);
                        thread.entry = entry as u32 + 1;
                        return Next::MoveTo(owner);
                    }
                    thread.sum += values[entry] * self.x[element];
                    self.multiplications += 1;
                }
                self.results.write(thread.row as usize, thread.sum);
            }
            if self.next_row as usize + 1 == starts.len() {
                return Next::Finish;
            }
            (thread.row, thread.entry) = (self.next_row, starts[self.next_row as usize]);
            thread.sum = 0.0;
            self.next_row += 1;
        }
    }

    fn crowd(&mut self, threads: usize) {
        self.census.note(threads as u64);
    }
}

/// The mean number of threads here, in each stretch of time.
#[derive(Default)]
struct Census {
    /// When each ended, and its threads times its cycles.
    samples: Vec<[u64; 2]>,
    interval: u64,
    /// The last change, and what has been summed since the last sample.
    since: u64,
    threads: u64,
    sum: u64,
}

impl Census {
    fn note(&mut self, threads: u64) {
        let now = cycles();
        self.sum += self.threads * (now - self.since);
        (self.since, self.threads) = (now, threads);
        if self
            .samples
            .last()
            .is_none_or(|[end, _]| now - end >= self.interval)
        {
            self.sample();
        }
    }

    fn sample(&mut self) {
        if self.samples.len() == SAMPLES {
            let pairs = self.samples.as_chunks().0.iter();
            self.samples = pairs
                .map(|&[[_, one], [end, two]]| [end, one + two])
                .collect();
            self.interval = 2 * (self.since - self.samples[0][0]) / SAMPLES as u64;
        }
        self.samples
            .push([self.since, core::mem::take(&mut self.sum)]);
    }
}

/// Gives the multiplications that were made here and the threads that left, and the samples.
pub(crate) fn multiply(
    rows: &Rows,
    x: &[f64],
    threads: u32,
    results: &mut Results,
) -> ([u32; 2], Vec<[u64; 2]>) {
    let rank = world().rank();
    let thread = Thread {
        sum: 0.0,
        value: 0.0,
        element: NONE,
        home: rank,
        row: NONE,
        entry: 0,
    };
    let mut site = Site {
        rank,
        rows,
        x,
        results,
        next_row: 0,
        multiplications: 0,
        census: Census::default(),
    };
    let threads = core::iter::repeat_n(thread, (threads as usize).min(rows.starts.len() - 1));
    let tally = host::measured(|| migrate::run(&world(), threads, &mut site));
    let tally = tally.expect("no other communicator has been made");
    site.census.sample();
    (
        [site.multiplications, tally.departures],
        site.census.samples,
    )
}
