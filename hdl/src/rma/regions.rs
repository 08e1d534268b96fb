//! The table of registered regions. It judges a request within the cycle.

use super::RmaConfig;
use super::streams::ChangeIn;
use crate::fields::RmaKinds;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Regions {
    pub(super) clock: Signal<In, Domain>,
    pub(super) change: ChangeIn,
    pub(super) key: Signal<In, Bits<32>>,
    pub(super) get: Signal<In, Bit>,
    /// The offset at which the request's range ends.
    pub(super) stop: Signal<In, Bits<32>>,
    /// The kind of packet that answers it.
    pub(super) answer: Signal<Out, Bits<6>>,
    /// The region's address, or zero if there is none.
    pub(super) base: Signal<Out, Bits<28>>,

    /// A bit for each slot that holds a region.
    filled: Reg<Bits<32>>,
    /// From the top: writable, readable, the key's serial.
    terms: LutRam<29, 5>,
    addresses: LutRam<28, 5>,
    sizes: LutRam<29, 5>,

    slot: Signal<Local, Bits<5>>,
    changed_slot: Signal<Local, Bits<5>>,
    /// The bit of `filled` that changes. A slot that the table lacks has none.
    changed: Signal<Local, Bits<32>>,
    slots: Parameter<Bits<32>>,
    kind: RmaKinds,
}

impl Regions {
    pub(super) fn new(&RmaConfig { regions }: &RmaConfig) -> Self {
        let depth = regions.next_power_of_two().max(2);
        Self {
            terms: LutRam::new(depth),
            addresses: LutRam::new(depth),
            sizes: LutRam::new(depth),
            slots: Parameter::ones(regions),
            ..Self::default()
        }
    }
}

impl Logic for Regions {
    verilog_module!("rma_regions", "The table of registered regions.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, filled);
        clock!(self, clock, terms, addresses, sizes);
        self.changed_slot.next = self.change.key.val().get_value_region_slot();
        self.changed.next = (bits::<32>(1) << self.changed_slot.val()) & self.slots.val();
        if self.change.valid.val() {
            self.filled.d.next = self.filled.q.val() & !self.changed.val() & self.slots.val();
            if self.change.fill.val() {
                self.filled.d.next = (self.filled.q.val() | self.changed.val()) & self.slots.val();
            }
        }
        self.terms.write_enable.next = self.change.valid.val() && self.changed.val().any();
        self.terms.write_address.next = self.changed_slot.val();
        self.terms.write_data.next =
            bit_cast::<29, 27>(self.change.key.val().get_value_region_serial())
                .replace_bit(27, self.change.readable.val())
                .replace_bit(28, self.change.writable.val());
        self.addresses.write_enable.next = self.terms.write_enable.val();
        self.addresses.write_address.next = self.changed_slot.val();
        self.addresses.write_data.next = self.change.address.val();
        self.sizes.write_enable.next = self.terms.write_enable.val();
        self.sizes.write_address.next = self.changed_slot.val();
        self.sizes.write_data.next = self.change.bytes.val();

        self.slot.next = self.key.val().get_value_region_slot();
        self.terms.read_address.next = self.slot.val();
        self.addresses.read_address.next = self.slot.val();
        self.sizes.read_address.next = self.slot.val();
        self.answer.next = self.kind.no_region.val();
        self.base.next = 0.into();
        if ((self.filled.q.val() >> self.slot.val()) & 1).any() {
            self.base.next = self.addresses.read_data.val();
            if self.terms.read_data.val().get_bits::<27>(0)
                != self.key.val().get_value_region_serial()
            {
                self.answer.next = self.kind.no_region.val();
            } else if (self.get.val() && !self.terms.read_data.val().get_bit(27))
                || (!self.get.val() && !self.terms.read_data.val().get_bit(28))
            {
                self.answer.next = self.kind.forbidden.val();
            } else if self.stop.val() > bit_cast::<32, 29>(self.sizes.read_data.val()) {
                self.answer.next = self.kind.out_of_range.val();
            } else {
                self.answer.next = self.kind.granted.val();
            }
        }
    }
}
