//! All-gather and all-to-all.

use rankwire_protocol::boot::Call;

use super::algorithm::{self, SCRATCH};
use super::team::Team;
use super::{Blocks, Row, copy, even, span};
use crate::mpi::communicator::Communicator;
use crate::mpi::error::Error;

/// Puts each rank's `mine`, all of one length, in a row at every rank's `all`.
///
/// # Safety
///
/// As the [module](super) says.
pub unsafe fn all_gather(
    communicator: &Communicator,
    mine: *const [u8],
    all: *mut u8,
) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    Team::run(communicator, Call::AllGather, |team| unsafe {
        team.keep(mine, even(all, mine.len())(team.rank));
        gather_everywhere(team, all, mine.len());
    })
}

/// # Safety
///
/// As for [`all_gather`], in place.
pub(in crate::mpi) unsafe fn gather_everywhere(team: &Team, all: *mut u8, block: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if algorithm::all_gather_is_long(team.size, block) {
            ring(team, &even(all, block));
        } else {
            double(team, Row::new(0, all, block), None);
        }
    }
}

/// Puts each rank's `mine` in its block on every rank.
///
/// # Safety
///
/// As the [module](super) says.
pub unsafe fn all_gather_varying(
    communicator: &Communicator,
    mine: *const [u8],
    blocks: Blocks,
) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    Team::run(communicator, Call::AllGather, |team| unsafe {
        team.keep(mine, blocks(team.rank));
        ring(team, blocks);
    })
}

/// Each round doubles the blocks that a rank has. A rank that is `complete` already only sends.
///
/// # Safety
///
/// The row has room for every block, and has this rank's.
pub(super) unsafe fn double(team: &Team, row: Row, complete: Option<usize>) {
    let Team { rank, size, .. } = *team;
    let mut have = 1;
    while have < size {
        let (to, mine, from, theirs) = if size.is_power_of_two() {
            let (peer, run) = (rank ^ have, !(have - 1));
            (peer, rank & run, peer, peer & run)
        } else {
            // Bruck's order. A run of blocks that passes the last rank takes a second message.
            (team.before(have), rank, team.after(have), team.after(have))
        };
        let count = have.min(size - have);
        let (sends, receives) = (Some(to) != complete, Some(rank) != complete);
        let part = |first: usize| row.of(first..size.min(first + count));
        let rest = |first: usize| (first + count > size).then(|| row.of(0..first + count - size));
        // SAFETY: the caller's promise. This rank has what it sends, and lacks what it receives.
        unsafe {
            team.trade(
                sends.then(|| (to, part(mine))),
                receives.then(|| (from, part(theirs))),
            );
            team.trade(
                sends.then_some(to).zip(rest(mine)),
                receives.then_some(from).zip(rest(theirs)),
            );
        }
        have *= 2;
    }
}

/// Each rank passes on the block that it has just received.
///
/// # Safety
///
/// As for [`all_gather_varying`], in place.
unsafe fn ring(team: &Team, blocks: Blocks) {
    let (next, previous) = (team.after(1), team.before(1));
    let mut newest = blocks(team.rank);
    for step in 1..team.size {
        let room = blocks(team.before(step));
        // SAFETY: the caller's promise.
        unsafe { team.exchange(next, newest, previous, room) };
        newest = room;
    }
}

/// Sends each rank its block of `outgoing`, and fills its block of `incoming` with what it sends.
///
/// # Safety
///
/// As the [module](super) says.
pub unsafe fn all_to_all(
    communicator: &Communicator,
    outgoing: Blocks,
    incoming: Blocks,
) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    Team::run(communicator, Call::AllToAll, |team| unsafe {
        team.keep(outgoing(team.rank), incoming(team.rank));
        for distance in 1..team.size {
            let (to, from) = (team.after(distance), team.before(distance));
            team.exchange(to, outgoing(to), from, incoming(from));
        }
    })
}

/// Swaps each block with the one that its rank has for this one. Every rank must call this form.
///
/// # Safety
///
/// As the [module](super) says.
pub unsafe fn all_to_all_in_place(
    communicator: &Communicator,
    blocks: Blocks,
) -> Result<(), Error> {
    Team::run(communicator, Call::AllToAll, |team| {
        let longest = (0..team.size).map(|rank| blocks(rank).len()).max();
        team.with_scratch(longest.unwrap_or(0).min(SCRATCH), |scratch| {
            // In each step, the two ranks of every pair add up to the same number.
            let peers = (team.size - team.rank..team.size).chain(0..team.size - team.rank);
            for peer in peers.filter(|&peer| peer != team.rank) {
                let block = blocks(peer);
                // The last piece is never full, so that blocks of unequal length are noticed.
                for start in (0..=block.len()).step_by(SCRATCH) {
                    let piece = block.cast::<u8>().wrapping_add(start);
                    let bytes = SCRATCH.min(block.len() - start);
                    // SAFETY: the caller's promise, and the scratch memory holds any piece.
                    unsafe {
                        copy(piece, scratch, bytes);
                        team.exchange(peer, span(scratch, bytes), peer, span(piece, bytes));
                    }
                }
            }
        });
    })
}
