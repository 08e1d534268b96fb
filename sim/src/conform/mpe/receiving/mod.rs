//! The engine's receives: the bench is their client, and their messages' senders.

mod client;
mod peers;
mod tables;

use std::collections::{BTreeMap, VecDeque};

use rankwire_protocol::packet::Body;
use rankwire_protocol::{MAX_MESSAGE_BYTES, Rank};

use super::ports::Flags;
use super::script::{Arrival, Pattern, Receive, Script};
use super::{Context, Sizes};
use crate::conform::time::{Delay, Moment};
use crate::monitor::{Fault, breach, require};
use tables::{Effect, Place, Tables};

/// A message's state at its sender.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Link {
    New,
    Offered,
    Resumed,
    Refused,
    Held,
    Woken,
    /// Without credit, it pauses at `patience`.
    Streaming {
        to: u8,
        credit: u8,
        patience: Option<Moment>,
    },
    Paused,
    Complete,
}

#[derive(Debug)]
struct Progress {
    arrival: Arrival,
    link: Link,
    /// The sender's lane, while it asks or streams.
    lane: u8,
    /// It has been refused, and is due to be offered again.
    again: bool,
    stalled: Moment,
    /// The bytes that have been streamed, and those that finished receives have had or dropped.
    sent: usize,
    consumed: usize,
    /// A buffer must be free for its offer, if that is kept.
    roomy: bool,
    /// `Done` answered it, so it may hold a buffer.
    buffered: bool,
    /// It resumed and was held, and no `knock` has come since.
    unheard: bool,
    /// It has sent a packet without credit.
    overdrawn: bool,
    /// Its ticket, once the client has seen its envelope.
    ticket: Option<u32>,
    /// The cycle of its last word.
    received: Option<u64>,
}

/// A receive or a claim in a lane.
#[derive(Clone, Debug)]
struct Lane {
    number: usize,
    receive: Receive,
    /// It names a rank that does not exist.
    absent: bool,
    message: Option<usize>,
    got: usize,
    /// When it is to be withdrawn, and whether it has been.
    withdraw: Option<Moment>,
    withdrawn: bool,
}

#[derive(Clone, Debug)]
enum Command {
    Start(usize, Lane),
    Take(Receive),
    Withdraw(usize, usize),
}

#[derive(Debug, Default)]
struct Source {
    /// It has had a `Retry`, and waits for its answers; or its next offer restarts.
    retrying: bool,
    restarts: bool,
}

/// One lane's bit of `receive_want`.
#[derive(Clone, Copy, Debug, Default)]
struct Want {
    from: Moment,
    /// The words since it fell.
    late: u32,
}

#[derive(Debug)]
pub(super) struct Receiving {
    sizes: Sizes,
    ranks: u32,
    messages: Vec<Progress>,
    sources: BTreeMap<Rank, Source>,
    tables: Tables,
    script: VecDeque<Receive>,
    /// The messages to claim, each with the receive that let go of it.
    claims: Vec<(usize, Receive)>,
    commanding: Option<Command>,
    commands: usize,
    takes: VecDeque<Receive>,
    lanes: Vec<Option<Lane>>,
    wants: Vec<Want>,
    want: u32,
    /// Since the last rest: the knocks, and the resumes that were held.
    knocks: u32,
    deferred: u32,
}

impl Receiving {
    pub(super) fn new(script: &Script, sizes: Sizes) -> Self {
        let progress = |arrival: &Arrival| Progress {
            arrival: arrival.clone(),
            link: Link::New,
            lane: 0,
            again: false,
            stalled: Moment::default(),
            sent: 0,
            consumed: 0,
            roomy: false,
            buffered: false,
            unheard: false,
            overdrawn: false,
            ticket: None,
            received: None,
        };
        let messages = script.arrivals.iter().map(|it| it.message.clone());
        Self {
            sizes,
            ranks: script.ranks,
            messages: script.arrivals.iter().map(progress).collect(),
            sources: messages
                .clone()
                .map(|it| (it.peer, Source::default()))
                .collect(),
            tables: Tables::new(sizes.envelopes, messages.collect()),
            script: script.receives.iter().cloned().collect(),
            claims: Vec::new(),
            commanding: None,
            commands: 0,
            takes: VecDeque::new(),
            lanes: vec![None; sizes.lanes],
            wants: vec![Want::default(); sizes.lanes],
            want: 0,
            knocks: 0,
            deferred: 0,
        }
    }

    /// The engine does no more, so it must owe nothing.
    pub(super) fn rests(&mut self, flags: Flags, cx: &mut Context) -> Result<(), Fault> {
        let seen = &mut cx.monitor.coverage;
        let states = match self.tables.settle() {
            Ok(states) => states,
            Err((Place::Source(rank), Effect::Retry)) => {
                breach!(Retrying, "rank {rank} gets no `Retry`")
            }
            Err((Place::Source(rank), _)) => breach!(OneAnswer, "rank {rank} gets no answer"),
            Err((Place::Receive(_), Effect::Envelope(number))) => {
                breach!(Matching, "no receive gets {}", self.messages[number].name())
            }
            Err(_) => breach!(Spilling, "a `Take` has no answer"),
        };
        let truthful = states.iter().any(|state| {
            let (any, full) = (
                !state.kept.is_empty(),
                state.kept.len() == self.sizes.envelopes,
            );
            let surely = full || state.shut.values().any(|closed| !closed);
            let perhaps = full || state.refusing || !state.shut.is_empty();
            flags.unexpected == any
                && (flags.crowded == (any && surely) || flags.crowded == (any && perhaps))
        });
        require!(
            seen,
            Flags,
            truthful,
            "`unexpected` is {} and `crowded` is {}",
            flags.unexpected,
            flags.crowded
        );
        require!(
            seen,
            Spilling,
            self.knocks <= self.deferred,
            "`knock` pulsed, but no `Resume` was held"
        );
        (self.knocks, self.deferred) = (0, 0);
        match self.commanding {
            Some(Command::Start(lane, _)) if self.lanes[lane].is_some() => {}
            Some(_) => breach!(Envelopes, "a receive command is not taken"),
            None => {}
        }
        for (number, it) in self
            .messages
            .iter()
            .enumerate()
            .filter(|(_, it)| it.unheard && it.link == Link::Held)
        {
            let placed = self
                .lanes
                .iter()
                .flatten()
                .any(|lane| lane.message == Some(number));
            require!(
                seen,
                Spilling,
                placed || it.ticket.is_none(),
                "no `knock` came for {}",
                it.name()
            );
        }
        for (index, lane) in self.lanes.iter().enumerate() {
            if let Some(lane) = lane.as_ref().filter(|_| self.want >> index & 1 == 1) {
                self.owes_nothing(index, lane, cx)?;
            }
        }
        Ok(())
    }

    fn owes_nothing(&self, index: usize, lane: &Lane, cx: &mut Context) -> Result<(), Fault> {
        let seen = &mut cx.monitor.coverage;
        require!(
            seen,
            Delivery,
            !lane.absent,
            "lane {index} never ends with `BadRank`"
        );
        let Some(it) = lane.message.map(|number| &self.messages[number]) else {
            require!(
                seen,
                Spilling,
                !lane.withdrawn,
                "lane {index} is withdrawn and unmatched, but does not end"
            );
            return Ok(());
        };
        let due = (it.sent - it.consumed).min(lane.receive.capacity as usize);
        let whole = it.link != Link::Complete && lane.got == due;
        require!(
            seen,
            Delivery,
            whole,
            "lane {index} stops after {} bytes of {}",
            lane.got,
            it.name()
        );
        match it.link {
            Link::Held => breach!(
                ResumeAnswer,
                "{} has an empty lane, but is not woken",
                it.name()
            ),
            Link::Streaming { credit, .. } => require!(
                seen,
                Granting,
                credit > 0,
                "{} has an empty lane, but no credit",
                it.name()
            ),
            Link::Paused => require!(
                seen,
                Spilling,
                !lane.withdrawn,
                "lane {index} is withdrawn and paused, but does not end"
            ),
            _ => {}
        }
        Ok(())
    }

    /// At rest no `Grant` is on its way, so a packet is sure to lack credit. Says if it sent one.
    pub(super) fn overdraw(&mut self, cx: &mut Context) -> bool {
        for it in self
            .messages
            .iter_mut()
            .filter(|it| !it.overdrawn && cx.wire.is_noisy())
        {
            if let Link::Streaming { to, credit: 0, .. } = it.link {
                it.overdrawn = true;
                let body = if cx.rng.bool() {
                    Body::Data
                } else {
                    Body::Last { bytes: 5 }
                };
                let peer = it.arrival.message.peer;
                cx.wire.send_stray(peer, to, body, &mut cx.rng);
                return true;
            }
        }
        false
    }

    /// Nothing else is planned. Withdraws receives that nothing matches, or else receives what is
    /// left over, and says whether there was either.
    pub(super) fn mop_up(&mut self, now: Moment) -> Result<bool, Fault> {
        let unmatched = self
            .lanes
            .iter_mut()
            .flatten()
            .filter(|lane| lane.message.is_none() && !lane.withdrawn);
        if unmatched.map(|lane| lane.withdraw = Some(now)).count() > 0 {
            return Ok(true);
        }
        let left = self.messages.iter().filter(|it| it.received.is_none());
        if let Some(it) = left.clone().find(|it| it.ticket.is_some()) {
            breach!(
                Delivery,
                "{} is never delivered: its sender is {:?}",
                it.name(),
                it.link
            );
        }
        self.script.extend(left.map(|it| Receive {
            at: now,
            pattern: Some(Pattern::of(&it.arrival.message)),
            capacity: MAX_MESSAGE_BYTES,
            withdraw: None,
            unwanted: None,
            delay: Delay::Cycles(0),
        }));
        Ok(!self.script.is_empty())
    }
}

impl Progress {
    fn name(&self) -> String {
        let message = &self.arrival.message;
        format!(
            "the message of rank {} with handle {}",
            message.peer, message.handle
        )
    }

    /// The length that its offer gives.
    fn declared(&self) -> Option<u32> {
        let Arrival {
            message,
            eager,
            missing,
            ..
        } = &self.arrival;
        if *eager {
            Some(message.bytes.len() as u32 + missing)
        } else {
            message.declared
        }
    }
}
