//! Permutes the bits of an offset, within one rank.

use rankwire_firmware::prelude::*;

/// The points that one turn of a shuffle's loop moves.
const RUN: usize = 8;

/// Each point's old offset is the sum of two tables' entries.
pub(crate) struct Shuffle {
    within_run: [usize; RUN],
    of_run: Vec<usize>,
}

impl Shuffle {
    /// Bit `k` of the new offset is bit `sources[k]` of the old. `None` if it would move nothing.
    pub(crate) fn new(sources: &[u8]) -> Option<Self> {
        let offsets = |sources: &[u8]| {
            let mut offsets = Vec::with_capacity(1 << sources.len());
            offsets.push(0);
            for source in sources {
                (0..offsets.len()).for_each(|k| offsets.push(offsets[k] + (1 << source)));
            }
            offsets
        };
        let (low, high) = sources.split_at(sources.len().min(RUN.ilog2() as usize));
        let low = offsets(low);
        (0..)
            .zip(sources)
            .any(|(bit, &source)| bit != source)
            .then(|| Self {
                within_run: core::array::from_fn(|k| low[k % low.len()]),
                of_run: offsets(high),
            })
    }

    pub(crate) fn apply(&self, from: &[i32], to: &mut [i32]) {
        let ((runs, rest), offsets) = (to.as_chunks_mut::<RUN>(), self.within_run);
        let reach = offsets.into_iter().fold(0, usize::max);
        for (run, &first) in runs.iter_mut().zip(&self.of_run) {
            let near = &from[first..=first + reach];
            // SAFETY: no offset is above `reach`.
            *run = offsets.map(|offset| unsafe { *near.get_unchecked(offset) });
        }
        (rest.iter_mut().zip(offsets)).for_each(|(point, offset)| *point = from[offset]);
    }
}
