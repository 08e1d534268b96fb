//! The descriptors of the outstanding requests, by slot.
//!
//! It stores one and shows one in every cycle, to the first block that asks. Each asks once a
//! request or a run of words, and keeps the answer in flip-flops, which cost no logic.

use super::DmaConfig;
use super::streams::{Address, FetchIn, Size, Slot};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Table {
    pub(super) clock: Signal<In, Domain>,
    pub(super) store: Signal<In, Bit>,
    pub(super) slot: Signal<In, Slot>,
    pub(super) new_head: Signal<In, Bits<32>>,
    pub(super) new_address: Signal<In, Address>,
    pub(super) new_size: Signal<In, Size>,
    pub(super) new_empty: Signal<In, Bit>,
    pub(super) new_key: Signal<In, Bits<32>>,

    pub(super) fetches: [FetchIn; 4],
    pub(super) head: Signal<Out, Bits<32>>,
    pub(super) address: Signal<Out, Address>,
    pub(super) size: Signal<Out, Size>,
    /// The size is zero.
    pub(super) empty: Signal<Out, Bit>,
    pub(super) key: Signal<Out, Bits<32>>,
    /// Nobody asks.
    pub(super) at_rest: Signal<Out, Bit>,

    /// The key above the head.
    words: LutRam<64, 5>,
    /// From the top: empty, size, address.
    ranges: LutRam<58, 5>,
    row: Signal<Local, Slot>,
    /// Synthesis does not see that the RAM holds zeros there.
    address_mask: Parameter<Address>,
    size_mask: Parameter<Size>,
}

impl Table {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            words: LutRam::new(2 * config.slots()),
            ranges: LutRam::new(2 * config.slots()),
            address_mask: Parameter::ones(config.address_bits()),
            size_mask: Parameter::ones(config.address_bits() + 1),
            ..Self::default()
        }
    }
}

impl Logic for Table {
    verilog_module!("dma_table", "The descriptors of the outstanding requests.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, words, ranges);
        self.words.write_enable.next = self.store.val();
        self.words.write_address.next = self.slot.val();
        self.words.write_data.next = (bit_cast::<64, 32>(self.new_key.val()) << 32)
            | bit_cast::<64, 32>(self.new_head.val());
        self.ranges.write_enable.next = self.store.val();
        self.ranges.write_address.next = self.slot.val();
        self.ranges.write_data.next = ((bit_cast::<58, 29>(self.new_size.val()) << 28)
            | bit_cast::<58, 28>(self.new_address.val()))
        .replace_bit(57, self.new_empty.val());

        self.at_rest.next = true;
        self.row.next = 0.into();
        for k in 0..self.fetches.len() {
            self.fetches[k].tready.next = self.at_rest.val();
            if self.at_rest.val() {
                self.row.next = self.fetches[k].slot.val();
                self.at_rest.next = !self.fetches[k].tvalid.val();
            }
        }
        self.words.read_address.next = self.row.val();
        self.ranges.read_address.next = self.row.val();
        self.head.next = self.words.read_data.val().get_bits::<32>(0);
        self.key.next = self.words.read_data.val().get_bits::<32>(32);
        self.address.next = self.ranges.read_data.val().get_bits::<28>(0) & self.address_mask.val();
        self.size.next = self.ranges.read_data.val().get_bits::<29>(28) & self.size_mask.val();
        self.empty.next = self.ranges.read_data.val().get_bit(57);
    }
}
