//! Reduce, all-reduce and reduce-scatter, after Rabenseifner.
//!
//! They all bracket the ranks' values in one way. The first ranks pair up, until a power of two of
//! *seats* is left. Then neighbouring seats combine, and neighbouring pairs of them, and so on. So a
//! result depends on nothing but the values and their number, even if the operation rounds.

use core::mem::MaybeUninit;
use core::ops::Range;

use rankwire_protocol::boot::Call;

use super::reduction::Reduction;
use super::team::{GRAIN, Grain, Team};
use super::{algorithm, copy, span};
use crate::mpi::Rank;
use crate::mpi::communicator::Communicator;
use crate::mpi::error::Error;

/// Combines every rank's `count` elements of `input` into the root's `output`.
///
/// # Safety
///
/// As the [module](super) says.
pub unsafe fn reduce(
    communicator: &Communicator,
    root: Rank,
    input: *const u8,
    output: *mut u8,
    count: usize,
    reduction: &Reduction,
) -> Result<(), Error> {
    Team::rooted(communicator, Call::Reduce, root, |team, root| {
        reduction.in_segments(team, count, |segment, [incoming, spare]| {
            let at = |first| reduction.part(first, segment.clone()).cast();
            let result = if team.rank == root { at(output) } else { spare };
            let table = Table::new(team, reduction, Some(root), incoming);
            // SAFETY: the caller's promise, and each area holds the segment.
            unsafe { table.reduce(at(input), result, segment.len()) };
        });
    })
}

/// Combines every rank's `count` elements of `input` into every rank's `output`.
///
/// # Safety
///
/// As the [module](super) says.
#[inline]
pub unsafe fn all_reduce(
    communicator: &Communicator,
    input: *const u8,
    output: *mut u8,
    count: usize,
    reduction: &Reduction,
) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    Team::run(communicator, Call::AllReduce, |team| unsafe {
        reduce_everywhere(team, input, output, count, reduction);
    })
}

/// # Safety
///
/// As for [`all_reduce`].
#[inline(always)]
pub(in crate::mpi) unsafe fn reduce_everywhere(
    team: &Team,
    input: *const u8,
    output: *mut u8,
    count: usize,
    reduction: &Reduction,
) {
    let is_seated = team.size > 1 && team.size & (team.size - 1) == 0;
    // SAFETY: the caller's promise.
    unsafe {
        if count == 1 && is_seated && reduction.element <= GRAIN {
            double_one(team, input, output, reduction);
        } else {
            reduce_segments(team, input, output, count, reduction);
        }
    }
}

/// What [`Table::combine`] does with one small element, if every rank has a seat. That is the
/// commonest reduction, and setting the table would take as long as two of its rounds.
#[inline(never)]
unsafe fn double_one(team: &Team, mut mine: *const u8, result: *mut u8, reduction: &Reduction) {
    let mut grain = MaybeUninit::<Grain>::uninit();
    let (incoming, bytes) = (grain.as_mut_ptr().cast::<u8>(), reduction.element);
    let mut distance = 1;
    while distance < team.size {
        let peer = team.rank ^ distance;
        // SAFETY: as for `all_reduce`, and the grain holds an element.
        unsafe {
            team.swap(peer, span(mine, bytes), span(incoming, bytes));
            match team.rank < peer {
                true => reduction.apply(mine, incoming, result, 1),
                false => reduction.apply(incoming, mine, result, 1),
            }
        }
        (mine, distance) = (result, 2 * distance);
    }
}

#[inline(never)]
unsafe fn reduce_segments(
    team: &Team,
    input: *const u8,
    output: *mut u8,
    count: usize,
    reduction: &Reduction,
) {
    reduction.in_segments(team, count, |segment, [incoming]| {
        let at = |first| reduction.part(first, segment.clone()).cast();
        let table = Table::new(team, reduction, None, incoming);
        // SAFETY: the caller's promise, and the area holds the segment.
        unsafe { table.reduce(at(input), at(output), segment.len()) };
    });
}

/// Combines every rank's `count` elements of `input`, and puts those of the results that are `mine`
/// at the start of `output`.
///
/// # Safety
///
/// As the [module](super) says. In place, `output` is `input`.
pub unsafe fn reduce_scatter(
    communicator: &Communicator,
    input: *const u8,
    output: *mut u8,
    count: usize,
    mine: Range<usize>,
    reduction: &Reduction,
) -> Result<(), Error> {
    Team::run(communicator, Call::ReduceScatter, |team| {
        reduction.in_segments(team, count, |segment, [incoming, result]| {
            let values = reduction.part(input, segment.clone()).cast();
            let table = Table::new(team, reduction, None, incoming);
            // SAFETY: the caller's promise, and each area holds the segment.
            unsafe { table.reduce(values, result, segment.len()) };

            let (start, end) = (mine.start.max(segment.start), mine.end.min(segment.end));
            if start < end {
                let from = reduction.part(result, start - segment.start..end - segment.start);
                let to = reduction.part(output, start - mine.start..end - mine.start);
                // SAFETY: the caller's promise. In place, this overwrites only segments that are done.
                unsafe { team.keep(from, to) };
            }
        });
    })
}

/// The seats, and who has each.
struct Table<'a> {
    team: &'a Team,
    reduction: &'a Reduction<'a>,
    seats: usize,
    /// How many of the first seats stand for two ranks.
    pairs: usize,
    /// The only rank that wants the result, if not all do. It always has its seat.
    root: Option<usize>,
    /// Scratch memory for what a peer sends.
    incoming: *mut u8,
}

impl<'a> Table<'a> {
    #[inline(always)]
    fn new(
        team: &'a Team,
        reduction: &'a Reduction,
        root: Option<usize>,
        incoming: *mut u8,
    ) -> Self {
        // The processor cannot count leading zeros.
        let mut seats = team.size;
        while seats & (seats - 1) != 0 {
            seats &= seats - 1;
        }
        Self {
            team,
            reduction,
            seats,
            pairs: team.size - seats,
            root,
            incoming,
        }
    }

    #[inline(always)]
    fn seat_of(&self, rank: usize) -> usize {
        rank - self.pairs.min(rank.div_ceil(2))
    }

    #[inline(always)]
    fn rank_in(&self, seat: usize) -> usize {
        match seat < self.pairs {
            true => 2 * seat + usize::from(self.root != Some(2 * seat)),
            false => seat + self.pairs,
        }
    }

    /// Combines `mine` with what has come from `peer`.
    #[inline(always)]
    unsafe fn merge(&self, peer: usize, mine: *const u8, result: *mut u8, count: usize) {
        let (left, right) = match self.team.rank < peer {
            true => (mine, self.incoming.cast_const()),
            false => (self.incoming.cast_const(), mine),
        };
        // SAFETY: the caller's promise. If `result` is the left operand, the right is scratch.
        unsafe { self.reduction.apply(left, right, result, count) };
    }

    /// # Safety
    ///
    /// `mine`, `result` and `incoming` hold `count` elements, and only the first two may be equal.
    /// The methods that this calls need the same.
    #[inline(always)]
    unsafe fn reduce(&self, mut mine: *const u8, result: *mut u8, count: usize) {
        let (team, whole) = (self.team, |first| self.reduction.part(first, 0..count));
        let seat = self.seat_of(team.rank);
        let partner = (seat < self.pairs).then_some(team.rank ^ 1);
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(partner) = partner {
                if self.rank_in(seat) == partner {
                    team.send(partner, whole(mine));
                    if self.root.is_none() {
                        team.receive(partner, whole(result));
                    }
                    return;
                }
                team.receive(partner, whole(self.incoming));
                self.merge(partner, mine, result, count);
                mine = result;
            }
            if self.seats == 1 {
                copy(mine, result, whole(mine).len());
            } else {
                self.combine(seat, 1, mine, result, count);
            }
            if let (Some(partner), None) = (partner, self.root) {
                team.send(partner, whole(result));
            }
        }
    }

    /// Combines the seats that are `distance` or further apart, and have these same elements.
    #[inline(always)]
    unsafe fn combine(
        &self,
        seat: usize,
        mut distance: usize,
        mut mine: *const u8,
        result: *mut u8,
        count: usize,
    ) {
        let (team, whole) = (self.team, |first| self.reduction.part(first, 0..count));
        // SAFETY: the caller's promise.
        unsafe {
            if algorithm::reduction_is_long(|| self.seats / distance, count, self.reduction.cycles)
            {
                return self.halve(seat, distance, mine, result, count);
            }
            while distance < self.seats {
                let peer = self.rank_in(seat ^ distance);
                match self.root {
                    None => team.exchange(peer, whole(mine), peer, whole(self.incoming)),
                    Some(root) if (seat ^ self.seat_of(root)) & distance == 0 => {
                        team.receive(peer, whole(self.incoming));
                    }
                    Some(_) => return team.send(peer, whole(mine)),
                }
                self.merge(peer, mine, result, count);
                (mine, distance) = (result, 2 * distance);
            }
        }
    }

    /// As [`Self::combine`], with this seat and its peer each doing half of the elements.
    #[inline(never)]
    unsafe fn halve(
        &self,
        seat: usize,
        distance: usize,
        mine: *const u8,
        result: *mut u8,
        count: usize,
    ) {
        let (team, peer) = (self.team, self.rank_in(seat ^ distance));
        let (kept, given) = match seat & distance {
            0 => (0..count / 2, count / 2..count),
            _ => (count / 2..count, 0..count / 2),
        };
        let part = |first, elements: &Range<usize>| self.reduction.part(first, elements.clone());
        let (half, count) = (part(result, &kept), kept.len());
        // SAFETY: the caller's promise.
        unsafe {
            let room = part(self.incoming, &(0..count));
            team.exchange(peer, part(mine, &given), peer, room);
            self.merge(peer, part(mine, &kept).cast(), half.cast(), count);
            if 2 * distance < self.seats {
                self.combine(seat, 2 * distance, half.cast(), half.cast(), count);
            }
            match self.root.map(|root| seat ^ self.seat_of(root)) {
                None => team.exchange(peer, half, peer, part(result, &given)),
                Some(apart) if apart < distance => team.receive(peer, part(result, &given)),
                Some(apart) if apart < 2 * distance => team.send(peer, half),
                // Its results have gone to a seat nearer the root.
                Some(_) => {}
            }
        }
    }
}
