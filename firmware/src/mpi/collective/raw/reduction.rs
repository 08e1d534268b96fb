//! An operation on elements of which only the size is known.

use core::fmt;
use core::ops::Range;

use super::algorithm::SCRATCH;
use super::team::{GRAIN, Team};
use super::{copy, span};

/// Takes `left`, `right`, `out` and a count, and sets each element of `out` to the result for those
/// of `left` and `right`. `left` is from the lower ranks.
///
/// `out` is `left`, or `right`, or overlaps neither. If it is `left`, then `right` is scratch
/// memory, and may be overwritten.
pub type Combine<'a> = &'a dyn Fn(*const u8, *const u8, *mut u8, usize);

/// An associative operation. It need not be commutative.
#[derive(Clone, Copy)]
pub struct Reduction<'a> {
    pub(super) element: usize,
    pub(super) cycles: u16,
    combine: Combine<'a>,
}

impl<'a> Reduction<'a> {
    /// For elements of `element` bytes. `cycles` is roughly what combining two of them takes. It
    /// only chooses the algorithm, but must be the same on every rank.
    #[inline]
    pub const fn new(element: usize, cycles: u16, combine: Combine<'a>) -> Self {
        Self {
            element,
            cycles,
            combine,
        }
    }

    /// Combines `count` elements on this rank.
    ///
    /// # Safety
    ///
    /// The pointers are as [`Combine`] says, each to so many aligned elements.
    #[inline]
    pub unsafe fn apply(&self, left: *const u8, right: *const u8, out: *mut u8, count: usize) {
        (self.combine)(left, right, out, count);
    }

    /// These of the elements that start at `first`.
    #[inline(always)]
    pub(super) fn part(&self, first: *const u8, elements: Range<usize>) -> *mut [u8] {
        let start = first.wrapping_add(elements.start * self.element);
        span(start, (elements.end - elements.start) * self.element)
    }

    /// Runs `body` on each segment of `count` elements, with `N` areas of scratch memory that
    /// hold one.
    #[inline(always)]
    pub(super) fn in_segments<const N: usize>(
        &self,
        team: &Team,
        count: usize,
        mut body: impl FnMut(Range<usize>, [*mut u8; N]),
    ) {
        let step = match count * self.element <= SCRATCH / N {
            true => count,
            false => (SCRATCH / N / self.element).max(1),
        };
        let area = (step * self.element).next_multiple_of(GRAIN);
        team.with_scratch(N * area, |scratch| {
            let areas = core::array::from_fn(|index| scratch.wrapping_add(index * area));
            let mut start = 0;
            while start < count {
                body(start..count.min(start + step), areas);
                start += step;
            }
        });
    }
}

impl fmt::Debug for Reduction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reduction").finish_non_exhaustive()
    }
}

/// Makes a [`Combine`] of a function in MPI's form, which takes `left`, `right` and a count, and
/// leaves its results in `right`.
///
/// # Safety
///
/// The result is called only as a [`Reduction`] of elements of `element` bytes.
pub unsafe fn in_out(
    element: usize,
    function: impl Fn(*const u8, *mut u8, usize),
) -> impl Fn(*const u8, *const u8, *mut u8, usize) {
    move |left, right, out, count| {
        let results = if left == out { right.cast_mut() } else { out };
        // SAFETY: `results` is `out`, or else `right` where that may be overwritten.
        unsafe { copy(right, results, count * element) };
        function(left, results, count);
        // SAFETY: as above.
        unsafe { copy(results, out, count * element) };
    }
}
