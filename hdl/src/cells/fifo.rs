//! A short queue in distributed RAM.
//!
//! A word written in one cycle can be read in the next, and one can enter and one leave in every
//! cycle. `full`, `empty` and `level` come from registers.

use crate::prelude::*;

/// A queue of up to 128 words.
#[derive(LogicBlock)]
pub struct Fifo<const WIDTH: usize> {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// Appends `write_data`, unless `full`.
    pub write: Signal<In, Bit>,
    /// The word to append.
    pub write_data: Signal<In, Bits<WIDTH>>,
    /// There is no room.
    pub full: Signal<Out, Bit>,
    /// Removes the oldest word, unless `empty`.
    pub read: Signal<In, Bit>,
    /// The oldest word, unless `empty`.
    pub read_data: Signal<Out, Bits<WIDTH>>,
    /// There is no word.
    pub empty: Signal<Out, Bit>,
    /// How many words there are.
    pub level: Signal<Out, Bits<8>>,
    words: LutRam<WIDTH, 7>,
    head: Reg<Bits<7>>,
    tail: Reg<Bits<7>>,
    count: Reg<Bits<8>>,
    vacant: Reg<Bit>,
    push: Signal<Local, Bit>,
    pop: Signal<Local, Bit>,
    depth: Constant<Bits<8>>,
    /// The masks let synthesis drop the counters' unused bits.
    index_mask: Constant<Bits<7>>,
    count_mask: Constant<Bits<8>>,
}

impl<const WIDTH: usize> Fifo<WIDTH> {
    /// A queue of `depth` words, a power of two from 2 to 128. Up to 16 cost the same RAM.
    pub fn new(depth: usize) -> Self {
        assert!(depth.is_power_of_two() && (2..=128).contains(&depth));
        Self {
            clock: Signal::default(),
            write: Signal::default(),
            write_data: Signal::default(),
            full: Signal::default(),
            read: Signal::default(),
            read_data: Signal::default(),
            empty: Signal::default(),
            level: Signal::default(),
            words: LutRam::new(depth),
            head: Reg::default(),
            tail: Reg::default(),
            count: Reg::default(),
            vacant: Reg::new(true),
            push: Signal::default(),
            pop: Signal::default(),
            depth: Constant::new(depth.to_bits()),
            index_mask: Constant::new((depth - 1).to_bits()),
            count_mask: Constant::new((2 * depth - 1).to_bits()),
        }
    }
}

/// The deepest that costs the least RAM.
impl<const WIDTH: usize> Default for Fifo<WIDTH> {
    fn default() -> Self {
        Self::new(16)
    }
}

impl<const WIDTH: usize> Logic for Fifo<WIDTH> {
    verilog_module!("fifo", "A short queue in distributed RAM.", |fifo| format!(
        "{}x{WIDTH}",
        fifo.depth.val().index()
    ));

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, head, tail, count, vacant);
        clock!(self, clock, words);
        self.level.next = self.count.q.val();
        self.full.next = (self.count.q.val() & self.depth.val()).any();
        self.empty.next = self.vacant.q.val();
        self.push.next = self.write.val() && !self.full.val();
        self.pop.next = self.read.val() && !self.empty.val();

        self.words.write_enable.next = self.push.val();
        self.words.write_address.next = self.tail.q.val();
        self.words.write_data.next = self.write_data.val();
        self.words.read_address.next = self.head.q.val();
        self.read_data.next = self.words.read_data.val();

        if self.push.val() {
            self.tail.d.next = (self.tail.q.val() + 1) & self.index_mask.val();
        }
        if self.pop.val() {
            self.head.d.next = (self.head.q.val() + 1) & self.index_mask.val();
        }
        if self.push.val() && !self.pop.val() {
            self.count.d.next = (self.count.q.val() + 1) & self.count_mask.val();
            self.vacant.d.next = false;
        } else if self.pop.val() && !self.push.val() {
            self.count.d.next = (self.count.q.val() - 1) & self.count_mask.val();
            self.vacant.d.next = self.count.q.val() == 1;
        }
    }
}
