//! Communicators whose ranks lie on a grid.

use alloc::vec::Vec;
use core::ops::Deref;

use super::Rank;
use super::communicator::Communicator;
use super::derived::UserCommunicator;
use super::destination::Process;
use super::error::Error;
use super::grid::Grid;
use super::group::Group;

/// A [`UserCommunicator`] with a rank at each place of a [`Grid`].
#[derive(Debug)]
pub struct CartesianCommunicator {
    communicator: UserCommunicator,
    grid: Grid,
}

impl Deref for CartesianCommunicator {
    type Target = Communicator;

    #[inline]
    fn deref(&self) -> &Communicator {
        &self.communicator
    }
}

impl Communicator {
    /// A communicator of as many of the first ranks as `grid` has places. They keep their numbers,
    /// and the others get none.
    ///
    /// ```no_run
    /// # use rankwire_firmware::prelude::*;
    /// let mut extents = [0; 2];
    /// balance_dimensions(world().size(), &mut extents)?;
    /// let torus = world().create_cartesian(Grid::new(&extents, &[true; 2])?)?.unwrap();
    /// if let [Some(west), Some(east)] = torus.shift(1, 1)? {
    ///     let (theirs, _) = send_receive::<_, Rank>(&torus.rank(), &east, &west);
    /// }
    /// # Ok::<(), rankwire_firmware::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::GridTooLarge`], or as for [`create`](Self::create).
    pub fn create_cartesian(&self, grid: Grid) -> Result<Option<CartesianCommunicator>, Error> {
        if grid.size() > self.size() {
            return Err(Error::GridTooLarge(self.size()));
        }
        self.lay_out(0..grid.size(), grid)
    }

    /// [`CartesianCommunicator::subgrid`], for a communicator whose ranks lie on `grid`.
    pub(crate) fn slice_of(
        &self,
        grid: &Grid,
        retain: &[bool],
    ) -> Result<CartesianCommunicator, Error> {
        let (grid, ranks) = grid.slice(self.rank(), retain)?;
        let slice = self.lay_out(ranks.into_iter(), grid)?;
        Ok(slice.expect("a rank is in the slice through itself"))
    }

    fn lay_out(
        &self,
        ranks: impl Iterator<Item = Rank>,
        grid: Grid,
    ) -> Result<Option<CartesianCommunicator>, Error> {
        let group = Group::of(ranks.map(|rank| self.naming.in_world(rank.cast_unsigned()).get()));
        let created = self.create(&group)?;
        Ok(created.map(|communicator| CartesianCommunicator { communicator, grid }))
    }
}

impl CartesianCommunicator {
    /// Its grid, which turns any rank into coordinates and back.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// This rank's coordinates.
    pub fn coordinates(&self) -> Vec<i32> {
        self.grid.place(self.rank()).collect()
    }

    /// The ranks `distance` before and after this one along `dimension`: the source and the
    /// destination of a shift. There is none beyond an edge.
    ///
    /// # Errors
    ///
    /// [`Error::Dimension`].
    pub fn shift(&self, dimension: usize, distance: i32) -> Result<[Option<Process>; 2], Error> {
        let ranks = self.grid.shift(self.rank(), dimension, distance)?;
        Ok(ranks.map(|rank| rank.map(|rank| self.process_at_rank(rank))))
    }

    /// The slice through this rank that has the dimensions to `retain`. It is collective.
    ///
    /// # Errors
    ///
    /// [`Error::Dimensions`] or [`Error::NoContext`].
    pub fn subgrid(&self, retain: &[bool]) -> Result<Self, Error> {
        self.slice_of(&self.grid, retain)
    }

    /// As [`Communicator::duplicate`], with the same grid.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn duplicate(&self) -> Result<Self, Error> {
        Ok(Self {
            communicator: self.communicator.duplicate()?,
            grid: self.grid.clone(),
        })
    }

    /// Its communicator and its grid.
    pub fn into_parts(self) -> (UserCommunicator, Grid) {
        (self.communicator, self.grid)
    }
}
