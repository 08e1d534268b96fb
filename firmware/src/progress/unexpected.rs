//! The envelopes of messages that no receive wanted when they were taken from the MPE. Their
//! payloads stay in its buffers, or with their senders.

use core::cell::Cell;

use super::pattern::{FORMS, Pattern};
use super::transfer::Order;
use crate::collections::{Indexed, Links, Listed, Pool, Searchable, unlinked};
use crate::runtime::heap;

/// What the answer to a `Take` says.
#[derive(Clone, Copy, Default)]
pub(crate) struct Envelope {
    pub(crate) source: u32,
    pub(crate) key: u32,
    /// A `length` word.
    pub(crate) length: u32,
    pub(super) ticket: u32,
}

impl Envelope {
    pub(super) fn pattern(self, form: usize) -> Pattern {
        Pattern::of_message(self.source, self.key, form)
    }
}

struct Kept {
    envelope: Cell<Envelope>,
    order: Cell<Order>,
    neighbours: Links<Self>,
    children: [Links<Self>; FORMS],
}

impl Listed for Kept {
    fn neighbours(&self) -> &Links<Self> {
        &self.neighbours
    }
}

impl Indexed for Kept {
    fn children(&self, form: usize) -> &Links<Self> {
        &self.children[form % FORMS]
    }

    fn pattern(&self, form: usize) -> u64 {
        self.envelope.get().pattern(form).bits()
    }

    fn order(&self) -> u64 {
        self.order.get().0
    }
}

pub(super) struct Unexpected {
    kept: Searchable<Kept, FORMS>,
    pool: Pool<Kept>,
    order: Cell<Order>,
}

impl Unexpected {
    pub(super) const fn new() -> Self {
        Self {
            kept: Searchable::new(),
            pool: Pool::new(),
            order: Cell::new(Order(0)),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Whether to keep an envelope that could as well stay with its sender. Such envelopes get a
    /// fifth of the free RAM, since the program may yet need the rest.
    pub(super) fn has_room(&self) -> bool {
        self.pool.spare().is_some() || 4 * (self.pool.made() + 1) * size_of::<Kept>() < heap::gap()
    }

    pub(super) fn keep(&self, envelope: Envelope) {
        let kept = self.pool.reuse().unwrap_or_else(|| {
            self.pool.make("unexpected messages", || Kept {
                envelope: Cell::default(),
                order: Cell::new(Order(0)),
                neighbours: unlinked(),
                children: [const { unlinked() }; FORMS],
            })
        });
        kept.envelope.set(envelope);
        kept.order.set(Order::next(&self.order));
        self.kept.push_back(kept);
    }

    fn oldest(&self, pattern: Pattern) -> Option<&'static Kept> {
        self.kept.find(pattern.form(), &[pattern.bits()])
    }

    /// The oldest that matches.
    pub(super) fn find(&self, pattern: Pattern) -> Option<Envelope> {
        self.oldest(pattern).map(|kept| kept.envelope.get())
    }

    /// Removes the oldest that matches.
    pub(super) fn take(&self, pattern: Pattern) -> Option<Envelope> {
        let kept = self.oldest(pattern)?;
        self.kept.remove(kept);
        self.pool.release(kept);
        Some(kept.envelope.get())
    }
}
