//! Items that are made on demand and then used again and again.

use core::cell::Cell;

use super::{AFTER, Link, Listed};
use crate::runtime::heap;

pub(crate) struct Pool<T: 'static> {
    spare: Link<T>,
    made: Cell<usize>,
}

impl<T: Listed> Pool<T> {
    pub(crate) const fn new() -> Self {
        Self {
            spare: Cell::new(None),
            made: Cell::new(0),
        }
    }

    /// How many items exist, in use or spare.
    pub(crate) fn made(&self) -> usize {
        self.made.get()
    }

    /// The item that [`Self::reuse`] would give.
    #[inline]
    pub(crate) fn spare(&self) -> Option<&'static T> {
        self.spare.get()
    }

    #[inline]
    pub(crate) fn reuse(&self) -> Option<&'static T> {
        let item = self.spare.get()?;
        self.spare.set(item.neighbours()[AFTER].get());
        Some(item)
    }

    /// Puts a new item on the heap. `what` names such items, should there be no room.
    pub(crate) fn make(&self, what: &str, item: impl Fn() -> T) -> &'static T {
        let item = &heap::keep(1, item).unwrap_or_else(|| heap::exhausted(self.made(), what))[0];
        self.made.update(|made| made + 1);
        item
    }

    /// Takes back an item that is in no list.
    #[inline]
    pub(crate) fn release(&self, item: &'static T) {
        item.neighbours()[AFTER].set(self.spare.replace(Some(item)));
    }
}
