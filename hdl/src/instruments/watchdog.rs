//! Flags each channel of a link on which a word or the rest of a packet has waited too long.
//!
//! A flag stays up until firmware clears it, and comes straight back if that stall goes on.

use super::{InstrumentsConfig, Seen};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Watchdog {
    pub(super) clock: Signal<In, Domain>,
    pub(super) channels: [Seen; 4],
    /// The flags to lower.
    pub(super) clear: Signal<In, Bits<4>>,
    /// A `watchdog` word.
    pub(super) status: Signal<Out, Bits<32>>,
    pub(super) at_rest: Signal<Out, Bit>,
    within: [Reg<Bit>; 4],
    waited: [Reg<Bits<30>>; 4],
    flags: Reg<Bits<4>>,
    raised: Signal<Local, Bits<4>>,
    /// One less than the cycles that raise a flag.
    patience: Parameter<Bits<30>>,
    /// Lets synthesis drop the counters' spare bits.
    used: Parameter<Bits<30>>,
}

impl Watchdog {
    pub(super) fn new(cycles: usize) -> Self {
        assert!(InstrumentsConfig::WATCHDOG.contains(&cycles));
        Self {
            patience: Parameter::of(cycles - 1),
            used: Parameter::of(cycles.next_power_of_two() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Watchdog {
    verilog_module!("watchdog", "Flags a link's stalled channels.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, flags);
        self.raised.next = 0.into();
        self.at_rest.next = true;
        for k in 0..4 {
            self.within[k].clock.next = self.clock.val();
            self.waited[k].clock.next = self.clock.val();
            self.within[k].d.next = self.within[k].q.val();
            self.waited[k].d.next = 0.into();
            if self.channels[k].tvalid.val() && self.channels[k].tready.val() {
                self.within[k].d.next = !self.channels[k].tlast.val();
            } else if self.channels[k].tvalid.val() || self.within[k].q.val() {
                if self.waited[k].q.val() == self.patience.val() {
                    self.waited[k].d.next = self.patience.val();
                    self.raised.next = self.raised.val().replace_bit(k, true);
                } else {
                    self.waited[k].d.next = (self.waited[k].q.val() + 1) & self.used.val();
                }
            }
            self.at_rest.next =
                self.at_rest.val() && !self.within[k].q.val() && !self.waited[k].q.val().any();
        }
        self.flags.d.next = (self.flags.q.val() & !self.clear.val()) | self.raised.val();
        self.status.next = 0.into();
        self.status
            .next
            .set_value_watchdog_stalled(self.flags.q.val());
        self.status.next.set_value_watchdog_present(true);
    }
}
