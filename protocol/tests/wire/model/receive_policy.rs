//! How a processor keeps more receives and unexpected messages than its MPE has room for.
//!
//! Two things always hold: every receive in the overflow list is newer than every unmatched one in
//! hardware, and no unmatched receive fits an envelope that was taken.

use super::flaws::Flaw;
use super::incoming::{Envelope, Ticket};
use super::receiver::{Command, Event, Receiver};
use super::scenario::{ReceiveId, Scenario};
use super::world::Shared;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// The MPE takes the next command.
    Execute,
    ReadEvent,
    ReadKnock,
    Take,
    /// A `Take` that no receive needs: for a probe, or because the table is crowded.
    Probe,
    Claim,
    Withdraw(ReceiveId),
    /// The oldest receive of the overflow list goes to hardware.
    Promote,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ReceivePolicy {
    /// Envelopes taken out of the MPE, oldest first.
    pub(super) unexpected: Vec<Envelope>,
    /// Unmatched receives without a lane, oldest first.
    pub(super) overflow: Vec<ReceiveId>,
    /// Matched receives that need a lane.
    claims: Vec<(ReceiveId, Ticket)>,
    /// Matched receives that need none until a knock.
    pub(super) paused: Vec<(ReceiveId, Ticket)>,
    /// Receives posted to hardware, oldest first. Software cannot see which have matched.
    posted: Vec<ReceiveId>,
    claimed: Vec<ReceiveId>,
    commands: Vec<Command>,
    taking: bool,
    withdrawing: Option<ReceiveId>,
    /// A knock has come since the `Withdraw` was issued.
    pub(super) knocked: bool,
}

impl ReceivePolicy {
    pub(super) fn post(
        &mut self,
        scenario: &Scenario,
        shared: &mut Shared,
        mpe: &Receiver,
        receive: ReceiveId,
    ) {
        let fits = |envelope: &Envelope| envelope.fits(scenario, receive);
        if let Some(at) = self.unexpected.iter().position(fits) {
            let ticket = self.unexpected.remove(at).pair(scenario, shared, receive);
            self.claims.push((receive, ticket));
        } else if self.overflow.is_empty() && self.may_post(scenario, mpe) {
            self.post_to_hardware(receive);
        } else {
            self.overflow.push(receive);
        }
    }

    pub(super) fn steps(
        &self,
        scenario: &Scenario,
        mpe: &Receiver,
        mut can: impl FnMut(bool, Step),
    ) {
        can(!self.commands.is_empty(), Step::Execute);
        can(!mpe.events.is_empty(), Step::ReadEvent);
        can(mpe.knock, Step::ReadKnock);

        let steady = self.withdrawing.is_none() || scenario.has(Flaw::TakeWhileWithdrawing);
        let may_take = !mpe.table.is_empty() && !self.taking && steady;
        if self.overflow.is_empty() {
            can(may_take, Step::Probe);
        } else {
            can(may_take, Step::Take);
            let unopposed = self.claims.is_empty() || scenario.has(Flaw::PromoteBeforeClaim);
            can(unopposed && self.may_post(scenario, mpe), Step::Promote);
        }

        if self.claims.is_empty() {
            return;
        }
        if self.has_free_lane(scenario, mpe) {
            can(true, Step::Claim);
        } else if self.withdrawing.is_none() {
            // Of the posted receives only the newest may go. Any claimed one may.
            let posted = match scenario.flaw {
                Some(Flaw::WithdrawOldest) => self.posted.first(),
                _ => self.posted.last(),
            };
            for &victim in posted.into_iter().chain(&self.claimed) {
                can(true, Step::Withdraw(victim));
            }
        }
    }

    pub(super) fn apply(
        &mut self,
        scenario: &Scenario,
        shared: &mut Shared,
        mpe: &mut Receiver,
        step: Step,
    ) {
        match step {
            Step::Execute => mpe.command(scenario, shared, self.commands.remove(0)),
            Step::ReadEvent => self.read(scenario, shared, mpe.events.remove(0)),
            Step::ReadKnock => {
                mpe.knock = false;
                self.claims.append(&mut self.paused);
                self.knocked = self.withdrawing.is_some() && !scenario.has(Flaw::ForgetEarlyKnock);
            }
            Step::Take | Step::Probe => {
                self.taking = true;
                self.commands.push(Command::Take);
            }
            Step::Claim => {
                let (receive, ticket) = self.claims.remove(0);
                self.claimed.push(receive);
                self.commands.push(Command::Claim(receive, ticket));
            }
            Step::Withdraw(victim) => {
                self.withdrawing = Some(victim);
                self.commands.push(Command::Withdraw(victim));
            }
            Step::Promote => {
                let receive = self.overflow.remove(0);
                self.post_to_hardware(receive);
            }
        }
    }

    fn read(&mut self, scenario: &Scenario, shared: &mut Shared, event: Event) {
        match event {
            Event::Taken(envelope) => {
                self.taking = false;
                let Some(envelope) = envelope else { return };
                match (self.overflow.iter()).position(|&it| envelope.fits(scenario, it)) {
                    Some(at) => {
                        let receive = self.overflow.remove(at);
                        let ticket = envelope.pair(scenario, shared, receive);
                        self.claims.push((receive, ticket));
                    }
                    None => self.unexpected.push(envelope),
                }
            }
            Event::Received(receive) => self.release(receive),
            Event::Withdrawn(receive) => {
                self.overflow.insert(0, receive);
                self.release(receive);
            }
            Event::Paused(receive, name) => {
                let list = if self.knocked {
                    &mut self.claims
                } else {
                    &mut self.paused
                };
                list.push((receive, Ticket::WithSender(name)));
                self.release(receive);
            }
        }
    }

    fn release(&mut self, receive: ReceiveId) {
        self.posted.retain(|&other| other != receive);
        self.claimed.retain(|&other| other != receive);
        if self.withdrawing == Some(receive) {
            self.withdrawing = None;
            self.knocked = false;
        }
    }

    fn post_to_hardware(&mut self, receive: ReceiveId) {
        self.posted.push(receive);
        self.commands.push(Command::Receive(receive));
    }

    fn may_post(&self, scenario: &Scenario, mpe: &Receiver) -> bool {
        self.has_free_lane(scenario, mpe)
            && (!self.taking || scenario.has(Flaw::PostWhileTaking))
            && (self.withdrawing.is_none() || scenario.has(Flaw::PostWhileWithdrawing))
    }

    fn has_free_lane(&self, scenario: &Scenario, mpe: &Receiver) -> bool {
        self.posted.len() + self.claimed.len() < mpe.lane_count(scenario)
    }
}
