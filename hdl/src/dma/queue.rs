//! Keeps one direction's requests in order until the MPE takes them, and reports the faulty ones.
//!
//! A request is offered two cycles after its push at the earliest, from registers, and one in
//! every second cycle at most.

use rankwire_protocol::codes::Outcome;

use super::DmaConfig;
use super::open_fifo::OpenFifo;
use super::streams::{DescriptorOut, FetchOut, ReportOut, Size, Slot};
use crate::prelude::*;

// A fault is kept in three bits.
const _: () = assert!(
    (Outcome::BadRank.code() | Outcome::BadAddress.code() | Outcome::BadDescriptor.code()) < 8
);

#[derive(LogicBlock, Default)]
pub(super) struct Queue {
    pub(super) clock: Signal<In, Domain>,
    /// There is room for all of the direction's slots.
    pub(super) push: Signal<In, Bit>,
    pub(super) slot: Signal<In, Slot>,
    /// An `Outcome`, or zero for a sound descriptor.
    pub(super) fault: Signal<In, Bits<5>>,
    pub(super) report: ReportOut,

    /// The oldest request is sound. It is fetched once there is `room`.
    pub(super) waiting: Signal<Out, Bit>,
    pub(super) room: Signal<In, Bit>,
    pub(super) fetch: FetchOut,
    pub(super) fetched: Signal<Out, Bit>,
    /// From the table.
    pub(super) head: Signal<In, Bits<32>>,
    pub(super) size: Signal<In, Size>,
    pub(super) key: Signal<In, Bits<32>>,
    pub(super) descriptor: DescriptorOut,
    /// It holds nothing, and offers nothing.
    pub(super) empty: Signal<Out, Bit>,

    /// From the top: whether faulty, the fault, and the slot's place among the direction's.
    order: OpenFifo<8>,
    valid: Reg<Bit>,
    held_slot: Reg<Slot>,
    held_head: Reg<Bits<32>>,
    held_size: Reg<Size>,
    held_key: Reg<Bits<32>>,
    first_slot: Parameter<Slot>,
    place_mask: Parameter<Bits<4>>,
}

impl Queue {
    pub(super) fn new(config: &DmaConfig, first_slot: usize) -> Self {
        Self {
            order: OpenFifo::new(config.slots()),
            first_slot: Parameter::of(first_slot),
            place_mask: Parameter::of(config.slots() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Queue {
    verilog_module!("dma_queue", "Keeps one direction's requests in order.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, valid, held_slot, held_head, held_size, held_key
        );
        clock!(self, clock, order);
        self.order.push.next = self.push.val();
        self.order.newest.next = ((bit_cast::<8, 5>(self.fault.val()) << 4)
            | bit_cast::<8, 4>(self.slot.val().get_bits::<4>(0) & self.place_mask.val()))
        .replace_bit(7, self.fault.val().any());
        self.fetch.slot.next = self.first_slot.val()
            | bit_cast::<5, 4>(self.order.oldest.val().get_bits::<4>(0) & self.place_mask.val());

        self.report.outcome.next = bit_cast::<5, 3>(self.order.oldest.val().get_bits::<3>(4));
        self.report.tvalid.next = !self.order.empty.val() && self.order.oldest.val().get_bit(7);
        self.report.truncated.next = false;
        self.report.slot.next = self.fetch.slot.val();
        self.report.bytes.next = 0.into();

        self.waiting.next = !self.order.empty.val() && !self.order.oldest.val().get_bit(7);
        self.fetch.tvalid.next = self.waiting.val() && self.room.val() && !self.valid.q.val();
        self.fetched.next = self.fetch.tvalid.val() && self.fetch.tready.val();
        self.order.pop.next =
            self.fetched.val() || (self.report.tvalid.val() && self.report.tready.val());
        self.valid.d.next =
            self.fetched.val() || (self.valid.q.val() && !self.descriptor.tready.val());
        if self.fetched.val() {
            self.held_slot.d.next = self.fetch.slot.val();
            self.held_head.d.next = self.head.val();
            self.held_size.d.next = self.size.val();
            self.held_key.d.next = self.key.val();
        }
        self.descriptor.tvalid.next = self.valid.q.val();
        self.descriptor.slot.next = self.held_slot.q.val();
        self.descriptor.head.next = self.held_head.q.val();
        self.descriptor.size.next = self.held_size.q.val();
        self.descriptor.key.next = self.held_key.q.val();
        self.empty.next = self.order.empty.val() && !self.valid.q.val();
    }
}
