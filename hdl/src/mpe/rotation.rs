//! Chooses the next lane, round robin, within the cycle. Its user keeps the choice.

use super::ports::{Lane, Lanes};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Rotation {
    pub(super) requests: Signal<In, Lanes>,
    /// The lane that goes last.
    pub(super) previous: Signal<In, Lane>,
    /// One of `requests`, if there are any.
    pub(super) winner: Signal<Out, Lane>,
    numbers: Vec<Parameter<Lane>>,
}

impl Rotation {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            numbers: (0..lanes).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Rotation {
    verilog_module!("rotation", "Chooses the next lane, round robin.");

    #[hdl_gen]
    fn update(&mut self) {
        self.winner.next = 0.into();
        for k in 0..self.numbers.len() {
            if self.requests.val().get_bit(k) {
                self.winner.next = self.numbers[k].val();
            }
        }
        for k in 0..self.numbers.len() {
            if self.requests.val().get_bit(k) && self.numbers[k].val() < self.previous.val() {
                self.winner.next = self.numbers[k].val();
            }
        }
    }
}
