//! Messages and receives that would match but for one thing.

use std::collections::BTreeMap;

use rankwire_protocol::Rank;

use super::Unmatched;
use crate::firmware::Direction;

/// A receive is compared with no more of the messages to its rank, or from its source.
const COMPARED: usize = 64;

/// The one thing in which a message and a receive differ, the likeliest slip first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Mismatch {
    /// The tag.
    Tag,
    /// The communicator.
    Communicator,
    /// The receive names another source.
    Source,
    /// The message goes to another rank.
    Destination,
}

/// A message that a receive nearly takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearMiss {
    /// The message.
    pub send: Unmatched,
    /// The receive.
    pub receive: Unmatched,
    /// What keeps them apart.
    pub mismatch: Mismatch,
}

/// At most one for each receive.
pub(super) fn misses(unmatched: &[Unmatched], more_receives: &[Unmatched]) -> Vec<NearMiss> {
    let [mut from, mut to] = [(); 2].map(|()| BTreeMap::<Option<Rank>, Vec<_>>::new());
    let (sends, receives): (Vec<_>, Vec<_>) =
        (unmatched.iter()).partition(|it| it.direction == Direction::Send);
    for send in sends {
        from.entry(Some(send.rank)).or_default().push(send);
        to.entry(send.peer).or_default().push(send);
    }
    let nearest = |receive: &Unmatched| {
        let lists = [to.get(&Some(receive.rank)), from.get(&receive.peer)];
        let sends = (lists.into_iter().flatten()).flat_map(|it| it.iter().take(COMPARED));
        let misses = sends.filter_map(|&send| Some((mismatch(send, receive)?, send)));
        let (mismatch, send) = misses.min_by_key(|(mismatch, _)| *mismatch)?;
        Some(NearMiss {
            send: send.clone(),
            receive: receive.clone(),
            mismatch,
        })
    };
    (receives
        .into_iter()
        .chain(more_receives)
        .filter_map(nearest))
    .collect()
}

fn mismatch(send: &Unmatched, receive: &Unmatched) -> Option<Mismatch> {
    let differences = [
        (receive.tag.is_some() && receive.tag != send.tag).then_some(Mismatch::Tag),
        (receive.context != send.context).then_some(Mismatch::Communicator),
        (receive.peer.is_some_and(|it| it != send.rank)).then_some(Mismatch::Source),
        (send.peer != Some(receive.rank)).then_some(Mismatch::Destination),
    ];
    let mut differences = differences.into_iter().flatten();
    differences.next().filter(|_| differences.next().is_none())
}
