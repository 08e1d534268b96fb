//! The arithmetic of Cartesian topologies. No call here sends a message.

use alloc::vec;
use alloc::vec::Vec;

use rankwire_protocol::MAX_RANKS;

use super::Rank;
use super::error::{self, Error};

/// One dimension of a [`Grid`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension {
    /// How many places it has.
    pub extent: i32,
    /// Whether its first place follows its last.
    pub periodic: bool,
    /// The difference in rank between neighbours.
    stride: Rank,
}

impl Dimension {
    fn coordinate(&self, rank: Rank) -> i32 {
        rank / self.stride % self.extent
    }

    fn wrap(&self, coordinate: i32) -> Option<i32> {
        let wrapped = coordinate.rem_euclid(self.extent);
        (self.periodic || wrapped == coordinate).then_some(wrapped)
    }
}

/// Places in any number of dimensions, numbered with the last coordinate changing fastest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    dimensions: Vec<Dimension>,
    size: Rank,
}

impl Grid {
    /// A grid with these extents, which wraps round where it is `periodic`. With no dimensions it
    /// has one place.
    ///
    /// # Errors
    ///
    /// The lists differ in length, an extent is not positive, or there are over 1,024 places.
    pub fn new(extents: &[i32], periodic: &[bool]) -> Result<Self, Error> {
        if extents.len() != periodic.len() {
            return Err(Error::Dimensions(periodic.len()));
        }
        Self::of(extents.iter().copied().zip(periodic.iter().copied()))
    }

    fn of(shape: impl DoubleEndedIterator<Item = (i32, bool)>) -> Result<Self, Error> {
        const MOST: Rank = MAX_RANKS.cast_signed();
        let (mut dimensions, mut stride) = (Vec::new(), 1);
        for (extent, periodic) in shape.rev() {
            if extent < 1 {
                return Err(Error::Extent(extent));
            }
            dimensions.push(Dimension {
                extent,
                periodic,
                stride,
            });
            let size = extent.checked_mul(stride).filter(|&size| size <= MOST);
            stride = size.ok_or(Error::GridTooLarge(MOST))?;
        }
        dimensions.reverse();
        let size = stride;
        Ok(Self { dimensions, size })
    }

    /// How many places it has.
    pub fn size(&self) -> Rank {
        self.size
    }

    /// Its dimensions.
    pub fn dimensions(&self) -> &[Dimension] {
        &self.dimensions
    }

    /// Where `rank` lies.
    ///
    /// # Errors
    ///
    /// [`Error::Rank`].
    pub fn coordinates(&self, rank: Rank) -> Result<Vec<i32>, Error> {
        error::index(rank, self.size)?;
        Ok(self.place(rank).collect())
    }

    pub(super) fn place(&self, rank: Rank) -> impl Iterator<Item = i32> {
        self.dimensions.iter().map(move |it| it.coordinate(rank))
    }

    /// The rank at `coordinates`, which wrap round in periodic dimensions.
    ///
    /// # Errors
    ///
    /// [`Error::Dimensions`] or [`Error::Coordinate`].
    pub fn rank(&self, coordinates: &[i32]) -> Result<Rank, Error> {
        let term = |(dimension, (it, &coordinate)): (usize, (&Dimension, &i32))| {
            let outside = Error::Coordinate {
                dimension,
                coordinate,
            };
            Ok(it.wrap(coordinate).ok_or(outside)? * it.stride)
        };
        self.beside(coordinates)?.enumerate().map(term).sum()
    }

    /// The ranks `distance` before and after `rank` along `dimension`. There is none beyond an edge.
    ///
    /// # Errors
    ///
    /// [`Error::Rank`] or [`Error::Dimension`].
    pub fn shift(
        &self,
        rank: Rank,
        dimension: usize,
        distance: i32,
    ) -> Result<[Option<Rank>; 2], Error> {
        error::index(rank, self.size)?;
        let it = (self.dimensions.get(dimension)).ok_or(Error::Dimension(dimension))?;
        let (here, step) = (it.coordinate(rank), distance % it.extent);
        let reaches = it.periodic || step == distance;
        Ok([here - step, here + step].map(|there| {
            let there = it.wrap(there).filter(|_| reaches)?;
            Some(rank + (there - here) * it.stride)
        }))
    }

    /// The grid of the dimensions to `retain`, and the ranks of that slice through `rank`.
    pub(super) fn slice(&self, rank: Rank, retain: &[bool]) -> Result<(Self, Vec<Rank>), Error> {
        let kept = self.beside(retain)?.filter(|&(_, &keep)| keep);
        let kept: Vec<_> = kept.map(|(it, _)| *it).collect();
        let slice = Self::of(kept.iter().map(|it| (it.extent, it.periodic)))?;
        let in_whole = |place| {
            let moves = kept.iter().zip(slice.place(place));
            moves.fold(rank, |moved, (it, there)| {
                moved + (there - it.coordinate(rank)) * it.stride
            })
        };
        let ranks = (0..slice.size).map(in_whole).collect();
        Ok((slice, ranks))
    }

    fn beside<'a, T>(
        &'a self,
        list: &'a [T],
    ) -> Result<impl Iterator<Item = (&'a Dimension, &'a T)>, Error> {
        (list.len() == self.dimensions.len())
            .then(|| self.dimensions.iter().zip(list))
            .ok_or(Error::Dimensions(list.len()))
    }
}

/// Replaces each zero among `extents`, so that a grid of them has `size` places. The new ones are
/// in falling order, and the first exceeds the last by as little as it can.
///
/// # Errors
///
/// `size` is not positive, an extent is negative, or those that are given leave no such grid.
pub fn balance_dimensions(size: Rank, extents: &mut [i32]) -> Result<(), Error> {
    let mut rest = size;
    for &extent in extents.iter().filter(|&&extent| extent != 0) {
        if extent < 0 {
            return Err(Error::Extent(extent));
        }
        rest = if rest % extent == 0 { rest / extent } else { 0 };
    }
    let open = extents.iter().filter(|&&extent| extent == 0).count();
    if rest < 1 || (open == 0 && rest > 1) {
        return Err(Error::Indivisible(size));
    }

    let small = (1..=rest.isqrt()).filter(|divisor| rest % divisor == 0);
    let mut divisors: Vec<_> = small.collect();
    for index in (0..divisors.len()).rev() {
        let large = rest / divisors[index];
        divisors.extend((large != divisors[index]).then_some(large));
    }
    let mut search = Factors {
        divisors: &divisors[1..],
        chosen: vec![1; open],
        best: Vec::new(),
    };
    search.extend(0, rest);
    let zeros = extents.iter_mut().filter(|extent| **extent == 0);
    (zeros.zip(search.best)).for_each(|(extent, factor)| *extent = factor);
    Ok(())
}

/// A search among the ways to write a number as a product of falling factors.
struct Factors<'a> {
    /// The number's, in rising order and without 1.
    divisors: &'a [i32],
    chosen: Vec<i32>,
    best: Vec<i32>,
}

impl Factors<'_> {
    /// Tries the factors from `index` on, whose product is `rest`.
    fn extend(&mut self, index: usize, rest: i32) {
        let spread = |factors: &[i32]| Some(factors.first()? - factors.last()?);
        let best = |search: &Self| spread(&search.best).unwrap_or(i32::MAX);
        if rest == 1 {
            self.chosen[index..].fill(1);
            if spread(&self.chosen).is_some_and(|spread| spread < best(self)) {
                self.best.clone_from(&self.chosen);
            }
            return;
        }
        let left = (self.chosen.len() - index) as u32;
        let most = self.chosen[..index].last().copied().unwrap_or(rest);
        for &factor in self.divisors.iter().take_while(|&&factor| factor <= most) {
            if rest % factor == 0 && factor.saturating_pow(left) >= rest {
                self.chosen[index] = factor;
                if self.chosen[0] - factor < best(self) {
                    self.extend(index + 1, rest / factor);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
