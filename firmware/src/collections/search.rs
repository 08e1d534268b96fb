//! A queue in which the oldest item with a pattern is found quickly, in whatever order they go.

use core::cell::Cell;
use core::{iter, ptr};

use super::{Indexed, Link, List, Listed, Tree};

/// Items in their order, each with `N` patterns. An item enters a tree only when a search passes
/// over it, so those that leave in order cost no more than in a list.
pub(crate) struct Searchable<T: 'static, const N: usize> {
    items: List<T>,
    trees: [Tree<T>; N],
    /// Each tree holds the items up to this one.
    indexed: [Link<T>; N],
}

impl<T: Listed + Indexed, const N: usize> Searchable<T, N> {
    pub(crate) const fn new() -> Self {
        Self {
            items: List::new(),
            trees: [const { Tree::new() }; N],
            indexed: [const { Cell::new(None) }; N],
        }
    }

    pub(crate) fn first(&self) -> Option<&'static T> {
        self.items.first()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &'static T> {
        iter::successors(self.first(), |&item| self.items.after(Some(item)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub(crate) fn has_several(&self) -> bool {
        self.items.after(self.first()).is_some()
    }

    /// Adds an item that is newer than all the others.
    pub(crate) fn push_back(&self, item: &'static T) {
        self.items.push_back(item);
    }

    /// Adds an item that is older than all the others.
    pub(crate) fn push_front(&self, item: &'static T) {
        self.items.insert(None, item);
        for index in (0..N).filter(|&index| self.indexed[index].get().is_some()) {
            self.trees[index].insert(index, item);
        }
    }

    /// The oldest item whose pattern number `index` is among `patterns`.
    #[inline(never)]
    pub(crate) fn find(&self, index: usize, patterns: &[u64]) -> Option<&'static T> {
        let is_wanted = |item: &&T| patterns.contains(&item.pattern(index));
        let first = self.first()?;
        if is_wanted(&first) {
            return Some(first);
        }
        let (tree, indexed) = (&self.trees[index], &self.indexed[index]);
        let known = patterns
            .iter()
            .filter_map(|&pattern| tree.oldest(index, pattern));
        known.min_by_key(|item| item.order()).or_else(|| {
            loop {
                let item = self.items.after(indexed.get())?;
                if is_wanted(&item) {
                    return Some(item);
                }
                tree.insert(index, item);
                indexed.set(Some(item));
            }
        })
    }

    #[inline(never)]
    pub(crate) fn remove(&self, item: &'static T) {
        for (index, indexed) in self.indexed.iter().enumerate() {
            if let Some(last) = indexed.get().filter(|last| item.order() <= last.order()) {
                self.trees[index].remove(index, item);
                if ptr::eq(last, item) {
                    indexed.set(self.items.before(Some(item)));
                }
            }
        }
        self.items.remove(item);
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::boxed::Box;
    use std::collections::VecDeque;

    use super::super::{Links, unlinked};
    use super::*;

    std::thread_local!(static LOOKS: Cell<u64> = const { Cell::new(0) });

    struct Item {
        patterns: [u64; 2],
        order: u64,
        links: [Links<Self>; 3],
    }

    impl Listed for Item {
        fn neighbours(&self) -> &Links<Self> {
            &self.links[2]
        }
    }

    impl Indexed for Item {
        fn children(&self, index: usize) -> &Links<Self> {
            &self.links[index]
        }

        fn pattern(&self, index: usize) -> u64 {
            LOOKS.set(LOOKS.get() + 1);
            self.patterns[index]
        }

        fn order(&self) -> u64 {
            self.order
        }
    }

    fn item(patterns: [u64; 2], order: u64) -> &'static Item {
        let links = [unlinked(), unlinked(), unlinked()];
        Box::leak(Box::new(Item {
            patterns,
            order,
            links,
        }))
    }

    #[test]
    fn a_search_finds_what_a_scan_would() {
        let mut random = fastrand::Rng::with_seed(1);
        let (queue, mut plain) = (Searchable::<Item, 2>::new(), VecDeque::new());
        let middle = 1 << 32;
        for step in 1..50_000 {
            let patterns = [random.u64(..40), random.u64(..5)];
            if random.usize(..120) < plain.len() {
                let index = random.usize(..2);
                let wanted = &[patterns[index], random.u64(..40)][..random.usize(1..=2)];
                let place =
                    (plain.iter()).position(|item: &&Item| wanted.contains(&item.patterns[index]));
                let found = queue.find(index, wanted);
                let expected = place.and_then(|place| plain.remove(place));
                assert_eq!(found.map(Item::order), expected.map(Item::order));
                found.inspect(|found| queue.remove(found));
            } else if random.u8(..8) == 0 {
                plain.push_front(item(patterns, middle - step));
                queue.push_front(plain[0]);
            } else {
                plain.push_back(item(patterns, middle + step));
                queue.push_back(plain[plain.len() - 1]);
            }
            assert_eq!(queue.has_several(), plain.len() > 1);
        }
    }

    #[test]
    fn no_order_of_removal_takes_quadratic_time() {
        const COUNT: u64 = 4096;
        let reverse = |step| COUNT - 1 - step;
        let scattered = |step| step * 1237 % COUNT;
        for (order, looks_each) in [(reverse as fn(u64) -> u64, 16), (scattered, 100)] {
            let queue = Searchable::<Item, 2>::new();
            (0..COUNT).for_each(|number| queue.push_back(item([number, 0], number + 1)));
            LOOKS.set(0);
            (0..COUNT).for_each(|step| queue.remove(queue.find(0, &[order(step)]).unwrap()));
            assert!(queue.is_empty());
            assert!(LOOKS.get() < looks_each * COUNT, "{}", LOOKS.get() / COUNT);
        }
    }
}
