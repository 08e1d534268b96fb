//! The kernel that adds two vectors of 32-bit elements as they stream past.
//!
//! It makes a word of the sum in each cycle, one cycle after its operands, with no gap between
//! rounds. Every output takes each word before the next is made. The shorter vector's last word
//! stays in its input until the longer one ends, which keeps the two inputs in the same round.

use super::{MessageIn, MessageOut};
use crate::prelude::*;

/// Sends the wrapping sum of two messages to each output.
///
/// The shorter is extended with zero bytes. The sum has the first input's tag, and declares its
/// length if both inputs do.
#[derive(LogicBlock, Default)]
pub struct VectorAdder {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// The two vectors. Their `length` and `tag` come with every word.
    pub inputs: [MessageIn; 2],
    /// A copy of the sum on each.
    pub outputs: Vec<MessageOut>,
    /// Nothing changes until an input does.
    pub idle: Signal<Out, Bit>,
    /// The outputs that have yet to take the word.
    owed: Vec<Reg<Bit>>,
    sum: Reg<Bits<32>>,
    keep: Reg<Bits<4>>,
    last: Reg<Bit>,
    length: Reg<Bits<32>>,
    tag: Reg<Bits<24>>,
    /// The inputs whose last word has been added already.
    spent: [Reg<Bit>; 2],
    /// Each input's word, with zeros for the bytes that do not count.
    operands: [Signal<Local, Bits<32>>; 2],
    keeps: [Signal<Local, Bits<4>>; 2],
    longer: Signal<Local, Bits<32>>,
    adds: Signal<Local, Bit>,
    ends: Signal<Local, Bit>,
    byte_masks: [Parameter<Bits<32>>; 4],
}

impl VectorAdder {
    /// An adder with at least one output.
    pub fn new(outputs: usize) -> Self {
        assert!(outputs > 0);
        Self {
            outputs: vec![MessageOut::default(); outputs],
            owed: (0..outputs).map(|_| Reg::default()).collect(),
            sum: Reg::data(),
            keep: Reg::data(),
            last: Reg::data(),
            length: Reg::data(),
            tag: Reg::data(),
            byte_masks: std::array::from_fn(|byte| Parameter::new(bits(0xff << (8 * byte)))),
            ..Self::default()
        }
    }
}

impl Logic for VectorAdder {
    verilog_module!("vector_adder", "Adds two streams of 32-bit elements.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sum, keep, last, length, tag);
        self.adds.next = self.inputs[0].tvalid.val() && self.inputs[1].tvalid.val();
        self.ends.next = self.inputs[0].tlast.val() && self.inputs[1].tlast.val();
        self.idle.next = true;
        for k in 0..self.outputs.len() {
            self.outputs[k].tvalid.next = self.owed[k].q.val();
            self.outputs[k].tdata.next = self.sum.q.val();
            self.outputs[k].tkeep.next = self.keep.q.val();
            self.outputs[k].tlast.next = self.last.q.val();
            self.outputs[k].length.next = self.length.q.val();
            self.outputs[k].tag.next = self.tag.q.val();
            if self.owed[k].q.val() && self.outputs[k].tready.val() {
                self.idle.next = false;
            } else if self.owed[k].q.val() {
                self.adds.next = false;
            }
        }
        self.idle.next = self.idle.val() && !self.adds.val();
        for k in 0..self.outputs.len() {
            self.owed[k].clock.next = self.clock.val();
            self.owed[k].d.next =
                self.adds.val() || (self.owed[k].q.val() && !self.outputs[k].tready.val());
        }

        for k in 0..self.inputs.len() {
            self.inputs[k].tready.next =
                self.adds.val() && (self.ends.val() || !self.inputs[k].tlast.val());
            self.spent[k].clock.next = self.clock.val();
            self.spent[k].d.next = self.spent[k].q.val();
            if self.adds.val() {
                self.spent[k].d.next = self.inputs[k].tlast.val() && !self.ends.val();
            }

            self.keeps[k].next = self.inputs[k].tkeep.val();
            if self.spent[k].q.val() {
                self.keeps[k].next = 0.into();
            }
            self.operands[k].next = self.inputs[k].tdata.val();
            for byte in 0..self.byte_masks.len() {
                if !self.keeps[k].val().get_bit(byte) {
                    self.operands[k].next = self.operands[k].val() & !self.byte_masks[byte].val();
                }
            }
        }

        // `UNKNOWN` is the top bit, so an unknown length is the larger.
        self.longer.next = self.inputs[0].length.val();
        if self.inputs[0].length.val() < self.inputs[1].length.val() {
            self.longer.next = self.inputs[1].length.val();
        }
        if self.adds.val() {
            self.sum.d.next = self.operands[0].val() + self.operands[1].val();
            self.keep.d.next = self.keeps[0].val() | self.keeps[1].val();
            self.last.d.next = self.ends.val();
            self.length.d.next = self.longer.val();
            self.tag.d.next = self.inputs[0].tag.val();
        }
    }
}
