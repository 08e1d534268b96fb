//! A splay tree, after Sleator and Tarjan's top-down form. An operation takes amortised logarithmic
//! time, and constant time when keys come in order or in reverse.

use core::cell::Cell;
use core::cmp::Ordering;

use super::{AFTER, BEFORE, Link, Links, unlinked};

/// An item that can be in trees. `index` tells apart the trees that may hold it at once.
pub(crate) trait Indexed: Sized + 'static {
    fn children(&self, index: usize) -> &Links<Self>;
    /// What it is found by. It must not change while the item is in that tree.
    fn pattern(&self, index: usize) -> u64;
    /// Above 0, and the higher the newer the item.
    fn order(&self) -> u64;
}

/// Items sorted by pattern, and then by order.
pub(crate) struct Tree<T: 'static> {
    root: Link<T>,
}

type Key = (u64, u64);

fn key<T: Indexed>(item: &T, index: usize) -> Key {
    (item.pattern(index), item.order())
}

/// On which side of `item` a different key lies.
fn side<T: Indexed>(wanted: Key, item: &T, index: usize) -> Option<usize> {
    match wanted.cmp(&key(item, index)) {
        Ordering::Less => Some(BEFORE),
        Ordering::Equal => None,
        Ordering::Greater => Some(AFTER),
    }
}

/// Brings the item with the key `wanted`, or else one next to that key, to `root`.
#[inline(never)]
fn splay<T: Indexed>(root: &Link<T>, index: usize, wanted: Key) -> Option<&'static T> {
    let mut top = root.get()?;
    // The items passed on either side, and where the next such will hang.
    let passed = unlinked();
    let mut hooks = passed.each_ref();
    while let Some(near) = side(wanted, top, index)
        && let Some(mut child) = top.children(index)[near].get()
    {
        let far = near ^ 1;
        if side(wanted, child, index) == Some(near) {
            top.children(index)[near].set(child.children(index)[far].replace(Some(top)));
            top = child;
            let Some(next) = top.children(index)[near].get() else {
                break;
            };
            child = next;
        }
        hooks[far].set(Some(top));
        hooks[far] = &top.children(index)[near];
        top = child;
    }
    for side in [BEFORE, AFTER] {
        hooks[side].set(top.children(index)[side].get());
        top.children(index)[side].set(passed[side].get());
    }
    root.set(Some(top));
    Some(top)
}

impl<T: Indexed> Tree<T> {
    pub(crate) const fn new() -> Self {
        Self {
            root: Cell::new(None),
        }
    }

    #[inline(never)]
    pub(crate) fn insert(&self, index: usize, item: &'static T) {
        let (wanted, children) = (key(item, index), item.children(index));
        let top = splay(&self.root, index, wanted);
        let near = top
            .and_then(|top| side(wanted, top, index))
            .unwrap_or(AFTER);
        children[near].set(top.and_then(|top| top.children(index)[near].take()));
        children[near ^ 1].set(top);
        self.root.set(Some(item));
    }

    #[inline(never)]
    pub(crate) fn remove(&self, index: usize, item: &'static T) {
        let (wanted, children) = (key(item, index), item.children(index));
        splay(&self.root, index, wanted);
        let after = children[AFTER].get();
        let last_before = splay(&children[BEFORE], index, wanted);
        if let Some(last) = last_before {
            last.children(index)[AFTER].set(after);
        }
        self.root.set(last_before.or(after));
    }

    /// The oldest item with this pattern.
    #[inline(never)]
    pub(crate) fn oldest(&self, index: usize, pattern: u64) -> Option<&'static T> {
        let mut found = splay(&self.root, index, (pattern, 0))?;
        if found.pattern(index) < pattern {
            found = splay(&found.children(index)[AFTER], index, (pattern, 0))?;
        }
        (found.pattern(index) == pattern).then_some(found)
    }
}
