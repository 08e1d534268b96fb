//! Decides how a run has ended, as the simulator would, a cycle after it has.

use super::{BulletinOut, ControllerConfig};
use crate::fields::Topics;
use crate::prelude::*;

/// What a rank shows of itself. An engine counts as having exited with status 0.
#[derive(Clone, Debug, Default, LogicInterface)]
pub struct RankState {
    /// Its program has ended.
    pub exited: Signal<In, Bit>,
    /// With this status.
    pub exit_status: Signal<In, Bits<8>>,
    /// Its kernel has raised `error`.
    pub failed: Signal<In, Bit>,
    /// Its kernel has named a rank that does not exist.
    pub bad_rank: Signal<In, Bit>,
    /// It has received a packet that breaks the wire format.
    pub malformed: Signal<In, Bit>,
    /// Nothing in it will change until its link does.
    pub at_rest: Signal<In, Bit>,
}

#[derive(LogicBlock, Default)]
pub(super) struct Judge {
    pub(super) clock: Signal<In, Domain>,
    /// Begins a new run.
    pub(super) clear: Signal<In, Bit>,
    pub(super) ranks: Vec<RankState>,
    /// Nothing outside the ranks will ever disturb them.
    pub(super) quiet: Signal<In, Bit>,
    /// All that the ranks printed has been told.
    pub(super) drained: Signal<In, Bit>,
    pub(super) over: Signal<Out, Bit>,
    pub(super) finished: Signal<Out, Bit>,
    /// Offered once, when the run is over and drained.
    pub(super) ending: BulletinOut,

    /// A `Topic`, or zero during the run.
    outcome: Reg<Bits<4>>,
    culprit: Reg<Bits<10>>,
    status: Reg<Bits<8>>,
    was_quiet: Reg<Bit>,
    /// A rank's rest is known late in the cycle, too late to cross the chip.
    rested: Vec<Reg<Bit>>,
    was_drained: Reg<Bit>,
    told: Reg<Bit>,
    /// The cycles since the last processor exited.
    waited: Reg<Bits<20>>,

    all_exited: Signal<Local, Bit>,
    was_stuck: Signal<Local, Bit>,
    /// What the lowest rank that has failed did, or zero.
    fault: Signal<Local, Bits<4>>,
    numbers: Vec<Constant<Bits<10>>>,
    /// Engines alone run for ever.
    can_finish: Parameter<Bit>,
    grace: Parameter<Bits<20>>,
    /// Lets synthesis drop the spare bits of `waited`.
    used: Parameter<Bits<20>>,
    topic: Topics,
}

impl Judge {
    pub(super) fn new(config: &ControllerConfig) -> Self {
        let (ranks, grace) = (config.ranks.len(), config.grace);
        let numbers = config.ranks.iter().map(|rank| rank.get().to_bits());
        Self {
            ranks: vec![RankState::default(); ranks],
            rested: (0..ranks).map(|_| Reg::default()).collect(),
            numbers: numbers.map(Constant::new).collect(),
            can_finish: Parameter::new(!config.processors.is_empty()),
            grace: Parameter::of(grace),
            used: Parameter::of((grace + 1).next_power_of_two() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Judge {
    verilog_module!("judge", "Decides how a run has ended.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            outcome,
            culprit,
            status,
            was_quiet,
            was_drained,
            told,
            waited
        );
        self.over.next = self.outcome.q.val() != 0;
        self.finished.next = self.outcome.q.val() == self.topic.finished.val();
        self.was_quiet.d.next = self.quiet.val();
        self.was_drained.d.next = self.over.val() && self.drained.val();

        self.all_exited.next = self.can_finish.val();
        self.was_stuck.next = self.was_quiet.q.val();
        self.fault.next = 0.into();
        for k in 0..self.ranks.len() {
            self.rested[k].clock.next = self.clock.val();
            self.rested[k].d.next = self.ranks[k].at_rest.val();
            self.was_stuck.next = self.was_stuck.val() && self.rested[k].q.val();
            self.all_exited.next = self.all_exited.val() && self.ranks[k].exited.val();
            if self.fault.val() == 0 && !self.over.val() {
                self.culprit.d.next = self.numbers[k].val();
                self.status.d.next = self.ranks[k].exit_status.val();
                if self.ranks[k].malformed.val() {
                    self.fault.next = self.topic.malformed.val();
                } else if self.ranks[k].failed.val() {
                    self.fault.next = self.topic.kernel_error.val();
                } else if self.ranks[k].bad_rank.val() {
                    self.fault.next = self.topic.bad_rank.val();
                } else if self.ranks[k].exited.val() && self.ranks[k].exit_status.val() != 0 {
                    self.fault.next = self.topic.exited.val();
                }
            }
        }
        if self.fault.val() != 0 {
            self.outcome.d.next = self.fault.val();
        } else if self.all_exited.val() && !self.over.val() {
            self.waited.d.next = (self.waited.q.val() + 1) & self.used.val();
            if self.waited.q.val() == self.grace.val() {
                self.outcome.d.next = self.topic.finished.val();
            }
        } else if self.was_stuck.val() && !self.over.val() {
            self.outcome.d.next = self.topic.deadlock.val();
        }

        self.ending.tvalid.next = self.was_drained.q.val() && !self.told.q.val();
        self.ending.tdata.next = 0.into();
        self.ending
            .tdata
            .next
            .set_value_bulletin_topic(self.outcome.q.val());
        self.ending
            .tdata
            .next
            .set_value_bulletin_rank(self.culprit.q.val());
        self.ending
            .tdata
            .next
            .set_value_bulletin_value(self.status.q.val());
        if self.ending.tvalid.val() && self.ending.tready.val() {
            self.told.d.next = true;
        }

        if self.clear.val() {
            self.outcome.d.next = 0.into();
            self.was_quiet.d.next = false;
            self.was_drained.d.next = false;
            self.told.d.next = false;
            self.waited.d.next = 0.into();
        }
    }
}
