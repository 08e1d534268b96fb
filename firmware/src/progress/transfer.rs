//! A send or a receive, from its start until the program has seen its end.

use core::cell::Cell;

use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::{head, size};

use super::pattern::Pattern;
use super::{chain, handlers};
use crate::collections::{Indexed, Links, Listed, unlinked};
use crate::tile::dma;

/// The kind of list by which a scope knows its transfers.
pub(crate) const SCOPED: u8 = 1;
/// The index of the tree of refused sends, which finds them by destination.
pub(super) const BY_PEER: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Done,
    /// With the DMA, or waiting in RAM for its turn.
    Active,
    /// A send that waits for its `Wake`.
    Spilled,
    /// A send that the ring has issued, and that may have ended without an event.
    Quiet,
    /// With the DMA, from the middle of its chain.
    Continued,
}

/// Counts transfers as they start. It never wraps, and is aligned as a word to save padding.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Order(pub(super) u64);

impl Order {
    #[inline]
    pub(super) fn next(counter: &Cell<Self>) -> Self {
        counter.update(|Self(last)| Self(last + 1));
        counter.get()
    }
}

pub(crate) struct Transfer {
    /// The `head` word of its next descriptor, without an ID. A receive that has matched holds a
    /// `Claim` for the source.
    pub(super) head: Cell<u32>,
    /// The part of the buffer that is still to be moved. A chain keeps its first address.
    pub(super) address: Cell<u32>,
    pub(super) size: Cell<u32>,
    /// A receive that has matched holds the message's.
    pub(super) key: Cell<u32>,
    /// Of a send: its handle, placed as an ID. Of a receive that has matched: its `ticket` word.
    pub(super) name: Cell<u32>,
    /// The length of a send, or the bytes received so far.
    pub(super) bytes: Cell<u32>,
    pub(super) order: Cell<Order>,
    pub(super) state: Cell<State>,
    /// Its `Wake` or `Knock` came before the event that makes it wait for one.
    pub(super) woken: Cell<bool>,
    pub(super) truncated: Cell<bool>,
    /// The program accepts a truncated message.
    pub(crate) may_truncate: Cell<bool>,
    queued: Links<Self>,
    children: Links<Self>,
    scoped: Links<Self>,
}

impl Transfer {
    pub(super) fn new() -> Self {
        Self {
            head: Cell::new(0),
            address: Cell::new(0),
            size: Cell::new(0),
            key: Cell::new(0),
            name: Cell::new(0),
            bytes: Cell::new(0),
            order: Cell::new(Order(0)),
            state: Cell::new(State::Done),
            woken: Cell::new(false),
            truncated: Cell::new(false),
            may_truncate: Cell::new(false),
            queued: unlinked(),
            children: unlinked(),
            scoped: unlinked(),
        }
    }

    #[inline]
    pub(super) fn begin(&self, descriptor: Descriptor, order: Order) {
        self.head.set(descriptor.head);
        self.address.set(descriptor.address);
        self.size.set(descriptor.size);
        self.key.set(descriptor.key);
        self.order.set(order);
        self.state.set(State::Active);
    }

    /// Gives the DMA its next descriptor. `id` is placed as in a `head` word.
    pub(super) fn issue(&'static self, id: u32, key: u32) {
        let rest = chain::REST.get().filter(|_| self.is_chained());
        let descriptor = Descriptor {
            head: self.head.get(),
            address: rest.map_or(self.address.get(), |rest| rest(self)),
            size: self.size.get(),
            key,
        };
        // SAFETY: whoever started the transfer lends its bytes until it is done, which only its
        // last event makes it.
        unsafe { dma::issue(descriptor, id) };
    }

    /// Leaves out the part of the buffer that the DMA has dealt with.
    pub(super) fn skip(&self, bytes: u32) {
        if chain::REST.get().is_some() && self.is_chained() {
            self.state.set(State::Active);
        } else {
            self.address.update(|address| address + bytes);
        }
        self.size.update(|size| size - bytes);
    }

    #[inline]
    fn is_chained(&self) -> bool {
        size::CHAINED.is_set(self.size.get())
    }

    /// The bytes that the DMA has dealt with.
    pub(super) fn moved(&self) -> u32 {
        if self.is(Operation::Send) || self.is(Operation::Resume) {
            self.bytes.get() - size::BYTES.get(self.size.get())
        } else {
            self.bytes.get()
        }
    }

    #[inline]
    pub(super) fn is(&self, operation: Operation) -> bool {
        head::OPERATION.get(self.head.get()) == operation.code()
    }

    /// Makes `operation` its next descriptor, for the rank `peer`.
    #[inline]
    pub(super) fn turn_to(&self, operation: Operation, peer: u32) {
        self.head
            .set(head::OPERATION.put(operation.code()) | head::PEER.put(peer));
    }

    /// What a receive that has not matched asks for.
    pub(super) fn wanted(&self) -> Pattern {
        Pattern::new(self.head.get(), self.key.get())
    }

    /// Marks it done, now that the DMA has said so.
    #[inline]
    pub(super) fn end(&self) {
        self.state.set(State::Done);
        if let Some(release) = handlers::RELEASE.get() {
            release(self);
        }
    }

    #[inline]
    pub(super) fn is_done(&self) -> bool {
        self.state.get() == State::Done
    }
}

impl Listed for Transfer {
    fn neighbours(&self) -> &Links<Self> {
        &self.queued
    }
}

impl Listed<SCOPED> for Transfer {
    fn neighbours(&self) -> &Links<Self> {
        &self.scoped
    }
}

impl Indexed for Transfer {
    fn children(&self, _: usize) -> &Links<Self> {
        &self.children
    }

    fn pattern(&self, index: usize) -> u64 {
        match index {
            BY_PEER => head::PEER.get(self.head.get()).into(),
            _ => self.wanted().bits(),
        }
    }

    fn order(&self) -> u64 {
        self.order.get().0
    }
}
