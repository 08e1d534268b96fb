//! The DMA, as `docs/dma.md` describes it.

use core::ops::Range;
use core::sync::atomic::{Ordering, compiler_fence};

use rankwire_protocol::dma::{Descriptor, Event};
use rankwire_protocol::registers::Register;
use rankwire_protocol::words::{control, limits};

#[cfg(rankwire_no_dma)]
use super::mover as registers;
#[cfg(not(rankwire_no_dma))]
use super::processor as registers;
use super::sharing::{self, from_dma, to_dma};
use registers::{read, write};

/// Whether the tile has a DMA. If not, software does its work.
pub(crate) const IN_HARDWARE: bool = !cfg!(rankwire_no_dma);

/// Panics unless the tile is of the kind that the library was built for.
pub(crate) fn check_tile() {
    let has_dma = limits::SENDS.get(super::processor::read(Register::Limits)) != 0;
    assert!(
        has_dma == IN_HARDWARE,
        "this program was built for a tile with another value of `dma`"
    );
}

/// Sleeps until a bit of `status` that [`interrupt_on`] chose is high.
#[inline]
pub(crate) fn sleep() {
    registers::sleep();
}

/// Issues a descriptor whose head lacks only `id`, which is placed as in a `head` word.
///
/// # Safety
///
/// Until the request's event has been read, its bytes must stay allocated, nothing may write
/// them, and nothing may read those of a receive.
#[inline]
pub(crate) unsafe fn issue(descriptor: Descriptor, id: u32) {
    // SAFETY: the caller's promise.
    let descriptor = unsafe { sharing::lend(descriptor, id) };
    compiler_fence(Ordering::SeqCst);
    write(Register::Head, descriptor.head | id);
    write(Register::Address, descriptor.address);
    write(Register::Size, descriptor.size);
    write(Register::Key, descriptor.key);
}

/// On a tile without DMA, issues a short send if no other is in progress, and waits a little. It
/// says whether the send has ended, which then leaves no event. `None` means that nothing was issued.
///
/// # Safety
///
/// As for [`issue`].
#[inline(always)]
pub(crate) unsafe fn send_alone(mut send: Descriptor, id: u32) -> Option<bool> {
    compiler_fence(Ordering::SeqCst);
    send.head |= id;
    cfg_select! {
        rankwire_no_dma => registers::send_alone(send),
        _ => {
            let _ = send;
            None
        }
    }
}

/// Issues a `Take` or a `Withdraw`, which touch no memory.
#[inline]
pub(crate) fn command(head: u32) {
    write(Register::Head, head);
    write(Register::Key, 0);
}

/// Removes the oldest event, whose details the next three functions then give.
#[inline]
pub(crate) fn event() -> Event {
    let event = Event(read(Register::Event));
    compiler_fence(Ordering::SeqCst);
    sharing::reclaim(event, event_bytes);
    event
}

#[inline]
pub(crate) fn event_bytes() -> u32 {
    read(Register::EventBytes)
}

#[inline]
pub(crate) fn event_key() -> u32 {
    read(Register::EventKey)
}

#[inline]
pub(crate) fn event_ticket() -> u32 {
    read(Register::EventTicket)
}

/// A `status` word.
#[inline]
pub(crate) fn status() -> u32 {
    read(Register::Status)
}

/// A `limits` word.
#[inline]
pub(crate) fn limits() -> u32 {
    read(Register::Limits)
}

/// Chooses the bits of `status` that interrupt the processor, or wake it.
#[inline]
pub(crate) fn interrupt_on(status: u32) {
    write(Register::InterruptEnable, status);
}

/// Has the ring, which is empty, go on from `first`.
#[inline]
pub(crate) fn move_ring(first: u32) {
    write(Register::RingNext, to_dma(first));
}

/// The doorbell: has the ring, which stops at the first of `sends`, issue them.
///
/// # Safety
///
/// They must stay unchanged until the ring has passed them, and each is as [`issue`] needs it.
#[inline]
pub(crate) unsafe fn ring_to(sends: Range<*const Descriptor>) {
    let stop = sends.end.expose_provenance() as u32;
    // SAFETY: the caller's promise.
    unsafe { sharing::lend_ring(sends) };
    compiler_fence(Ordering::SeqCst);
    write(Register::RingStop, to_dma(stop));
}

/// Empties the ring, and gives the address of the first descriptor that it has not issued.
pub(crate) fn cut_ring() -> u32 {
    write(Register::Control, control::HOLD.flag(true));
    let next = read(Register::RingNext);
    write(Register::RingNext, next);
    write(Register::Control, 0);
    from_dma(next)
}

/// Places the completion queue by a `queue` word.
///
/// # Safety
///
/// The DMA may write there for ever.
pub(crate) unsafe fn place_completions(queue: u32) {
    write(Register::CompletionQueue, queue);
}

/// Tells the DMA how many completions have been consumed.
#[inline]
pub(crate) fn consume_completions(count: u8) {
    write(Register::Completions, count.into());
}
