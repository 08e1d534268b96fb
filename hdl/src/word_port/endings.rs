//! Keeps the ends of sends until the processor reads them.
//!
//! A completed send only sets a bit, so it never hides one that needs the processor.

use crate::mpe::ports::{Lane, Lanes, SendStatusIn};
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Endings {
    pub(super) clock: Signal<In, Domain>,
    pub(super) status: SendStatusIn,
    pub(super) drained: Signal<In, Lanes>,
    pub(super) sent: Signal<Out, Lanes>,
    pub(super) clear_sent: Signal<In, Bit>,
    /// A `port_return` word.
    pub(super) returned: Signal<Out, Bits<32>>,
    pub(super) any_returned: Signal<Out, Bit>,
    pub(super) remove_returned: Signal<In, Bit>,
    completed: Reg<Lanes>,
    odd: Reg<Lanes>,
    ending: Signal<Local, Lanes>,
    kept: Signal<Local, Lanes>,
    numbers: Vec<Parameter<Lane>>,
    present: Parameter<Lanes>,
    codes: Outcomes,
}

impl Endings {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            numbers: (0..lanes).map(Parameter::of).collect(),
            present: Parameter::of((1_u32 << lanes) - 1),
            ..Self::default()
        }
    }
}

impl Logic for Endings {
    verilog_module!("word_endings", "Keeps the ends of sends.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, completed, odd);
        self.any_returned.next =
            self.status.tvalid.val() && self.status.outcome.val() != self.codes.sent.val();
        self.status.tready.next = !self.any_returned.val() || self.remove_returned.val();
        self.ending.next = 0.into();
        for k in 0..self.numbers.len() {
            self.ending.next = self.ending.val().replace_bit(
                k,
                self.status.tvalid.val()
                    && self.status.tready.val()
                    && self.status.lane.val() == self.numbers[k].val(),
            );
        }
        self.odd.d.next =
            (self.odd.q.val() ^ self.drained.val()) & !self.ending.val() & self.present.val();

        self.sent.next = self.completed.q.val();
        self.kept.next = self.completed.q.val();
        if self.clear_sent.val() {
            self.kept.next = 0.into();
        }
        self.completed.d.next = self.kept.val();
        if !self.any_returned.val() {
            self.completed.d.next = self.kept.val() | self.ending.val();
        }

        self.returned.next = 0.into();
        self.returned
            .next
            .set_value_port_return_lane(self.status.lane.val());
        self.returned
            .next
            .set_value_port_return_odd(self.odd.q.val().get_bit(self.status.lane.val().index()));
        self.returned
            .next
            .set_value_port_return_outcome(self.status.outcome.val());
    }
}
