//! Sends.

use core::ops::Deref;

use rankwire_protocol as wire;
use rankwire_protocol::boot::Call;
use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::Descriptor;

use super::buffer::{Outgoing, Span};
use super::naming::{self, Naming};
use super::request::{Request, Scope};
use super::source::Source;
use super::{Rank, Tag};
use crate::progress::{self, blocking};

/// One rank of a communicator. It is also a [`Source`], and has all of that type's methods.
///
/// A send without a tag has tag 0. A tag outside 0 to [`MAX_TAG`](crate::MAX_TAG) is a panic.
#[derive(Clone, Copy, Debug)]
pub struct Process {
    source: Source,
    pub(super) in_world: wire::Rank,
}

impl Deref for Process {
    type Target = Source;

    #[inline]
    fn deref(&self) -> &Source {
        &self.source
    }
}

impl Process {
    #[inline]
    pub(super) fn new(naming: Naming, in_world: wire::Rank) -> Self {
        let source = Source::new(naming, Some(in_world));
        Self { source, in_world }
    }

    /// Its number in the communicator.
    #[inline]
    pub fn rank(&self) -> Rank {
        naming::known(self.naming.rank_of(self.in_world.get()))
    }

    #[inline]
    #[track_caller]
    pub(super) fn descriptor(&self, message: Span, tag: Tag, flags: u32) -> Descriptor {
        Descriptor {
            head: Descriptor::head(Operation::Send, self.in_world, 0) | flags,
            address: message.0,
            size: message.1,
            key: self.naming.key(tag),
        }
    }

    /// Sends `buffer`, and returns once it may be changed. That can be before the message is
    /// received only if it is short and the receiver has a buffer free.
    #[inline]
    pub fn send<B: Outgoing + ?Sized>(&self, buffer: &B) {
        self.send_with_tag(buffer, 0);
    }

    /// As [`send`](Self::send), with a tag.
    #[inline]
    #[track_caller]
    pub fn send_with_tag<B: Outgoing + ?Sized>(&self, buffer: &B, tag: Tag) {
        self.send_in(Call::Send, buffer.span(), tag, 0);
    }

    /// Sends `buffer`, and returns once a receive has matched it.
    #[inline]
    pub fn synchronous_send<B: Outgoing + ?Sized>(&self, buffer: &B) {
        self.synchronous_send_with_tag(buffer, 0);
    }

    /// As [`synchronous_send`](Self::synchronous_send), with a tag.
    #[inline]
    #[track_caller]
    pub fn synchronous_send_with_tag<B: Outgoing + ?Sized>(&self, buffer: &B, tag: Tag) {
        self.send_in(
            Call::SynchronousSend,
            buffer.span(),
            tag,
            Descriptor::SYNCHRONOUS,
        );
    }

    #[inline]
    #[track_caller]
    fn send_in(&self, call: Call, message: Span, tag: Tag, flags: u32) {
        let Descriptor {
            head,
            address,
            size,
            key,
        } = self.descriptor(message, tag, flags);
        // SAFETY: `message` is borrowed until this returns.
        unsafe { blocking::send(head, address, size, key, call) };
    }

    /// Starts a [`send`](Self::send). `buffer` stays borrowed until `scope` ends.
    #[inline]
    pub fn immediate_send<'scope, B: Outgoing + ?Sized>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        buffer: &'scope B,
    ) -> Request<'scope> {
        self.immediate_send_with_tag(scope, buffer, 0)
    }

    /// As [`immediate_send`](Self::immediate_send), with a tag.
    #[inline]
    #[track_caller]
    pub fn immediate_send_with_tag<'scope, B: Outgoing + ?Sized>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        buffer: &'scope B,
        tag: Tag,
    ) -> Request<'scope> {
        self.start_in(scope, buffer.span(), tag, 0)
    }

    /// Starts a [`synchronous_send`](Self::synchronous_send). `buffer` stays borrowed until `scope`
    /// ends.
    #[inline]
    pub fn immediate_synchronous_send<'scope, B: Outgoing + ?Sized>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        buffer: &'scope B,
    ) -> Request<'scope> {
        self.immediate_synchronous_send_with_tag(scope, buffer, 0)
    }

    /// As [`immediate_synchronous_send`](Self::immediate_synchronous_send), with a tag.
    #[inline]
    #[track_caller]
    pub fn immediate_synchronous_send_with_tag<'scope, B: Outgoing + ?Sized>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        buffer: &'scope B,
        tag: Tag,
    ) -> Request<'scope> {
        self.start_in(scope, buffer.span(), tag, Descriptor::SYNCHRONOUS)
    }

    #[inline]
    #[track_caller]
    fn start_in<'scope>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        message: Span,
        tag: Tag,
        flags: u32,
    ) -> Request<'scope> {
        let Descriptor {
            head,
            address,
            size,
            key,
        } = self.descriptor(message, tag, flags);
        // SAFETY: `message` is borrowed until the scope ends, which waits for what it has adopted.
        scope.adopt(
            unsafe { progress::send(head, address, size, key) },
            self.naming,
        )
    }
}
