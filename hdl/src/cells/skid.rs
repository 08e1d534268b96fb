//! A stage that cuts every combinational path through a stream.
//!
//! A word that enters in one cycle can leave in the next, and one can enter and one leave in every
//! cycle. All outputs are registers: a second register catches the word that arrives in the cycle
//! in which the reader stalls.

use crate::prelude::*;

/// A skid buffer: a queue of two words.
#[derive(LogicBlock)]
pub struct Skid<const WIDTH: usize> {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// Appends `write_data`, if there is `room`.
    pub write: Signal<In, Bit>,
    /// The word to append.
    pub write_data: Signal<In, Bits<WIDTH>>,
    /// It holds fewer than two words.
    pub room: Signal<Out, Bit>,
    /// Removes the oldest word, if `valid`.
    pub read: Signal<In, Bit>,
    /// The oldest word, if `valid`.
    pub read_data: Signal<Out, Bits<WIDTH>>,
    /// It holds a word.
    pub valid: Signal<Out, Bit>,
    head: Reg<Bits<WIDTH>>,
    head_valid: Reg<Bit>,
    spare: Reg<Bits<WIDTH>>,
    spare_free: Reg<Bit>,
}

impl<const WIDTH: usize> Default for Skid<WIDTH> {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            write: Signal::default(),
            write_data: Signal::default(),
            room: Signal::default(),
            read: Signal::default(),
            read_data: Signal::default(),
            valid: Signal::default(),
            head: Reg::data(),
            head_valid: Reg::default(),
            spare: Reg::data(),
            spare_free: Reg::new(true),
        }
    }
}

impl<const WIDTH: usize> Logic for Skid<WIDTH> {
    verilog_module!(
        "skid",
        "A queue of two words whose outputs are all registers."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, head, head_valid, spare, spare_free);
        self.room.next = self.spare_free.q.val();
        self.valid.next = self.head_valid.q.val();
        self.read_data.next = self.head.q.val();

        if self.spare_free.q.val() {
            self.spare.d.next = self.write_data.val();
        }
        if self.read.val() || !self.head_valid.q.val() {
            self.head.d.next = self.spare.d.val();
            self.head_valid.d.next = self.write.val() || !self.spare_free.q.val();
            self.spare_free.d.next = true;
        } else if self.write.val() {
            self.spare_free.d.next = false;
        }
    }
}
