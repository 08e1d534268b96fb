//! What the ranks have sent each other, and the load on their links.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;
use std::ops::{AddAssign, Sub};

use rankwire_protocol::Rank;

/// Some messages, puts and gets. Each counts once, however often it was offered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Amount {
    /// The messages that are complete. Puts and gets are none.
    pub messages: u64,
    /// The payload, with what a short receive drops.
    pub bytes: u64,
    /// The words that carry it, without headers.
    pub words: u64,
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        self.messages += other.messages;
        self.bytes += other.bytes;
        self.words += other.words;
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            messages: self.messages - other.messages,
            bytes: self.bytes - other.bytes,
            words: self.words - other.words,
        }
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        let mut total = Self::default();
        amounts.for_each(|amount| total += amount);
        total
    }
}

/// One direction of the link between a tile and the network, with all its channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Link {
    /// From this rank to the network.
    From(Rank),
    /// From the network to this rank.
    To(Rank),
}

impl Link {
    /// The ranks at its start and its end. `None` is the network.
    pub fn ends(self) -> (Option<Rank>, Option<Rank>) {
        match self {
            Self::From(rank) => (Some(rank), None),
            Self::To(rank) => (None, Some(rank)),
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::From(rank) => write!(f, "from rank {rank}"),
            Self::To(rank) => write!(f, "to rank {rank}"),
        }
    }
}

/// Amounts by the rank that counted them, and then by its peer.
pub(super) type Flows = BTreeMap<(Rank, Rank), Amount>;

/// The traffic of a stretch of a run.
///
/// Each end counts at its own link, so what is on its way has been sent and not yet received.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub(super) sent: Flows,
    pub(super) received: Flows,
    pub(super) links: BTreeMap<Link, u64>,
}

impl Traffic {
    /// What came after `earlier`.
    ///
    /// # Panics
    ///
    /// Perhaps, if that was not taken earlier in the same run.
    #[must_use]
    pub fn since(&self, earlier: &Self) -> Self {
        Self {
            sent: growth(&self.sent, &earlier.sent),
            received: growth(&self.received, &earlier.received),
            links: growth(&self.links, &earlier.links),
        }
    }

    /// What has been sent, with its source and destination.
    pub fn flows(&self) -> impl Iterator<Item = (Rank, Rank, Amount)> {
        (self.sent.iter()).map(|(&(from, to), &amount)| (from, to, amount))
    }

    /// What a rank has sent, to itself too.
    pub fn sent_by(&self, rank: Rank) -> Amount {
        total(&self.sent, rank)
    }

    /// What has reached a rank's receives or buffers.
    pub fn received_by(&self, rank: Rank) -> Amount {
        total(&self.received, rank)
    }

    /// What ranks have sent to ranks other than themselves.
    pub fn between_ranks(&self) -> Amount {
        let foreign = self.flows().filter(|(from, to, _)| from != to);
        foreign.map(|(.., amount)| amount).sum()
    }

    /// The links that have carried words, with how many, the busiest first. These counts include
    /// headers, replies and repeated offers.
    pub fn links(&self) -> Vec<(Link, u64)> {
        let mut links = Vec::from_iter(self.links.clone());
        links.sort_by_key(|&(_, words)| std::cmp::Reverse(words));
        links
    }
}

fn total(flows: &Flows, rank: Rank) -> Amount {
    let own = flows.range((rank, Rank::default())..=(rank, Rank::MAX));
    own.map(|(_, &amount)| amount).sum()
}

fn growth<K, V>(now: &BTreeMap<K, V>, earlier: &BTreeMap<K, V>) -> BTreeMap<K, V>
where
    K: Copy + Ord,
    V: Copy + Default + PartialEq + Sub<Output = V>,
{
    let before = |key| earlier.get(key).copied().unwrap_or_default();
    let changes = now.iter().map(|(key, &value)| (*key, value - before(key)));
    changes.filter(|(_, more)| *more != V::default()).collect()
}
