//! The arithmetic of a datatype's size and bounds. It gives `None` where an address would overflow.

use super::INT;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::c) struct Shape {
    /// The bytes of data.
    pub(in crate::c) size: usize,
    /// MPI's lower bound. Elements follow each other at the distance from this to `upper`.
    pub(super) lower: isize,
    upper: isize,
    /// The true bounds: where its data lies.
    pub(in crate::c) start: isize,
    pub(in crate::c) end: isize,
    /// It was resized, or is made of one that was. Such bounds prevail in a struct.
    marked: bool,
    align: usize,
    /// How many runs of bytes it has at most. One means one.
    pub(super) pieces: usize,
    /// How many predefined elements.
    pub(super) elements: usize,
}

impl Shape {
    pub(super) fn scalar(size: usize, align: usize) -> Self {
        let end = size.cast_signed();
        Self {
            size,
            upper: end,
            end,
            align,
            pieces: 1,
            elements: 1,
            ..Self::default()
        }
    }

    /// A C struct of a value and an `int`.
    pub(super) fn pair(value: usize) -> Self {
        let (end, align) = (value.max(INT) + INT, value.max(INT));
        Self {
            size: value + INT,
            upper: end.max(2 * align).cast_signed(),
            pieces: if value < INT { 2 } else { 1 },
            elements: 2,
            ..Self::scalar(end, align)
        }
    }

    #[inline]
    pub(in crate::c) fn extent(&self) -> isize {
        self.upper.wrapping_sub(self.lower)
    }

    /// From the lowest of its bounds to the highest, true or not.
    pub(in crate::c) fn hull(&self) -> (isize, isize) {
        (self.start.min(self.lower), self.end.max(self.upper))
    }

    /// Whether `count` elements are one run of bytes, or none.
    #[inline]
    pub(in crate::c) fn is_one_piece(&self, count: usize) -> bool {
        let abuts = count == 1 || self.extent() == self.size.cast_signed();
        count == 0 || self.pieces == 0 || (self.pieces == 1 && abuts)
    }

    /// `count` of these, `stride` bytes apart.
    pub(in crate::c) fn repeated(self, count: usize, stride: isize) -> Option<Self> {
        if count == 0 || self.is_void() {
            return Some(Self::default());
        }
        let span = (count - 1).cast_signed().checked_mul(stride)?;
        let size = isize::try_from(self.size.checked_mul(count)?).ok()?;
        let abuts = self.pieces == 1 && stride == self.size.cast_signed();
        Some(Self {
            size: size.cast_unsigned(),
            pieces: if abuts { 1 } else { self.pieces * count },
            elements: self.elements * count,
            ..self.moved(span.min(0), span.max(0))?
        })
    }

    pub(super) fn shifted(self, offset: isize) -> Option<Self> {
        match self.is_void() {
            true => Some(self),
            false => self.moved(offset, offset),
        }
    }

    fn moved(self, low: isize, high: isize) -> Option<Self> {
        Some(Self {
            lower: self.lower.checked_add(low)?,
            upper: self.upper.checked_add(high)?,
            start: self.start.checked_add(low)?,
            end: self.end.checked_add(high)?,
            ..self
        })
    }

    /// It has neither data nor bounds.
    fn is_void(&self) -> bool {
        self.size == 0 && !self.marked
    }

    /// This one's data, and then that of `next`.
    pub(super) fn followed_by(self, next: Self) -> Option<Self> {
        let hull = |counts: fn(&Self) -> bool, bounds: fn(&Self) -> (isize, isize)| {
            let both = [self, next]
                .into_iter()
                .filter(counts)
                .map(|it| bounds(&it));
            (both.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))).unwrap_or_default()
        };
        let marked = self.marked || next.marked;
        let has_data = |it: &Self| it.size > 0;
        let (lower, upper) = match marked {
            true => hull(|it| it.marked, |it| (it.lower, it.upper)),
            false => hull(has_data, |it| (it.lower, it.upper)),
        };
        let (start, end) = hull(has_data, |it| (it.start, it.end));
        let abuts = self.pieces == 1 && next.pieces == 1 && self.end == next.start;
        let size = self.size.cast_signed().checked_add_unsigned(next.size)?;
        Some(Self {
            size: size.cast_unsigned(),
            lower,
            upper,
            start,
            end,
            marked,
            align: self.align.max(next.align),
            pieces: if abuts { 1 } else { self.pieces + next.pieces },
            elements: self.elements + next.elements,
        })
    }

    /// With the padding that C gives the end of a struct.
    pub(super) fn padded(mut self) -> Option<Self> {
        if !self.marked {
            let extent = self.extent().cast_unsigned();
            let padded = extent.checked_next_multiple_of(self.align.max(1))?;
            self.upper = self.lower.checked_add_unsigned(padded)?;
        }
        Some(self)
    }

    pub(super) fn resized(self, lower: isize, extent: isize) -> Option<Self> {
        Some(Self {
            lower,
            upper: lower.checked_add(extent)?,
            marked: true,
            ..self
        })
    }
}
