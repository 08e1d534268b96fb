//! The two pointers of a queue whose entries are kept elsewhere.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Ring {
    pub(super) clock: Signal<In, Domain>,
    /// Never while `full`.
    pub(super) push: Signal<In, Bit>,
    /// Never while `empty`.
    pub(super) pop: Signal<In, Bit>,
    /// The row to write.
    pub(super) tail: Signal<Out, Bits<5>>,
    /// The row to read.
    pub(super) head: Signal<Out, Bits<5>>,
    pub(super) empty: Signal<Out, Bit>,
    pub(super) full: Signal<Out, Bit>,

    /// These count to twice the depth, which tells full from empty.
    pushed: Reg<Bits<5>>,
    popped: Reg<Bits<5>>,
    first_row: Parameter<Bits<5>>,
    depth: Parameter<Bits<5>>,
    row_mask: Parameter<Bits<5>>,
    count_mask: Parameter<Bits<5>>,
}

impl Ring {
    /// The queue has the `number`th group of `depth` rows, a power of two up to 16.
    pub(super) fn new(number: usize, depth: usize) -> Self {
        Self {
            first_row: Parameter::of(number * depth),
            depth: Parameter::of(depth),
            row_mask: Parameter::of(depth - 1),
            count_mask: Parameter::of(2 * depth - 1),
            ..Self::default()
        }
    }
}

impl Logic for Ring {
    verilog_module!("dma_ring", "The pointers of a queue.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, pushed, popped);
        self.tail.next = self.first_row.val() | (self.pushed.q.val() & self.row_mask.val());
        self.head.next = self.first_row.val() | (self.popped.q.val() & self.row_mask.val());
        self.empty.next = self.pushed.q.val() == self.popped.q.val();
        self.full.next = (self.pushed.q.val() ^ self.popped.q.val()) == self.depth.val();
        if self.push.val() {
            self.pushed.d.next = (self.pushed.q.val() + 1) & self.count_mask.val();
        }
        if self.pop.val() {
            self.popped.d.next = (self.popped.q.val() + 1) & self.count_mask.val();
        }
    }
}
