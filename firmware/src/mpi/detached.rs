//! Fire and forget: sends and receives without a request, and the fence that waits for them.

use core::fmt;

use rankwire_protocol::boot::Call;
use rankwire_protocol::words::key;

use super::buffer::{Buffer, Equivalence, Outgoing, Span};
use super::destination::Process;
use super::mailbox::Mailbox;
use super::source::Source;
use super::{Rank, Tag};
use crate::progress::{Ending, detached};

impl Process {
    /// Starts a [`send`](Self::send) of data that lasts for ever, and forgets it. It never waits for
    /// the receiver. A [`fence`] does, and so does the program's end.
    #[inline(always)]
    pub fn send_detached<B: Outgoing + ?Sized>(&self, buffer: &'static B) {
        self.send_detached_with_tag(buffer, 0);
    }

    /// As [`send_detached`](Self::send_detached), with a tag.
    #[inline(always)]
    #[track_caller]
    pub fn send_detached_with_tag<B: Outgoing + ?Sized>(&self, buffer: &'static B, tag: Tag) {
        // SAFETY: `buffer` is borrowed for ever.
        unsafe { detached::send(self.descriptor(buffer.span(), tag, 0), None) };
    }

    /// As [`send_detached`](Self::send_detached), for a copy of `buffer`, which is free at once.
    #[inline(always)]
    pub fn send_copy<B: Buffer + ?Sized>(&self, buffer: &B) {
        self.send_copy_with_tag(buffer, 0);
    }

    /// As [`send_copy`](Self::send_copy), with a tag.
    #[inline(always)]
    #[track_caller]
    pub fn send_copy_with_tag<B: Buffer + ?Sized>(&self, buffer: &B, tag: Tag) {
        let message = buffer.message();
        let send = self.descriptor(Span(0, message.len() as u32), tag, 0);
        // SAFETY: its size is that of the message.
        unsafe { detached::send(send, Some(message)) };
    }
}

impl Source {
    /// Starts a [`receive_into`](Self::receive_into), and forgets it. The message is in `mailbox`
    /// after the next [`fence`]. The program's end waits for it too.
    #[inline]
    pub fn receive_detached<T: Equivalence>(&self, mailbox: &'static Mailbox<T>) {
        self.receiving(mailbox).receive_detached();
    }

    /// As [`receive_detached`](Self::receive_detached), for one tag.
    #[inline]
    #[track_caller]
    pub fn receive_detached_with_tag<T: Equivalence>(
        &self,
        mailbox: &'static Mailbox<T>,
        tag: Tag,
    ) {
        self.receiving_with_tag(mailbox, tag).receive_detached();
    }
}

/// Sleeps until every detached send and receive is complete.
///
/// ```no_run
/// # use rankwire_firmware::prelude::*;
/// static ANSWER: Mailbox<[i32; 3]> = Mailbox::new([0; 3]);
///
/// let peer = world().process_at_rank(1);
/// peer.receive_detached(&ANSWER);
/// peer.send_copy(&[1, 2, 3]);
/// fence().unwrap();
/// assert_eq!(ANSWER.get(), [2, 4, 6]);
/// ```
///
/// # Errors
///
/// One of those since the last fence has failed. The others are complete all the same. An error
/// that is left at the program's end is a panic.
pub fn fence() -> Result<(), FenceError> {
    detached::fence(Call::Fence)
}

/// How a detached request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FenceError {
    /// A message was too long for a receive that was not [`truncating`](Source::truncating).
    Truncated {
        /// The sender's number in the world.
        source: Rank,
        /// The message's tag.
        tag: Tag,
        /// The bytes that were kept.
        capacity: usize,
    },
}

impl FenceError {
    pub(crate) fn truncated(Ending { envelope, .. }: Ending) -> Self {
        Self::Truncated {
            source: envelope.source.cast_signed(),
            tag: key::TAG.get(envelope.key).cast_signed(),
            capacity: envelope.length as usize,
        }
    }
}

impl fmt::Display for FenceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Truncated {
            source,
            tag,
            capacity,
        } = self;
        write!(
            f,
            "a detached receive truncated the message from rank {source} with tag {tag} to \
             {capacity} bytes: give it a larger mailbox, or allow this with `truncating()`"
        )
    }
}

impl core::error::Error for FenceError {}
