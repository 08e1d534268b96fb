//! Transfers for which the program will never wait. Later calls tidy away those that are done.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use core::cell::{Cell, RefCell};
use core::ptr;

use rankwire_protocol::boot::Call;

use super::status;
use crate::c::datatype::Wire;
use crate::c::environment::AT_FINALIZE;
use crate::c::errhandler;
use crate::c::table::Global;
use crate::progress::{self, Transfer, handlers};

struct Orphan {
    transfer: &'static Transfer,
    _wire: Wire,
    receives: bool,
    /// What it counts for in the buffer of buffered sends.
    charge: usize,
}

static ORPHANS: Global<RefCell<VecDeque<Orphan>>> = Global(RefCell::new(VecDeque::new()));
/// The sum of their charges.
static CHARGED: Global<Cell<usize>> = Global(Cell::new(0));

/// Keeps a send's wire until it is done.
pub(super) fn adopt_send(transfer: &'static Transfer, wire: Wire, charge: usize) {
    adopt(transfer, wire, false, charge);
}

/// The same for a receive. If that is into a copy, the interrupt unpacks it, since the program may
/// learn of its end without another call.
pub(super) fn adopt_receive(transfer: &'static Transfer, wire: Wire) {
    if let Some(land) = wire.landing() {
        let handler = move || land(progress::ending(transfer).envelope.length as usize);
        // SAFETY: the orphan keeps the wire, and waits before it concludes the transfer.
        unsafe { handlers::add(transfer, Box::new(handler)) };
    }
    adopt(transfer, wire, true, 0);
}

fn adopt(transfer: &'static Transfer, wire: Wire, receives: bool, charge: usize) {
    probe!(Freed, ptr::from_ref(transfer));
    AT_FINALIZE.set(Some(|| end_if(usize::MAX, |_| true)));
    CHARGED.update(|sum| sum + charge);
    // Each new one has two old ones looked at, so those that are done cannot pile up.
    end_if(2, is_done);
    ORPHANS.borrow_mut().push_back(Orphan {
        transfer,
        _wire: wire,
        receives,
        charge,
    });
}

fn is_done(orphan: &Orphan) -> bool {
    progress::test(orphan.transfer)
}

/// Looks at up to `most`, oldest first, and waits for those that are `chosen`.
fn end_if(most: usize, chosen: fn(&Orphan) -> bool) {
    let mut orphans = ORPHANS.borrow_mut();
    for _ in 0..most.min(orphans.len()) {
        let Some(orphan) = orphans.pop_front() else {
            break;
        };
        if !chosen(&orphan) {
            orphans.push_back(orphan);
            continue;
        }
        progress::wait(Call::Fence, orphan.transfer);
        CHARGED.update(|sum| sum - orphan.charge);
        let ending = progress::conclude(orphan.transfer);
        if let (true, Err(fault)) = (orphan.receives, status::whole(ending)) {
            errhandler::fail("a receive without a request", &fault);
        }
    }
}

/// Whether the charges of those that are not done are within `limit`.
pub(super) fn charges_fit(limit: usize) -> bool {
    if CHARGED.get() > limit {
        end_if(usize::MAX, is_done);
    }
    CHARGED.get() <= limit
}

/// Waits for all that have a charge.
pub(super) fn discharge() {
    probe!(Fence);
    end_if(usize::MAX, |orphan| orphan.charge > 0);
    probe!(Return);
}
