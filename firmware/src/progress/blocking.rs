//! Blocking calls. Mostly the DMA can take their requests at once, and its next events end them, so
//! they are recorded as transfers only if something else happens first.

use rankwire_protocol::boot::Call;
use rankwire_protocol::codes::Outcome;
use rankwire_protocol::dma::{Descriptor, Event};
use rankwire_protocol::words::{event, head};

use super::{Ending, Envelope, PROGRESS, Progress, Transfer, ample};
use crate::runtime::boot;
use crate::script;
use crate::tile::dma;

const _: () = assert!(event::ID.put(u32::MAX) == head::ID.put(u32::MAX));

/// Whether `event` gives this outcome for `id`, which is placed as in a `head` word.
#[inline(always)]
fn ends(event: Event, outcome: Outcome, id: u32) -> bool {
    let fields = event::OUTCOME.put(u32::MAX) | event::ID.put(u32::MAX);
    event.0 & fields == event::OUTCOME.put(outcome.code()) | id
}

/// Carries out a send, a receive or both at once, and tells what the receive did.
///
/// # Safety
///
/// The descriptors and their bytes are as [`super::send`] and [`super::receive`] need them, until
/// this returns.
#[inline(always)]
pub(crate) unsafe fn exchange(
    call: Call,
    send: Option<Descriptor>,
    receive: Option<Descriptor>,
) -> Ending {
    PROGRESS.with(
        #[inline(always)]
        // SAFETY: the caller's promise. This returns only after the last event of each.
        |progress| unsafe {
            match (send, receive) {
                (Some(send), Some(receive)) => progress.carry_both(call, send, receive),
                (None, Some(receive)) => progress.carry_receive(call, receive),
                (send, None) => {
                    send.inspect(|&send| progress.carry_send(call, send));
                    Ending::default()
                }
            }
        },
    )
}

#[inline(always)]
fn received(event: Event) -> Ending {
    let (key, length) = (dma::event_key(), dma::event_bytes());
    probe!(after Received, event.0, key, length);
    Ending {
        envelope: Envelope {
            source: event.peer().get(),
            key,
            length,
            ticket: 0,
        },
        truncated: event.truncated(),
    }
}

impl Progress {
    #[inline(always)]
    unsafe fn carry_send(&self, call: Call, send: Descriptor) {
        let Some(id) = self.sends.next_id() else {
            self.finish(call, Some(send), None, None);
            return;
        };
        // SAFETY: as for `exchange`.
        unsafe { dma::issue(send, id) };
        boot::note_blocked(call, send.head, send.key);
        self.end_send(call, send, id);
    }

    #[inline(always)]
    unsafe fn carry_receive(&self, call: Call, receive: Descriptor) -> Ending {
        let Some(id) = self.receives.next_id() else {
            return self.finish(call, None, Some(receive), None);
        };
        // SAFETY: as for `exchange`.
        unsafe { dma::issue(receive, id) };
        boot::note_blocked(call, receive.head, receive.key);
        self.end_receive(call, receive, id)
    }

    #[inline(always)]
    unsafe fn carry_both(&self, call: Call, send: Descriptor, receive: Descriptor) -> Ending {
        let Some(receive_id) = self.receives.next_id() else {
            return self.finish(call, Some(send), Some(receive), None);
        };
        let Some(send_id) = self.sends.next_id() else {
            return self.finish(call, Some(send), Some(receive), None);
        };
        // SAFETY: as for `exchange`.
        unsafe {
            dma::issue(send, send_id);
            dma::issue(receive, receive_id);
        }
        boot::note_blocked(call, receive.head, receive.key);
        let event = self.next_event();
        if ends(event, Outcome::Sent, send_id) {
            self.end_receive(call, receive, receive_id)
        } else if ends(event, Outcome::Received, receive_id) {
            let ending = received(event);
            boot::note_blocked(call, send.head, send.key);
            self.end_send(call, send, send_id);
            ending
        } else {
            self.finish(call, Some(send), Some(receive), Some(event))
        }
    }

    /// Waits for a send that the DMA has under `id`.
    #[inline(always)]
    fn end_send(&self, call: Call, send: Descriptor, id: u32) {
        match self.next_event() {
            event if ends(event, Outcome::Sent, id) => boot::note_running(),
            event => _ = self.finish(call, Some(send), None, Some(event)),
        }
    }

    #[inline(always)]
    fn end_receive(&self, call: Call, receive: Descriptor, id: u32) -> Ending {
        let event = self.next_event();
        if !ends(event, Outcome::Received, id) {
            return self.finish(call, None, Some(receive), Some(event));
        }
        boot::note_running();
        received(event)
    }

    /// Records what is left of an exchange, and waits for it. If the DMA has those requests,
    /// `event` is what woke the processor in their place.
    #[cold]
    #[inline(never)]
    fn finish(
        &self,
        call: Call,
        send: Option<Descriptor>,
        receive: Option<Descriptor>,
        event: Option<Event>,
    ) -> Ending {
        let send = send.map(|send| self.sends.book(send, event.is_some()));
        let receive = receive.map(|receive| self.receives.book(receive, event.is_some()));
        match event {
            Some(event) => self.react(event),
            None => self.serve(),
        }
        let ending = end(call, receive);
        end(call, send);
        ending
    }
}

/// Waits for a transfer, if there is one, and forgets it.
#[inline(never)]
fn end(call: Call, transfer: Option<&'static Transfer>) -> Ending {
    transfer.map_or_else(Ending::default, |transfer| {
        super::wait(call, transfer);
        super::conclude(transfer)
    })
}

/// [`exchange`] for a send alone, with its descriptor in registers.
///
/// # Safety
///
/// As for that.
#[inline(never)]
pub(crate) unsafe fn send(head: u32, address: u32, size: u32, key: u32, call: Call) {
    let send = Descriptor {
        head,
        address,
        size,
        key,
    };
    script::start(send, true);
    probe!(before Send, head, size, key);
    // SAFETY: the caller's promise.
    unsafe {
        if script::is_ample() && ample::send(send) {
            probe!(Return);
        } else if dma::IN_HARDWARE {
            exchange(call, Some(send), None);
            probe!(after Return);
        } else if send_alone(send, call) {
            // The other way is a tail call, so the return is this one's alone.
            probe!(before Return);
        } else {
            send_as_usual(head, address, size, key, call);
        }
    }
}

/// Carries out a send by the short cut of a tile without DMA, and says whether that was open.
///
/// # Safety
///
/// As for [`exchange`].
#[inline(always)]
unsafe fn send_alone(send: Descriptor, call: Call) -> bool {
    PROGRESS.with(
        #[inline(always)]
        |progress| {
            // SAFETY: the caller's promise. This returns only once the send has ended.
            let ended =
                (progress.sends.next_id()).and_then(|id| unsafe { dma::send_alone(send, id) });
            if ended == Some(false) {
                progress.finish(call, Some(send), None, Some(Event(0)));
            }
            ended.is_some()
        },
    )
}

/// Apart from [`send`], so that the short cut saves none of the registers that this needs.
///
/// # Safety
///
/// As for [`exchange`].
#[inline(never)]
unsafe fn send_as_usual(head: u32, address: u32, size: u32, key: u32, call: Call) {
    let send = Descriptor {
        head,
        address,
        size,
        key,
    };
    // SAFETY: the caller's promise.
    unsafe { exchange(call, Some(send), None) };
    probe!(after Return);
}

/// [`exchange`] for a receive alone.
///
/// # Safety
///
/// As for that.
#[inline(never)]
pub(crate) unsafe fn receive(head: u32, address: u32, size: u32, key: u32) -> Ending {
    let receive = Descriptor {
        head,
        address,
        size,
        key,
    };
    script::start(receive, true);
    probe!(before Receive, head, size, key);
    // SAFETY: the caller's promise.
    let ending = unsafe { exchange(Call::Receive, None, Some(receive)) };
    probe!(after Return);
    ending
}

/// [`exchange`] for both.
///
/// # Safety
///
/// As for that.
#[inline(never)]
pub(crate) unsafe fn send_receive(send: Descriptor, receive: Descriptor) -> Ending {
    script::start(send, false);
    script::start(receive, false);
    probe!(before SendReceive, send.head, send.size, send.key);
    probe!(before Receive, receive.head, receive.size, receive.key);
    // SAFETY: the caller's promise.
    let ending = unsafe { exchange(Call::SendReceive, Some(send), Some(receive)) };
    probe!(after Return);
    ending
}
