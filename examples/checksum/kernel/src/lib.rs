//! Answers each message with the wrapping sum of its whole words, under its tag.

use rankwire_hdl::engine::{MessageIn, MessageOut};
use rankwire_hdl::prelude::*;

/// The block that rankwire makes a rank.
pub fn kernel() -> Checksum {
    Checksum::default()
}

/// Takes a word in each cycle, and no new message until its answer has left.
#[derive(LogicBlock, Default)]
pub struct Checksum {
    clock: Signal<In, Domain>,
    inputs: [MessageIn; 1],
    inputs_0_source: Signal<In, Bits<10>>,
    outputs: [MessageOut; 1],
    outputs_0_destination: Signal<Out, Bits<10>>,
    idle: Signal<Out, Bit>,
    sum: Reg<Bits<32>>,
    client: Reg<Bits<10>>,
    tag: Reg<Bits<24>>,
    answering: Reg<Bit>,
}

impl Logic for Checksum {
    verilog_module!("adder", "Answers each message with the sum of its words.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sum, client, tag, answering);
        self.inputs[0].tready.next = !self.answering.q.val();
        self.outputs[0].tvalid.next = self.answering.q.val();
        self.outputs[0].tdata.next = self.sum.q.val();
        self.outputs[0].tkeep.next = 15.into();
        self.outputs[0].tlast.next = true;
        self.outputs[0].length.next = 4.into();
        self.outputs[0].tag.next = self.tag.q.val();
        self.outputs_0_destination.next = self.client.q.val();

        self.idle.next = true;
        if self.answering.q.val() {
            if self.outputs[0].tready.val() {
                self.idle.next = false;
                self.answering.d.next = false;
                self.sum.d.next = 0.into();
            }
        } else if self.inputs[0].tvalid.val() {
            self.idle.next = false;
            self.answering.d.next = self.inputs[0].tlast.val();
            self.client.d.next = self.inputs_0_source.val();
            self.tag.d.next = self.inputs[0].tag.val();
            if self.inputs[0].tkeep.val().all() {
                self.sum.d.next = self.sum.q.val() + self.inputs[0].tdata.val();
            }
        }
    }
}
