//! MPI's rule for matching, as equality: a receive matches a message if its pattern is one of the
//! message's four.

use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::{head, key};

/// A pattern's form says which of source and tag are wildcards.
pub(super) const FORMS: usize = 4;
const ANY_SOURCE: usize = 1;
const ANY_TAG: usize = 2;

/// What a receive or a probe asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pattern {
    head: u32,
    key: u32,
}

impl Pattern {
    /// From a receive's words, in which a field under a wildcard is zero.
    pub(super) fn new(head: u32, key: u32) -> Self {
        let fields = head::PEER.put(u32::MAX) | Descriptor::ANY_SOURCE | Descriptor::ANY_TAG;
        let head = head & fields;
        Self { head, key }
    }

    /// The pattern of this form that matches a message.
    pub(super) fn of_message(source: u32, key: u32, form: usize) -> Self {
        let mut pattern = Self {
            head: head::PEER.put(source),
            key,
        };
        if form & ANY_SOURCE != 0 {
            pattern.head = Descriptor::ANY_SOURCE;
        }
        if form & ANY_TAG != 0 {
            pattern.head |= Descriptor::ANY_TAG;
            pattern.key &= !key::TAG.put(u32::MAX);
        }
        pattern
    }

    pub(super) fn form(self) -> usize {
        let has = |flag| usize::from(self.head & flag != 0);
        (ANY_SOURCE * has(Descriptor::ANY_SOURCE)) | (ANY_TAG * has(Descriptor::ANY_TAG))
    }

    pub(super) fn bits(self) -> u64 {
        u64::from(self.head) << 32 | u64::from(self.key)
    }
}
