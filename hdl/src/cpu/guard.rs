//! Compares an address with the RAM's size and the two limits. Combinational.

use crate::prelude::*;
use rankwire_protocol::machine::{IO_BASE, LIMIT_GRAIN, MAX_MEMORY_SIZE, MEMORY_GRAIN, NULL_GUARD};

// The slices in this file, `csr` and `fetch` are cut for these values.
const _: () = assert!(
    MAX_MEMORY_SIZE == 1 << 28
        && MEMORY_GRAIN == 1 << 10
        && LIMIT_GRAIN == 1 << 6
        && NULL_GUARD == 1 << 6
        && IO_BASE == u32::MAX << 11
);

#[derive(LogicBlock, Default)]
pub(super) struct Guard {
    pub(super) address: Signal<In, Bits<32>>,
    pub(super) memory_size: Signal<In, Bits<32>>,
    /// Bits 28 to 6 of each limit.
    pub(super) code_limit: Signal<In, Bits<23>>,
    pub(super) stack_limit: Signal<In, Bits<23>>,

    /// RAM that a load may read.
    pub(super) readable: Signal<Out, Bit>,
    /// RAM that a store may write.
    pub(super) writable: Signal<Out, Bit>,
    pub(super) is_io: Signal<Out, Bit>,
    /// As a stack pointer it is too low, or has wrapped below zero.
    pub(super) overflows: Signal<Out, Bit>,

    grain: Signal<Local, Bits<23>>,
    far: Signal<Local, Bit>,
    in_ram: Signal<Local, Bit>,
}

impl Logic for Guard {
    verilog_module!(
        "guard",
        "Checks an address against the RAM's size and the limits."
    );

    #[hdl_gen]
    fn update(&mut self) {
        self.grain.next = self.address.val().get_bits::<23>(6);
        self.far.next = self.address.val().get_bits::<3>(29).any();
        self.in_ram.next = !self.far.val()
            && self.address.val().get_bits::<19>(10) < self.memory_size.val().get_bits::<19>(10);
        self.readable.next =
            self.in_ram.val() && (self.grain.val().any() || !self.code_limit.val().any());
        self.writable.next = self.in_ram.val() && self.grain.val() >= self.code_limit.val();
        self.is_io.next = self.address.val().get_bits::<21>(11).all();
        self.overflows.next = (!self.far.val() && self.grain.val() < self.stack_limit.val())
            || (self.address.val().get_bit(31) && self.stack_limit.val().any());
    }
}
