//! What is known of a message.

use core::fmt;

use rankwire_protocol::words::{key, length};

use super::buffer::Equivalence;
use super::naming::{self, Naming};
use super::{Rank, Tag};
use crate::progress::{Ending, Envelope};

/// Describes a message that was received or probed. That of a send gives its destination as source.
#[derive(Clone, Copy)]
pub struct Status {
    /// Found at once, as a status may outlive its communicator.
    source: Rank,
    ending: Ending,
}

impl Status {
    #[inline]
    pub(super) fn probed(naming: Naming, envelope: Envelope) -> Self {
        let truncated = false;
        let ending = Ending {
            envelope,
            truncated,
        };
        Self::new(naming, ending)
    }

    #[inline]
    pub(super) fn new(naming: Naming, ending: Ending) -> Self {
        let source = naming.rank_of(ending.envelope.source);
        Self { source, ending }
    }

    /// The sender.
    #[inline]
    pub fn source_rank(&self) -> Rank {
        naming::known(self.source)
    }

    /// The message's tag.
    #[inline]
    pub fn tag(&self) -> Tag {
        key::TAG.get(self.ending.envelope.key).cast_signed()
    }

    /// How many values of type `T` were received, or would be: `count::<u8>()` gives the bytes.
    ///
    /// It is `None` if the bytes make no whole number of values, or after a probe if the sender is
    /// an engine that does not know the length yet.
    #[inline]
    pub fn count<T: Equivalence>(&self) -> Option<usize> {
        let word = self.ending.envelope.length;
        let bytes = length::BYTES.get(word) as usize;
        (!length::UNKNOWN.is_set(word) && bytes.is_multiple_of(size_of::<T>()))
            .then(|| bytes / size_of::<T>().max(1))
    }

    /// Whether the message was longer than the buffer, which only a
    /// [`truncating`](crate::Source::truncating) receive survives.
    #[inline]
    pub fn truncated(&self) -> bool {
        self.ending.truncated
    }

    /// Panics unless the message has filled a `T`.
    #[inline]
    #[track_caller]
    pub(super) fn expect_one<T>(&self) {
        let Envelope { source, length, .. } = self.ending.envelope;
        if length as usize != size_of::<T>() {
            too_short(source, length, size_of::<T>());
        }
    }

    /// The sender's number in the world.
    pub(super) fn source_in_world(&self) -> u32 {
        self.ending.envelope.source
    }
}

impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Status")
            .field("source_rank", &self.source_rank())
            .field("tag", &self.tag())
            .field("bytes", &self.count::<u8>())
            .field("truncated", &self.truncated())
            .finish()
    }
}

/// A truncation that the program did not allow is a panic, as it is a fatal error in MPI.
#[inline(always)]
#[track_caller]
pub(super) fn checked(ending: Ending, may_truncate: bool) -> Ending {
    if ending.truncated && !may_truncate {
        let Envelope {
            source,
            key,
            length,
            ..
        } = ending.envelope;
        truncated(source, key::TAG.get(key), length);
    }
    ending
}

#[cold]
#[track_caller]
fn truncated(source: u32, tag: u32, capacity: u32) -> ! {
    panic!(
        "the message from rank {source} with tag {tag} was truncated to its buffer's {capacity} \
         bytes: receive it into a larger one, or allow this with `truncating()`"
    )
}

#[cold]
#[track_caller]
fn too_short(source: u32, length: u32, wanted: usize) -> ! {
    panic!("the message from rank {source} has {length} bytes, too few for a value of {wanted}")
}
