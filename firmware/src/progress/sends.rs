//! Sends, however many: those that the DMA has no room for, or has handed back, wait here.

use core::cell::Cell;

use rankwire_protocol::MAX_RANKS;
use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::{Descriptor, Event};
use rankwire_protocol::words::{head, limits, size, status};

use super::quiet::GUEST;
use super::transfer::{BY_PEER, Order, State, Transfer};
use crate::collections::{List, Pool, Tree};
use crate::runtime::heap;
use crate::tile::{self, dma};

const MAX_HANDLES: usize = head::ID.max() as usize + 1;
const FIRST_HANDLES: usize = 8;

pub(super) struct Sends {
    /// How many more the DMA would take, but for a guest's. While any wait their turn, it is 0,
    /// `retrying` is set, or there is a guest.
    room: Cell<u32>,
    /// A peer has asked for a retry. Nothing is offered until every earlier offer has its answer.
    retrying: Cell<bool>,
    order: Cell<Order>,
    pool: Pool<Transfer>,
    /// Each transfer of the pool keeps one handle for good. The slots to spare repeat the newest.
    /// An empty slice is not all zeros, and would make the library's state a part of every image.
    by_handle: Cell<Option<&'static [Cell<&'static Transfer>]>>,
    /// To be offered, in this order.
    waiting: List<Transfer>,
    /// To be resumed.
    woken: List<Transfer>,
    /// To be offered again after a retry. Newer sends do not wait for them: one of those may be
    /// the message that the peer needs first.
    refused: Tree<Transfer>,
    /// A bit for each rank that has asked for a retry.
    retries: [Cell<u32>; (MAX_RANKS / u32::BITS) as usize],
}

impl Sends {
    pub(super) const fn new() -> Self {
        Self {
            room: Cell::new(0),
            retrying: Cell::new(false),
            order: Cell::new(Order(0)),
            pool: Pool::new(),
            by_handle: Cell::new(None),
            waiting: List::new(),
            woken: List::new(),
            refused: Tree::new(),
            retries: [const { Cell::new(0) }; _],
        }
    }

    pub(super) fn prepare(&self) {
        self.room.set(limits::SENDS.get(dma::limits()));
        // So that the first send is as quick as any.
        self.release(self.make());
    }

    #[inline(always)]
    fn handles(&self) -> &'static [Cell<&'static Transfer>] {
        self.by_handle.get().unwrap_or_default()
    }

    #[inline]
    fn is_open(&self) -> bool {
        self.room.get() > 0 && !self.retrying.get() && GUEST.get().is_none()
    }

    /// Whether the ring may issue sends, which would pass none and leave none without room.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        GUEST.get().is_none() && !self.retrying.get() && !self.any_queued()
    }

    #[inline]
    fn any_queued(&self) -> bool {
        !self.waiting.is_empty() || !self.woken.is_empty()
    }

    /// Whether one would be issued, if a guest left room for it.
    pub(super) fn could_issue(&self) -> bool {
        let offers = !self.waiting.is_empty() && !self.retrying.get();
        self.room.get() > 0 && (offers || !self.woken.is_empty())
    }

    /// Sees to it that any send that is recorded from now on follows the guest's.
    #[inline]
    pub(super) fn make_way(&self) {
        if let Some(guest) = GUEST.get() {
            guest.make_way(self);
        }
    }

    /// The ID under which a new send may go straight to the DMA, placed as in a `head` word.
    #[inline]
    pub(super) fn next_id(&self) -> Option<u32> {
        let send = self.pool.spare()?;
        self.is_open().then(|| send.name.get())
    }

    /// Records a send. With `issued`, the DMA has it already, under [`Self::next_id`]. Without, it
    /// waits for [`Self::advance`].
    #[inline]
    pub(super) fn book(&self, descriptor: Descriptor, issued: bool) -> &'static Transfer {
        if !issued {
            self.make_way();
        }
        let send = self.reserve();
        self.begin(send, descriptor);
        if issued {
            self.room.update(|room| room - 1);
        } else {
            self.waiting.push_back(send);
        }
        send
    }

    /// A transfer, and so a handle, that no other send gets until it is released.
    #[inline]
    pub(super) fn reserve(&self) -> &'static Transfer {
        self.pool.reuse().unwrap_or_else(|| self.make())
    }

    #[inline]
    pub(super) fn begin(&self, send: &Transfer, descriptor: Descriptor) {
        send.begin(descriptor, Order::next(&self.order));
        send.bytes.set(size::BYTES.get(descriptor.size));
    }

    /// Has a send that the ring will not issue wait for [`Self::advance`].
    pub(super) fn queue(&self, send: &'static Transfer) {
        send.state.set(State::Active);
        self.waiting.push_back(send);
    }

    #[inline]
    pub(super) fn with_handle(&self, handle: u16) -> &'static Transfer {
        self.handles()[usize::from(handle)].get()
    }

    #[cold]
    #[inline(never)]
    fn make(&self) -> &'static Transfer {
        const WHAT: &str = "sends outstanding";
        let handle = self.pool.made();
        assert!(
            handle < MAX_HANDLES,
            "a rank cannot have more than 65,536 sends outstanding"
        );
        let send = self.pool.make(WHAT, Transfer::new);
        send.name.set(head::ID.put(handle as u32));
        let table = self.handles();
        if let Some(slot) = table.get(handle) {
            slot.set(send);
        } else {
            // The tables left behind add up to less than the one in use.
            let mut old = table.iter().cloned();
            let slot = || old.next().unwrap_or(Cell::new(send));
            let table = heap::keep((2 * handle).max(FIRST_HANDLES), slot);
            self.by_handle
                .set(table.or_else(|| heap::exhausted(handle, WHAT)));
        }
        send
    }

    #[inline]
    pub(super) fn release(&self, send: &'static Transfer) {
        self.pool.release(send);
    }

    /// Every send, done or not.
    pub(super) fn all(&self) -> impl Iterator<Item = &'static Transfer> {
        (self.handles().iter().take(self.pool.made())).map(Cell::get)
    }

    /// The send that the DMA has given up with `event`.
    #[inline]
    fn returned(&self, event: Event) -> &'static Transfer {
        let send = self.with_handle(event.id());
        if GUEST.get().is_some() && send.state.get() == State::Quiet {
            send.state.set(State::Active);
        } else {
            self.room.update(|room| room + 1);
        }
        send
    }

    #[inline]
    pub(super) fn on_sent(&self, event: Event) {
        self.returned(event).end();
    }

    pub(super) fn on_refused(&self, event: Event) {
        let send = self.returned(event);
        send.head.update(|head| head & !Descriptor::RESTART);
        self.refused.insert(BY_PEER, send);
    }

    pub(super) fn on_spilled(&self, event: Event) {
        let send = self.returned(event);
        send.skip(dma::event_bytes());
        send.turn_to(Operation::Resume, head::PEER.get(send.head.get()));
        send.state.set(State::Spilled);
        if send.woken.get() {
            self.wake(send);
        }
    }

    pub(super) fn on_wake(&self, event: Event) {
        if let Some(send) = self.handles().get(usize::from(event.id())) {
            self.wake(send.get());
        }
    }

    /// A wake that is remembered too long costs only a needless `Resume`.
    #[inline(never)]
    fn wake(&self, send: &'static Transfer) {
        let spilled = send.state.get() == State::Spilled;
        send.woken.set(!spilled);
        if spilled {
            send.state.set(State::Active);
            self.woken.push_back(send);
        }
    }

    pub(super) fn on_retry(&self, peer: u32) {
        self.retries[(peer / u32::BITS) as usize].update(|bits| bits | 1 << (peer % u32::BITS));
        self.retrying.set(true);
    }

    pub(super) fn on_missed(&self) {
        self.all().for_each(|send| self.wake(send));
        (0..tile::ranks()).for_each(|peer| self.on_retry(peer));
    }

    /// Gives the DMA what it can take. `status` was read with no event waiting.
    pub(super) fn advance(&self, status: u32) {
        if let Some(guest) = GUEST.get() {
            guest.observe(self, status);
        }
        if self.retrying.get() && status::SETTLED.is_set(status) {
            self.restart();
        }
        let has_room = || GUEST.get().is_none() || status::SEND_ROOM.is_set(dma::status());
        while self.room.get() > 0 && has_room() {
            let offer = || (!self.retrying.get()).then(|| self.waiting.pop_front())?;
            let Some(send) = self.woken.pop_front().or_else(offer) else {
                break;
            };
            send.issue(send.name.get(), send.key.get());
            self.room.update(|room| room - 1);
        }
    }

    /// Puts the refused sends of the peers that asked ahead of all that wait.
    #[inline(never)]
    fn restart(&self) {
        let words = (0..tile::ranks()).step_by(u32::BITS as usize);
        for (first, word) in words.zip(&self.retries) {
            let (mut peer, mut bits) = (first, word.take());
            while bits != 0 {
                let mut last = None;
                while bits & 1 != 0
                    && let Some(send) = self.refused.oldest(BY_PEER, peer.into())
                {
                    self.refused.remove(BY_PEER, send);
                    if last.is_none() {
                        send.head.update(|head| head | Descriptor::RESTART);
                    }
                    self.waiting.insert(last.replace(send), send);
                }
                (peer, bits) = (peer + 1, bits >> 1);
            }
        }
        self.retrying.set(false);
    }

    /// The bits of `status` on which [`Self::advance`] could do more.
    pub(super) fn awaited(&self) -> u32 {
        status::EVENT.flag(self.any_queued())
            | status::SETTLED.flag(self.retrying.get())
            | GUEST.get().map_or(0, |guest| guest.awaited(self))
    }
}
