//! A doubly linked list.

use super::{AFTER, BEFORE, Link, Links, unlinked};

/// An item that can be in one list of the kind `KIND` at a time.
pub(crate) trait Listed<const KIND: u8 = 0>: Sized + 'static {
    fn neighbours(&self) -> &Links<Self>;
}

pub(crate) struct List<T: 'static, const KIND: u8 = 0> {
    /// The neighbours of the gap that closes the ring: the last item, and the first.
    ends: Links<T>,
}

impl<T: Listed<KIND>, const KIND: u8> List<T, KIND> {
    pub(crate) const fn new() -> Self {
        Self { ends: unlinked() }
    }

    /// The link on one side of an item, or of the gap between the ends.
    fn link(&self, item: Option<&'static T>, side: usize) -> &Link<T> {
        &item.map_or(&self.ends, T::neighbours)[side]
    }

    fn join(&self, first: Option<&'static T>, second: Option<&'static T>) {
        self.link(first, AFTER).set(second);
        self.link(second, BEFORE).set(first);
    }

    /// The item after `item`, or the first if that is `None`.
    pub(crate) fn after(&self, item: Option<&'static T>) -> Option<&'static T> {
        self.link(item, AFTER).get()
    }

    /// The item before `item`, or the last if that is `None`.
    pub(crate) fn before(&self, item: Option<&'static T>) -> Option<&'static T> {
        self.link(item, BEFORE).get()
    }

    pub(crate) fn first(&self) -> Option<&'static T> {
        self.after(None)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.first().is_none()
    }

    /// Puts `item` after `place`, or first if that is `None`.
    pub(crate) fn insert(&self, place: Option<&'static T>, item: &'static T) {
        self.join(Some(item), self.after(place));
        self.join(place, Some(item));
    }

    pub(crate) fn push_back(&self, item: &'static T) {
        self.join(self.before(None), Some(item));
        self.join(Some(item), None);
    }

    pub(crate) fn remove(&self, item: &'static T) {
        self.join(self.before(Some(item)), self.after(Some(item)));
    }

    pub(crate) fn pop_front(&self) -> Option<&'static T> {
        self.first().inspect(|first| self.remove(first))
    }
}
