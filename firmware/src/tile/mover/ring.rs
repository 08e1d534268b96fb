//! Reads descriptors from the ring.

use core::ptr;

use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::{Descriptor, RECORD_BYTES};

use super::ledger::Ledger;
use super::operation;

pub(super) struct Ring {
    pub(super) next: u32,
    pub(super) stop: u32,
    pub(super) held: bool,
}

impl Ring {
    pub(super) const fn new() -> Self {
        Self {
            next: 0,
            stop: 0,
            held: false,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.next == self.stop
    }

    /// It has a descriptor that it would issue, given the room.
    pub(super) fn is_waiting(&self) -> bool {
        !self.is_empty() && !self.held
    }

    /// Its next descriptor, with that one's operation.
    #[inline(always)]
    fn peek(&self) -> Option<(Descriptor, Operation)> {
        let place = ptr::with_exposed_provenance::<Descriptor>(self.next as usize);
        // SAFETY: whoever rang the doorbell keeps the descriptors before `stop` as they are.
        let descriptor = self.is_waiting().then(|| unsafe { place.read() })?;
        Some((descriptor, operation(descriptor.head)?))
    }

    #[inline(always)]
    pub(super) fn can_issue(&self, ledger: &Ledger) -> bool {
        self.peek()
            .is_some_and(|(_, operation)| ledger.has_room(operation))
    }

    pub(super) fn is_blocked(&self, ledger: &Ledger) -> bool {
        self.peek().is_some_and(|(_, operation)| {
            !matches!(operation, Operation::Send | Operation::Resume) && !ledger.has_room(operation)
        })
    }

    /// The next descriptor that is no jump, if there is room for it.
    #[inline(always)]
    pub(super) fn pop(&mut self, ledger: &Ledger) -> Option<Descriptor> {
        loop {
            let (descriptor, operation) = self.peek()?;
            if operation == Operation::Jump {
                self.next = descriptor.address;
            } else {
                ledger
                    .has_room(operation)
                    .then(|| self.next += RECORD_BYTES)?;
                return Some(descriptor);
            }
        }
    }
}
