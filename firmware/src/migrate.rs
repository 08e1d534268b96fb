//! Light threads that travel to their data, as on the Emu machine.
//!
//! A thread is only its context, which is plain data. A [`Worker`] runs it until it finishes or needs
//! another rank, and it goes on there. Threads that leave for one rank together share a message.
//!
//! ```no_run
//! use rankwire_firmware::migrate::{self, Next};
//! use rankwire_firmware::prelude::*;
//!
//! // Each rank starts a thread that visits all, and sums their numbers.
//! let (rank, size) = (world().rank(), world().size());
//! migrate::run(&world(), [[0, 0]], &mut |[visits, sum]: &mut [i32; 2]| {
//!     (*visits, *sum) = (*visits + 1, *sum + rank);
//!     if *visits < size { Next::MoveTo((rank + 1) % size) } else { Next::Finish }
//! })?;
//! # Ok::<(), rankwire_firmware::Error>(())
//! ```
//!
//! No queue can fill: a rank never waits to send, and takes in every thread that comes. Its RAM must
//! so have room for all of them. Threads start none, so all have finished when the ranks' counts of
//! those that finished there add up to those that started. The first rank keeps that sum.

use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;

use rankwire_protocol::PACKET_BYTES;

use crate::mpi::buffer::zeroed;
use crate::{Communicator, Equivalence, Error, MAX_TAG, Rank, Tag, op, scope};

/// As many receives as the hardware holds by default stay posted.
const INBOXES: usize = 4;

const THREADS: Tag = 0;
const STOP: Tag = 1;
/// Any higher tag says that so many more threads have finished.
const FINISHED: Tag = 2;

/// What a thread does when it can go no further here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// It goes on at this rank of the communicator.
    MoveTo(Rank),
    /// It ends.
    Finish,
}

/// One rank's code and data for threads of the context `T`. A closure is one.
pub trait Worker<T> {
    /// Runs a thread for as long as it can stay.
    fn run(&mut self, thread: &mut T) -> Next;

    /// So many threads are at this rank now, to run or to leave.
    fn crowd(&mut self, _threads: usize) {}
}

impl<T, F: FnMut(&mut T) -> Next> Worker<T> for F {
    #[inline]
    fn run(&mut self, thread: &mut T) -> Next {
        self(thread)
    }
}

/// What has passed through one rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The threads that left it.
    pub departures: u32,
    /// Those that came to it.
    pub arrivals: u32,
}

/// Starts `threads` here, and serves all ranks' until every one has finished. Each rank of `ranks`
/// calls it. Its messages meet no others, as it [duplicates](Communicator::duplicate) `ranks`, which
/// is all that can fail.
pub fn run<T: Equivalence>(
    ranks: &Communicator,
    threads: impl IntoIterator<Item = T>,
    worker: &mut impl Worker<T>,
) -> Result<Tally, Error> {
    const { assert!(size_of::<T>() > 0, "a thread needs a context") };
    let (ranks, ready) = (ranks.duplicate()?, Vec::from_iter(threads));
    let batch = (PACKET_BYTES as usize / size_of::<T>()).max(1);
    let mut site = Site {
        ranks: &ranks,
        unfinished: ranks.all_reduce(ready.len() as Tag, op::Sum),
        resident: ready.len(),
        finished: 0,
        ready,
        outboxes: (0..ranks.size())
            .map(|_| Vec::with_capacity(batch))
            .collect(),
        batch,
        tally: Tally::default(),
    };
    site.count_finished(0);

    let mut inboxes = vec![zeroed::<T>(); INBOXES * batch];
    scope(|scope| {
        let post = |inbox| ranks.any_process().immediate_receive_into(scope, inbox);
        let mut posted: VecDeque<_> = inboxes.chunks_mut(batch).map(post).collect();
        while let Some(oldest) = posted.pop_front() {
            while !oldest.is_complete() && site.step(worker) {}
            let (inbox, status) = oldest.wait_for_data();
            match status.tag() {
                THREADS => site.admit(&inbox[..status.count::<T>().unwrap_or(0)]),
                STOP => continue,
                finished => site.count_finished(finished - FINISHED),
            }
            posted.push_back(post(inbox));
        }
    });
    Ok(site.tally)
}

struct Site<'a, T> {
    ranks: &'a Communicator,
    ready: Vec<T>,
    /// By rank. A message costs far more than a thread in it, so each is sent only when it has `batch`
    /// threads, or there is nothing else to do.
    outboxes: Vec<Vec<T>>,
    batch: usize,
    /// The threads that are ready or in an outbox, and the finished ones that it has yet to report.
    resident: usize,
    finished: Tag,
    /// The first rank counts this down.
    unfinished: Tag,
    tally: Tally,
}

impl<T: Equivalence> Site<'_, T> {
    fn admit(&mut self, threads: &[T]) {
        self.tally.arrivals += threads.len() as u32;
        self.resident += threads.len();
        self.ready.extend_from_slice(threads);
    }

    /// Does the most useful thing, and says whether there was any.
    fn step(&mut self, worker: &mut impl Worker<T>) -> bool {
        worker.crowd(self.resident);
        if !self.ready.is_empty() {
            self.serve(worker);
        } else if self.resident > 0 {
            let fullest = (0..).zip(&self.outboxes).max_by_key(|(_, it)| it.len());
            self.dispatch(fullest.map_or(0, |(rank, _)| rank));
        } else if self.finished > 0 {
            let some = self.finished.min(MAX_TAG - FINISHED);
            self.signal(0, FINISHED + some);
            self.finished -= some;
        } else {
            return false;
        }
        true
    }

    /// Runs every thread that is ready.
    fn serve(&mut self, worker: &mut impl Worker<T>) {
        let (own, mut ready) = (self.ranks.rank(), core::mem::take(&mut self.ready));
        for thread in &mut ready {
            let next = loop {
                match worker.run(thread) {
                    Next::MoveTo(rank) if rank == own => {}
                    next => break next,
                }
            };
            let Next::MoveTo(rank) = next else {
                (self.finished, self.resident) = (self.finished + 1, self.resident - 1);
                continue;
            };
            let outbox = &mut self.outboxes[rank as usize];
            outbox.push(*thread);
            if outbox.len() == self.batch {
                self.dispatch(rank);
            }
        }
        ready.clear();
        self.ready = ready;
    }

    fn dispatch(&mut self, rank: Rank) {
        let outbox = &mut self.outboxes[rank as usize];
        self.resident -= outbox.len();
        self.tally.departures += outbox.len() as u32;
        (self.ranks.process_at_rank(rank)).send_copy_with_tag(&outbox[..], THREADS);
        outbox.clear();
    }

    fn signal(&self, rank: Rank, tag: Tag) {
        (self.ranks.process_at_rank(rank)).send_detached_with_tag(&(), tag);
    }

    /// Once all have finished, every receive that is posted anywhere gets a `STOP`.
    fn count_finished(&mut self, threads: Tag) {
        self.unfinished -= threads;
        if self.ranks.rank() == 0 && self.unfinished == 0 {
            let ranks = (0..INBOXES).flat_map(|_| 0..self.ranks.size());
            ranks.for_each(|rank| self.signal(rank, STOP));
        }
    }
}
