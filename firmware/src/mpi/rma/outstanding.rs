//! The puts and gets that the hardware has. It ends them in the order issued.

use core::cell::Cell;
use core::ptr;

use rankwire_protocol::boot::Call;
use rankwire_protocol::codes::{Operation, RmaAction, Verdict};
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::rma_command;
use rankwire_protocol::{RMA_OPERATIONS, Rank};

use super::Error;
use crate::runtime::boot;
use crate::runtime::critical::Shared;
use crate::tile::{self, rma};

/// How a group of puts and gets stands.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    open: Cell<u32>,
    failure: Cell<Option<Error>>,
}

impl Tally {
    fn fail(&self, error: Error) {
        self.failure.set(self.failure.get().or(Some(error)));
    }

    fn outcome(&self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)
    }
}

struct Outstanding {
    issued: Cell<u32>,
    ended: Cell<u32>,
    /// A ring of each operation's tally and `rma_command` word.
    ring: [Cell<(*const Tally, u32)>; RMA_OPERATIONS as usize],
}

static OUTSTANDING: Shared<Outstanding> = Shared::new(Outstanding {
    issued: Cell::new(0),
    ended: Cell::new(0),
    ring: [const { Cell::new((ptr::null(), 0)) }; RMA_OPERATIONS as usize],
});

impl Outstanding {
    #[inline]
    fn place(&self, number: &Cell<u32>) -> &Cell<(*const Tally, u32)> {
        &self.ring[(number.get() % RMA_OPERATIONS) as usize]
    }

    /// Ends the oldest operation if its verdict has come, and says whether it had.
    #[inline]
    fn collect(&self) -> bool {
        let verdict = rma::verdict();
        if verdict == Verdict::None {
            return false;
        }
        let (tally, command) = self.place(&self.ended).get();
        self.ended.set(self.ended.get().wrapping_add(1));
        // SAFETY: whoever calls `start` keeps the tally in place while it has operations open.
        let tally = unsafe { &*tally };
        tally.open.set(tally.open.get() - 1);
        if verdict != Verdict::Granted {
            tally.fail(error(verdict, rma_command::PEER.get(command).cast_signed()));
        }
        true
    }

    /// Sleeps until the oldest operation ends, or the interrupt has work.
    #[inline(never)]
    fn await_oldest(&self) {
        let (_, command) = self.place(&self.ended).get();
        let is_get = rma_command::ACTION.get(command) == RmaAction::Get.code();
        let peer = Rank::from_bits(rma_command::PEER.get(command));
        let answer = Descriptor::head(Operation::Receive, peer, 0) | Descriptor::ANY_TAG;
        boot::note_blocked(if is_get { Call::Get } else { Call::Put }, answer, 0);
        rma::sleep();
        boot::note_running();
        self.collect();
    }
}

#[cold]
fn error(verdict: Verdict, peer: crate::Rank) -> Error {
    match verdict {
        Verdict::NoRegion => Error::NoRegion(peer),
        Verdict::Forbidden => Error::Forbidden(peer),
        Verdict::OutOfRange => Error::OutOfRange(peer),
        Verdict::Broken => Error::Broken(peer),
        _ => panic!(
            "the hardware rejected a put or a get with the verdict {}",
            verdict.code()
        ),
    }
}

/// Sleeps until `attempt` succeeds. Between attempts the interrupt gets in, and serves messages.
#[inline(always)]
fn sleep_until(attempt: impl Fn(&Outstanding) -> bool) {
    while !OUTSTANDING.with(|outstanding| {
        attempt(outstanding) || {
            outstanding.await_oldest();
            attempt(outstanding)
        }
    }) {}
}

/// Starts a put or a get, once the hardware has room for it.
///
/// # Safety
///
/// Until [`finish`] has returned for `tally`, that must not move, and `data` must be kept as
/// [`rma::issue`] asks.
#[inline(never)]
pub(crate) unsafe fn start(tally: &Tally, command: u32, key: u32, offset: u32, data: *const [u8]) {
    probe!(before Access, command, data.len());
    // A rank without the hardware would never answer.
    for rank in [tile::rank(), rma_command::PEER.get(command)] {
        if !boot::has_rma(rank) {
            return tally.fail(Error::NoHardware(rank.cast_signed()));
        }
    }
    sleep_until(|outstanding| {
        let Outstanding { issued, ended, .. } = outstanding;
        let has_room = issued.get().wrapping_sub(ended.get()) < RMA_OPERATIONS;
        if has_room {
            // SAFETY: the caller's promise.
            unsafe { rma::issue(command, key, offset, data) };
            outstanding.place(issued).set((tally, command));
            issued.set(issued.get().wrapping_add(1));
            tally.open.set(tally.open.get() + 1);
        }
        has_room
    });
}

/// Sleeps until `tally` has nothing open, and takes its failure.
#[inline]
pub(crate) fn finish(tally: &Tally) -> Result<(), Error> {
    sleep_until(|_| {
        let open = tally.open.get();
        // It borrows that load.
        probe!(after Flush, open);
        open == 0
    });
    tally.outcome()
}

/// Whether `tally` has nothing open.
pub(super) fn test(tally: &Tally) -> bool {
    OUTSTANDING.with(|outstanding| {
        while outstanding.collect() {}
        boot::note_poll(tally.open.get() == 0);
        tally.open.get() == 0
    })
}
