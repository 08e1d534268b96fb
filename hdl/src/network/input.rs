//! An input of a switch: marks each word with its packet's output, and queues two words.
//!
//! A word waits one cycle at least. A packet that is to be discarded never enters the queue.

use super::PORT_BITS;
use super::switch::RoutedIn;
use crate::cells::Skid;
use crate::prelude::*;

/// A word in the queue has `tdata` lowest, then `tlast`, then the output.
const QUEUED_BITS: usize = 33 + PORT_BITS;

#[derive(LogicBlock, Default)]
pub(super) struct Input {
    pub(super) clock: Signal<In, Domain>,
    pub(super) packets: RoutedIn,
    /// A word waits.
    pub(super) valid: Signal<Out, Bit>,
    pub(super) word: Signal<Out, Bits<32>>,
    pub(super) last: Signal<Out, Bit>,
    /// The output that it waits for.
    pub(super) port: Signal<Out, Bits<PORT_BITS>>,
    pub(super) taken: Signal<In, Bit>,
    queue: Skid<QUEUED_BITS>,
    /// The next word to arrive is not its packet's first.
    in_packet: Reg<Bit>,
    packet_port: Reg<Bits<PORT_BITS>>,
    discarding: Reg<Bit>,
}

impl Logic for Input {
    verilog_module!(
        "switch_input",
        "Queues two words, each with its packet's output."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_packet, packet_port, discarding);
        clock!(self, clock, queue);
        if !self.in_packet.q.val() {
            self.packet_port.d.next = self.packets.tdest.val();
            self.discarding.d.next = self.packets.discard.val();
        }
        if self.packets.tvalid.val() && self.queue.room.val() {
            self.in_packet.d.next = !self.packets.tlast.val();
        }

        self.packets.tready.next = self.queue.room.val();
        self.queue.write.next = self.packets.tvalid.val() && !self.discarding.d.val();
        self.queue.write_data.next = bit_cast::<QUEUED_BITS, 32>(self.packets.tdata.val())
            .replace_bit(32, self.packets.tlast.val())
            | (bit_cast::<QUEUED_BITS, PORT_BITS>(self.packet_port.d.val()) << 33);

        self.valid.next = self.queue.valid.val();
        self.word.next = self.queue.read_data.val().get_bits::<32>(0);
        self.last.next = self.queue.read_data.val().get_bit(32);
        self.port.next = self.queue.read_data.val().get_bits::<PORT_BITS>(33);
        self.queue.read.next = self.taken.val();
    }
}
