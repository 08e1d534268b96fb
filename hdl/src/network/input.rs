//! An input of a switch: a queue of two words, each marked with its packet's output.
//!
//! A word waits one cycle at least, and `tready` is a register. `taken` comes late in the cycle, so
//! it moves only the marks: the words shift as they arrive, and the oldest is picked afterwards.

use super::PORT_BITS;
use super::switch::RoutedIn;
use crate::prelude::*;

/// A mark is the number of an output, or a larger one for none.
pub(super) const MARK_BITS: usize = PORT_BITS + 1;

/// The bits of a mark that a switch with so many ports uses.
pub(super) fn mark_bits(ports: usize) -> usize {
    clog2(ports + 1)
}

#[derive(LogicBlock, Default)]
pub(super) struct Input {
    pub(super) clock: Signal<In, Domain>,
    pub(super) packets: RoutedIn,
    /// The output that `word` waits for.
    pub(super) mark: Signal<Out, Bits<MARK_BITS>>,
    pub(super) word: Signal<Out, Bits<32>>,
    pub(super) last: Signal<Out, Bit>,
    pub(super) taken: Signal<In, Bit>,
    /// It will hold no word in the next cycle.
    pub(super) empties: Signal<Out, Bit>,
    /// It holds fewer than two words.
    room: Reg<Bit>,
    /// The next word to arrive is its packet's first.
    at_head: Reg<Bit>,
    newer_word: Reg<Bits<32>>,
    newer_last: Reg<Bit>,
    older_word: Reg<Bits<32>>,
    older_last: Reg<Bit>,
    newest_mark: Reg<Bits<MARK_BITS>>,
    /// A word that is to be discarded has no output, and so is overwritten as if it were not there.
    oldest_mark: Reg<Bits<MARK_BITS>>,
    wanted: Signal<Local, Bits<MARK_BITS>>,
    advances: Signal<Local, Bit>,
    /// Has a bit for each mark that is no output's number.
    absent: Parameter<Bits<64>>,
    /// The number of outputs. A mark that has all its bits is at least as large.
    none: Parameter<Bits<MARK_BITS>>,
    /// Lets synthesis drop the unused bits.
    mask: Parameter<Bits<MARK_BITS>>,
}

impl Input {
    pub(super) fn new(ports: usize) -> Self {
        let none = ports.to_bits();
        Self {
            room: Reg::new(true),
            at_head: Reg::new(true),
            newer_word: Reg::data(),
            newer_last: Reg::data(),
            older_word: Reg::data(),
            older_last: Reg::data(),
            newest_mark: Reg::data(),
            oldest_mark: Reg::new(none),
            absent: Parameter::new(bits(u64::MAX << ports)),
            none: Parameter::new(none),
            mask: Parameter::of((1_usize << mark_bits(ports)) - 1),
            ..Self::default()
        }
    }
}

impl Logic for Input {
    verilog_module!(
        "switch_input",
        "Queues two words, each with its packet's output."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, room, at_head, newest_mark, oldest_mark);
        dff_setup!(self, clock, newer_word, newer_last, older_word, older_last);
        self.packets.tready.next = self.room.q.val();
        self.wanted.next =
            bit_cast::<MARK_BITS, PORT_BITS>(self.packets.tdest.val()) & self.mask.val();
        if self.room.q.val() && self.at_head.q.val() {
            self.newest_mark.d.next = self.wanted.val();
            if self.packets.discard.val() {
                self.newest_mark.d.next = self.wanted.val() | self.none.val();
            }
        }
        if self.room.q.val() && self.packets.tvalid.val() {
            self.at_head.d.next = self.packets.tlast.val();
            self.newer_word.d.next = self.packets.tdata.val();
            self.newer_last.d.next = self.packets.tlast.val();
            self.older_word.d.next = self.newer_word.q.val();
            self.older_last.d.next = self.newer_last.q.val();
            self.room.d.next = false;
        }

        self.mark.next = self.oldest_mark.q.val();
        self.word.next = self.older_word.q.val();
        self.last.next = self.older_last.q.val();
        if self.room.q.val() {
            self.word.next = self.newer_word.q.val();
            self.last.next = self.newer_last.q.val();
        }
        self.advances.next =
            self.taken.val() || (self.absent.val() >> self.oldest_mark.q.val()).get_bit(0);
        if self.advances.val() {
            self.room.d.next = true;
            self.oldest_mark.d.next = self.newest_mark.d.val();
        }
        self.empties.next = self.advances.val() && self.room.q.val() && !self.packets.tvalid.val();
        if self.empties.val() {
            self.oldest_mark.d.next = self.none.val();
        }
    }
}
