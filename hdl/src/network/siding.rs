//! A queue that a word passes in no time while it is empty, and in which a packet waits if it must.
//!
//! A packet that waits for an output then leaves the links behind it free for others. `tready`
//! comes from a register.

use crate::cells::Fifo;
use crate::prelude::*;
use crate::stream::{PacketIn, PacketOut};

/// With the three that a switch holds, a whole packet of a message.
const WORDS: usize = 64;

#[derive(LogicBlock)]
pub(super) struct Siding {
    pub(super) clock: Signal<In, Domain>,
    pub(super) incoming: PacketIn,
    pub(super) outgoing: PacketOut,
    pub(super) empty: Signal<Out, Bit>,
    words: Fifo<33>,
}

impl Default for Siding {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            incoming: PacketIn::default(),
            outgoing: PacketOut::default(),
            empty: Signal::default(),
            words: Fifo::new(WORDS),
        }
    }
}

impl Logic for Siding {
    verilog_module!("siding", "Holds a packet that must wait.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, words);
        self.empty.next = self.words.empty.val();
        self.incoming.tready.next = !self.words.full.val();
        self.outgoing.tvalid.next = self.incoming.tvalid.val() || !self.words.empty.val();
        self.outgoing.tdata.next = self.words.read_data.val().get_bits::<32>(0);
        self.outgoing.tlast.next = self.words.read_data.val().get_bit(32);
        if self.words.empty.val() {
            self.outgoing.tdata.next = self.incoming.tdata.val();
            self.outgoing.tlast.next = self.incoming.tlast.val();
        }
        self.words.read.next = self.outgoing.tready.val();
        self.words.write.next =
            self.incoming.tvalid.val() && !(self.words.empty.val() && self.outgoing.tready.val());
        self.words.write_data.next = bit_cast::<33, 32>(self.incoming.tdata.val())
            .replace_bit(32, self.incoming.tlast.val());
    }
}
