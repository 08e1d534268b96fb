//! Keeps the MPE's notices, which cannot wait, until the processor reads them.
//!
//! It holds 16 wakes and retries, and gives `Missed` for any more. Knocks are remembered as one.

use crate::cells::Fifo;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Notices {
    pub(super) clock: Signal<In, Domain>,
    pub(super) wake: Signal<In, Bit>,
    pub(super) retry: Signal<In, Bit>,
    pub(super) subject: Signal<In, Bits<16>>,
    pub(super) knock: Signal<In, Bit>,
    /// An `event` word.
    pub(super) notice: Signal<Out, Bits<32>>,
    pub(super) any: Signal<Out, Bit>,
    pub(super) remove: Signal<In, Bit>,
    /// A subject, and above it whether it is a retry's.
    queue: Fifo<17>,
    missed: Reg<Bit>,
    knocked: Reg<Bit>,
    oldest: Signal<Local, Bits<17>>,
    codes: Outcomes,
}

impl Logic for Notices {
    verilog_module!("word_notices", "Keeps the MPE's notices.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, missed, knocked);
        clock!(self, clock, queue);
        self.queue.write.next = self.wake.val() || self.retry.val();
        self.queue.write_data.next =
            bit_cast::<17, 16>(self.subject.val()).replace_bit(16, self.retry.val());
        self.queue.read.next = self.remove.val();
        self.any.next = !self.queue.empty.val() || self.missed.q.val() || self.knocked.q.val();

        self.oldest.next = self.queue.read_data.val();
        self.notice.next = 0.into();
        if !self.queue.empty.val() {
            self.notice
                .next
                .set_value_event_id(self.oldest.val().get_bits::<16>(0));
            self.notice
                .next
                .set_value_event_peer(self.oldest.val().get_bits::<10>(0));
            self.notice
                .next
                .set_value_event_outcome(self.codes.wake.val());
            if self.oldest.val().get_bit(16) {
                self.notice
                    .next
                    .set_value_event_outcome(self.codes.retry.val());
            }
        } else if self.missed.q.val() {
            self.notice
                .next
                .set_value_event_outcome(self.codes.missed.val());
            self.missed.d.next = !self.remove.val();
        } else if self.knocked.q.val() {
            self.notice
                .next
                .set_value_event_outcome(self.codes.knock.val());
            self.knocked.d.next = !self.remove.val();
        }
        if (self.wake.val() || self.retry.val()) && self.queue.full.val() {
            self.missed.d.next = true;
        }
        if self.knock.val() {
            self.knocked.d.next = true;
        }
    }
}
