//! The time that all of a system's ranks share.
//!
//! `cycles` is zero in the first cycle after reset, and comes straight from a register. It goes on
//! counting while the system is at rest.

use crate::prelude::*;

/// Counts clock cycles since reset.
#[derive(LogicBlock, Default)]
pub struct Timer {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// The rising edges since reset.
    pub cycles: Signal<Out, Bits<64>>,
    count: Reg<Bits<64>>,
}

impl Logic for Timer {
    verilog_module!("timer", "Counts clock cycles since reset.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count);
        self.count.d.next = self.count.q.val() + 1;
        self.cycles.next = self.count.q.val();
    }
}

/// A [`Timer`] whose time a simulator can move on, over cycles in which nothing else would change.
#[derive(LogicBlock, Default)]
pub struct SkippingTimer {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// All the cycles that have been skipped. It takes effect at the next edge.
    pub skipped: Signal<In, Bits<64>>,
    /// The rising edges since reset, and those.
    pub cycles: Signal<Out, Bits<64>>,
    timer: Timer,
    offset: Reg<Bits<64>>,
}

impl Logic for SkippingTimer {
    verilog_module!(
        "skipping_timer",
        "Counts clock cycles, and those that a simulator skips."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, offset);
        clock!(self, clock, timer);
        self.offset.d.next = self.skipped.val();
        self.cycles.next = self.timer.cycles.val() + self.offset.q.val();
    }
}
