//! The receives that the DMA has, each under the number of its slot as ID.

use core::cell::Cell;
use core::ptr;

use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::Event;
use rankwire_protocol::words::{head, limits};

use super::transfer::Transfer;
use crate::collections::{Indexed, Link};
use crate::tile::dma;

const SLOT_BITS: u32 = 4;
const SLOT_MASK: u32 = (1 << SLOT_BITS) - 1;
const MAX_LANES: u32 = u32::BITS / SLOT_BITS;

pub(super) struct Lanes {
    /// A stack of the free slots' numbers, which start at 1, with its top in the lowest bits.
    free: Cell<u32>,
    slots: [Link<Transfer>; 1 << SLOT_BITS],
}

impl Lanes {
    pub(super) const fn new() -> Self {
        Self {
            free: Cell::new(0),
            slots: [const { Cell::new(None) }; _],
        }
    }

    pub(super) fn prepare(&self) {
        let lanes = limits::RECEIVES.get(dma::limits()).min(MAX_LANES);
        self.free
            .set((1..=lanes).fold(0, |free, slot| free << SLOT_BITS | slot));
    }

    pub(super) fn has_two_free(&self) -> bool {
        self.free.get() > SLOT_MASK
    }

    /// The ID of the next lane to be used, placed as in a `head` word, if one is free.
    #[inline]
    pub(super) fn next_id(&self) -> Option<u32> {
        let id = head::ID.put(self.free.get() & SLOT_MASK);
        (id != 0).then_some(id)
    }

    /// Records that the DMA has `receive`, under [`Self::next_id`].
    #[inline]
    pub(super) fn occupy(&self, receive: &'static Transfer) {
        let free = self.free.get();
        self.slots[(free & SLOT_MASK) as usize].set(Some(receive));
        self.free.set(free >> SLOT_BITS);
    }

    /// Frees the lane of the receive that the DMA has given up with `event`.
    #[inline]
    pub(super) fn returned(&self, event: Event) -> &'static Transfer {
        let slot = u32::from(event.id()) & SLOT_MASK;
        self.free.update(|free| free << SLOT_BITS | slot);
        self.slots[slot as usize]
            .take()
            .expect("the DMA ended a receive that it did not have")
    }

    pub(super) fn busy(&self) -> impl Iterator<Item = &'static Transfer> {
        (self.slots[..=MAX_LANES as usize].iter()).filter_map(Cell::get)
    }

    /// Asks for a lane back. Only the newest posted receive may leave, as the MPE's must be older
    /// than those that wait in RAM. A claimed one leaves only if none is posted.
    pub(super) fn withdraw(&self) -> Option<&'static Transfer> {
        let newest = |receive: &&Transfer| (receive.is(Operation::Receive), receive.order());
        (self.busy().max_by_key(newest)).filter(|receive| self.ask_back(receive))
    }

    /// Asks for the lane of `receive`, and says whether it has one.
    pub(super) fn ask_back(&self, receive: &Transfer) -> bool {
        let holds = |slot: &Link<Transfer>| slot.get().is_some_and(|it| ptr::eq(it, receive));
        let slot = self.slots.iter().position(holds);
        let withdraw = head::OPERATION.put(Operation::Withdraw.code());
        slot.inspect(|&slot| dma::command(withdraw | head::ID.put(slot as u32)))
            .is_some()
    }
}
