//! Carries sends and receives from their start to their end, whatever the hardware has room for.
//!
//! The common case is short: a transfer goes straight to the DMA, and its event marks it done. A
//! [`blocking`] call does without even that record. Everything else is [`Progress::serve`], which
//! also runs from the interrupt, so a rank that computes holds nobody up. All of it runs with
//! interrupts disabled.
//!
//! The ring, the completion queue, chains and handlers are reached only through hooks, and so cost
//! nothing in a program that has no use for them.

mod ample;
pub(crate) mod blocking;
#[cfg(any(feature = "c", test))]
pub(crate) mod cancel;
mod chain;
mod completions;
pub(crate) mod detached;
pub(crate) mod handlers;
mod lanes;
mod pattern;
mod quiet;
mod receives;
mod replay;
mod sends;
mod transfer;
mod unexpected;

use core::cell::Cell;
use core::ptr;

use rankwire_protocol::boot::Call;
use rankwire_protocol::codes::{Operation, Outcome};
use rankwire_protocol::dma::{Descriptor, Event};
use rankwire_protocol::words::{event, head, status};
use rankwire_protocol::{Context, Key};

use crate::runtime::boot;
use crate::runtime::critical::{Hook, Shared};
use crate::script;
use crate::tile::dma;
pub(crate) use chain::Chain;
pub(crate) use completions::queued;
use pattern::Pattern;
use quiet::GUEST;
use receives::Receives;
pub(crate) use replay::Replay;
use sends::Sends;
pub(crate) use transfer::{SCOPED, Transfer};
pub(crate) use unexpected::Envelope;

const EVENT: u32 = status::EVENT.flag(true);
const ATTENTION: u32 = status::ATTENTION.flag(true);
const COMPLETION: u32 = status::COMPLETION.flag(true);
/// The bits of `status` that tell of a request's end.
const ENDS: u32 = EVENT | COMPLETION;

/// What else a program that ends well must wait for.
static AT_EXIT: Hook<fn()> = Hook::new();

struct Progress {
    /// The bits of `status` on which `serve` must run. They include `EVENT` only while something
    /// waits for room in the DMA, or has a handler; otherwise the program finds its own ends when it asks.
    awaited: Cell<u32>,
    sends: Sends,
    receives: Receives,
}

static PROGRESS: Shared<Progress> = Shared::new(Progress {
    awaited: Cell::new(0),
    sends: Sends::new(),
    receives: Receives::new(),
});

impl Progress {
    /// Deals with `event` if it is the plain end of a transfer.
    #[inline(always)]
    fn complete(&self, event: Event) -> bool {
        let outcome = event::OUTCOME.get(event.0);
        if outcome == Outcome::Received.code() {
            self.receives
                .on_received(event, dma::event_bytes(), dma::event_key());
        } else if outcome == Outcome::Sent.code() {
            self.sends.on_sent(event);
        } else {
            return false;
        }
        true
    }

    /// Deals with any event, and says whether it answers a `Take`.
    #[inline(never)]
    fn handle(&self, event: Event) -> bool {
        if let Some(guest) = GUEST.get()
            && let Some(
                Outcome::Refused
                | Outcome::Spilled
                | Outcome::Wake
                | Outcome::Retry
                | Outcome::Missed,
            ) = event.outcome()
        {
            guest.record(&self.sends);
        }
        match event.outcome() {
            Some(Outcome::Sent | Outcome::Received) => _ = self.complete(event),
            Some(Outcome::Refused) => self.sends.on_refused(event),
            Some(Outcome::Spilled) => self.sends.on_spilled(event),
            Some(Outcome::Wake) => self.sends.on_wake(event),
            Some(Outcome::Retry) => self.sends.on_retry(event.peer().get()),
            Some(Outcome::Missed) => self.sends.on_missed(),
            Some(Outcome::Withdrawn) => self.receives.on_withdrawn(event),
            Some(Outcome::Paused) => self.receives.on_paused(event),
            Some(Outcome::Knock) => self.receives.on_knock(),
            Some(Outcome::Envelope) => {
                self.receives.on_envelope(event);
                return true;
            }
            Some(Outcome::NoEnvelope) => return true,
            Some(Outcome::None) => {}
            Some(Outcome::BadAddress) => panic!("a message's buffer is not in usable RAM"),
            Some(_) | None => {
                panic!("the DMA rejected a request with the event {}", event.0)
            }
        }
        false
    }

    /// Does all that can be done now, and has the interrupt call it when there is more.
    #[cold]
    #[inline(never)]
    fn serve(&self) {
        let takes_on = loop {
            let status = dma::status();
            if status & EVENT != 0 {
                let event = dma::event();
                if !self.complete(event) {
                    self.handle(event);
                }
                continue;
            }
            if let Some(consume) = completions::CONSUME.get()
                && status & COMPLETION != 0
            {
                consume(self);
                continue;
            }
            self.sends.advance(status);
            self.receives.advance();
            let takes_on = self.receives.takes_on(status);
            if status & takes_on == 0 {
                break takes_on;
            }
            // The answer comes within a few cycles, and nothing may be posted before it.
            self.receives.take();
            while !self.handle(dma::event()) {}
        };
        let mut awaited = ATTENTION | takes_on | self.sends.awaited() | self.receives.awaited();
        if awaited & EVENT != 0 || handlers::RUN.get().is_some() {
            awaited |= ENDS;
        }
        self.awaited.set(awaited);
        dma::interrupt_on(awaited);
        // Last, as a handler may call the library.
        if let Some(run) = handlers::RUN.get() {
            run();
        }
    }

    /// Serves, now that `transfer` waits for it.
    #[cold]
    fn served(&self, transfer: &'static Transfer) -> &'static Transfer {
        self.serve();
        transfer
    }

    /// Sleeps until the interrupt line rises, and gives the oldest event, if there is one. The line
    /// is a level, and ends a sleep even though interrupts are disabled, so nothing can come
    /// unnoticed between a look and the sleep.
    #[inline(always)]
    fn next_event(&self) -> Event {
        let awaited = self.awaited.get();
        dma::interrupt_on(awaited | ENDS);
        dma::sleep();
        let event = dma::event();
        dma::interrupt_on(awaited);
        event
    }

    /// Deals with what [`Self::next_event`] gave, and with all that follows from it.
    #[inline(never)]
    fn react(&self, event: Event) {
        if !self.complete(event) {
            self.handle_and_serve(event);
        } else if self.awaited.get() & EVENT != 0 {
            self.serve();
        }
    }

    #[cold]
    #[inline(never)]
    fn handle_and_serve(&self, event: Event) {
        self.handle(event);
        self.serve();
    }

    /// Sleeps in `call`, on a request with these `head` and `key` words, until `done`.
    #[inline(always)]
    fn block(&self, call: Call, head: u32, key: u32, done: impl Fn() -> bool) {
        boot::note_blocked(call, head, key);
        while !done() {
            self.react(self.next_event());
        }
        boot::note_running();
    }

    /// Sleeps until one of these bits of `status` is high, or something else has been dealt with.
    fn sleep_until(&self, bits: u32) {
        dma::interrupt_on(self.awaited.get() | ENDS | bits);
        dma::sleep();
        dma::interrupt_on(self.awaited.get());
        self.poll();
    }

    /// Deals with whatever has happened, without waiting.
    fn poll(&self) {
        if dma::status() & (self.awaited.get() | ENDS) != 0 {
            self.serve();
        }
    }
}

pub(crate) fn prepare() {
    dma::check_tile();
    PROGRESS.with(|progress| {
        progress.sends.prepare();
        progress.receives.prepare();
        progress.awaited.set(ATTENTION | status::CROWDED.flag(true));
        dma::interrupt_on(progress.awaited.get());
    });
}

/// The interrupt's work.
pub(crate) fn advance() {
    PROGRESS.with(Progress::serve);
}

/// Starts a send to a rank that exists. The words are a descriptor's, without an ID; taken one by
/// one, they stay in registers.
///
/// # Safety
///
/// Its bytes must stay allocated and unchanged until the transfer is done.
#[inline(never)]
pub(crate) unsafe fn send(head: u32, address: u32, size: u32, key: u32) -> &'static Transfer {
    let descriptor = Descriptor {
        head,
        address,
        size,
        key,
    };
    script::start(descriptor, false);
    probe!(before Start, head, size, key);
    let transfer = PROGRESS.with(|progress| match progress.sends.next_id() {
        Some(id) => {
            // SAFETY: the caller's promise.
            unsafe { dma::issue(descriptor, id) };
            progress.sends.book(descriptor, true)
        }
        None => progress.served(progress.sends.book(descriptor, false)),
    });
    probe!(after Started, ptr::from_ref(transfer));
    transfer
}

/// As [`send`], for a receive. A field that is under a wildcard is zero.
///
/// # Safety
///
/// Its bytes must stay allocated, and be neither read nor written, until the transfer is done.
#[inline(never)]
pub(crate) unsafe fn receive(head: u32, address: u32, size: u32, key: u32) -> &'static Transfer {
    let descriptor = Descriptor {
        head,
        address,
        size,
        key,
    };
    script::start(descriptor, false);
    probe!(before Start, head, size, key);
    let transfer = PROGRESS.with(|progress| match progress.receives.next_id() {
        Some(id) => {
            // SAFETY: the caller's promise.
            unsafe { dma::issue(descriptor, id) };
            progress.receives.book(descriptor, true)
        }
        None => progress.served(progress.receives.book(descriptor, false)),
    });
    probe!(after Started, ptr::from_ref(transfer));
    transfer
}

/// Sleeps until `transfer` is done.
#[inline(never)]
pub(crate) fn wait(call: Call, transfer: &Transfer) {
    probe!(before Wait, ptr::from_ref(transfer), call as u32);
    if !PROGRESS.with(|_| transfer.is_done()) {
        sleep_on(call, transfer);
    }
}

/// Apart from [`wait`], which then saves no registers for a transfer that is done.
#[inline(never)]
fn sleep_on(call: Call, transfer: &Transfer) {
    let (head, key) = (&transfer.head, &transfer.key);
    PROGRESS.with(|progress| progress.block(call, head.get(), key.get(), || transfer.is_done()));
}

/// Sleeps until one of `transfers` is done, and gives its number; `None` if there are none.
pub(crate) fn wait_any<'a>(
    transfers: impl Iterator<Item = (usize, &'a Transfer)> + Clone,
) -> Option<usize> {
    let (_, first) = transfers.clone().next()?;
    let is_done = |&(_, transfer): &(usize, &Transfer)| {
        // At worst it is hit twice, which says nothing new.
        probe!(before Candidate, ptr::from_ref(transfer));
        transfer.is_done()
    };
    let find = || transfers.clone().find(is_done);
    PROGRESS.with(|progress| {
        progress.block(Call::WaitAny, first.head.get(), first.key.get(), || {
            find().is_some()
        });
        find().map(|(number, _)| number)
    })
}

/// Whether `transfer` is done.
pub(crate) fn test(transfer: &Transfer) -> bool {
    PROGRESS.with(|progress| {
        progress.poll();
        boot::note_poll(transfer.is_done());
        let is_done = transfer.is_done();
        probe!(before Tested, ptr::from_ref(transfer), u32::from(is_done));
        is_done
    })
}

/// What a transfer did. The peer of a send stands as its envelope's source.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ending {
    pub(crate) envelope: Envelope,
    pub(crate) truncated: bool,
}

/// What a transfer that is done did.
#[inline(always)]
pub(crate) fn ending(transfer: &Transfer) -> Ending {
    Ending {
        envelope: Envelope {
            source: head::PEER.get(transfer.head.get()),
            key: transfer.key.get(),
            length: transfer.bytes.get(),
            ticket: 0,
        },
        truncated: transfer.truncated.get(),
    }
}

/// Forgets a transfer that is done.
#[inline(always)]
pub(crate) fn conclude(transfer: &'static Transfer) -> Ending {
    probe!(before Concluded, transfer => Transfer { head, key, bytes });
    PROGRESS.with(|progress| {
        if transfer.is(Operation::Claim) {
            progress.receives.release(transfer);
        } else {
            progress.sends.release(transfer);
        }
        ending(transfer)
    })
}

/// Sleeps until there is a message that a receive with these words would get.
pub(crate) fn probe(head: u32, key: u32) -> Envelope {
    script::meet_barriers();
    probe!(before Probe, head, key);
    let envelope = PROGRESS.with(|progress| {
        let receives = &progress.receives;
        loop {
            if let Some(envelope) = receives.probe(Pattern::new(head, key)) {
                return envelope;
            }
            progress.serve();
            progress.block(Call::Probe, head, key, || !receives.is_probing());
        }
    });
    probe!(after Found, envelope.source, envelope.key, envelope.length);
    envelope
}

/// The message that a receive with these words would get now.
pub(crate) fn immediate_probe(head: u32, key: u32) -> Option<Envelope> {
    script::meet_barriers();
    PROGRESS.with(|progress| {
        let look = || progress.receives.probe(Pattern::new(head, key));
        let found = look().or_else(|| {
            progress.serve();
            let found = look();
            // The interrupt still asks for envelopes, until the next one that comes.
            progress.receives.stop_probing();
            found
        });
        boot::note_poll(found.is_some());
        found.inspect(|it| probe!(Polled, head, key, it.source, it.key, it.length))
    })
}

/// Whether a receive that is outstanding could yet match a message in `context`.
pub(crate) fn listens_in(context: Context) -> bool {
    PROGRESS.with(|progress| {
        progress.poll();
        let mut keys = progress.receives.unmatched().map(|it| it.key.get());
        keys.any(|key| Key::parse(key).context == context)
    })
}

/// Sleeps until every send, and every detached receive, is done.
pub(crate) fn finish_sends() {
    PROGRESS.with(|progress| {
        if let Some(finish) = AT_EXIT.get() {
            finish();
        }
        if let Some(guest) = GUEST.get() {
            guest.finish(progress, Call::Exit);
        }
        for send in progress.sends.all() {
            wait(Call::Exit, send);
        }
    });
    script::meet_barriers();
}
