//! Counts a lane's pages, from none to both. Its outputs are registers.

use crate::prelude::*;

const _: () = assert!(super::LANE_PAGES == 2);

#[derive(LogicBlock, Default)]
pub(super) struct Tally {
    pub(super) clock: Signal<In, Domain>,
    /// Never while it is `full`.
    pub(super) up: Signal<In, Bit>,
    /// Does nothing to a count of none.
    pub(super) down: Signal<In, Bit>,
    /// Wins over both.
    pub(super) clear: Signal<In, Bit>,
    pub(super) some: Signal<Out, Bit>,
    pub(super) full: Signal<Out, Bit>,
    one: Reg<Bit>,
    two: Reg<Bit>,
}

impl Logic for Tally {
    verilog_module!("mpe_tally", "Counts a lane's pages.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, one, two);
        self.some.next = self.one.q.val();
        self.full.next = self.two.q.val();
        self.one.d.next = self.up.val() || self.full.val() || (self.some.val() && !self.down.val());
        self.two.d.next =
            !self.down.val() && (self.full.val() || (self.some.val() && self.up.val()));
        if self.clear.val() {
            self.one.d.next = false;
            self.two.d.next = false;
        }
    }
}
