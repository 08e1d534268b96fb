//! The sizes of an MPE's tables.

use std::ops::RangeInclusive;

use rankwire_protocol::{MAX_BUFFERS, PACKET_BYTES};

use super::ports::MAX_LANES;

/// The sizes of an MPE's tables. [`Mpe::new`](super::Mpe::new) panics on one outside its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MpeConfig {
    /// Sends in progress, and also receives posted or in progress.
    pub lanes: usize,
    /// Unexpected messages that it remembers.
    pub envelopes: usize,
    /// Unexpected messages whose payload it keeps.
    pub buffers: usize,
    /// The longest message that it buffers, in bytes.
    pub eager: usize,
}

impl MpeConfig {
    /// What `lanes` may be.
    pub const LANES: RangeInclusive<usize> = 1..=MAX_LANES;
    /// What `envelopes` may be.
    pub const ENVELOPES: RangeInclusive<usize> = 1..=32;
    /// What `buffers` may be.
    pub const BUFFERS: RangeInclusive<usize> = 0..=MAX_BUFFERS as usize;
    /// What `eager` may be.
    pub const EAGER: RangeInclusive<usize> = 0..=PACKET_BYTES as usize;

    pub(super) fn is_valid(&self) -> bool {
        Self::LANES.contains(&self.lanes)
            && Self::ENVELOPES.contains(&self.envelopes)
            && Self::BUFFERS.contains(&self.buffers)
            && Self::EAGER.contains(&self.eager)
    }
}

impl Default for MpeConfig {
    fn default() -> Self {
        Self {
            lanes: 4,
            envelopes: 4,
            buffers: 4,
            eager: PACKET_BYTES as usize,
        }
    }
}
