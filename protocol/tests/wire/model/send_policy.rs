//! How a processor keeps more sends outstanding than its MPE has lanes.

use super::flaws::Flaw;
use super::scenario::{MessageId, PEERS, Peer, Scenario};
use super::sender::{Command, Notice, Phase, Sender, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// In RAM, until the DMA has room and no `Retry` from its peer is pending.
    Waiting {
        restart: bool,
    },
    /// In the DMA's queue, or in a lane.
    Issued,
    Refused,
    Spilled {
        sent: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Request {
    message: MessageId,
    peer: Peer,
    handle: u16,
    pub(super) place: Place,
    /// A wake has come since it was last issued.
    pub(super) woken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// That request goes to the DMA.
    Issue(usize),
    /// The DMA gives the queued send that lane.
    Start(u8),
    ReadStatus,
    ReadNotice,
    LoseNotice,
    ReadMissed,
    Reissue(Peer),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct SendPolicy {
    /// The unfinished sends, oldest first.
    pub(super) requests: Vec<Request>,
    /// The DMA's queue for a lane, which here holds one send.
    queued: Option<Command>,
    pub(super) retry: [bool; PEERS],
    pub(super) missed: bool,
}

impl SendPolicy {
    pub(super) fn send(&mut self, scenario: &Scenario, message: MessageId) {
        let peer = scenario.message(message).to;
        let in_use = |handle| self.requests.iter().any(|request| request.handle == handle);
        self.requests.push(Request {
            message,
            peer,
            handle: (0..).find(|&handle| !in_use(handle)).unwrap(),
            place: Place::Waiting { restart: false },
            woken: false,
        });
    }

    /// The MPE's `spill` input.
    pub(super) fn spill(&self, scenario: &Scenario, mpe: &Sender) -> bool {
        self.queued.is_some() && mpe.free_lane(scenario).is_none()
    }

    pub(super) fn steps(&self, scenario: &Scenario, mpe: &Sender, mut can: impl FnMut(bool, Step)) {
        for at in 0..self.requests.len() {
            can(
                self.queued.is_none() && self.is_ready(scenario, at),
                Step::Issue(at),
            );
        }
        if let Some(lane) = mpe.free_lane(scenario) {
            can(self.queued.is_some(), Step::Start(lane));
        }
        can(!mpe.statuses.is_empty(), Step::ReadStatus);
        can(!mpe.notices.is_empty(), Step::ReadNotice);
        can(!mpe.notices.is_empty() && scenario.lossy, Step::LoseNotice);
        can(self.missed, Step::ReadMissed);
        let drained = self.queued.is_none() || scenario.has(Flaw::SettledIgnoresQueue);
        for (peer, &retry) in (0..).zip(&self.retry) {
            can(retry && drained && mpe.is_settled(), Step::Reissue(peer));
        }
    }

    pub(super) fn apply(&mut self, scenario: &Scenario, mpe: &mut Sender, step: Step) {
        match step {
            Step::Issue(at) => self.issue(at),
            Step::Start(lane) => mpe.start(scenario, lane, self.queued.take().unwrap()),
            Step::ReadStatus => {
                let (message, status) = mpe.statuses.remove(0);
                let at = self.requests.iter().position(|it| it.message == message);
                let at = at.expect("a status is of an unfinished send");
                match status {
                    Status::Sent => drop(self.requests.remove(at)),
                    Status::Refused => self.requests[at].place = Place::Refused,
                    Status::Spilled { sent } => {
                        let sent = if scenario.has(Flaw::ResumeFromTheStart) {
                            0
                        } else {
                            sent
                        };
                        self.requests[at].place = Place::Spilled { sent };
                    }
                }
            }
            Step::ReadNotice => self.notice(scenario, mpe.notices.remove(0)),
            Step::LoseNotice => {
                mpe.notices.remove(0);
                self.missed = true;
            }
            Step::ReadMissed => {
                self.missed = false;
                for Request { peer, handle, .. } in self.requests.clone() {
                    self.notice(scenario, Notice::Wake { handle });
                    self.notice(scenario, Notice::Retry(peer));
                }
            }
            Step::Reissue(peer) => {
                self.retry[usize::from(peer)] = false;
                let refused = |it: &&mut Request| it.peer == peer && it.place == Place::Refused;
                for (nth, request) in self.requests.iter_mut().filter(refused).enumerate() {
                    request.place = Place::Waiting { restart: nth == 0 };
                }
            }
        }
    }

    fn is_ready(&self, scenario: &Scenario, at: usize) -> bool {
        let request = self.requests[at];
        let goes_first = |older: &Request| match older.place {
            Place::Waiting { .. } => older.peer == request.peer,
            Place::Refused => scenario.has(Flaw::WaitBehindRefusal),
            _ => false,
        };
        match request.place {
            Place::Waiting { .. } => {
                !self.retry[usize::from(request.peer)]
                    && !self.requests[..at].iter().any(goes_first)
            }
            Place::Spilled { .. } => request.woken,
            Place::Issued | Place::Refused => false,
        }
    }

    /// A notice can come before the status that it concerns, so it only sets a flag.
    fn notice(&mut self, scenario: &Scenario, notice: Notice) {
        match notice {
            Notice::Wake { handle } => {
                for request in self.requests.iter_mut().filter(|it| it.handle == handle) {
                    let early = request.place == Place::Issued;
                    request.woken |= !(early && scenario.has(Flaw::ForgetEarlyWake));
                }
            }
            Notice::Retry(peer) => {
                let early = self.requests.iter().all(|it| it.place != Place::Refused);
                self.retry[usize::from(peer)] |= !(early && scenario.has(Flaw::ForgetEarlyRetry));
            }
        }
    }

    fn issue(&mut self, at: usize) {
        let request = &mut self.requests[at];
        let (sent, phase) = match request.place {
            Place::Waiting { restart } => (0, Phase::New { restart }),
            Place::Spilled { sent } => (sent, Phase::Woken),
            Place::Issued | Place::Refused => unreachable!("it is not ready"),
        };
        request.place = Place::Issued;
        request.woken = false;
        self.queued = Some(Command {
            message: request.message,
            handle: request.handle,
            sent,
            phase,
        });
    }
}
