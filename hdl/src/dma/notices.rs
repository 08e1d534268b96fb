//! Turns the MPE's notices, which cannot wait, into a stream, which can.
//!
//! It holds one. A wake or retry that comes while that one is stalled is dropped, and `Missed`
//! follows. Knocks are remembered.

use super::streams::NoticeOut;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Notices {
    pub(super) clock: Signal<In, Domain>,
    pub(super) wake: Signal<In, Bit>,
    pub(super) retry: Signal<In, Bit>,
    pub(super) subject: Signal<In, Bits<16>>,
    pub(super) knock: Signal<In, Bit>,
    pub(super) notice: NoticeOut,
    /// But for what is taken.
    pub(super) at_rest: Signal<Out, Bit>,

    valid: Reg<Bit>,
    held_outcome: Reg<Bits<5>>,
    held_subject: Reg<Bits<16>>,
    missed: Reg<Bit>,
    knocked: Reg<Bit>,

    arrives: Signal<Local, Bit>,
    outcome: Outcomes,
}

impl Logic for Notices {
    verilog_module!(
        "dma_notices",
        "Holds the MPE's notices for the event queue."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            valid,
            held_outcome,
            held_subject,
            missed,
            knocked
        );
        self.arrives.next = self.wake.val() || self.retry.val();
        self.knocked.d.next = self.knocked.q.val() || self.knock.val();
        if self.valid.q.val() && !self.notice.tready.val() {
            self.missed.d.next = self.missed.q.val() || self.arrives.val();
        } else {
            self.valid.d.next = self.arrives.val() || self.missed.q.val() || self.knocked.q.val();
            if self.arrives.val() {
                self.held_subject.d.next = self.subject.val();
                self.held_outcome.d.next = self.outcome.retry.val();
                if self.wake.val() {
                    self.held_outcome.d.next = self.outcome.wake.val();
                }
            } else if self.missed.q.val() {
                self.held_outcome.d.next = self.outcome.missed.val();
                self.missed.d.next = false;
            } else if self.knocked.q.val() {
                self.held_outcome.d.next = self.outcome.knock.val();
                self.knocked.d.next = self.knock.val();
            }
        }
        self.notice.tvalid.next = self.valid.q.val();
        self.notice.outcome.next = self.held_outcome.q.val();
        self.notice.subject.next = self.held_subject.q.val();
        self.at_rest.next = !self.arrives.val()
            && !self.knock.val()
            && (self.valid.q.val() || !(self.missed.q.val() || self.knocked.q.val()));
    }
}
