//! The puts and gets that wait to be sent. Its writer keeps them within `RMA_OPERATIONS`.

use super::streams::{OperationIn, OperationOut};
use crate::cells::Fifo;
use crate::prelude::*;

const WIDTH: usize = 138;

#[derive(LogicBlock, Default)]
pub(super) struct Queue {
    pub(super) clock: Signal<In, Domain>,
    pub(super) newest: OperationIn,
    pub(super) oldest: OperationOut,
    operations: Fifo<WIDTH>,
}

impl Logic for Queue {
    verilog_module!("rma_queue", "The puts and gets that wait to be sent.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, operations);
        self.operations.write.next = self.newest.tvalid.val();
        self.newest.tready.next = !self.operations.full.val();
        self.operations.write_data.next = (bit_cast::<WIDTH, 32>(self.newest.key.val())
            | (bit_cast::<WIDTH, 32>(self.newest.start.val()) << 32)
            | (bit_cast::<WIDTH, 32>(self.newest.stop.val()) << 64)
            | (bit_cast::<WIDTH, 28>(self.newest.address.val()) << 96)
            | (bit_cast::<WIDTH, 10>(self.newest.peer.val()) << 124)
            | (bit_cast::<WIDTH, 3>(self.newest.fault.val()) << 134))
            .replace_bit(137, self.newest.get.val());

        self.oldest.tvalid.next = !self.operations.empty.val();
        self.operations.read.next = self.oldest.tready.val();
        self.oldest.key.next = self.operations.read_data.val().get_bits::<32>(0);
        self.oldest.start.next = self.operations.read_data.val().get_bits::<32>(32);
        self.oldest.stop.next = self.operations.read_data.val().get_bits::<32>(64);
        self.oldest.address.next = self.operations.read_data.val().get_bits::<28>(96);
        self.oldest.peer.next = self.operations.read_data.val().get_bits::<10>(124);
        self.oldest.fault.next = self.operations.read_data.val().get_bits::<3>(134);
        self.oldest.get.next = self.operations.read_data.val().get_bit(137);
    }
}
