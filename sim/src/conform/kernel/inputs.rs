//! The random messages of one input. They depend on a seed and the kernel's receives, not on time.

use std::collections::VecDeque;

use fastrand::Rng;
use rankwire_protocol::Tag;
use rankwire_protocol::words::length;

use super::Input;
use crate::conform::{one_in, pick, word_of};

/// The members of an input, and of its receives, in the order of their values.
pub(super) const MEMBERS: [&str; 7] = [
    "tdata",
    "tkeep",
    "tlast",
    "length",
    "tag",
    "source",
    "truncated",
];
pub(super) const RECEIVE_MEMBERS: [&str; 5] =
    ["source", "tag", "any_source", "any_tag", "capacity"];
const MESSAGES: usize = 10;
const LENGTHS: [usize; 12] = [0, 1, 3, 4, 4, 5, 8, 12, 16, 64, 256, 258];

pub(super) struct Feed {
    /// All inputs draw the same lengths, as kernels with several often need.
    shapes: Rng,
    contents: Rng,
    left: usize,
    ranks: u32,
    /// The kernel cannot tell a word without bytes from another.
    blind: bool,
    pub(super) words: VecDeque<[u32; 7]>,
}

impl Feed {
    pub(super) fn new(input: &Input, index: usize, ranks: u32, seed: u64) -> Self {
        let blind = !["tkeep", "tlast"]
            .iter()
            .any(|it| input.members.contains_key(it));
        let (shapes, contents) = (Rng::with_seed(seed), Rng::with_seed(!seed ^ index as u64));
        let mut feed = Self {
            shapes,
            contents,
            left: MESSAGES,
            ranks,
            blind,
            words: VecDeque::new(),
        };
        while input.receives.is_none() && feed.left > 0 {
            feed.message(input.source, input.tag, u32::MAX);
        }
        feed
    }

    /// Queues a message for a receive, unless all have been sent.
    pub(super) fn message(&mut self, source: Option<u32>, tag: Option<u32>, capacity: u32) {
        let Some(left) = self.left.checked_sub(1) else {
            return;
        };
        self.left = left;
        // Small numbers in whole words are the likeliest to mean something to a kernel.
        let gentle = left >= MESSAGES / 2;
        let declared = if gentle {
            4 << self.shapes.u32(..1 + (MESSAGES - 1 - left) as u32)
        } else {
            pick(&mut self.shapes, &LENGTHS)
        };
        let (rng, count) = (&mut self.contents, declared.min(capacity as usize));
        let value = |_| if gentle { rng.u32(1..12) } else { rng.u32(..) };
        let bytes: Vec<_> = (0..count.div_ceil(4))
            .map(value)
            .flat_map(u32::to_le_bytes)
            .take(count)
            .collect();
        let hollow = !self.blind && (count == 0 || (!gentle && count % 4 == 0 && one_in(rng, 3)));
        let words = count.div_ceil(4) + usize::from(hollow);
        let label = if one_in(rng, 3) {
            length::UNKNOWN.flag(true)
        } else {
            declared as u32
        };
        let (tag, source) = (
            tag.unwrap_or(rng.u32(..=Tag::MAX.get())),
            source.unwrap_or(rng.u32(..self.ranks)),
        );
        for word in 0..words {
            let ((data, keep), last) =
                (word_of(&bytes[4 * word..], rng.u32(..)), word + 1 == words);
            let truncated = last && count < declared;
            self.words.push_back([
                data,
                keep.into(),
                last.into(),
                label,
                tag,
                source,
                truncated.into(),
            ]);
        }
    }
}
