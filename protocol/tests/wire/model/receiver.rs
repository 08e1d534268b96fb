//! The receiving half of an MPE.

use rankwire_protocol::codes::{Channel, Outcome};
use rankwire_protocol::packet::{Body, Offer};

use super::flaws::Flaw;
use super::incoming::{Envelope, Lane, Name, Phase, Ticket};
use super::network::{Link, Packet};
use super::oracle::Fault;
use super::scenario::{PEERS, Peer, ReceiveId, Scenario};
use super::world::Shared;

/// What the receiver knows of a source's refused messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Source {
    #[default]
    Open,
    Skipped,
    /// Skipped, and its `Retry` waits for room.
    Due,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Command {
    Receive(ReceiveId),
    Claim(ReceiveId, Ticket),
    Take,
    Withdraw(ReceiveId),
}

/// What a processor is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Event {
    Taken(Option<Envelope>),
    Received(ReceiveId),
    Withdrawn(ReceiveId),
    Paused(ReceiveId, Name),
}

/// A number is an index into [`Receiver::lanes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Consume(Peer),
    Retry(Peer),
    Grant(usize),
    Wake(usize),
    /// A `Withdraw` takes effect.
    GiveUp(usize),
    /// The client takes a packet, or the last word.
    Deliver(usize),
    NeedlessWake(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Receiver {
    rank: Peer,
    /// In the order of their commands.
    pub(super) lanes: Vec<Lane>,
    /// Oldest first.
    pub(super) table: Vec<Envelope>,
    pub(super) buffers_used: u8,
    pub(super) sources: [Source; PEERS],
    pub(super) events: Vec<Event>,
    pub(super) knock: bool,
}

impl Receiver {
    pub(super) fn new(rank: Peer) -> Self {
        Self {
            rank,
            ..Self::default()
        }
    }

    pub(super) fn lane_count(&self, scenario: &Scenario) -> usize {
        scenario.receivers[usize::from(self.rank)].lanes().into()
    }

    pub(super) fn command(&mut self, scenario: &Scenario, shared: &mut Shared, command: Command) {
        match command {
            Command::Receive(receive) => {
                match self.table.iter().position(|it| it.fits(scenario, receive)) {
                    Some(at) => {
                        let ticket = self.remove(scenario, at).pair(scenario, shared, receive);
                        self.command(scenario, shared, Command::Claim(receive, ticket));
                    }
                    None => {
                        self.occupy(receive);
                        if !scenario.has(Flaw::NoRetryOnPost) {
                            self.owe_retries();
                        }
                    }
                }
            }
            Command::Claim(receive, Ticket::Buffered(piece)) => {
                self.buffers_used -= u8::from(!scenario.has(Flaw::KeepBuffer));
                self.occupy(receive).finish_with(piece);
            }
            Command::Claim(receive, Ticket::WithSender(name)) => {
                let lane = self.occupy(receive);
                lane.name = name;
                lane.phase = Phase::Waking {
                    owed: !scenario.has(Flaw::NoWake),
                };
            }
            Command::Take => {
                let oldest = (!self.table.is_empty()).then(|| self.remove(scenario, 0));
                self.events.push(Event::Taken(oldest));
            }
            Command::Withdraw(receive) => {
                for lane in &mut self.lanes {
                    lane.withdraw |= lane.receive == receive;
                }
            }
        }
    }

    /// Lists what it can do now.
    pub(super) fn steps(
        &self,
        scenario: &Scenario,
        shared: &Shared,
        mut can: impl FnMut(bool, Step),
    ) {
        let can_reply = |to| (shared.network).has_room(scenario, self.link(to), Channel::Reply);
        let full = self.table.len() == scenario.envelopes;
        let offers_wait =
            self.sources.contains(&Source::Due) || full && scenario.has(Flaw::WaitForAnEnvelope);
        for source in 0..scenario.senders.len() as Peer {
            let due = self.sources[usize::from(source)] == Source::Due;
            can(due && can_reply(source), Step::Retry(source));
            if let Some(request) = shared.network.head(self.link(source), Channel::Request) {
                let ready = match request.body {
                    Body::Offer(_) => !offers_wait && can_reply(source),
                    Body::Resume { .. } => can_reply(source),
                    _ => true,
                };
                can(ready, Step::Consume(source));
            }
        }
        for (at, lane) in self.lanes.iter().enumerate() {
            let spare = |credit| lane.room(scenario) > credit && can_reply(lane.name.source);
            can(lane.has_output(), Step::Deliver(at));
            match lane.phase {
                Phase::Posted => can(lane.withdraw, Step::GiveUp(at)),
                Phase::Waking { owed } => {
                    can(owed && spare(0), Step::Wake(at));
                    let hasty = scenario.has(Flaw::WithdrawWhileWaking);
                    can(lane.withdraw && hasty, Step::GiveUp(at));
                }
                Phase::Streaming { credit, .. } => can(spare(credit), Step::Grant(at)),
                Phase::Paused => {
                    can(lane.withdraw, Step::GiveUp(at));
                    can(shared.whims > 0 && spare(0), Step::NeedlessWake(at));
                }
                Phase::Ending(_) => {}
            }
        }
    }

    pub(super) fn apply(&mut self, scenario: &Scenario, shared: &mut Shared, step: Step) {
        match step {
            Step::Consume(source) => {
                let request = shared.network.pop(self.link(source), Channel::Request);
                self.consume(scenario, shared, request);
            }
            Step::Retry(source) => {
                self.reply(shared, source, 0, Body::Retry);
                let closes = !scenario.has(Flaw::NoClosing);
                self.sources[usize::from(source)] =
                    if closes { Source::Closed } else { Source::Open };
            }
            Step::Grant(at) => {
                let source = self.lanes[at].name.source;
                if let Phase::Streaming { lane, credit } = &mut self.lanes[at].phase {
                    *credit += 1;
                    let lane = *lane;
                    self.reply(shared, source, lane, Body::Grant);
                }
            }
            Step::Wake(at) => {
                let Name { source, handle } = self.lanes[at].name;
                self.reply(shared, source, 0, Body::Wake { handle });
                self.lanes[at].phase = Phase::Waking { owed: false };
            }
            Step::GiveUp(at) => {
                let lane = &mut self.lanes[at];
                lane.phase = Phase::Ending(match lane.phase {
                    Phase::Posted => Outcome::Withdrawn,
                    _ => Outcome::Paused,
                });
            }
            Step::Deliver(at) => self.deliver(scenario, shared, at),
            Step::NeedlessWake(at) => {
                shared.whims -= 1;
                self.apply(scenario, shared, Step::Wake(at));
            }
        }
    }

    fn consume(&mut self, scenario: &Scenario, shared: &mut Shared, request: Packet) {
        let source = request.link.sender;
        let answer = match (request.body, request.piece) {
            (Body::Offer(offer), Some(first)) => {
                let handle = offer.handle;
                let envelope = Envelope {
                    name: Name { source, handle },
                    key: offer.key,
                    first,
                    buffered: false,
                };
                self.consider(scenario, shared, offer, envelope, request.lane)
            }
            (Body::Resume { handle }, _) => {
                self.resume(scenario, Name { source, handle }, request.lane)
            }
            _ => return self.stream(scenario, shared, request),
        };
        self.reply(shared, source, request.lane, answer);
    }

    /// The table under "Offering", row by row.
    fn consider(
        &mut self,
        scenario: &Scenario,
        shared: &mut Shared,
        offer: Offer,
        mut envelope: Envelope,
        from_lane: u8,
    ) -> Body {
        let state = &mut self.sources[usize::from(envelope.name.source)];
        if offer.restart {
            *state = Source::Open;
        }
        if *state == Source::Closed {
            return Body::Refused;
        }
        let fits =
            |it: &&mut Lane| it.phase == Phase::Posted && envelope.fits(scenario, it.receive);
        if let Some(lane) = self.lanes.iter_mut().find(fits) {
            envelope.pair(scenario, shared, lane.receive);
            lane.name = envelope.name;
            if !offer.eager {
                return lane.go(scenario, from_lane);
            }
            lane.finish_with(envelope.first);
            return Body::Done;
        }
        if *state == Source::Skipped || self.table.len() == scenario.envelopes {
            *state = match scenario.flaw {
                Some(Flaw::NoSkippedState) => Source::Closed,
                Some(Flaw::RetryAtOnce) => Source::Due,
                _ => Source::Skipped,
            };
            return Body::Refused;
        }
        let waits = offer.synchronous && !scenario.has(Flaw::BufferSynchronous);
        envelope.buffered = offer.eager && !waits && self.buffers_used < scenario.buffers;
        self.buffers_used += u8::from(envelope.buffered);
        self.table.push(envelope);
        if envelope.buffered {
            Body::Done
        } else {
            Body::Held
        }
    }

    fn resume(&mut self, scenario: &Scenario, name: Name, from_lane: u8) -> Body {
        let waits = |phase| match phase {
            Phase::Waking { .. } | Phase::Paused => true,
            Phase::Ending(_) => scenario.has(Flaw::ResumeAnEndingLane),
            _ => false,
        };
        match (self.lanes.iter_mut()).find(|lane| lane.name == name && waits(lane.phase)) {
            Some(lane) if lane.room(scenario) > 0 => return lane.go(scenario, from_lane),
            Some(lane) => lane.phase = Phase::Waking { owed: true },
            None => self.knock = self.has_processor(scenario),
        }
        Body::Held
    }

    /// Takes `Data`, `Last` or `Pause`.
    fn stream(&mut self, scenario: &Scenario, shared: &mut Shared, request: Packet) {
        let named =
            |it: &&mut Lane| it.number == request.lane && it.name.source == request.link.sender;
        let Some(lane) = self.lanes.iter_mut().find(named) else {
            return shared.oracle.require(false, Fault::Corrupt);
        };
        let room = lane.room(scenario);
        match (&mut lane.phase, request.piece) {
            (Phase::Streaming { .. }, None) => lane.phase = Phase::Paused,
            (Phase::Streaming { credit, .. }, Some(_)) if *credit == 0 || room == 0 => {
                shared.oracle.require(false, Fault::Overflow);
            }
            (Phase::Streaming { credit, .. }, Some(piece)) if request.body == Body::Data => {
                *credit -= 1;
                lane.payload.push(piece);
            }
            (Phase::Streaming { .. }, Some(piece)) => lane.finish_with(piece),
            _ => shared.oracle.require(false, Fault::Corrupt),
        }
    }

    fn deliver(&mut self, scenario: &Scenario, shared: &mut Shared, at: usize) {
        let lane = &mut self.lanes[at];
        if !lane.payload.is_empty() {
            shared.oracle.deliver(lane.receive, lane.payload.remove(0));
        }
        if let (Phase::Ending(outcome), []) = (lane.phase, &lane.payload[..]) {
            let Lane { receive, name, .. } = self.lanes.remove(at);
            let event = match outcome {
                Outcome::Withdrawn => Event::Withdrawn(receive),
                Outcome::Paused => Event::Paused(receive, name),
                _ => {
                    shared.oracle.complete_receive(scenario, receive);
                    Event::Received(receive)
                }
            };
            if self.has_processor(scenario) {
                self.events.push(event);
            }
        }
    }

    fn occupy(&mut self, receive: ReceiveId) -> &mut Lane {
        let in_use = |number| self.lanes.iter().any(|lane| lane.number == number);
        let number = (0..).find(|&number| !in_use(number)).unwrap();
        self.lanes.push_mut(Lane {
            number,
            receive,
            name: Name::default(),
            phase: Phase::Posted,
            payload: Vec::new(),
            withdraw: false,
        })
    }

    fn remove(&mut self, scenario: &Scenario, at: usize) -> Envelope {
        if !scenario.has(Flaw::NoRetryOnFree) {
            self.owe_retries();
        }
        self.table.remove(at)
    }

    fn owe_retries(&mut self) {
        for state in self.sources.iter_mut().filter(|it| **it == Source::Skipped) {
            *state = Source::Due;
        }
    }

    fn reply(&self, shared: &mut Shared, to: Peer, lane: u8, body: Body) {
        shared.network.push(Packet {
            link: self.link(to),
            lane,
            body,
            piece: None,
        });
    }

    fn has_processor(&self, scenario: &Scenario) -> bool {
        scenario.receivers[usize::from(self.rank)].is_processor()
    }

    fn link(&self, sender: Peer) -> Link {
        Link {
            sender,
            receiver: self.rank,
        }
    }
}
