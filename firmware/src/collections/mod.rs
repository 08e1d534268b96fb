//! Collections whose links lie in their items, so that moving an item never allocates.
//!
//! Items come from a [`Pool`] and are never freed, which lets all of this be safe code.

mod list;
mod pool;
mod search;
mod tree;

use core::cell::Cell;

pub(crate) use list::{List, Listed};
pub(crate) use pool::Pool;
pub(crate) use search::Searchable;
pub(crate) use tree::{Indexed, Tree};

pub(crate) type Link<T> = Cell<Option<&'static T>>;

/// An item's place in one collection: what comes [`BEFORE`] it, and what [`AFTER`].
pub(crate) type Links<T> = [Link<T>; 2];

const BEFORE: usize = 0;
const AFTER: usize = 1;

pub(crate) const fn unlinked<T>() -> Links<T> {
    [Cell::new(None), Cell::new(None)]
}
