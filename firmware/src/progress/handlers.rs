//! The program's own code, to be run when a transfer is done.
//!
//! While a handler waits, every end is served at once, and serving ends with the handlers that are
//! due. So a handler has run before the program can see that its transfer is done.

use alloc::boxed::Box;
use core::cell::Cell;
use core::{mem, ptr};

use super::Transfer;
use crate::collections::{Indexed, Links, List, Listed, Pool, Tree, unlinked};
use crate::runtime::critical::{Hook, Shared};

/// Runs those that are due. It is set while any are left.
pub(super) static RUN: Hook<fn()> = Hook::new();
/// Makes a transfer's handler due, if it has one. It is set while any are left.
pub(super) static RELEASE: Hook<fn(&Transfer)> = Hook::new();

type Handler<'a> = Box<dyn FnOnce() + 'a>;

/// A handler and its transfer's address. Transfers themselves have no room for one.
struct Entry {
    transfer: Cell<usize>,
    handler: Cell<Option<Handler<'static>>>,
    /// It is never in a list and the tree at once.
    links: Links<Self>,
}

impl Listed for Entry {
    fn neighbours(&self) -> &Links<Self> {
        &self.links
    }
}

impl Indexed for Entry {
    fn children(&self, _: usize) -> &Links<Self> {
        &self.links
    }

    fn pattern(&self, _: usize) -> u64 {
        self.transfer.get() as u64
    }

    fn order(&self) -> u64 {
        1
    }
}

struct Handlers {
    pool: Pool<Entry>,
    waiting: Tree<Entry>,
    due: List<Entry>,
    /// How many wait or are due.
    left: Cell<usize>,
    running: Cell<bool>,
}

static HANDLERS: Shared<Handlers> = Shared::new(Handlers {
    pool: Pool::new(),
    waiting: Tree::new(),
    due: List::new(),
    left: Cell::new(0),
    running: Cell::new(false),
});

impl Handlers {
    fn keep(&self, transfer: &Transfer, handler: Handler<'static>) {
        let blank = || Entry {
            transfer: Cell::new(0),
            handler: Cell::new(None),
            links: unlinked(),
        };
        let entry = (self.pool.reuse()).unwrap_or_else(|| self.pool.make("handlers", blank));
        entry.transfer.set(ptr::from_ref(transfer).addr());
        entry.handler.set(Some(handler));
        if transfer.is_done() {
            self.due.push_back(entry);
        } else {
            self.waiting.insert(0, entry);
        }
        self.left.update(|left| left + 1);
        RUN.set(Some(run));
        RELEASE.set(Some(release));
    }

    fn take_due(&self) -> Option<Handler<'static>> {
        let entry = self.due.pop_front()?;
        self.pool.release(entry);
        self.left.update(|left| left - 1);
        if self.left.get() == 0 {
            RUN.set(None);
            RELEASE.set(None);
        }
        entry.handler.take()
    }
}

/// # Safety
///
/// What `handler` borrows lasts, and `transfer` is not concluded, until a wait for that has returned.
#[track_caller]
pub(crate) unsafe fn add(transfer: &'static Transfer, handler: Handler<'_>) {
    // Its scope could end before the handler that is running does, and so before its own turn.
    let running = HANDLERS.with(|handlers| handlers.running.get());
    assert!(!running, "a handler cannot call `on_complete`");
    // SAFETY: it has run by the time that wait returns.
    let handler = unsafe { mem::transmute::<Handler<'_>, Handler<'static>>(handler) };
    HANDLERS.with(|handlers| {
        handlers.keep(transfer, handler);
        super::advance();
    });
}

fn release(transfer: &Transfer) {
    HANDLERS.with(|handlers| {
        let address = ptr::from_ref(transfer).addr();
        if let Some(entry) = handlers.waiting.oldest(0, address as u64) {
            handlers.waiting.remove(0, entry);
            handlers.due.push_back(entry);
        }
    });
}

fn run() {
    HANDLERS.with(|handlers| {
        if !handlers.running.replace(true) {
            while let Some(handler) = handlers.take_due() {
                handler();
            }
            handlers.running.set(false);
        }
    });
}
