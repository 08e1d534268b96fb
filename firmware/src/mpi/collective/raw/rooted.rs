//! Broadcast, gather and scatter.

use core::ptr;

use rankwire_protocol::boot::Call;

use super::team::Team;
use super::tree::Tree;
use super::{Blocks, Row, algorithm, even, everyone, span};
use crate::mpi::Rank;
use crate::mpi::communicator::Communicator;
use crate::mpi::error::Error;

/// Copies the root's `data` to that of every other rank.
///
/// # Safety
///
/// As the [module](super) says. The root's data is only read.
pub unsafe fn broadcast(
    communicator: &Communicator,
    root: Rank,
    data: *mut [u8],
) -> Result<(), Error> {
    // SAFETY: the caller's promise, and a row's blocks lie within `data`.
    Team::rooted(communicator, Call::Broadcast, root, |team, root| unsafe {
        let tree = Tree::new(team.rank, team.size, root);
        if algorithm::broadcast_is_long(team.size, data.len()) {
            // Van de Geijn's: no link carries the data more than twice.
            let block = data.len().div_ceil(team.size).next_multiple_of(4);
            let row = Row {
                bytes: data.len(),
                ..Row::new(0, data.cast(), block)
            };
            scatter_down(team, tree, row);
            return everyone::double(team, row, Some(root));
        }
        if let Some(parent) = tree.parent() {
            team.receive(parent, data);
        }
        (tree.downwards()).for_each(|(child, _)| team.send(child, data));
    })
}

/// Puts each rank's `mine`, all of one length, in a row at the root's `all`.
///
/// # Safety
///
/// As the [module](super) says.
pub unsafe fn gather(
    communicator: &Communicator,
    root: Rank,
    mine: *const [u8],
    all: *mut u8,
) -> Result<(), Error> {
    // SAFETY: the caller's promise, and a row has room for the subtree.
    Team::rooted(communicator, Call::Gather, root, |team, root| unsafe {
        if algorithm::gather_is_long(team.size, mine.len()) {
            return gather_in_turn(team, root, mine, &even(all, mine.len()));
        }
        let tree = Tree::new(team.rank, team.size, root);
        with_row(team, tree, mine, all, |row| {
            team.keep(mine, row.of(team.rank..team.rank + 1));
            (tree.upwards()).for_each(|(child, ranks)| team.receive(child, row.of(ranks)));
            if let Some(parent) = tree.parent() {
                team.send(parent, row.of(tree.subtree()));
            }
        });
    })
}

/// Fills each rank's `mine`, all of one length, from the row at the root's `all`.
///
/// # Safety
///
/// As the [module](super) says. In place, the root's `mine` is not written.
pub unsafe fn scatter(
    communicator: &Communicator,
    root: Rank,
    all: *const u8,
    mine: *mut [u8],
) -> Result<(), Error> {
    // SAFETY: the caller's promise, and a row has room for the subtree.
    Team::rooted(communicator, Call::Scatter, root, |team, root| unsafe {
        if algorithm::gather_is_long(team.size, mine.len()) {
            return scatter_in_turn(team, root, &even(all, mine.len()), mine);
        }
        let tree = Tree::new(team.rank, team.size, root);
        with_row(team, tree, mine, all, |row| {
            scatter_down(team, tree, row);
            team.keep(row.of(team.rank..team.rank + 1), mine);
        });
    })
}

/// Puts each rank's `mine` in its block at the root.
///
/// # Safety
///
/// As the [module](super) says.
pub unsafe fn gather_varying(
    communicator: &Communicator,
    root: Rank,
    mine: *const [u8],
    blocks: Blocks,
) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    Team::rooted(communicator, Call::Gather, root, |team, root| unsafe {
        gather_in_turn(team, root, mine, blocks);
    })
}

/// Fills each rank's `mine` from its block at the root.
///
/// # Safety
///
/// As for [`scatter`].
pub unsafe fn scatter_varying(
    communicator: &Communicator,
    root: Rank,
    blocks: Blocks,
    mine: *mut [u8],
) -> Result<(), Error> {
    // SAFETY: the caller's promise.
    Team::rooted(communicator, Call::Scatter, root, |team, root| unsafe {
        scatter_in_turn(team, root, blocks, mine);
    })
}

/// Runs `body` with room for the blocks of this rank's subtree: the root's `all`, a leaf's `mine`,
/// or else scratch memory.
#[inline(always)]
fn with_row(team: &Team, tree: Tree, mine: *const [u8], all: *const u8, body: impl FnOnce(Row)) {
    let ranks = tree.subtree();
    let given = match (tree.parent(), ranks.len()) {
        (None, _) => Some(all),
        (_, 1) => Some(mine.cast()),
        _ => None,
    };
    team.with_scratch(given.map_or(ranks.len() * mine.len(), |_| 0), |scratch| {
        body(Row::new(ranks.start, given.unwrap_or(scratch), mine.len()));
    });
}

/// # Safety
///
/// The row has room for this rank's subtree.
unsafe fn scatter_down(team: &Team, tree: Tree, row: Row) {
    // SAFETY: the caller's promise.
    unsafe {
        if let Some(parent) = tree.parent() {
            team.receive(parent, row.of(tree.subtree()));
        }
        (tree.downwards()).for_each(|(child, ranks)| team.send(child, row.of(ranks)));
    }
}

/// The root asks for each block while it receives the one before. If all came unasked, its MPE
/// would refuse most of them again and again.
///
/// # Safety
///
/// As for [`gather_varying`].
unsafe fn gather_in_turn(team: &Team, root: usize, mine: *const [u8], blocks: Blocks) {
    let nothing = span(ptr::null(), 0);
    let mut senders = (0..team.size).filter(|&rank| rank != root).peekable();
    // SAFETY: the caller's promise.
    unsafe {
        if team.rank != root {
            if senders.next() != Some(team.rank) {
                team.receive(root, nothing);
            }
            return team.send(root, mine);
        }
        team.keep(mine, blocks(root));
        while let Some(sender) = senders.next() {
            let request = senders.peek().map(|&next| (next, nothing));
            team.trade(request, Some((sender, blocks(sender))));
        }
    }
}

/// # Safety
///
/// As for [`scatter_varying`].
unsafe fn scatter_in_turn(team: &Team, root: usize, blocks: Blocks, mine: *mut [u8]) {
    // SAFETY: the caller's promise.
    unsafe {
        if team.rank != root {
            return team.receive(root, mine);
        }
        for rank in (0..team.size).filter(|&rank| rank != root) {
            team.send(rank, blocks(rank));
        }
        team.keep(blocks(root), mine);
    }
}
