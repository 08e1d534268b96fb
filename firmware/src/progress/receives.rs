//! Receives, however many. The MPE matches the oldest; while others wait here, software takes each
//! envelope that those did not want, and matches it.

use core::cell::Cell;

use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::{Descriptor, Event};
use rankwire_protocol::words::{head, status};

use super::lanes::Lanes;
use super::pattern::{FORMS, Pattern};
use super::transfer::{Order, Transfer};
use super::unexpected::{Envelope, Unexpected};
use crate::collections::{Link, List, Pool, Searchable};
use crate::tile::dma;

pub(super) struct Receives {
    /// Software holds something that a new receive must not pass.
    detour: Cell<bool>,
    order: Cell<Order>,
    pool: Pool<Transfer>,
    lanes: Lanes,
    /// Unmatched, and without a lane. None of them matches an unexpected message.
    queued: Searchable<Transfer, 1>,
    /// A bit for each form of pattern that may be among them.
    forms: Cell<u8>,
    /// Matched, and waiting for a lane. While there are any, none is free.
    claims: List<Transfer>,
    /// Withdrawn in mid-message, to be claimed again after a knock.
    paused: List<Transfer>,
    /// Asked to give up its lane. Until it has, a message that it wants could go astray, so nothing
    /// is posted and no envelope is taken.
    withdrawing: Link<Transfer>,
    /// That one is to end if it leaves unmatched.
    cancelling: Cell<bool>,
    unexpected: Unexpected,
    /// What a probe looks for, until that is among the unexpected.
    probing: Cell<Option<Pattern>>,
}

impl Receives {
    pub(super) const fn new() -> Self {
        Self {
            detour: Cell::new(false),
            order: Cell::new(Order(0)),
            pool: Pool::new(),
            lanes: Lanes::new(),
            queued: Searchable::new(),
            forms: Cell::new(0),
            claims: List::new(),
            paused: List::new(),
            withdrawing: Cell::new(None),
            cancelling: Cell::new(false),
            unexpected: Unexpected::new(),
            probing: Cell::new(None),
        }
    }

    pub(super) fn prepare(&self) {
        self.lanes.prepare();
    }

    /// The ID under which a new receive may go straight to the DMA, placed as in a `head` word.
    #[inline]
    pub(super) fn next_id(&self) -> Option<u32> {
        self.lanes.next_id().filter(|_| !self.detour.get())
    }

    /// Records a receive. With `issued`, the DMA has it already, under [`Self::next_id`]. Without,
    /// it waits for [`Self::advance`].
    #[inline]
    pub(super) fn book(&self, descriptor: Descriptor, issued: bool) -> &'static Transfer {
        let receive = self.pool.reuse().unwrap_or_else(|| self.make());
        receive.begin(descriptor, Order::next(&self.order));
        receive.bytes.set(0);
        receive.truncated.set(false);
        if issued {
            self.lanes.occupy(receive);
        } else {
            self.match_or_queue(receive);
        }
        receive
    }

    #[cold]
    #[inline(never)]
    fn make(&self) -> &'static Transfer {
        self.pool.make("receives outstanding", Transfer::new)
    }

    #[inline]
    pub(super) fn release(&self, receive: &'static Transfer) {
        self.pool.release(receive);
    }

    #[cold]
    #[inline(never)]
    fn match_or_queue(&self, receive: &'static Transfer) {
        match self.unexpected.take(receive.wanted()) {
            Some(envelope) => self.claim(receive, envelope),
            None => {
                self.note_form(receive);
                self.queued.push_back(receive);
            }
        }
    }

    fn note_form(&self, receive: &Transfer) {
        let others = if self.queued.is_empty() {
            0
        } else {
            self.forms.get()
        };
        self.forms.set(others | 1 << receive.wanted().form());
    }

    fn claim(&self, receive: &'static Transfer, envelope: Envelope) {
        receive.turn_to(Operation::Claim, envelope.source);
        receive.key.set(envelope.key);
        receive.name.set(envelope.ticket);
        self.claims.push_back(receive);
    }

    /// Finds the oldest unexpected message in RAM that matches. If there is none, envelopes are
    /// taken from the MPE until there is, or until [`Self::stop_probing`].
    pub(super) fn probe(&self, pattern: Pattern) -> Option<Envelope> {
        let found = self.unexpected.find(pattern);
        self.probing.set(found.is_none().then_some(pattern));
        found
    }

    /// Those that have no message yet, as far as is known.
    pub(super) fn unmatched(&self) -> impl Iterator<Item = &'static Transfer> {
        let posted = self.lanes.busy().filter(|it| it.is(Operation::Receive));
        posted.chain(self.queued.iter())
    }

    pub(super) fn is_probing(&self) -> bool {
        self.probing.get().is_some()
    }

    pub(super) fn stop_probing(&self) {
        self.probing.set(None);
    }

    /// Records what the DMA did for the receive that it has given up with `event`.
    #[inline]
    fn returned(&self, event: Event, bytes: u32, key: u32) -> &'static Transfer {
        let receive = self.lanes.returned(event);
        if receive.is(Operation::Receive) {
            receive.turn_to(Operation::Claim, event.peer().get());
            receive.key.set(key);
        }
        receive.bytes.update(|before| before + bytes);
        if event.truncated() {
            receive.truncated.set(true);
        }
        receive
    }

    #[inline]
    pub(super) fn on_received(&self, event: Event, bytes: u32, key: u32) {
        self.returned(event, bytes, key).end();
    }

    pub(super) fn on_withdrawn(&self, event: Event) {
        let receive = self.lanes.returned(event);
        self.withdrawing.set(None);
        if self.cancelling.take() {
            return receive.end();
        }
        self.note_form(receive);
        self.queued.push_front(receive);
    }

    pub(super) fn on_paused(&self, event: Event) {
        self.cancelling.set(false);
        let was_posted = self
            .withdrawing
            .take()
            .is_some_and(|it| it.is(Operation::Receive));
        let receive = self.returned(event, dma::event_bytes(), dma::event_key());
        if was_posted {
            receive.name.set(dma::event_ticket());
        }
        receive.skip(dma::event_bytes());
        let list = if receive.woken.get() {
            &self.claims
        } else {
            &self.paused
        };
        list.push_back(receive);
    }

    pub(super) fn on_knock(&self) {
        if let Some(receive) = self.withdrawing.get() {
            receive.woken.set(true);
        }
        while let Some(receive) = self.paused.pop_front() {
            self.claims.push_back(receive);
        }
    }

    pub(super) fn on_envelope(&self, event: Event) {
        let envelope = Envelope {
            source: event.peer().get(),
            key: dma::event_key(),
            length: dma::event_bytes(),
            ticket: dma::event_ticket(),
        };
        let (mut patterns, mut count) = ([0; FORMS], 0);
        for form in (0..FORMS).filter(|form| self.forms.get() >> form & 1 != 0) {
            patterns[count] = envelope.pattern(form).bits();
            count += 1;
        }
        if let Some(receive) = self.queued.find(0, &patterns[..count]) {
            self.queued.remove(receive);
            self.claim(receive, envelope);
        } else {
            self.unexpected.keep(envelope);
            let is_found = |wanted: &Pattern| envelope.pattern(wanted.form()) == *wanted;
            self.probing
                .update(|wanted| wanted.filter(|wanted| !is_found(wanted)));
        }
    }

    /// Gives the free lanes work, and asks for one back if a matched message needs it.
    pub(super) fn advance(&self) {
        if self.withdrawing.get().is_some_and(Transfer::is_done) {
            self.withdrawing.set(None);
            self.cancelling.set(false);
        }
        while let Some(id) = self.lanes.next_id()
            && let Some(receive) = self.claims.pop_front()
        {
            receive.issue(id, receive.name.get());
            self.lanes.occupy(receive);
        }
        if self.withdrawing.get().is_none() && !self.claims.is_empty() {
            let receive = self.lanes.withdraw();
            self.withdrawing
                .set(receive.inspect(|receive| receive.woken.set(false)));
        }
        // While any stay queued, the last lane is kept for claiming their messages.
        while self.withdrawing.get().is_none()
            && let Some(receive) = self.queued.first()
            && let Some(id) = self.lanes.next_id()
            && (self.lanes.has_two_free() || !self.queued.has_several())
        {
            self.queued.remove(receive);
            receive.issue(id, receive.key.get());
            self.lanes.occupy(receive);
        }
        self.detour
            .set(self.has_backlog() || !self.unexpected.is_empty());
    }

    /// Whether any receive waits for a lane. One that has matched always has another withdrawing.
    fn has_backlog(&self) -> bool {
        self.withdrawing.get().is_some() || !self.queued.is_empty()
    }

    /// The bits of `status` on which an envelope should be taken.
    pub(super) fn takes_on(&self, status: u32) -> u32 {
        if self.withdrawing.get().is_some() {
            0
        } else if !self.queued.is_empty() || self.is_probing() {
            status::UNEXPECTED.flag(true)
        } else {
            status::CROWDED.flag(!status::CROWDED.is_set(status) || self.unexpected.has_room())
        }
    }

    pub(super) fn take(&self) {
        dma::command(head::OPERATION.put(Operation::Take.code()));
    }

    /// The bits of `status` on which [`Self::advance`] could do more.
    pub(super) fn awaited(&self) -> u32 {
        status::EVENT.flag(self.has_backlog())
    }
}

#[cfg(any(feature = "c", test))]
impl Receives {
    pub(super) fn is_withdrawing(&self) -> bool {
        self.withdrawing.get().is_some()
    }

    /// Has a receive end with no message, unless the MPE has matched it already. None may be
    /// withdrawing.
    pub(super) fn cancel(&self, receive: &'static Transfer) {
        if self.lanes.ask_back(receive) {
            receive.woken.set(false);
            self.withdrawing.set(Some(receive));
            self.cancelling.set(true);
        } else {
            self.queued.remove(receive);
            receive.end();
        }
    }
}
