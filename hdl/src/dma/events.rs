//! The queue of events.
//!
//! It takes a report a cycle, from the first source that has one, and shows it in the next cycle.
//! No source can starve another for long, as each has few requests or soon fills the queue.

use super::DmaConfig;
use super::streams::{ReportIn, Slot};
use crate::cells::Fifo;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Events {
    pub(super) clock: Signal<In, Domain>,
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

    /// From the top: bytes, subject, outcome, and whether slotted, truncated and unusual.
    queue: Fifo<56>,
    /// How many events in it are neither `Sent` nor `Received`.
    unusual: Reg<Bits<6>>,

    offered: Signal<Local, Bit>,
    new_outcome: Signal<Local, Bits<5>>,
    new_flags: Signal<Local, Bits<3>>,
    new_subject: Signal<Local, Bits<16>>,
    new_bytes: Signal<Local, Bits<32>>,
    is_unusual: Signal<Local, Bit>,
    more: Signal<Local, Bit>,
    fewer: Signal<Local, Bit>,
    change: Signal<Local, Bits<6>>,
    id: Signal<Local, Bits<16>>,
    peer: Signal<Local, Bits<10>>,
    count_mask: Parameter<Bits<6>>,
    outcome: Outcomes,
}

impl Events {
    /// It has room for the event of every outstanding request, so only notices can fill it.
    pub(super) fn new(config: &DmaConfig) -> Self {
        let depth = 2 * config.queue_depth();
        Self {
            queue: Fifo::new(depth),
            count_mask: Parameter::of(2 * depth - 1),
            ..Self::default()
        }
    }
}

impl Logic for Events {
    verilog_module!("dma_events", "The queue of events.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unusual);
        clock!(self, clock, queue);
        self.offered.next = false;
        self.new_outcome.next = 0.into();
        self.new_flags.next = 0.into();
        self.new_subject.next = 0.into();
        self.new_bytes.next = 0.into();
        for k in 0..self.reports.len() {
            self.reports[k].tready.next = !self.offered.val() && !self.queue.full.val();
            if self.reports[k].tvalid.val() && !self.offered.val() {
                self.offered.next = true;
                self.new_outcome.next = self.reports[k].outcome.val();
                self.new_flags.next = bits::<3>(0)
                    .replace_bit(2, self.reports[k].slotted.val())
                    .replace_bit(1, self.reports[k].truncated.val());
                self.new_subject.next = self.reports[k].subject.val();
                self.new_bytes.next = self.reports[k].bytes.val();
            }
        }
        self.is_unusual.next = self.new_outcome.val() != self.outcome.sent.val()
            && self.new_outcome.val() != self.outcome.received.val();
        self.queue.write.next = self.offered.val();
        self.queue.write_data.next = (bit_cast::<56, 32>(self.new_bytes.val()) << 24)
            | (bit_cast::<56, 16>(self.new_subject.val()) << 8)
            | (bit_cast::<56, 5>(self.new_outcome.val()) << 3)
            | bit_cast::<56, 3>(self.new_flags.val().replace_bit(0, self.is_unusual.val()));
        self.at_rest.next = !self.offered.val() || self.queue.full.val();

        self.queue.read.next = self.pop.val();
        self.waiting.next = !self.queue.empty.val();
        self.bytes.next = self.queue.read_data.val().get_bits::<32>(24);
        self.slotted.next = self.queue.read_data.val().get_bit(2);
        self.slot.next = self.queue.read_data.val().get_bits::<4>(8);
        self.id.next = self.queue.read_data.val().get_bits::<16>(8);
        self.peer.next = self.queue.read_data.val().get_bits::<10>(8);
        if self.slotted.val() {
            self.id.next = self.slot_id.val();
            self.peer.next = self.slot_source.val();
        }
        self.word.next = 0.into();
        self.word.next.set_value_event_id(self.id.val());
        self.word.next.set_value_event_peer(self.peer.val());
        self.word
            .next
            .set_value_event_outcome(self.queue.read_data.val().get_bits::<5>(3));
        self.word
            .next
            .set_value_event_truncated(self.queue.read_data.val().get_bit(1));

        self.more.next = self.is_unusual.val() && !self.at_rest.val();
        self.fewer.next = self.pop.val() && self.queue.read_data.val().get_bit(0);
        self.change.next = 1.into();
        if self.fewer.val() {
            self.change.next = 63.into();
        }
        if self.more.val() != self.fewer.val() {
            self.unusual.d.next =
                (self.unusual.q.val() + self.change.val()) & self.count_mask.val();
        }
        self.attention.next = self.unusual.q.val().any() || self.queue.full.val();
    }
}
