//! The queue of events.
//!
//! It takes one a cycle, and shows it in the next. Notices go first, so that only a full queue
//! drops one, and then the reports in the order of their ports. No source can starve another for
//! long, as each has few requests or soon fills the queue.
//!
//! The good end of a quiet request never enters, and only frees its slot.

use super::DmaConfig;
use super::open_fifo::OpenFifo;
use super::streams::{NoticeIn, ReportIn, Slot, SlotSet};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Events {
    pub(super) clock: Signal<In, Domain>,
    pub(super) notice: NoticeIn,
    /// Only the first three give bytes. Only the first, for receives, and the third, for sends, can
    /// be good ends.
    pub(super) reports: [ReportIn; 5],
    pub(super) quiet: Signal<In, SlotSet>,
    pub(super) queued: Signal<In, SlotSet>,
    /// A request is no longer outstanding.
    pub(super) release: Signal<Out, Bit>,
    pub(super) released_slot: Signal<Out, Slot>,

    /// An event waits. The next four tell of the oldest.
    pub(super) waiting: Signal<Out, Bit>,
    pub(super) word: Signal<Out, Bits<32>>,
    pub(super) bytes: Signal<Out, Bits<32>>,
    /// It is for the completion queue.
    pub(super) is_queued: Signal<Out, Bit>,
    pub(super) slot: Signal<Out, Slot>,
    /// The details in that slot.
    pub(super) slot_id: Signal<In, Bits<16>>,
    pub(super) slot_source: Signal<In, Bits<10>>,
    /// Removes it. Only while `waiting`.
    pub(super) pop: Signal<In, Bit>,
    pub(super) attention: Signal<Out, Bit>,
    /// No report enters, and no slot is to be freed.
    pub(super) at_rest: Signal<Out, Bit>,

    /// From the top: whether queued, bytes, subject, slot, outcome, and whether slotted and truncated.
    queue: OpenFifo<61>,
    /// A quiet request has ended well.
    silenced: Reg<Bit>,
    silenced_slot: Reg<Slot>,
    /// An event in it is neither `Sent` nor `Received`, and the newest such is in this row.
    unusual: Reg<Bit>,
    unusual_row: Reg<Bits<5>>,

    offered: Signal<Local, Bit>,
    slotted: Signal<Local, Bit>,
    received: Signal<Local, Bit>,
    sent: Signal<Local, Bit>,
    new_quiet: Signal<Local, Bit>,
    new_queued: Signal<Local, Bit>,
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
            queue: OpenFifo::new(2 * config.slots()),
            slot_mask: Parameter::of(2 * config.slots() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Events {
    verilog_module!("dma_events", "The queue of events.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unusual, unusual_row, silenced, silenced_slot);
        clock!(self, clock, queue);
        self.notice.tready.next = !self.queue.full.val();
        // Reports wait for a slot that is to be freed as they do for a notice.
        self.offered.next = self.notice.tvalid.val() || self.silenced.q.val();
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
        self.received.next = self.reports[0].tvalid.val()
            && self.reports[0].tready.val()
            && self.reports[0].outcome.val() == self.outcome.received.val()
            && !self.reports[0].truncated.val();
        self.sent.next = self.reports[2].tvalid.val()
            && self.reports[2].tready.val()
            && self.reports[2].outcome.val() == self.outcome.sent.val();
        self.new_quiet.next = (self.received.val()
            && self.quiet.val().get_bit(self.reports[0].slot.val().index()))
            || (self.sent.val() && self.quiet.val().get_bit(self.reports[2].slot.val().index()));
        self.new_queued.next = (self.received.val()
            && self
                .queued
                .val()
                .get_bit(self.reports[0].slot.val().index()))
            || (self.sent.val()
                && self
                    .queued
                    .val()
                    .get_bit(self.reports[2].slot.val().index()));
        self.enters.next = !self.queue.full.val()
            && (self.notice.tvalid.val() || (self.offered.val() && !self.silenced.q.val()));
        self.queue.push.next = self.enters.val() && !self.new_quiet.val();
        self.queue.newest.next = ((bit_cast::<61, 32>(self.new_bytes.val()) << 28)
            | (bit_cast::<61, 16>(self.notice.subject.val()) << 12)
            | (bit_cast::<61, 5>(self.new_slot.val() & self.slot_mask.val()) << 7)
            | (bit_cast::<61, 5>(self.new_outcome.val()) << 2))
            .replace_bit(60, self.new_queued.val())
            .replace_bit(1, !self.notice.tvalid.val())
            .replace_bit(0, self.new_truncated.val());
        self.at_rest.next = !self.enters.val() && !self.silenced.q.val();

        self.queue.pop.next = self.pop.val();
        self.waiting.next = !self.queue.empty.val();
        self.bytes.next = self.queue.oldest.val().get_bits::<32>(28);
        self.slotted.next = self.queue.oldest.val().get_bit(1);
        self.slot.next = self.queue.oldest.val().get_bits::<5>(7) & self.slot_mask.val();
        self.is_queued.next = self.waiting.val() && self.queue.oldest.val().get_bit(60);
        self.release.next = self.silenced.q.val();
        self.released_slot.next = self.silenced_slot.q.val();
        if self.pop.val() {
            self.release.next = self.slotted.val();
            self.released_slot.next = self.slot.val();
        }
        self.silenced.d.next = self.new_quiet.val() || (self.silenced.q.val() && self.pop.val());
        if !self.silenced.q.val() {
            self.silenced_slot.d.next = self.new_slot.val() & self.slot_mask.val();
        }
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
