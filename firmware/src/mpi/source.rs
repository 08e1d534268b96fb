//! Receives and probes.

use alloc::vec;
use alloc::vec::Vec;
use core::ptr::NonNull;

use rankwire_protocol as wire;
use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::Descriptor;

use super::Tag;
use super::buffer::sealed::Incoming as _;
use super::buffer::{self, Equivalence, Incoming, Span};
use super::naming::Naming;
use super::request::{Request, Scope};
use super::status::{self, Status};
use crate::progress::{self, blocking};

/// Where messages come from: one [`Process`](crate::Process), or any.
///
/// A receive or a probe without a tag matches every tag. A message may be shorter than its buffer,
/// and [`Status::count`] says how long it was. One that is longer is a panic, unless the source is
/// [`truncating`](Self::truncating).
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub(super) naming: Naming,
    /// A `head` word.
    head: u32,
    pub(super) may_truncate: bool,
}

impl Source {
    #[inline]
    pub(super) fn new(naming: Naming, in_world: Option<wire::Rank>) -> Self {
        let wildcard = in_world.map_or(Descriptor::ANY_SOURCE, |_| 0);
        Self {
            naming,
            head: Descriptor::head(Operation::Receive, in_world.unwrap_or_default(), 0) | wildcard,
            may_truncate: false,
        }
    }

    /// The same source, whose receives keep the start of a message that is too long for them, and
    /// report that in [`Status::truncated`].
    #[inline]
    #[must_use]
    pub fn truncating(&self) -> Self {
        Self {
            may_truncate: true,
            ..*self
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn descriptor(&self, room: Span, tag: Option<Tag>) -> Descriptor {
        Descriptor {
            head: self.head | tag.map_or(Descriptor::ANY_TAG, |_| 0),
            address: room.0,
            size: room.1,
            key: self.naming.key(tag.unwrap_or(0)),
        }
    }

    /// Waits for a message, and puts it at the start of `buffer`.
    #[inline]
    #[track_caller]
    pub fn receive_into<B: Incoming + ?Sized>(&self, buffer: &mut B) -> Status {
        self.receive_bytes(buffer.span_mut(), None)
    }

    /// As [`receive_into`](Self::receive_into), for one tag.
    #[inline]
    #[track_caller]
    pub fn receive_into_with_tag<B: Incoming + ?Sized>(&self, buffer: &mut B, tag: Tag) -> Status {
        self.receive_bytes(buffer.span_mut(), Some(tag))
    }

    #[inline]
    #[track_caller]
    fn receive_bytes(&self, room: Span, tag: Option<Tag>) -> Status {
        let Descriptor {
            head,
            address,
            size,
            key,
        } = self.descriptor(room, tag);
        // SAFETY: `room` is borrowed until this returns.
        let ending = unsafe { blocking::receive(head, address, size, key) };
        Status::new(self.naming, status::checked(ending, self.may_truncate))
    }

    /// Waits for a message that is one `T`.
    ///
    /// # Panics
    ///
    /// If the message is too short.
    #[inline]
    #[track_caller]
    pub fn receive<T: Equivalence>(&self) -> (T, Status) {
        self.receive_value(None)
    }

    /// As [`receive`](Self::receive), for one tag.
    #[inline]
    #[track_caller]
    pub fn receive_with_tag<T: Equivalence>(&self, tag: Tag) -> (T, Status) {
        self.receive_value(Some(tag))
    }

    #[inline]
    #[track_caller]
    fn receive_value<T: Equivalence>(&self, tag: Option<Tag>) -> (T, Status) {
        let mut value = buffer::zeroed::<T>();
        let status = self.receive_bytes(value.span_mut(), tag);
        status.expect_one::<T>();
        (value, status)
    }

    /// Waits for a message of any length, and puts it on the heap.
    ///
    /// # Panics
    ///
    /// If a [`probe`](Self::probe) cannot [`count`](Status::count) it.
    #[track_caller]
    pub fn receive_vec<T: Equivalence>(&self) -> (Vec<T>, Status) {
        self.receive_probed(self.probe())
    }

    /// As [`receive_vec`](Self::receive_vec), for one tag.
    #[track_caller]
    pub fn receive_vec_with_tag<T: Equivalence>(&self, tag: Tag) -> (Vec<T>, Status) {
        self.receive_probed(self.probe_with_tag(tag))
    }

    /// No receive has started since the probe, so the next that could match its message does.
    #[track_caller]
    fn receive_probed<T: Equivalence>(&self, probed: Status) -> (Vec<T>, Status) {
        let Some(count) = probed.count::<T>() else {
            panic!(
                "cannot make a vector of {}-byte values from {probed:?}",
                size_of::<T>()
            )
        };
        let mut values = vec![buffer::zeroed::<T>(); count];
        let source = Self::new(self.naming, wire::Rank::new(probed.source_in_world()));
        let status = source.receive_into_with_tag(&mut values, probed.tag());
        (values, status)
    }

    /// Starts a [`receive_into`](Self::receive_into). `buffer` stays borrowed until `scope` ends,
    /// or [`Request::wait_for_data`] gives it back.
    #[inline]
    pub fn immediate_receive_into<'scope, B: Incoming + ?Sized>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        buffer: &'scope mut B,
    ) -> Request<'scope, B> {
        self.start_in(scope, buffer, None)
    }

    /// As [`immediate_receive_into`](Self::immediate_receive_into), for one tag.
    #[inline]
    #[track_caller]
    pub fn immediate_receive_into_with_tag<'scope, B: Incoming + ?Sized>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        buffer: &'scope mut B,
        tag: Tag,
    ) -> Request<'scope, B> {
        self.start_in(scope, buffer, Some(tag))
    }

    #[inline]
    #[track_caller]
    fn start_in<'scope, B: Incoming + ?Sized>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        buffer: &'scope mut B,
        tag: Option<Tag>,
    ) -> Request<'scope, B> {
        let mut buffer = NonNull::from_mut(buffer);
        // SAFETY: the pointer has the exclusive borrow until the scope ends. The scope waits for
        // what it has adopted, and the request gives the buffer back only after waiting.
        unsafe {
            let Descriptor {
                head,
                address,
                size,
                key,
            } = self.descriptor(buffer.as_mut().span_mut(), tag);
            let receive = progress::receive(head, address, size, key);
            receive.may_truncate.set(self.may_truncate);
            scope.adopt(receive, self.naming).holding(buffer)
        }
    }

    /// Waits for a message, and describes it without receiving it.
    pub fn probe(&self) -> Status {
        self.wait_for(None)
    }

    /// As [`probe`](Self::probe), for one tag.
    #[track_caller]
    pub fn probe_with_tag(&self, tag: Tag) -> Status {
        self.wait_for(Some(tag))
    }

    #[track_caller]
    fn wait_for(&self, tag: Option<Tag>) -> Status {
        let Descriptor { head, key, .. } = self.descriptor(Span::EMPTY, tag);
        Status::probed(self.naming, progress::probe(head, key))
    }

    /// Describes the message that a receive would get, if one has come.
    pub fn immediate_probe(&self) -> Option<Status> {
        self.look_for(None)
    }

    /// As [`immediate_probe`](Self::immediate_probe), for one tag.
    #[track_caller]
    pub fn immediate_probe_with_tag(&self, tag: Tag) -> Option<Status> {
        self.look_for(Some(tag))
    }

    #[track_caller]
    fn look_for(&self, tag: Option<Tag>) -> Option<Status> {
        let Descriptor { head, key, .. } = self.descriptor(Span::EMPTY, tag);
        progress::immediate_probe(head, key).map(|envelope| Status::probed(self.naming, envelope))
    }
}
