//! Ordered sets of ranks. No call here sends a message.

use alloc::vec;
use alloc::vec::Vec;

use super::Rank;
use super::error::{self, Error};
use crate::tile;

pub(super) const ABSENT: u16 = u16::MAX;

/// A [`Group`]'s two lists, wherever they are kept.
#[derive(Clone, Copy, Default)]
pub(super) struct Lists<'a> {
    pub(super) members: &'a [u16],
    /// By number in the world, from `lowest` on.
    pub(super) places: &'a [u16],
    pub(super) lowest: u32,
}

impl Lists<'_> {
    #[inline]
    pub(super) fn member(self, rank: u32) -> Option<u32> {
        self.members.get(rank as usize).map(|&member| member.into())
    }

    #[inline]
    pub(super) fn place(self, in_world: u32) -> Option<Rank> {
        let place = *self
            .places
            .get(in_world.wrapping_sub(self.lowest) as usize)?;
        (place != ABSENT).then_some(place.into())
    }
}

/// Some ranks of the world, numbered from 0 in an order of their own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Group {
    /// Each rank's number in the world.
    members: Vec<u16>,
    /// The inverse, as far as the highest member: a rank, or `ABSENT`.
    places: Vec<u16>,
}

/// How two groups, or two communicators, compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// The same communicator, or groups with the same ranks in the same order.
    Identical,
    /// Two communicators with the same ranks in the same order.
    Congruent,
    /// The same ranks in another order.
    Similar,
    /// Different ranks.
    Unequal,
}

impl Group {
    /// The group of no ranks.
    pub const fn empty() -> Self {
        Self {
            members: Vec::new(),
            places: Vec::new(),
        }
    }

    /// These ranks of the world, which all differ.
    pub(super) fn of(members: impl Iterator<Item = u32>) -> Self {
        Self::index(members.map(|member| member as u16).collect())
    }

    #[inline(never)]
    fn index(members: Vec<u16>) -> Self {
        let span = members.iter().max().map_or(0, |&last| last + 1);
        let mut places = vec![ABSENT; span.into()];
        for (place, &member) in (0..).zip(&members) {
            places[usize::from(member)] = place;
        }
        Self { members, places }
    }

    /// The number in the world of each rank, in order.
    pub(super) fn members(&self) -> impl Iterator<Item = u32> + Clone {
        self.members.iter().map(|&member| member.into())
    }

    pub(super) fn lists(&self) -> Lists<'_> {
        Lists {
            members: &self.members,
            places: &self.places,
            lowest: 0,
        }
    }

    fn place(&self, in_world: u32) -> Option<Rank> {
        self.lists().place(in_world)
    }

    fn has(&self, in_world: u32) -> bool {
        self.place(in_world).is_some()
    }

    /// How many ranks there are.
    #[inline]
    pub fn size(&self) -> Rank {
        self.members.len() as Rank
    }

    /// This rank's number, if it is a member.
    pub fn rank(&self) -> Option<Rank> {
        self.place(tile::rank())
    }

    /// The number that `rank` has in `other`, if it is a member of that.
    ///
    /// # Errors
    ///
    /// This group has no such rank.
    pub fn translate_rank(&self, rank: Rank, other: &Self) -> Result<Option<Rank>, Error> {
        Ok(other.place(self.members[error::index(rank, self.size())?].into()))
    }

    /// Never [`Relation::Congruent`].
    pub fn compare(&self, other: &Self) -> Relation {
        if self.members == other.members {
            Relation::Identical
        } else if self.size() == other.size() && self.members().all(|member| other.has(member)) {
            Relation::Similar
        } else {
            Relation::Unequal
        }
    }

    /// Its ranks, and then the rest of `other`'s.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        let rest = other.members().filter(|&member| !self.has(member));
        Self::of(self.members().chain(rest))
    }

    /// Those of its ranks that `other` has too.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        Self::of(self.members().filter(|&member| other.has(member)))
    }

    /// Those of its ranks that `other` lacks.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        Self::of(self.members().filter(|&member| !other.has(member)))
    }

    /// These of its ranks, in the order given.
    ///
    /// # Errors
    ///
    /// One does not exist, or is there twice.
    pub fn include(&self, ranks: &[Rank]) -> Result<Self, Error> {
        self.select(ranks.iter().copied())
    }

    /// All but these of its ranks.
    ///
    /// # Errors
    ///
    /// As for [`include`](Self::include).
    pub fn exclude(&self, ranks: &[Rank]) -> Result<Self, Error> {
        Ok(self.difference(&self.include(ranks)?))
    }

    /// The ranks of each `[first, last, stride]`: from `first`, as far as `last`. A stride may be
    /// negative.
    ///
    /// # Errors
    ///
    /// As for [`include`](Self::include), or a stride does not lead to its `last`.
    pub fn include_ranges(&self, ranges: &[[Rank; 3]]) -> Result<Self, Error> {
        let is_astray = |&&[first, last, stride]: &&[Rank; 3]| {
            stride == 0 || (stride > 0 && first > last) || (stride < 0 && first < last)
        };
        if let Some(&[.., stride]) = ranges.iter().find(is_astray) {
            return Err(Error::Stride(stride));
        }
        self.select(ranges.iter().flat_map(|&[first, last, stride]| {
            core::iter::successors(Some(first), move |rank| rank.checked_add(stride))
                .take_while(move |rank| (first.min(last)..=first.max(last)).contains(rank))
        }))
    }

    /// All but the ranks that [`include_ranges`](Self::include_ranges) would give.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn exclude_ranges(&self, ranges: &[[Rank; 3]]) -> Result<Self, Error> {
        Ok(self.difference(&self.include_ranges(ranges)?))
    }

    fn select(&self, ranks: impl Iterator<Item = Rank>) -> Result<Self, Error> {
        let (mut left, mut members) = (self.members.clone(), Vec::new());
        for rank in ranks {
            match core::mem::replace(&mut left[error::index(rank, self.size())?], ABSENT) {
                ABSENT => return Err(Error::Repeated(rank)),
                member => members.push(member),
            }
        }
        Ok(Self::index(members))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(members: &[u32]) -> Group {
        Group::of(members.iter().copied())
    }

    #[test]
    fn set_operations_keep_the_first_groups_order() {
        let (first, second) = (group(&[5, 1023, 0, 7]), group(&[7, 2, 5, 1]));
        assert_eq!(first.union(&second), group(&[5, 1023, 0, 7, 2, 1]));
        assert_eq!(first.intersection(&second), group(&[5, 7]));
        assert_eq!(second.intersection(&first), group(&[7, 5]));
        assert_eq!(first.difference(&second), group(&[1023, 0]));
        assert_eq!(first.difference(&first), Group::empty());
    }

    #[test]
    fn groups_compare_and_translate_by_their_members() {
        let first = group(&[4, 2, 9]);
        assert_eq!(first.compare(&first.clone()), Relation::Identical);
        assert_eq!(first.compare(&group(&[2, 4, 9])), Relation::Similar);
        assert_eq!(first.compare(&group(&[2, 4, 8])), Relation::Unequal);
        assert_eq!(first.compare(&group(&[4, 2, 9, 1])), Relation::Unequal);
        let translated = [0, 1, 2, 3].map(|rank| first.translate_rank(rank, &group(&[3, 4])));
        let absent = Err(Error::Rank { rank: 3, size: 3 });
        assert_eq!(translated, [Ok(Some(1)), Ok(None), Ok(None), absent]);
    }

    #[test]
    fn lists_and_ranges_select_ranks_and_not_members() {
        let all = Group::of(10..20);
        assert_eq!(all.include(&[3, 0]), Ok(group(&[13, 10])));
        assert_eq!(all.exclude(&[]), Ok(all.clone()));
        let ranges = [[9, 2, -3], [0, 5, 4], [1, 1, i32::MAX]];
        let chosen = group(&[19, 16, 13, 10, 14, 11]);
        assert_eq!(all.include_ranges(&ranges), Ok(chosen));
        assert_eq!(all.exclude_ranges(&ranges), Ok(group(&[12, 15, 17, 18])));
    }

    #[test]
    fn a_bad_selection_names_its_fault() {
        let all = Group::of(0..4);
        let absent = |rank| Err(Error::Rank { rank, size: 4 });
        assert_eq!(all.include(&[1, 1]), Err(Error::Repeated(1)));
        assert_eq!(all.exclude(&[-1]), absent(-1));
        assert_eq!(all.include_ranges(&[[0, i32::MAX, 1]]), absent(4));
        for stride in [0, -1] {
            let refusal = all.include_ranges(&[[0, 3, stride]]);
            assert_eq!(refusal, Err(Error::Stride(stride)));
        }
    }
}
