//! What it takes to share memory with the DMA, which on a tile is nothing: it has the processor's
//! addresses, and there is no cache. `platform/sharing.rs` has each function's contract.

use core::ops::Range;

use rankwire_protocol::dma::{Descriptor, Event};

#[inline(always)]
pub(crate) fn to_dma(address: u32) -> u32 {
    address
}

#[inline(always)]
pub(crate) fn from_dma(address: u32) -> u32 {
    address
}

#[inline(always)]
pub(crate) fn clean<T>(_: *const T) {}

#[inline(always)]
pub(crate) unsafe fn invalidate<T>(_: *const T) {}

#[inline(always)]
pub(super) unsafe fn lend(descriptor: Descriptor, _id: u32) -> Descriptor {
    descriptor
}

#[inline(always)]
pub(super) unsafe fn lend_ring(_: Range<*const Descriptor>) {}

#[inline(always)]
pub(crate) fn reclaim(_: Event, _written: impl FnOnce() -> u32) {}
