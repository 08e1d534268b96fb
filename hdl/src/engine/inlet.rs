//! One input of a kernel: its receive, that receive's envelope, and a short queue of words.
//!
//! A word from the MPE reaches the kernel in the next cycle. The queue never refuses one: `want`
//! falls while there is still room for those on their way.

use super::MessageOut;
use crate::cells::Fifo;
use crate::prelude::*;

/// The most that costs a single row of distributed RAM. A deeper queue gains no cycle, as the MPE
/// changes lane without a gap.
const DEPTH: usize = 16;
/// The words that the MPE may give once the queue's level has lowered `want`.
const IN_FLIGHT: usize = 4;
/// A word in the queue has `tdata` lowest, then `tkeep`, then `tlast`.
const QUEUED_BITS: usize = 37;

#[derive(LogicBlock)]
pub(super) struct Inlet {
    pub(super) clock: Signal<In, Domain>,
    /// It has no receive.
    pub(super) vacant: Signal<Out, Bit>,
    /// The MPE takes its receive in this cycle.
    pub(super) post: Signal<In, Bit>,
    /// `key` and `length` are its message's.
    pub(super) matched: Signal<In, Bit>,
    pub(super) key: Signal<In, Bits<32>>,
    pub(super) length: Signal<In, Bits<32>>,
    /// `tdata`, `tkeep` and `tlast` are its next word.
    pub(super) write: Signal<In, Bit>,
    pub(super) tdata: Signal<In, Bits<32>>,
    pub(super) tkeep: Signal<In, Bits<4>>,
    pub(super) tlast: Signal<In, Bit>,
    pub(super) want: Signal<Out, Bit>,
    pub(super) messages: MessageOut,
    /// The kernel consumes the message's last word in this cycle.
    pub(super) finished: Signal<In, Bit>,
    /// It has matched a message that the kernel has not finished.
    pub(super) busy: Signal<Out, Bit>,
    queue: Fifo<QUEUED_BITS>,
    posted: Reg<Bit>,
    has_message: Reg<Bit>,
    tag: Reg<Bits<24>>,
    declared: Reg<Bits<32>>,
    high_water: Constant<Bits<8>>,
}

impl Default for Inlet {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            vacant: Signal::default(),
            post: Signal::default(),
            matched: Signal::default(),
            key: Signal::default(),
            length: Signal::default(),
            write: Signal::default(),
            tdata: Signal::default(),
            tkeep: Signal::default(),
            tlast: Signal::default(),
            want: Signal::default(),
            messages: MessageOut::default(),
            finished: Signal::default(),
            busy: Signal::default(),
            queue: Fifo::new(DEPTH),
            posted: Reg::default(),
            has_message: Reg::default(),
            tag: Reg::data(),
            declared: Reg::data(),
            high_water: Constant::new((DEPTH - IN_FLIGHT).to_bits()),
        }
    }
}

impl Logic for Inlet {
    verilog_module!(
        "inlet",
        "One input of a kernel: an envelope and a queue of words."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, posted, has_message, tag, declared);
        clock!(self, clock, queue);
        self.vacant.next = !self.posted.q.val();
        self.busy.next = self.has_message.q.val();
        if self.post.val() {
            self.posted.d.next = true;
        }
        if self.matched.val() {
            self.has_message.d.next = true;
            self.tag.d.next = self.key.val().get_value_key_tag();
            self.declared.d.next = self.length.val();
        }
        if self.finished.val() {
            self.posted.d.next = false;
            self.has_message.d.next = false;
        }

        self.want.next = self.queue.level.val() < self.high_water.val();
        // A receive from a rank that does not exist ends without a message.
        self.queue.write.next =
            self.write.val() && (self.has_message.q.val() || self.matched.val());
        self.queue.write_data.next = bit_cast::<QUEUED_BITS, 32>(self.tdata.val())
            .replace_bit(36, self.tlast.val())
            | (bit_cast::<QUEUED_BITS, 4>(self.tkeep.val()) << 32);

        self.messages.tvalid.next = !self.queue.empty.val();
        self.messages.tdata.next = self.queue.read_data.val().get_bits::<32>(0);
        self.messages.tkeep.next = self.queue.read_data.val().get_bits::<4>(32);
        self.messages.tlast.next = self.queue.read_data.val().get_bit(36);
        self.messages.length.next = self.declared.q.val();
        self.messages.tag.next = self.tag.q.val();
        self.queue.read.next = self.messages.tready.val();
    }
}
