//! Lends out numbers, the lowest first. One that comes back can be lent again in the next cycle.

use super::pick::Pick;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Pool {
    pub(super) clock: Signal<In, Domain>,
    /// `free` is not lent out.
    pub(super) any_free: Signal<Out, Bit>,
    pub(super) free: Signal<Out, Bits<4>>,
    /// Lends it, if there is one.
    pub(super) lend: Signal<In, Bit>,
    /// The set of the number that this cycle lends.
    pub(super) lending: Signal<Out, Bits<16>>,
    pub(super) give_back: Signal<In, Bit>,
    pub(super) given_back: Signal<In, Bits<4>>,
    pub(super) lent: Signal<Out, Bits<16>>,

    busy: Reg<Bits<16>>,
    pick: Pick,
    kept: Signal<Local, Bits<16>>,
    all: Parameter<Bits<16>>,
}

impl Pool {
    /// Of the numbers below `count`, which is 16 at most.
    pub(super) fn new(count: usize) -> Self {
        Self {
            pick: Pick::new(count),
            all: Parameter::ones(count),
            ..Self::default()
        }
    }
}

impl Logic for Pool {
    verilog_module!("dma_pool", "Lends out numbers.", |pool| pool
        .all
        .val()
        .to_u32()
        .count_ones()
        .to_string());

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, busy);
        self.lent.next = self.busy.q.val();
        self.pick.set.next = !self.busy.q.val();
        self.any_free.next = self.busy.q.val() != self.all.val();
        self.free.next = self.pick.lowest.val();
        self.lending.next = 0.into();
        if self.lend.val() {
            self.lending.next = self.pick.only.val();
        }
        self.kept.next = self.busy.q.val();
        if self.give_back.val() {
            self.kept.next = self.busy.q.val() & !(bits::<16>(1) << self.given_back.val());
        }
        self.busy.d.next = (self.kept.val() | self.lending.val()) & self.all.val();
    }
}
