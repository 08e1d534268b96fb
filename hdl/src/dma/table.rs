//! The descriptors of the outstanding requests, by slot.
//!
//! It stores one and shows one in every cycle, to the first block that asks. Each asks once a
//! request or a run of words, and keeps the answer in flip-flops, which cost no logic.

use super::DmaConfig;
use super::streams::{EntryIn, FetchIn, RowOut, Size, Slot};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Table {
    pub(super) clock: Signal<In, Domain>,
    /// `entry` is a descriptor for `slot`, or a piece for `piece_slot`.
    pub(super) store: Signal<In, Bit>,
    pub(super) slot: Signal<In, Slot>,
    pub(super) store_piece: Signal<In, Bit>,
    pub(super) piece_slot: Signal<In, Slot>,
    pub(super) entry: EntryIn,

    pub(super) fetches: [FetchIn; 5],
    pub(super) row: RowOut,
    /// Nobody asks.
    pub(super) at_rest: Signal<Out, Bit>,

    /// The size above the head.
    requests: LutRam<61, 5>,
    keys: LutRam<32, 5>,
    /// From the top: bus error, broken, more, unopened, limit, base.
    ranges: LutRam<62, 5>,
    written_slot: Signal<Local, Slot>,
    shown_slot: Signal<Local, Slot>,
    /// Synthesis does not see that the RAM holds zeros there.
    size_mask: Parameter<Size>,
}

impl Table {
    pub(super) fn new(config: &DmaConfig) -> Self {
        Self {
            requests: LutRam::new(2 * config.slots()),
            keys: LutRam::new(2 * config.slots()),
            size_mask: Parameter::ones(config.address_bits() + 1),
            ranges: LutRam::new(2 * config.slots()),
            ..Self::default()
        }
    }
}

impl Logic for Table {
    verilog_module!("dma_table", "The descriptors of the outstanding requests.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, requests, keys, ranges);
        self.written_slot.next = self.slot.val();
        if self.store_piece.val() {
            self.written_slot.next = self.piece_slot.val();
        }
        self.requests.write_enable.next = self.store.val();
        self.requests.write_address.next = self.written_slot.val();
        self.requests.write_data.next = (bit_cast::<61, 29>(self.entry.size.val()) << 32)
            | bit_cast::<61, 32>(self.entry.head.val());
        self.keys.write_enable.next = self.store.val() || self.store_piece.val();
        self.keys.write_address.next = self.written_slot.val();
        self.keys.write_data.next = self.entry.key.val();
        self.ranges.write_enable.next = self.store.val() || self.store_piece.val();
        self.ranges.write_address.next = self.written_slot.val();
        self.ranges.write_data.next = ((bit_cast::<62, 29>(self.entry.limit.val()) << 29)
            | bit_cast::<62, 29>(self.entry.base.val()))
        .replace_bit(58, self.entry.unopened.val())
        .replace_bit(59, self.entry.more.val())
        .replace_bit(60, self.entry.broken.val())
        .replace_bit(61, self.entry.bus_error.val());

        self.at_rest.next = true;
        self.shown_slot.next = 0.into();
        for k in 0..self.fetches.len() {
            self.fetches[k].tready.next = self.at_rest.val();
            if self.at_rest.val() {
                self.shown_slot.next = self.fetches[k].slot.val();
                self.at_rest.next = !self.fetches[k].tvalid.val();
            }
        }
        self.requests.read_address.next = self.shown_slot.val();
        self.keys.read_address.next = self.shown_slot.val();
        self.ranges.read_address.next = self.shown_slot.val();
        self.row.head.next = self.requests.read_data.val().get_bits::<32>(0);
        self.row.size.next =
            self.requests.read_data.val().get_bits::<29>(32) & self.size_mask.val();
        self.row.key.next = self.keys.read_data.val();
        self.row.base.next = self.ranges.read_data.val().get_bits::<29>(0) & self.size_mask.val();
        self.row.limit.next = self.ranges.read_data.val().get_bits::<29>(29) & self.size_mask.val();
        self.row.unopened.next = self.ranges.read_data.val().get_bit(58);
        self.row.more.next = self.ranges.read_data.val().get_bit(59);
        self.row.broken.next = self.ranges.read_data.val().get_bit(60);
        self.row.bus_error.next = self.ranges.read_data.val().get_bit(61);
    }
}
