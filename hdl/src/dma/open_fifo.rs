//! A queue that shows its rows and trusts its user, which makes it smaller than a `Fifo`.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct OpenFifo<const WIDTH: usize> {
    pub(super) clock: Signal<In, Domain>,
    /// Writes `newest` to the row `tail`. Never while `full`.
    pub(super) push: Signal<In, Bit>,
    pub(super) newest: Signal<In, Bits<WIDTH>>,
    pub(super) tail: Signal<Out, Bits<5>>,
    pub(super) full: Signal<Out, Bit>,
    /// Removes `oldest`, from the row `head`. Never while `empty`.
    pub(super) pop: Signal<In, Bit>,
    pub(super) oldest: Signal<Out, Bits<WIDTH>>,
    pub(super) head: Signal<Out, Bits<5>>,
    pub(super) empty: Signal<Out, Bit>,

    rows: LutRam<WIDTH, 5>,
    write_row: Reg<Bits<5>>,
    read_row: Reg<Bits<5>>,
    /// It last grew, which tells full from empty when the rows meet.
    grew: Reg<Bit>,
    row_mask: Parameter<Bits<5>>,
}

impl<const WIDTH: usize> OpenFifo<WIDTH> {
    /// Of `depth` rows, a power of two up to 32.
    pub(super) fn new(depth: usize) -> Self {
        Self {
            rows: LutRam::new(depth),
            row_mask: Parameter::of(depth - 1),
            ..Self::default()
        }
    }
}

impl<const WIDTH: usize> Logic for OpenFifo<WIDTH> {
    verilog_module!("dma_open_fifo", "A queue that shows its rows.", |_| WIDTH
        .to_string());

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, write_row, read_row, grew);
        clock!(self, clock, rows);
        self.tail.next = self.write_row.q.val();
        self.head.next = self.read_row.q.val();
        self.full.next = self.tail.val() == self.head.val() && self.grew.q.val();
        self.empty.next = self.tail.val() == self.head.val() && !self.grew.q.val();
        self.rows.write_enable.next = self.push.val();
        self.rows.write_address.next = self.tail.val();
        self.rows.write_data.next = self.newest.val();
        self.rows.read_address.next = self.head.val();
        self.oldest.next = self.rows.read_data.val();
        if self.push.val() {
            self.write_row.d.next = (self.tail.val() + 1) & self.row_mask.val();
        }
        if self.pop.val() {
            self.read_row.d.next = (self.head.val() + 1) & self.row_mask.val();
        }
        if self.push.val() != self.pop.val() {
            self.grew.d.next = self.push.val();
        }
    }
}
