//! The program's own code, to be run when a transfer is done.
//!
//! While a handler waits, every end is served at once, and serving ends with the handlers that are
//! due. So a handler has run before the program can see that its transfer is done.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::mem;

use super::Transfer;
use crate::runtime::critical::{Hook, Shared};

/// Runs those that are due. It is set while any wait.
pub(super) static RUN: Hook<fn()> = Hook::new();

type Handler<'a> = Box<dyn FnOnce() + 'a>;

struct Handlers {
    waiting: RefCell<Vec<(&'static Transfer, Handler<'static>)>>,
    running: Cell<bool>,
}

static HANDLERS: Shared<Handlers> = Shared::new(Handlers {
    waiting: RefCell::new(Vec::new()),
    running: Cell::new(false),
});

impl Handlers {
    fn take_due(&self) -> Option<Handler<'static>> {
        let mut waiting = self.waiting.borrow_mut();
        let index = waiting.iter().position(|(it, _)| it.is_done())?;
        let (_, handler) = waiting.remove(index);
        if waiting.is_empty() {
            RUN.set(None);
        }
        Some(handler)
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
        handlers.waiting.borrow_mut().push((transfer, handler));
        RUN.set(Some(run));
        super::advance();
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
