//! Communicators that a program makes from others.

use alloc::collections::BinaryHeap;
use alloc::vec;
use core::ops::Deref;

use rankwire_protocol::boot::Call;

use super::collective::raw::{self, Element, Team, predefined};
use super::communicator::Communicator;
use super::error::Error;
use super::group::Group;
use super::naming::Naming;
use super::roster::{self, Contexts};
use crate::runtime::boot;

/// A [`Communicator`] that the program has made. Dropping it frees it, and sends no message.
///
/// Requests that have started go on. Its copies, and its processes, must not be used afterwards:
/// that is a panic, or a message for whichever communicator has its context by then.
#[derive(Debug)]
pub struct UserCommunicator(Communicator);

impl Deref for UserCommunicator {
    type Target = Communicator;

    #[inline]
    fn deref(&self) -> &Communicator {
        &self.0
    }
}

impl Drop for UserCommunicator {
    fn drop(&mut self) {
        let naming = self.0.naming;
        naming
            .roster
            .inspect(|roster| roster.retire(naming.context));
    }
}

impl Communicator {
    /// The same ranks, with a space of messages of their own. Engines count as having called it.
    ///
    /// # Errors
    ///
    /// [`Error::NoContext`].
    pub fn duplicate(&self) -> Result<UserCommunicator, Error> {
        let contexts = agree(&self.without_engines(), Call::Duplicate, true)?;
        found(self.group(), &contexts, self.naming.processors_only)
    }

    /// A communicator for each `color`, of the ranks that gave it, in the order of their `key`s and
    /// then of their ranks. A rank that gives no color gets none.
    ///
    /// # Errors
    ///
    /// [`Error::NoContext`] or [`Error::Engine`].
    pub fn split(&self, color: Option<u32>, key: i32) -> Result<Option<UserCommunicator>, Error> {
        let mine = [
            color.is_some().into(),
            color.unwrap_or(0).cast_signed(),
            key,
        ];
        let mut all = vec![mine; self.size as usize];
        Team::run(self, Call::Split, |team| {
            // SAFETY: there is a block for each rank, and this rank's is in place.
            unsafe { raw::gather_everywhere(team, all.as_mut_ptr().cast(), size_of_val(&mine)) };
        })?;
        let contexts = agree(self, Call::Split, color.is_some())?;

        let fellows = (0..)
            .zip(all)
            .filter(|(_, theirs)| theirs[..2] == mine[..2]);
        // A heap takes far less code than a slice's sort.
        let order: BinaryHeap<_> = fellows.map(|(rank, [.., key])| (key, rank)).collect();
        let ranks = order.into_sorted_vec().into_iter();
        let group = Group::of(ranks.map(|(_, rank)| self.naming.in_world(rank).get()));
        color.map(|_| found(group, &contexts, true)).transpose()
    }

    /// A communicator of the ranks of `group`, for those that are in it. Every rank calls this, with
    /// the same group or with groups that do not overlap.
    ///
    /// # Errors
    ///
    /// [`Error::Outsider`], [`Error::NoContext`] or [`Error::Engine`].
    pub fn create(&self, group: &Group) -> Result<Option<UserCommunicator>, Error> {
        self.check_holds(group)?;
        let contexts = agree(self, Call::Create, group.rank().is_some())?;
        let member = |_| found(group.clone(), &contexts, true);
        group.rank().map(member).transpose()
    }

    /// As [`create`](Self::create), but only the ranks of `group` need call it. So this
    /// communicator may have engines, if the group has none.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn create_among(&self, group: &Group) -> Result<Option<UserCommunicator>, Error> {
        self.check_holds(group)?;
        if group.rank().is_none() {
            return Ok(None);
        }
        if let Some(engine) = group.members().find(|&rank| boot::is_engine(rank)) {
            let (call, rank) = (Call::Create, engine.cast_signed());
            return Err(Error::Engine { call, rank });
        }
        // They have no context yet, and so agree on one in this communicator's name.
        let among = Self::named(Naming::listed(self.naming.context, true, group.clone()));
        probe!(Among, digest(group));
        let contexts = agree(&among, Call::Create, true);
        among.naming.roster.inspect(|roster| roster.release());
        found(group.clone(), &contexts?, true).map(Some)
    }

    fn check_holds(&self, group: &Group) -> Result<(), Error> {
        let mut members = group.members().map(u32::cast_signed);
        let outsider = members.find(|&rank| self.from_world(rank).is_none());
        outsider.map_or(Ok(()), |rank| Err(Error::Outsider(rank)))
    }
}

/// The contexts that are free on every rank that `joins` a new communicator.
fn agree(parent: &Communicator, call: Call, joins: bool) -> Result<Contexts, Error> {
    let mut contexts = roster::free_contexts();
    if !joins {
        contexts.fill(u32::MAX);
    }
    let both = predefined::bitwise_and(Element::U32).expect("words have bits");
    let (words, count) = (contexts.as_mut_ptr().cast(), contexts.len());
    Team::run(parent, call, |team| {
        // SAFETY: these are `count` words, which are reduced in place.
        unsafe { raw::reduce_everywhere(team, words, words, count, both) };
    })?;
    Ok(contexts)
}

fn found(
    group: Group,
    contexts: &Contexts,
    processors_only: bool,
) -> Result<UserCommunicator, Error> {
    let context = roster::claim_first(contexts).ok_or(Error::NoContext)?;
    probe!(Members, context.get(), digest(&group));
    let naming = Naming::listed(context, processors_only, group);
    Ok(UserCommunicator(Communicator::named(naming)))
}

/// FNV-1a, with a rank in place of each byte.
fn digest(group: &Group) -> u32 {
    (group.members()).fold(2_166_136_261, |hash, rank| {
        (hash ^ rank).wrapping_mul(16_777_619)
    })
}
