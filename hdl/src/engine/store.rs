//! Holds one message in block RAM, and passes it on once it is whole.
//!
//! A message that fills the RAM is passed on from then, as a stream. Words enter and leave at one a
//! cycle. The next message enters once the last word of this one has left.

use super::{MessageIn, MessageOut};
use crate::prelude::*;

const ADDRESS_BITS: usize = 18;
/// A position has one bit more than the RAM uses, which tells full from empty.
const POSITION_BITS: usize = ADDRESS_BITS + 1;

/// The size of the largest store.
pub const MAX_STORE_BYTES: usize = 4 << ADDRESS_BITS;

/// Stores and forwards messages.
#[derive(LogicBlock, Default)]
pub struct Store {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// The messages to hold.
    pub arriving: MessageIn,
    /// The same messages.
    pub leaving: MessageOut,
    /// It has taken some of a message, and not passed on its last word.
    pub busy: Signal<Out, Bit>,
    /// Nothing changes until an input does.
    pub at_rest: Signal<Out, Bit>,
    words: Ram<32, ADDRESS_BITS>,
    head: Reg<Bits<POSITION_BITS>>,
    tail: Reg<Bits<POSITION_BITS>>,
    started: Reg<Bit>,
    /// The last word has arrived.
    whole: Reg<Bit>,
    /// The message has been whole, or has filled the RAM.
    released: Reg<Bit>,
    /// The RAM's output holds a word.
    valid: Reg<Bit>,
    last_keep: Reg<Bits<4>>,
    length: Reg<Bits<32>>,
    tag: Reg<Bits<24>>,
    empty: Signal<Local, Bit>,
    full: Signal<Local, Bit>,
    writes: Signal<Local, Bit>,
    reads: Signal<Local, Bit>,
    leaves: Signal<Local, Bit>,
    depth: Parameter<Bits<POSITION_BITS>>,
    /// Wraps a position at twice the depth.
    mask: Parameter<Bits<POSITION_BITS>>,
}

impl Store {
    /// A store of 1 to [`MAX_STORE_BYTES`] bytes, rounded up to a power of two.
    pub fn new(bytes: usize) -> Self {
        assert!((1..=MAX_STORE_BYTES).contains(&bytes));
        let depth = bytes.div_ceil(4).max(2).next_power_of_two();
        Self {
            words: Ram::new(depth),
            last_keep: Reg::data(),
            length: Reg::data(),
            tag: Reg::data(),
            depth: Parameter::of(depth),
            mask: Parameter::of(2 * depth - 1),
            ..Self::default()
        }
    }
}

impl Logic for Store {
    verilog_module!("store", "Holds a message in block RAM until it is whole.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, head, tail, started, whole, released, valid, last_keep, length, tag
        );
        clock!(self, clock, words);
        self.empty.next = self.head.q.val() == self.tail.q.val();
        self.full.next = (self.head.q.val() ^ self.tail.q.val()) == self.depth.val();

        self.arriving.tready.next = !self.whole.q.val() && !self.full.val();
        self.writes.next = self.arriving.tvalid.val() && self.arriving.tready.val();
        self.words.write_enable.next = self.writes.val();
        self.words.write_address.next = self.tail.q.val().get_bits::<ADDRESS_BITS>(0);
        self.words.write_data.next = self.arriving.tdata.val();
        if self.writes.val() {
            self.tail.d.next = (self.tail.q.val() + 1) & self.mask.val();
            self.started.d.next = true;
            self.whole.d.next = self.arriving.tlast.val();
            self.last_keep.d.next = self.arriving.tkeep.val();
            if !self.started.q.val() {
                self.length.d.next = self.arriving.length.val();
                self.tag.d.next = self.arriving.tag.val();
            }
        }

        self.leaves.next = self.valid.q.val() && self.leaving.tready.val();
        self.reads.next = (self.released.q.val() || self.whole.q.val() || self.full.val())
            && !self.empty.val()
            && (self.leaving.tready.val() || !self.valid.q.val());
        self.words.read_enable.next = self.reads.val();
        self.words.read_address.next = self.head.q.val().get_bits::<ADDRESS_BITS>(0);
        if self.reads.val() {
            self.head.d.next = (self.head.q.val() + 1) & self.mask.val();
            self.released.d.next = true;
            self.valid.d.next = true;
        } else if self.leaves.val() {
            self.valid.d.next = false;
        }

        self.leaving.tvalid.next = self.valid.q.val();
        self.leaving.tdata.next = self.words.read_data.val();
        self.leaving.tlast.next = self.whole.q.val() && self.empty.val();
        self.leaving.tkeep.next = 15.into();
        if self.leaving.tlast.val() {
            self.leaving.tkeep.next = self.last_keep.q.val();
        }
        self.leaving.length.next = self.length.q.val();
        self.leaving.tag.next = self.tag.q.val();
        if self.leaves.val() && self.leaving.tlast.val() {
            self.started.d.next = false;
            self.whole.d.next = false;
            self.released.d.next = false;
        }

        self.busy.next = self.started.q.val();
        self.at_rest.next = !self.writes.val() && !self.reads.val() && !self.leaves.val();
    }
}
