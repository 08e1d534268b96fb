//! Finds the lowest of a set of lanes. Combinational.

use crate::mpe::ports::{Lane, Lanes, MAX_LANES};
use crate::prelude::*;

#[derive(LogicBlock)]
pub(super) struct Pick {
    pub(super) lanes: Signal<In, Lanes>,
    /// Zero if the set is empty.
    pub(super) lane: Signal<Out, Lane>,
    /// The set of that lane alone, or the empty set.
    pub(super) only: Signal<Out, Lanes>,
    /// From the highest down, so that the lowest has the last word.
    numbers: [Constant<Lane>; MAX_LANES],
    sets: [Constant<Lanes>; MAX_LANES],
}

impl Default for Pick {
    fn default() -> Self {
        let lane = |k| MAX_LANES - 1 - k;
        Self {
            lanes: Signal::default(),
            lane: Signal::default(),
            only: Signal::default(),
            numbers: std::array::from_fn(|k| Constant::new(lane(k).to_bits())),
            sets: std::array::from_fn(|k| Constant::new(bits(1 << lane(k)))),
        }
    }
}

impl Logic for Pick {
    verilog_module!("dma_pick", "Finds the lowest of a set of lanes.");

    #[hdl_gen]
    fn update(&mut self) {
        self.lane.next = 0.into();
        self.only.next = 0.into();
        for k in 0..self.sets.len() {
            if (self.lanes.val() & self.sets[k].val()).any() {
                self.lane.next = self.numbers[k].val();
                self.only.next = self.sets[k].val();
            }
        }
    }
}
