//! The queue of events.
//!
//! It takes one a cycle, and shows it in the next. Notices go first, so that only a full queue
//! drops one, and then the reports in the order of their ports. No source can starve another for
//! long, as each has few requests or soon fills the queue.

use super::DmaConfig;
use super::ring::Ring;
use super::streams::{NoticeIn, ReportIn, Slot};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Events {
    pub(super) clock: Signal<In, Domain>,
    pub(super) notice: NoticeIn,
    /// Only the first three give bytes.
    pub(super) reports: [ReportIn; 5],

    /// An event waits. The next four tell of the oldest.
    pub(super) waiting: Signal<Out, Bit>,
    pub(super) word: Signal<Out, Bits<32>>,
    pub(super) bytes: Signal<Out, Bits<32>>,
    pub(super) slotted: Signal<Out, Bit>,
    pub(super) slot: Signal<Out, Slot>,
    /// The details in that slot.
    pub(super) slot_id: Signal<In, Bits<16>>,
    pub(super) slot_source: Signal<In, Bits<10>>,
    /// Removes it. Only while `waiting`.
    pub(super) pop: Signal<In, Bit>,
    pub(super) attention: Signal<Out, Bit>,
    /// No report enters.
    pub(super) at_rest: Signal<Out, Bit>,

    /// From the top: bytes, subject, slot, outcome, and whether slotted and truncated.
    queue: Ring<60>,
    /// An event in it is neither `Sent` nor `Received`, and the newest such is in this row.
    unusual: Reg<Bit>,
    unusual_row: Reg<Bits<5>>,

    offered: Signal<Local, Bit>,
    new_outcome: Signal<Local, Bits<5>>,
    new_truncated: Signal<Local, Bit>,
    new_slot: Signal<Local, Slot>,
    new_bytes: Signal<Local, Bits<32>>,
    /// Found for each source apart, as the choice among them comes late.
    new_unusual: Signal<Local, Bit>,
    enters: Signal<Local, Bit>,
    id: Signal<Local, Bits<16>>,
    peer: Signal<Local, Bits<10>>,
    slot_mask: Parameter<Slot>,
    outcome: Outcomes,
}

impl Events {
    /// It has room for the event of every outstanding request, so only notices can fill it.
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            queue: Ring::new(2 * config.slots()),
            slot_mask: Parameter::of(2 * config.slots() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Events {
    verilog_module!("dma_events", "The queue of events.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unusual, unusual_row);
        clock!(self, clock, queue);
        self.notice.tready.next = !self.queue.full.val();
        self.offered.next = self.notice.tvalid.val();
        self.new_outcome.next = self.notice.outcome.val();
        self.new_truncated.next = false;
        self.new_unusual.next = true;
        self.new_slot.next = self.reports[0].slot.val();
        for k in 0..self.reports.len() {
            self.reports[k].tready.next = !self.offered.val() && !self.queue.full.val();
            if self.reports[k].tvalid.val() && !self.offered.val() {
                self.offered.next = true;
                self.new_outcome.next = self.reports[k].outcome.val();
                self.new_unusual.next = self.reports[k].outcome.val() != self.outcome.sent.val()
                    && self.reports[k].outcome.val() != self.outcome.received.val();
                self.new_truncated.next = self.reports[k].truncated.val();
                self.new_slot.next = self.reports[k].slot.val();
            }
        }
        if self.reports[0].tvalid.val() {
            self.new_bytes.next = self.reports[0].bytes.val();
        } else if self.reports[1].tvalid.val() {
            self.new_bytes.next = self.reports[1].bytes.val();
        } else {
            self.new_bytes.next = self.reports[2].bytes.val();
        }
        self.enters.next = self.offered.val() && !self.queue.full.val();
        self.queue.push.next = self.enters.val();
        self.queue.newest.next = ((bit_cast::<60, 32>(self.new_bytes.val()) << 28)
            | (bit_cast::<60, 16>(self.notice.subject.val()) << 12)
            | (bit_cast::<60, 5>(self.new_slot.val() & self.slot_mask.val()) << 7)
            | (bit_cast::<60, 5>(self.new_outcome.val()) << 2))
            .replace_bit(1, !self.notice.tvalid.val())
            .replace_bit(0, self.new_truncated.val());
        self.at_rest.next = !self.enters.val();

        self.queue.pop.next = self.pop.val();
        self.waiting.next = !self.queue.empty.val();
        self.bytes.next = self.queue.oldest.val().get_bits::<32>(28);
        self.slotted.next = self.queue.oldest.val().get_bit(1);
        self.slot.next = self.queue.oldest.val().get_bits::<5>(7) & self.slot_mask.val();
        self.id.next = self.queue.oldest.val().get_bits::<16>(12);
        self.peer.next = self.queue.oldest.val().get_bits::<10>(12);
        if self.slotted.val() {
            self.id.next = self.slot_id.val();
            self.peer.next = self.slot_source.val();
        }
        self.word.next = 0.into();
        self.word.next.set_value_event_id(self.id.val());
        self.word.next.set_value_event_peer(self.peer.val());
        self.word
            .next
            .set_value_event_outcome(self.queue.oldest.val().get_bits::<5>(2));
        self.word
            .next
            .set_value_event_truncated(self.queue.oldest.val().get_bit(0));

        if self.enters.val() && self.new_unusual.val() {
            self.unusual.d.next = true;
            self.unusual_row.d.next = self.queue.tail.val();
        } else if self.pop.val() && self.queue.head.val() == self.unusual_row.q.val() {
            self.unusual.d.next = false;
        }
        // Only notices can fill the queue, so that needs no term of its own.
        self.attention.next = self.unusual.q.val();
    }
}
