//! Groups of ranks, each with a space of messages of its own.

use core::cell::Cell;

use rankwire_protocol::collective::{PROCESSORS, SELF, WORLD};

use super::Rank;
use super::destination::Process;
use super::group::{Group, Relation};
use super::naming::{self, Naming, UNKNOWN};
use super::source::Source;
use crate::runtime::boot;
use crate::runtime::critical::Shared;
use crate::tile;

#[cold]
#[track_caller]
fn bad_rank(rank: Rank, size: u32) -> ! {
    panic!("there is no rank {rank} in a communicator of {size}")
}

/// A group of ranks. Its messages never match the receives of another.
///
/// Every rank of a communicator must make the same collective calls on it, in the same order.
#[derive(Clone, Copy, Debug)]
pub struct Communicator {
    pub(super) naming: Naming,
    pub(super) rank: u32,
    pub(super) size: u32,
}

/// Every rank, engines included.
#[inline]
pub fn world() -> Communicator {
    Communicator {
        naming: Naming::plain(WORLD, false),
        rank: tile::rank(),
        size: tile::ranks(),
    }
}

/// A communicator that is made when it is first asked for.
struct Lazy(Shared<Cell<Option<Communicator>>>);

impl Lazy {
    const fn new() -> Self {
        Self(Shared::new(Cell::new(None)))
    }

    #[inline]
    fn get(&self, make: fn() -> Naming) -> Communicator {
        self.0.with(Cell::get).unwrap_or_else(|| self.fill(make))
    }

    #[cold]
    #[inline(never)]
    fn fill(&self, make: fn() -> Naming) -> Communicator {
        let made = Communicator::named(make());
        self.0.with(|known| known.set(Some(made)));
        made
    }
}

/// The processors alone, numbered from 0 in the order that they have in the [`world`].
#[inline]
pub fn processors() -> Communicator {
    static KNOWN: Lazy = Lazy::new();

    KNOWN.get(|| {
        if !boot::has_engines() {
            return Naming::plain(PROCESSORS, true);
        }
        Naming::lasting(PROCESSORS, 0..tile::ranks(), |rank| !boot::is_engine(rank))
    })
}

/// This rank alone, as rank 0.
#[inline]
pub fn self_communicator() -> Communicator {
    static KNOWN: Lazy = Lazy::new();

    KNOWN.get(|| Naming::lasting(SELF, tile::rank()..tile::rank() + 1, |_| true))
}

impl Communicator {
    /// The one with this naming, of which this rank is a member.
    #[inline]
    pub(super) fn named(naming: Naming) -> Self {
        Self {
            naming,
            rank: naming::known(naming.rank_of(tile::rank())).cast_unsigned(),
            size: naming.size(),
        }
    }

    /// This rank's number.
    #[inline]
    pub fn rank(&self) -> Rank {
        self.rank.cast_signed()
    }

    /// How many ranks there are.
    #[inline]
    pub fn size(&self) -> Rank {
        self.size.cast_signed()
    }

    /// A rank to send to or receive from, be it a processor or an engine.
    ///
    /// # Panics
    ///
    /// If there is no such rank.
    #[inline]
    #[track_caller]
    pub fn process_at_rank(&self, rank: Rank) -> Process {
        if rank.cast_unsigned() >= self.size {
            bad_rank(rank, self.size);
        }
        Process::new(self.naming, self.naming.in_world(rank.cast_unsigned()))
    }

    /// This rank, which can send to itself.
    #[inline]
    pub fn this_process(&self) -> Process {
        self.process_at_rank(self.rank())
    }

    /// Whichever rank's message comes first.
    #[inline]
    pub fn any_process(&self) -> Source {
        Source::new(self.naming, None)
    }

    /// The context that its messages have on the wire, and in reports.
    #[inline]
    pub fn context(&self) -> u8 {
        self.naming.context.get() as u8
    }

    /// The number in the world of one of its ranks, if there is such a rank.
    #[inline]
    pub fn to_world(&self, rank: Rank) -> Option<Rank> {
        let rank = rank.cast_unsigned();
        (rank < self.size).then(|| self.naming.in_world(rank).get().cast_signed())
    }

    /// The number that it gives a rank of the world, if that is a member.
    #[inline]
    pub fn from_world(&self, rank: Rank) -> Option<Rank> {
        let rank = self.naming.rank_of(rank.cast_unsigned());
        const { assert!(UNKNOWN < 0) };
        (rank.cast_unsigned() < self.size).then_some(rank)
    }

    /// Its ranks.
    pub fn group(&self) -> Group {
        Group::of((0..self.size).map(|rank| self.naming.in_world(rank).get()))
    }

    /// Whether they are one communicator, or else how their groups compare.
    pub fn compare(&self, other: &Self) -> Relation {
        match self.group().compare(&other.group()) {
            Relation::Identical if self.context() != other.context() => Relation::Congruent,
            relation => relation,
        }
    }
}
