//! The whole system's state, and the steps that change it.

use super::network::Network;
use super::oracle::Oracle;
use super::receive_policy::{self, ReceivePolicy};
use super::receiver::{self, Receiver};
use super::scenario::{MessageId, Peer, ReceiveId, Scenario};
use super::send_policy::{self, SendPolicy};
use super::sender::{self, Sender};

/// What every rank touches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shared {
    pub(super) network: Network,
    pub(super) oracle: Oracle,
    /// What is left of [`Scenario::whims`].
    pub(super) whims: u8,
}

/// An engine's policy stays empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct World {
    pub(super) senders: Vec<(Sender, SendPolicy)>,
    pub(super) receivers: Vec<(Receiver, ReceivePolicy)>,
    pub(super) shared: Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Send(MessageId),
    Post(ReceiveId),
    Sender(usize, sender::Step),
    SendPolicy(usize, send_policy::Step),
    Receiver(usize, receiver::Step),
    ReceivePolicy(usize, receive_policy::Step),
}

impl Step {
    /// Whether it may never be taken, so that no progress may rest on it.
    pub(super) fn is_optional(self, scenario: &Scenario) -> bool {
        use {receive_policy::Step as Policy, receiver::Step as Rx, sender::Step as Tx};
        match self {
            Self::Send(_)
            | Self::Post(_)
            | Self::Sender(_, Tx::Produce(_) | Tx::NeedlessResume(_) | Tx::NeedlessRestart(_))
            | Self::Receiver(_, Rx::NeedlessWake(_))
            | Self::ReceivePolicy(_, Policy::Probe | Policy::Promote) => true,
            Self::Receiver(rank, Rx::Deliver(_)) => !scenario.receivers[rank].is_processor(),
            _ => false,
        }
    }

    /// Whether it consumes a packet, or sends the `Retry` that must come before that.
    pub(super) fn drains(self) -> bool {
        matches!(
            self,
            Self::Sender(_, sender::Step::Consume(_))
                | Self::Receiver(_, receiver::Step::Consume(_) | receiver::Step::Retry(_))
        )
    }
}

impl World {
    pub(super) fn new(scenario: &Scenario) -> Self {
        Self {
            senders: (0..scenario.senders.len() as Peer)
                .map(|rank| (Sender::new(rank), SendPolicy::default()))
                .collect(),
            receivers: (0..scenario.receivers.len() as Peer)
                .map(|rank| (Receiver::new(rank), ReceivePolicy::default()))
                .collect(),
            shared: Shared {
                network: Network::default(),
                oracle: Oracle::new(scenario),
                whims: scenario.whims,
            },
        }
    }

    /// Visits every step that can be taken now.
    pub(super) fn steps(&self, scenario: &Scenario, mut visit: impl FnMut(Step)) {
        let mut can = |enabled, step| {
            if enabled {
                visit(step);
            }
        };
        let shared = &self.shared;
        for (rank, (mpe, policy)) in self.senders.iter().enumerate() {
            let processor = scenario.senders[rank].is_processor();
            if let Some(message) = shared.oracle.next_message(scenario, rank as Peer) {
                can(
                    processor || mpe.free_lane(scenario).is_some(),
                    Step::Send(message),
                );
            }
            let spill = policy.spill(scenario, mpe);
            mpe.steps(scenario, shared, spill, |on, step| {
                can(on, Step::Sender(rank, step))
            });
            if processor {
                policy.steps(scenario, mpe, |on, step| {
                    can(on, Step::SendPolicy(rank, step))
                });
            }
        }
        for (rank, (mpe, policy)) in self.receivers.iter().enumerate() {
            let processor = scenario.receivers[rank].is_processor();
            if let Some(receive) = shared.oracle.next_receive(scenario, rank as Peer) {
                can(
                    processor || mpe.lanes.len() < mpe.lane_count(scenario),
                    Step::Post(receive),
                );
            }
            mpe.steps(scenario, shared, |on, step| {
                can(on, Step::Receiver(rank, step))
            });
            if processor {
                policy.steps(scenario, mpe, |on, step| {
                    can(on, Step::ReceivePolicy(rank, step))
                });
            }
        }
    }

    pub(super) fn apply(&mut self, scenario: &Scenario, step: Step) {
        let shared = &mut self.shared;
        match step {
            Step::Send(message) => self.send(scenario, message),
            Step::Post(receive) => self.post(scenario, receive),
            Step::Sender(rank, step) => self.senders[rank].0.apply(scenario, shared, step),
            Step::Receiver(rank, step) => self.receivers[rank].0.apply(scenario, shared, step),
            Step::SendPolicy(rank, step) => {
                let (mpe, policy) = &mut self.senders[rank];
                policy.apply(scenario, mpe, step);
            }
            Step::ReceivePolicy(rank, step) => {
                let (mpe, policy) = &mut self.receivers[rank];
                policy.apply(scenario, shared, mpe, step);
            }
        }
    }

    /// Whether that pair waits for its own producer or its own consumer.
    pub(super) fn is_stalled(&self, message: MessageId, receive: ReceiveId) -> bool {
        let mut sends = self.senders.iter().flat_map(|(mpe, _)| &mpe.lanes);
        let mut receives = self.receivers.iter().flat_map(|(mpe, _)| &mpe.lanes);
        sends.any(|lane| lane.message == message && !lane.has_packet())
            || receives.any(|lane| lane.receive == receive && lane.has_output())
    }

    fn send(&mut self, scenario: &Scenario, message: MessageId) {
        self.shared.oracle.send(message);
        let rank = usize::from(scenario.message(message).from);
        let (mpe, policy) = &mut self.senders[rank];
        if scenario.senders[rank].is_processor() {
            policy.send(scenario, message);
        } else if let Some(lane) = mpe.free_lane(scenario) {
            // The lane serves as the handle, so handles are used again as early as they can be.
            let command = sender::Command {
                message,
                handle: lane.into(),
                sent: 0,
                phase: sender::Phase::New { restart: false },
            };
            mpe.start(scenario, lane, command);
        }
    }

    fn post(&mut self, scenario: &Scenario, receive: ReceiveId) {
        self.shared.oracle.post(receive);
        let rank = usize::from(scenario.receive(receive).at);
        let (mpe, policy) = &mut self.receivers[rank];
        if scenario.receivers[rank].is_processor() {
            policy.post(scenario, &mut self.shared, mpe, receive);
        } else {
            mpe.command(
                scenario,
                &mut self.shared,
                receiver::Command::Receive(receive),
            );
        }
    }
}
