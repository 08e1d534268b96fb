//! The queue in which one channel's packets arrive. Each leaves only once it is whole and kept, and
//! then without a gap.

use super::{ADDRESS_BITS, BeatIn, BridgeConfig, COUNT_BITS};
use crate::prelude::*;
use crate::stream::PacketOut;

#[derive(LogicBlock, Default)]
pub(super) struct Landing {
    pub(super) clock: Signal<In, Domain>,
    pub(super) arriving: BeatIn,
    /// It is this queue's.
    pub(super) selected: Signal<In, Bit>,
    /// What has arrived since the last of these is discarded, unless `keep` is high too.
    pub(super) settle: Signal<In, Bit>,
    pub(super) keep: Signal<In, Bit>,
    /// Some of that found no room. Only a frame that is damaged or repeated has no credit.
    pub(super) overflowed: Signal<Out, Bit>,
    pub(super) packets: PacketOut,
    /// The words that have left, in 32s.
    pub(super) credit: Signal<Out, Bits<8>>,
    pub(super) empty: Signal<Out, Bit>,
    words: Ram<33, ADDRESS_BITS>,
    written: Reg<Bits<COUNT_BITS>>,
    kept: Reg<Bits<COUNT_BITS>>,
    read: Reg<Bits<COUNT_BITS>>,
    loaded: Reg<Bit>,
    spilled: Reg<Bit>,
    arrives: Signal<Local, Bit>,
    is_full: Signal<Local, Bit>,
    size: Parameter<Bits<COUNT_BITS>>,
}

impl Landing {
    pub(super) fn new(config: &BridgeConfig) -> Self {
        Self {
            words: Ram::new(config.queue_words()),
            size: Parameter::of(config.queue_words()),
            ..Self::default()
        }
    }
}

impl Logic for Landing {
    verilog_module!(
        "landing",
        "Holds each packet until it is known to be sound."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, kept, read, loaded, spilled);
        clock!(self, clock, words);
        self.arrives.next = self.arriving.tvalid.val() && self.selected.val();
        self.is_full.next = ((self.written.q.val() - self.read.q.val()) & self.size.val()).any();
        self.words.write_enable.next = self.arrives.val() && !self.is_full.val();
        self.words.write_address.next = bit_cast::<ADDRESS_BITS, COUNT_BITS>(self.written.q.val());
        self.words.write_data.next = bit_cast::<33, 32>(self.arriving.tdata.val())
            .replace_bit(32, self.arriving.tlast.val());
        self.overflowed.next = self.spilled.q.val();
        if self.settle.val() {
            self.spilled.d.next = false;
            if self.keep.val() {
                self.kept.d.next = self.written.q.val();
            } else {
                self.written.d.next = self.kept.q.val();
            }
        } else if self.arrives.val() && self.is_full.val() {
            self.spilled.d.next = true;
        } else if self.arrives.val() {
            self.written.d.next = self.written.q.val() + 1;
        }

        self.packets.tvalid.next = self.loaded.q.val();
        self.packets.tdata.next = self.words.read_data.val().get_bits::<32>(0);
        self.packets.tlast.next = self.words.read_data.val().get_bit(32);
        self.credit.next = self.read.q.val().get_bits::<8>(5);
        self.empty.next = !self.loaded.q.val() && self.read.q.val() == self.kept.q.val();
        self.words.read_address.next = bit_cast::<ADDRESS_BITS, COUNT_BITS>(self.read.q.val());
        self.words.read_enable.next = false;
        if self.packets.tready.val() || !self.loaded.q.val() {
            self.loaded.d.next = false;
            if self.read.q.val() != self.kept.q.val() {
                self.words.read_enable.next = true;
                self.read.d.next = self.read.q.val() + 1;
                self.loaded.d.next = true;
            }
        }
    }
}
