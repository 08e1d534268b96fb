//! A send and a receive at once, which cannot deadlock as one after the other can.

use super::Tag;
use super::buffer::{self, Equivalence, Incoming, Outgoing, Span};
use super::destination::Process;
use super::source::Source;
use super::status::{self, Status};
use crate::progress::blocking;

#[inline]
#[track_caller]
fn exchange(
    (message, destination, send_tag): (Span, &Process, Tag),
    (room, source, receive_tag): (Span, &Source, Option<Tag>),
) -> Status {
    let send = destination.descriptor(message, send_tag, 0);
    let receive = source.descriptor(room, receive_tag);
    // SAFETY: both buffers are borrowed until this returns.
    let ending = unsafe { blocking::send_receive(send, receive) };
    Status::new(source.naming, status::checked(ending, source.may_truncate))
}

/// Sends `message` with tag 0 while it receives into `buffer` with any tag.
#[inline]
#[track_caller]
pub fn send_receive_into<M: Outgoing + ?Sized, B: Incoming + ?Sized>(
    message: &M,
    destination: &Process,
    buffer: &mut B,
    source: &Source,
) -> Status {
    exchange(
        (message.span(), destination, 0),
        (buffer.span_mut(), source, None),
    )
}

/// As [`send_receive_into`], with a tag for each half.
#[inline]
#[track_caller]
pub fn send_receive_into_with_tags<M: Outgoing + ?Sized, B: Incoming + ?Sized>(
    message: &M,
    destination: &Process,
    send_tag: Tag,
    buffer: &mut B,
    source: &Source,
    receive_tag: Tag,
) -> Status {
    let outgoing = (message.span(), destination, send_tag);
    exchange(outgoing, (buffer.span_mut(), source, Some(receive_tag)))
}

/// Sends `message` with tag 0 while it [receives](Source::receive) one `T` with any tag.
#[inline]
#[track_caller]
pub fn send_receive<M: Outgoing + ?Sized, T: Equivalence>(
    message: &M,
    destination: &Process,
    source: &Source,
) -> (T, Status) {
    let mut value = buffer::zeroed::<T>();
    let status = send_receive_into(message, destination, &mut value, source);
    status.expect_one::<T>();
    (value, status)
}

/// As [`send_receive`], with a tag for each half.
#[inline]
#[track_caller]
pub fn send_receive_with_tags<M: Outgoing + ?Sized, T: Equivalence>(
    message: &M,
    destination: &Process,
    send_tag: Tag,
    source: &Source,
    receive_tag: Tag,
) -> (T, Status) {
    let mut value = buffer::zeroed::<T>();
    let status = send_receive_into_with_tags(
        message,
        destination,
        send_tag,
        &mut value,
        source,
        receive_tag,
    );
    status.expect_one::<T>();
    (value, status)
}
