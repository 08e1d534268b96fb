//! Turns a communicator's ranks and tags into the wire's, and back.

use core::fmt;
use core::ops::Range;

use rankwire_protocol::{self as wire, Context};

use super::group::Group;
use super::roster::Roster;
use super::{MAX_TAG, Rank, Tag};
use crate::tile;

/// Stands for a rank whose communicator is gone.
pub(super) const UNKNOWN: Rank = -1;

#[derive(Clone, Copy)]
pub(super) struct Naming {
    pub(super) context: Context,
    /// Whether engines are left out. Otherwise it has all the ranks of the world.
    pub(super) processors_only: bool,
    lease: u16,
    /// `None` if the ranks are those of the world, which then costs one branch at most.
    pub(super) roster: Option<&'static Roster>,
}

impl Naming {
    /// Every rank, by its number in the world.
    #[inline]
    pub(super) const fn plain(context: Context, processors_only: bool) -> Self {
        Self {
            context,
            processors_only,
            lease: 0,
            roster: None,
        }
    }

    /// Some processors, in the order of the world, for as long as the program runs.
    #[inline]
    pub(super) fn lasting(context: Context, among: Range<u32>, is_member: fn(u32) -> bool) -> Self {
        Self {
            roster: Some(Roster::lasting(among, is_member)),
            ..Self::plain(context, true)
        }
    }

    /// The ranks of `group`, in a roster of its own.
    pub(super) fn listed(context: Context, processors_only: bool, group: Group) -> Self {
        let (roster, lease) = Roster::lease(group);
        Self {
            context,
            processors_only,
            lease,
            roster: Some(roster),
        }
    }

    /// The number in the world of a rank that exists.
    #[inline]
    pub(super) fn in_world(self, rank: u32) -> wire::Rank {
        #[inline(never)]
        fn look_up(roster: &Roster, lease: u16, rank: u32) -> u32 {
            let member = roster.read(lease, |lists| lists.member(rank));
            member.unwrap_or_else(|| freed())
        }
        let listed = |roster| look_up(roster, self.lease, rank);
        wire::Rank::from_bits(self.roster.map_or(rank, listed))
    }

    /// The number of a rank of the world, or [`UNKNOWN`].
    #[inline]
    pub(super) fn rank_of(self, in_world: u32) -> Rank {
        #[inline(never)]
        fn look_up(roster: &Roster, lease: u16, in_world: u32) -> Rank {
            (roster.read(lease, |lists| lists.place(in_world))).unwrap_or(UNKNOWN)
        }
        let listed = |roster| look_up(roster, self.lease, in_world);
        self.roster.map_or(in_world.cast_signed(), listed)
    }

    #[inline]
    pub(super) fn size(self) -> u32 {
        self.roster.map_or_else(tile::ranks, |roster| {
            let size = roster.read(self.lease, |lists| Some(lists.members.len() as u32));
            size.unwrap_or_else(|| freed())
        })
    }

    /// A `key` word.
    #[inline]
    #[track_caller]
    pub(super) fn key(self, tag: Tag) -> u32 {
        let Some(tag) = wire::Tag::new(tag.cast_unsigned()) else {
            bad_tag(tag)
        };
        let context = self.context;
        wire::Key { context, tag }.emit()
    }
}

impl fmt::Debug for Naming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.context.fmt(f)
    }
}

/// What [`Naming::rank_of`] gave for a member.
#[inline]
#[track_caller]
pub(super) fn known(rank: Rank) -> Rank {
    if rank == UNKNOWN { freed() } else { rank }
}

#[cold]
#[track_caller]
fn freed() -> ! {
    panic!("a communicator was used after it was dropped")
}

#[cold]
#[track_caller]
fn bad_tag(tag: Tag) -> ! {
    panic!("the tag {tag} is not between 0 and {MAX_TAG}")
}
