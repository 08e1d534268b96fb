//! Hands out numbered places. `spare` and `available` lag a change by one cycle.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Pool<const MOST: usize, const WIDTH: usize> {
    pub(super) clock: Signal<In, Domain>,
    /// A place that is not in use, if one is `available`.
    pub(super) spare: Signal<Out, Bits<WIDTH>>,
    pub(super) available: Signal<Out, Bit>,
    /// Puts the spare place to use, and gives its bit.
    pub(super) take: Signal<In, Bit>,
    pub(super) taken: Signal<Out, Bits<MOST>>,
    pub(super) give_back: Signal<In, Bit>,
    pub(super) given: Signal<In, Bits<WIDTH>>,
    pub(super) used: Signal<Out, Bits<MOST>>,
    in_use: Reg<Bits<MOST>>,
    vacancy: Reg<Bits<WIDTH>>,
    vacant: Reg<Bit>,
    staying: Signal<Local, Bits<MOST>>,
    numbers: Vec<Parameter<Bits<WIDTH>>>,
}

impl<const MOST: usize, const WIDTH: usize> Pool<MOST, WIDTH> {
    pub(super) fn new(places: usize) -> Self {
        Self {
            numbers: (0..places).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl<const MOST: usize, const WIDTH: usize> Logic for Pool<MOST, WIDTH> {
    verilog_module!("pool", "Hands out numbered places.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_use, vacancy, vacant);
        self.spare.next = self.vacancy.q.val();
        self.available.next = self.vacant.q.val();
        self.used.next = self.in_use.q.val();
        self.vacancy.d.next = 0.into();
        self.vacant.d.next = false;
        self.taken.next = 0.into();
        self.staying.next = 0.into();
        for k in 0..self.numbers.len() {
            self.taken.next = self.taken.val().replace_bit(
                k,
                self.take.val() && self.vacancy.q.val() == self.numbers[k].val(),
            );
            self.staying.next = self.staying.val().replace_bit(
                k,
                !(self.give_back.val() && self.given.val() == self.numbers[k].val()),
            );
            if !self.in_use.q.val().get_bit(k) {
                self.vacancy.d.next = self.numbers[k].val();
                self.vacant.d.next = true;
            }
        }
        self.in_use.d.next = (self.in_use.q.val() & self.staying.val()) | self.taken.val();
    }
}
