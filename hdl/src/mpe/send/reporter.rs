//! Gives the client the status of each send that has finished, round robin, one in two cycles.

use super::wires::EndingIn;
use crate::mpe::ports::{Lane, Lanes, SendStatusOut};
use crate::mpe::rotation::Rotation;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Reporter {
    pub(super) clock: Signal<In, Domain>,
    pub(super) endings: Vec<EndingIn>,
    pub(super) status: SendStatusOut,
    pub(super) busy: Signal<Out, Bit>,

    valid: Reg<Bit>,
    lane: Reg<Lane>,
    rotation: Rotation,
    finished: Signal<Local, Lanes>,
    sent: Signal<Local, Bit>,
    refused: Signal<Local, Bit>,
    absent: Signal<Local, Bit>,
    numbers: Vec<Parameter<Lane>>,
    codes: Outcomes,
}

impl Reporter {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            endings: vec![EndingIn::default(); lanes],
            rotation: Rotation::new(lanes),
            numbers: (0..lanes).map(Parameter::of).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Reporter {
    verilog_module!("mpe_reporter", "Reports the ends of sends.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, valid, lane);
        self.finished.next = 0.into();
        for k in 0..self.endings.len() {
            self.finished.next = self
                .finished
                .val()
                .replace_bit(k, self.endings[k].finished.val());
            if k == 0 || self.lane.q.val() == self.numbers[k].val() {
                self.sent.next = self.endings[k].sent.val();
                self.refused.next = self.endings[k].refused.val();
                self.absent.next = self.endings[k].absent.val();
            }
        }
        self.rotation.requests.next = self.finished.val();
        self.rotation.previous.next = self.lane.q.val();
        self.valid.d.next = (self.valid.q.val() && !self.status.tready.val())
            || (!self.valid.q.val() && self.finished.val().any());
        if !self.valid.q.val() && self.finished.val().any() {
            self.lane.d.next = self.rotation.winner.val();
        }
        self.busy.next = self.valid.d.val() != self.valid.q.val();

        self.status.tvalid.next = self.valid.q.val();
        self.status.lane.next = self.lane.q.val();
        self.status.outcome.next = self.codes.spilled.val();
        if self.sent.val() {
            self.status.outcome.next = self.codes.sent.val();
        } else if self.refused.val() {
            self.status.outcome.next = self.codes.refused.val();
        } else if self.absent.val() {
            self.status.outcome.next = self.codes.bad_rank.val();
        }
    }
}
