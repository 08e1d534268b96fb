//! The sending half of an MPE.

use rankwire_protocol::codes::Channel;
use rankwire_protocol::packet::{Body, Offer};

use super::flaws::Flaw;
use super::network::{Link, Packet, Piece};
use super::scenario::{MessageId, PEERS, Peer, Scenario};
use super::world::Shared;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    /// Waits for its turn to be offered.
    New {
        restart: bool,
    },
    Offered,
    Refused,
    Held,
    /// Owes a `Resume`.
    Woken,
    Resuming,
    Streaming {
        /// The receiver's lane.
        lane: u8,
        credit: u8,
        /// No packet has left since `Go`.
        fresh: bool,
    },
    Paused,
}

/// A send, as its client starts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Command {
    pub(super) message: MessageId,
    pub(super) handle: u16,
    /// The packets that have left.
    pub(super) sent: u8,
    pub(super) phase: Phase,
}

/// A lane in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Lane {
    pub(super) number: u8,
    pub(super) peer: Peer,
    pub(super) message: MessageId,
    handle: u16,
    produced: u8,
    sent: u8,
    pub(super) phase: Phase,
}

impl Lane {
    pub(super) fn has_packet(&self) -> bool {
        self.sent < self.produced
    }
}

/// How a managed send left its lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Status {
    Sent,
    Refused,
    Spilled { sent: u8 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Notice {
    Wake { handle: u16 },
    Retry(Peer),
}

/// A number is an index into [`Sender::lanes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Produce(usize),
    Offer(usize),
    Stream(usize),
    Pause(usize),
    Resume(usize),
    HandBack(usize),
    Restart(Peer),
    Consume(Peer),
    NeedlessResume(usize),
    NeedlessRestart(Peer),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Sender {
    rank: Peer,
    /// In the order of their commands.
    pub(super) lanes: Vec<Lane>,
    /// The peers whose `Retry` is still to be acted on.
    retry: [bool; PEERS],
    pub(super) statuses: Vec<(MessageId, Status)>,
    pub(super) notices: Vec<Notice>,
}

impl Sender {
    pub(super) fn new(rank: Peer) -> Self {
        Self {
            rank,
            ..Self::default()
        }
    }

    pub(super) fn free_lane(&self, scenario: &Scenario) -> Option<u8> {
        (0..scenario.senders[usize::from(self.rank)].lanes())
            .find(|&number| self.lanes.iter().all(|lane| lane.number != number))
    }

    pub(super) fn start(&mut self, scenario: &Scenario, number: u8, command: Command) {
        let message = scenario.message(command.message);
        self.lanes.push(Lane {
            number,
            peer: message.to,
            message: command.message,
            handle: command.handle,
            produced: if message.stalls { 0 } else { message.packets },
            sent: command.sent,
            phase: command.phase,
        });
    }

    /// Whether every send has been answered, and every refusal reported and read.
    pub(super) fn is_settled(&self) -> bool {
        let open = |phase| matches!(phase, Phase::New { .. } | Phase::Offered | Phase::Refused);
        self.statuses.is_empty() && !self.lanes.iter().any(|lane| open(lane.phase))
    }

    /// Lists what it can do now. `spill` says that its client needs a lane.
    pub(super) fn steps(
        &self,
        scenario: &Scenario,
        shared: &Shared,
        spill: bool,
        mut can: impl FnMut(bool, Step),
    ) {
        let managed = self.is_managed(scenario);
        let whim = shared.whims > 0 && !managed;
        for (at, lane) in self.lanes.iter().enumerate() {
            let link = self.link(lane.peer);
            let room = shared.network.has_room(scenario, link, Channel::Request);
            let packets = scenario.message(lane.message).packets;
            can(lane.produced < packets, Step::Produce(at));
            match lane.phase {
                Phase::New { .. } => can(room && self.is_next(at), Step::Offer(at)),
                Phase::Offered | Phase::Resuming => {}
                Phase::Refused => can(managed, Step::HandBack(at)),
                Phase::Held => {
                    can(spill && !scenario.has(Flaw::NoSpill), Step::HandBack(at));
                    can(room && whim, Step::NeedlessResume(at));
                }
                Phase::Woken => can(room, Step::Resume(at)),
                Phase::Paused => can(room && lane.has_packet(), Step::Resume(at)),
                Phase::Streaming { credit, fresh, .. } => {
                    can(room && credit > 0 && lane.has_packet(), Step::Stream(at));
                    let must_send = fresh && lane.has_packet() && !scenario.has(Flaw::PauseAtOnce);
                    let may_pause = !must_send && !scenario.has(Flaw::NoPause);
                    can(room && may_pause, Step::Pause(at));
                }
            }
        }
        for peer in 0..scenario.receivers.len() as Peer {
            let any = |phase| (self.lanes.iter()).any(|it| it.peer == peer && it.phase == phase);
            let answered = !any(Phase::Offered) || scenario.has(Flaw::RestartBeforeAnswers);
            let reply = shared.network.head(self.link(peer), Channel::Reply);
            can(reply.is_some(), Step::Consume(peer));
            if self.retry[usize::from(peer)] {
                can(answered, Step::Restart(peer));
            } else {
                can(whim && any(Phase::Refused), Step::NeedlessRestart(peer));
            }
        }
    }

    pub(super) fn apply(&mut self, scenario: &Scenario, shared: &mut Shared, step: Step) {
        match step {
            Step::Produce(at) => self.lanes[at].produced += 1,
            Step::Offer(at) => self.offer(scenario, shared, at),
            Step::Stream(at) => self.stream(scenario, shared, at),
            Step::Pause(at) => {
                if let Phase::Streaming { lane, .. } = self.lanes[at].phase {
                    self.emit(shared, at, lane, Body::Pause);
                }
                self.lanes[at].phase = Phase::Paused;
            }
            Step::Resume(at) => {
                let Lane { number, handle, .. } = self.lanes[at];
                self.emit(shared, at, number, Body::Resume { handle });
                self.lanes[at].phase = Phase::Resuming;
            }
            Step::HandBack(at) => {
                let lane = self.lanes.remove(at);
                let status = match lane.phase {
                    Phase::Refused => Status::Refused,
                    _ => Status::Spilled { sent: lane.sent },
                };
                self.statuses.push((lane.message, status));
            }
            Step::Restart(peer) => {
                self.retry[usize::from(peer)] = false;
                let refused = |lane: &&mut Lane| lane.peer == peer && lane.phase == Phase::Refused;
                for (nth, lane) in self.lanes.iter_mut().filter(refused).enumerate() {
                    lane.phase = Phase::New { restart: nth == 0 };
                }
            }
            Step::Consume(peer) => {
                let reply = shared.network.pop(self.link(peer), Channel::Reply);
                self.consume(scenario, shared, reply);
            }
            Step::NeedlessResume(at) => {
                shared.whims -= 1;
                self.apply(scenario, shared, Step::Resume(at));
            }
            Step::NeedlessRestart(peer) => {
                shared.whims -= 1;
                self.retry[usize::from(peer)] = true;
            }
        }
    }

    /// Whether it is that lane's turn to be offered.
    fn is_next(&self, at: usize) -> bool {
        let peer = self.lanes[at].peer;
        let waits = |lane: &Lane| lane.peer == peer && matches!(lane.phase, Phase::New { .. });
        !self.retry[usize::from(peer)] && !self.lanes[..at].iter().any(waits)
    }

    fn offer(&mut self, scenario: &Scenario, shared: &mut Shared, at: usize) {
        let lane = self.lanes[at];
        let message = scenario.message(lane.message);
        let offer = Offer {
            key: message.key,
            handle: lane.handle,
            bytes: None,
            eager: message.packets == 1 && lane.has_packet(),
            synchronous: message.synchronous,
            restart: lane.phase == Phase::New { restart: true },
        };
        self.emit(shared, at, lane.number, Body::Offer(offer));
        self.lanes[at].phase = Phase::Offered;
    }

    fn stream(&mut self, scenario: &Scenario, shared: &mut Shared, at: usize) {
        let Phase::Streaming { lane, credit, .. } = self.lanes[at].phase else {
            unreachable!("only a streaming lane has this step");
        };
        if self.lanes[at].sent + 1 == scenario.message(self.lanes[at].message).packets {
            self.emit(shared, at, lane, Body::Last { bytes: 0 });
            self.complete(scenario, shared, at);
        } else {
            self.emit(shared, at, lane, Body::Data);
            self.lanes[at].sent += 1;
            self.lanes[at].phase = Phase::Streaming {
                lane,
                credit: credit - 1,
                fresh: false,
            };
        }
    }

    fn consume(&mut self, scenario: &Scenario, shared: &mut Shared, reply: Packet) {
        let peer = reply.link.receiver;
        let managed = self.is_managed(scenario);
        let named = self.lanes.iter().position(|lane| lane.number == reply.lane);
        match (reply.body, named) {
            (Body::Retry, _) if managed => self.notices.push(Notice::Retry(peer)),
            (Body::Retry, _) => self.retry[usize::from(peer)] = true,
            (Body::Wake { handle }, _) => {
                let waits = |lane: &&mut Lane| {
                    lane.handle == handle && matches!(lane.phase, Phase::Held | Phase::Paused)
                };
                match self.lanes.iter_mut().find(waits) {
                    Some(lane) => lane.phase = Phase::Woken,
                    None if managed => self.notices.push(Notice::Wake { handle }),
                    None => {}
                }
            }
            (Body::Grant, Some(at)) => {
                let lane = &mut self.lanes[at];
                if let Phase::Streaming { credit, .. } = &mut lane.phase
                    && (lane.peer == peer || scenario.has(Flaw::GrantFromAnyone))
                {
                    *credit += 1;
                }
            }
            (Body::Grant, None) => {}
            (answer, Some(at)) if self.awaits(at, peer) => match answer {
                Body::Done => self.complete(scenario, shared, at),
                Body::Held => self.lanes[at].phase = Phase::Held,
                Body::Refused => self.lanes[at].phase = Phase::Refused,
                Body::Go { lane, packets } => {
                    self.lanes[at].phase = Phase::Streaming {
                        lane,
                        credit: packets,
                        fresh: true,
                    };
                }
                _ => unreachable!("{answer:?} is no reply"),
            },
            _ => unreachable!("nothing asked for {reply:?}"),
        }
    }

    fn awaits(&self, at: usize, peer: Peer) -> bool {
        let lane = self.lanes[at];
        lane.peer == peer && matches!(lane.phase, Phase::Offered | Phase::Resuming)
    }

    fn complete(&mut self, scenario: &Scenario, shared: &mut Shared, at: usize) {
        let message = self.lanes.remove(at).message;
        shared.oracle.complete_send(scenario, message);
        if self.is_managed(scenario) {
            self.statuses.push((message, Status::Sent));
        }
    }

    fn emit(&self, shared: &mut Shared, at: usize, lane: u8, body: Body) {
        let from = self.lanes[at];
        let carries = matches!(body, Body::Offer(_) | Body::Data | Body::Last { .. });
        shared.network.push(Packet {
            link: self.link(from.peer),
            lane,
            body,
            piece: carries.then_some(Piece {
                message: from.message,
                index: from.sent,
            }),
        });
    }

    fn is_managed(&self, scenario: &Scenario) -> bool {
        scenario.senders[usize::from(self.rank)].is_processor()
    }

    fn link(&self, receiver: Peer) -> Link {
        Link {
            sender: self.rank,
            receiver,
        }
    }
}
