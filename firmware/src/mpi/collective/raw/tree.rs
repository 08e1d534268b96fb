//! A binomial tree with any root, in which each subtree is a run of neighbouring ranks.
//!
//! The ranks fall into aligned runs of 1, 2, 4 and so on. A run's head is the root if that is in
//! it, and otherwise its first rank. So blocks travel in the order of their ranks, and never need
//! rotating.

use core::iter;
use core::ops::Range;

/// One rank's place in the tree.
#[derive(Clone, Copy)]
pub(super) struct Tree {
    rank: usize,
    size: usize,
    root: usize,
    /// The length of the longest run that it heads.
    width: usize,
}

impl Tree {
    #[inline]
    pub(super) fn new(rank: usize, size: usize, root: usize) -> Self {
        let mut tree = Self {
            rank,
            size,
            root,
            width: 1,
        };
        while tree.width < size && tree.head(rank, 2 * tree.width) == rank {
            tree.width *= 2;
        }
        tree
    }

    /// The head of the run of `width` that holds `rank`.
    #[inline]
    fn head(self, rank: usize, width: usize) -> usize {
        match rank ^ self.root < width {
            true => self.root,
            false => rank & !(width - 1),
        }
    }

    #[inline]
    fn run(self, rank: usize, width: usize) -> Range<usize> {
        let first = rank & !(width - 1);
        first..self.size.min(first + width)
    }

    #[inline]
    pub(super) fn parent(self) -> Option<usize> {
        (self.rank != self.root).then(|| self.head(self.rank, 2 * self.width))
    }

    /// This rank, and all below it.
    #[inline]
    pub(super) fn subtree(self) -> Range<usize> {
        self.run(self.rank, self.width)
    }

    #[inline]
    fn child(self, width: usize) -> Option<(usize, Range<usize>)> {
        let run = self.run(self.rank ^ width, width);
        (!run.is_empty()).then(|| (self.head(run.start, width), run))
    }

    /// Each child and its subtree, in the order in which they have gathered.
    #[inline]
    pub(super) fn upwards(self) -> impl Iterator<Item = (usize, Range<usize>)> {
        iter::successors(Some(1), |width| Some(2 * width))
            .take_while(move |&width| width < self.width)
            .filter_map(move |width| self.child(width))
    }

    /// The same, from the one that has the most left to do.
    #[inline]
    pub(super) fn downwards(self) -> impl Iterator<Item = (usize, Range<usize>)> {
        iter::successors(Some(self.width / 2), |width| Some(width / 2))
            .take_while(|&width| width > 0)
            .filter_map(move |width| self.child(width))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn children_share_out_their_parents_subtree_up_to_the_largest_system() {
        for size in (1..=33).chain([1000, 1023, 1024]) {
            for root in (0..size).step_by(1 + size / 34 * 11) {
                let at = |rank| Tree::new(rank, size, root);
                assert_eq!((at(root).parent(), at(root).subtree()), (None, 0..size));
                for rank in 0..size {
                    let mut covered = rank..rank + 1;
                    for (child, run) in at(rank).upwards() {
                        assert_eq!(at(child).parent(), Some(rank));
                        assert_eq!(at(child).subtree(), run);
                        assert!(run.start == covered.end || run.end == covered.start);
                        covered = covered.start.min(run.start)..covered.end.max(run.end);
                    }
                    assert_eq!(covered, at(rank).subtree());
                    assert_eq!(at(rank).upwards().count(), at(rank).downwards().count());
                }
            }
        }
    }
}
