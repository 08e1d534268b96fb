//! What is likely to end a deadlock.

use rankwire_protocol::Rank;
use rankwire_protocol::collective::COLLECTIVES;
use rankwire_sim::trace::Mode;

use super::waits::absent_from_barrier;
use super::{Deadlock, Mismatch, Unmatched};
use crate::firmware::{Call, Direction, Wait};
use crate::plan::MpeConfig;
use crate::prose::ranks_named;
use crate::run::{RankReport, State};

/// The most telling first. If an engine's part `is_explained`, no more is said of the cycle, or of
/// what engines wait for.
pub(super) fn cures(
    deadlock: &Deadlock,
    ranks: &[RankReport],
    mpes: &[MpeConfig],
    is_explained: bool,
) -> Vec<String> {
    let blocked = |&rank: &Rank| match ranks[rank.get() as usize].state {
        State::Blocked(wait) => Some((rank, wait)),
        _ => None,
    };
    let cycle = deadlock.cycle.iter().filter(|_| !is_explained);
    let cycle: Vec<_> = cycle.filter_map(blocked).collect();
    let all_are = |direction| {
        let is = |(_, wait): &(Rank, Wait)| {
            wait.direction == direction
                && wait.call != Call::SendReceive
                && wait.context != COLLECTIVES
        };
        !cycle.is_empty() && cycle.len() == deadlock.cycle.len() && cycle.iter().all(is)
    };

    let mut cures = Vec::new();
    let slip = deadlock.near_misses.iter().map(|it| it.mismatch).min();
    cures.extend(slip.map(|slip| {
        String::from(match slip {
            Mismatch::Tag => "make the tags agree, or receive the messages in the order sent",
            Mismatch::Communicator => "send and receive in the same communicator",
            Mismatch::Source | Mismatch::Destination => {
                "check the ranks that the send and the receive name"
            }
        })
    }));
    if all_are(Direction::Send) {
        cures.push(
            "each rank of the cycle waits for its send before it receives: call send_receive, or \
             post the receive before the send"
                .into(),
        );
    }
    if all_are(Direction::Receive) && slip.is_none() {
        cures.push(
            "each rank of the cycle waits for a message before it sends: let one send first, or \
             call send_receive"
                .into(),
        );
    }
    cures.extend(cycle.iter().find_map(|&(rank, wait)| {
        let send = blocked_send(&deadlock.unmatched, rank, wait)?;
        buffering(send, mpes.get(send.peer?.get() as usize)?)
    }));
    let absent = absent_from_barrier(ranks);
    let is_news =
        |(rank, _): &&(Rank, Rank)| !is_explained || ranks[rank.get() as usize].ram.is_some();
    if !absent.is_empty() {
        let absent = ranks_named(&absent);
        cures.push(format!(
            "{absent} did not reach the barrier: every processor must call it, equally often"
        ));
    } else if let Some((rank, call, peer)) = ranks.iter().find_map(|it| lonely(it, ranks)) {
        cures.push(format!(
            "rank {peer} is not in rank {rank}'s {call}: the ranks of a communicator must call the \
             same collectives in the same order"
        ));
    } else if let Some((rank, exited)) = deadlock.abandoned.iter().find(is_news) {
        cures.push(format!(
            "rank {exited} exited before it had done its part for rank {rank}: check that each \
             send has its receive"
        ));
    }
    cures
}

/// A rank, its collective, and the rank that it waits for, if that one is elsewhere.
fn lonely(report: &RankReport, ranks: &[RankReport]) -> Option<(Rank, Call, Rank)> {
    let collective = |it: &RankReport| match it.state {
        State::Blocked(wait) if wait.context == COLLECTIVES => Some(wait),
        _ => None,
    };
    let wait = collective(report)?;
    let peer = ranks.get(wait.peer?.get() as usize)?;
    let is_elsewhere = collective(peer).is_none_or(|it| it.tag != wait.tag);
    is_elsewhere.then_some((report.rank, wait.call, peer.rank))
}

/// The latest of its kind, as earlier ones may lie in buffers.
fn blocked_send(unmatched: &[Unmatched], rank: Rank, wait: Wait) -> Option<&Unmatched> {
    unmatched.iter().rfind(|it| {
        (it.rank, it.direction, wait.direction) == (rank, Direction::Send, Direction::Send)
            && (wait.peer.is_none() || (it.peer, it.tag) == (wait.peer, wait.tag))
    })
}

/// Whether a buffer at the receiver, whose MPE is `mpe`, would let `send` return.
fn buffering(send: &Unmatched, mpe: &MpeConfig) -> Option<String> {
    let (rank, peer, bytes) = (send.rank, send.peer?, send.bytes? as usize);
    let MpeConfig { buffers, eager, .. } = mpe;
    (send.mode != Mode::Synchronous).then(|| match bytes <= *eager {
        true => format!(
            "rank {rank}'s send would return if rank {peer} had room for it: raise its `buffers` \
             from {buffers}, or see `rankwire buffers --help`"
        ),
        false => format!(
            "more `buffers` would not help: rank {rank} sends {bytes} bytes, and rank {peer} \
             buffers none longer than {eager}"
        ),
    })
}
