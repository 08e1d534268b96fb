//! Items that are made on demand and then used again and again.

use alloc::vec::Vec;
use core::cell::Cell;

use super::{AFTER, Link, Listed};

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

    pub(crate) fn has_spare(&self) -> bool {
        self.spare.get().is_some()
    }

    #[inline]
    pub(crate) fn reuse(&self) -> Option<&'static T> {
        let item = self.spare.get()?;
        self.spare.set(item.neighbours()[AFTER].get());
        Some(item)
    }

    /// Puts a new item on the heap. `what` names such items, should there be no room.
    pub(crate) fn make(&self, what: &str, item: impl Fn() -> T) -> &'static T {
        let Some([item]) = allocate(1, item) else {
            out_of_memory(self.made(), what)
        };
        self.made.update(|made| made + 1);
        item
    }

    /// Takes back an item that is in no list.
    #[inline]
    pub(crate) fn release(&self, item: &'static T) {
        item.neighbours()[AFTER].set(self.spare.replace(Some(item)));
    }
}

/// `count` items that last as long as the program.
pub(crate) fn allocate<T>(count: usize, item: impl FnMut() -> T) -> Option<&'static [T]> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).ok()?;
    items.resize_with(count, item);
    Some(items.leak())
}

#[cold]
pub(crate) fn out_of_memory(count: usize, what: &str) -> ! {
    panic!("out of memory with {count} {what}: give this rank more `memory`")
}
