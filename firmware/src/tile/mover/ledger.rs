//! Counts the outstanding requests, and queues their events.

use rankwire_protocol::codes::{Operation, Outcome};
use rankwire_protocol::words::{event, head};

pub(super) const MAX_SENDS: u32 = 12;
/// More than the sends, receives and take that can be outstanding together.
const EVENTS: usize = 32;

/// How a request ended: the registers `Event` to `EventTicket`, but for the ID.
#[derive(Clone, Copy)]
pub(super) struct Report {
    pub(super) event: u32,
    pub(super) bytes: u32,
    pub(super) key: u32,
    pub(super) ticket: u32,
}

impl Report {
    pub(super) const NONE: Self = Self {
        event: 0,
        bytes: 0,
        key: 0,
        ticket: 0,
    };

    fn is_usual(&self) -> bool {
        let outcome = event::OUTCOME.get(self.event);
        outcome == Outcome::Sent.code() || outcome == Outcome::Received.code()
    }
}

pub(super) struct Ledger {
    /// The outstanding requests of each pair of operations: sends, receives and takes.
    outstanding: [u32; 4],
    quiet: u32,
    /// Each request's head and report. The one before `read` stays as it was.
    events: [(u32, Report); EVENTS],
    read: usize,
    written: usize,
    unusual: u32,
}

const fn group(operation: u32) -> usize {
    (operation / 2) as usize
}

const _: () = {
    assert!(group(Operation::Send.code()) == group(Operation::Resume.code()));
    assert!(group(Operation::Receive.code()) == group(Operation::Claim.code()));
};

impl Ledger {
    pub(super) const fn new() -> Self {
        Self {
            outstanding: [0; 4],
            quiet: 0,
            events: [(0, Report::NONE); EVENTS],
            read: 0,
            written: 0,
            unusual: 0,
        }
    }

    #[inline]
    pub(super) fn has_room(&self, operation: Operation) -> bool {
        let most = match operation {
            Operation::Send | Operation::Resume => MAX_SENDS,
            Operation::Receive | Operation::Claim => super::lanes(),
            Operation::Take => 1,
            _ => return true,
        };
        self.outstanding[group(operation.code())] < most
    }

    pub(super) fn any_quiet(&self) -> bool {
        self.quiet > 0
    }

    pub(super) fn has_event(&self) -> bool {
        self.read != self.written
    }

    pub(super) fn needs_attention(&self) -> bool {
        self.unusual > 0
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, head: u32) {
        self.outstanding[group(head::OPERATION.get(head))] += 1;
        self.quiet += head::QUIET.get(head);
    }

    #[inline(always)]
    fn release(&mut self, head: u32) {
        self.outstanding[group(head::OPERATION.get(head))] -= 1;
        self.quiet -= head::QUIET.get(head);
    }

    #[inline(always)]
    pub(super) fn end(&mut self, head: u32, mut report: Report) {
        if head::QUIET.is_set(head) && report.is_usual() && !event::TRUNCATED.is_set(report.event) {
            return self.release(head);
        }
        report.event |= event::ID.put(head::ID.get(head));
        self.unusual += u32::from(!report.is_usual());
        self.events[self.written % EVENTS] = (head, report);
        self.written = self.written.wrapping_add(1);
    }

    /// Removes the oldest event, and gives its `event` word.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<u32> {
        if !self.has_event() {
            return None;
        }
        let (head, report) = self.events[self.read % EVENTS];
        self.read = self.read.wrapping_add(1);
        self.unusual -= u32::from(!report.is_usual());
        self.release(head);
        Some(report.event)
    }

    /// The report last removed.
    pub(super) fn last(&self) -> &Report {
        &self.events[self.read.wrapping_sub(1) % EVENTS].1
    }
}
