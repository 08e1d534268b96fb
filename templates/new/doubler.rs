//! A kernel in rust-hdl.

use rankwire_hdl::engine::{MessageIn, MessageOut};
use rankwire_hdl::prelude::*;

/// The block that rankwire makes a rank.
pub fn kernel() -> Doubler {
    Doubler::default()
}

/// Doubles each 32-bit word of a message.
#[derive(LogicBlock, Default)]
pub struct Doubler {
    clock: Signal<In, Domain>,
    inputs: [MessageIn; 1],
    outputs: [MessageOut; 1],
    /// Nothing changes until an input does. It lets a deadlock be reported.
    idle: Signal<Out, Bit>,
}

impl Logic for Doubler {
    verilog_module!("doubler", "Doubles each word of a message.");

    #[hdl_gen]
    fn update(&mut self) {
        self.inputs[0].tready.next = self.outputs[0].tready.val();
        self.outputs[0].tvalid.next = self.inputs[0].tvalid.val();
        self.outputs[0].tdata.next = self.inputs[0].tdata.val() << 1;
        self.outputs[0].tkeep.next = self.inputs[0].tkeep.val();
        self.outputs[0].tlast.next = self.inputs[0].tlast.val();
        self.outputs[0].length.next = self.inputs[0].length.val();
        self.outputs[0].tag.next = self.inputs[0].tag.val();
        self.idle.next = true;
    }
}
