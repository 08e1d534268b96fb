//! Gives the engine receive commands, and judges the envelopes and words that it returns.

use rankwire_protocol::codes::{Operation, Outcome};
use rankwire_protocol::words::{length, ticket};

use super::tables::{self, Effect, Place};
use super::{Command, Context, Flags, Lane, Link, Receive, Receiving};
use crate::conform::time::Delay;
use crate::conform::{one_in, word_of};
use crate::monitor::{Fault, breach, require};

/// The words that may follow a fall of `receive_want`.
const LATE_WORDS: u32 = 3;

impl Receiving {
    /// The next command, if one is due. Signals that it does not use hold junk.
    pub(in super::super) fn command(&mut self, cx: &mut Context) -> Option<[u32; 7]> {
        let command = self.choose(cx)?;
        let [
            _,
            mut lane,
            mut peer,
            mut key,
            mut any_source,
            mut any_tag,
            mut capacity,
        ] = [(); 7].map(|()| cx.rng.u32(..));
        let operation = match &command {
            Command::Take(_) => Operation::Take,
            Command::Withdraw(index, _) => {
                lane = *index as u32;
                Operation::Withdraw
            }
            Command::Start(index, start) => {
                (lane, capacity) = (*index as u32, start.receive.capacity);
                if let Some(it) = start.message.map(|number| &self.messages[number]) {
                    (peer, key) = (it.arrival.message.peer.get(), it.ticket?);
                    Operation::Claim
                } else {
                    let pattern = start.receive.pattern?;
                    (peer, key) = (pattern.source.get(), pattern.key.emit());
                    (any_source, any_tag) = (pattern.any_source.into(), pattern.any_tag.into());
                    if start.absent && cx.rng.bool() {
                        any_source = cx.rng.u32(..);
                        Operation::Claim
                    } else {
                        Operation::Receive
                    }
                }
            }
        };
        self.commanding = Some(command);
        Some([
            operation.code(),
            lane,
            peer,
            key,
            any_source,
            any_tag,
            capacity,
        ])
    }

    fn choose(&mut self, cx: &mut Context) -> Option<Command> {
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            if let Some(lane) = lane
                && lane.withdraw.take_if(|at| cx.clock.has_come(*at)).is_some()
            {
                return Some(Command::Withdraw(index, lane.number));
            }
        }
        if let Some(take) = self
            .script
            .pop_front_if(|it| cx.clock.has_come(it.at) && it.pattern.is_none())
        {
            return Some(Command::Take(take));
        }
        let claim = self
            .claims
            .iter()
            .position(|(_, claim)| cx.clock.has_come(claim.at));
        if claim.is_none() && !cx.clock.has_come(self.script.front()?.at) {
            return None;
        }
        // A command may wait for a lane that is sure to come free.
        let is_ending = |lane: &Lane| lane.message.is_some() && lane.withdraw.is_none();
        let first = cx.rng.usize(..self.lanes.len());
        let index = match &self.lanes[first] {
            Some(lane) if cx.paced && is_ending(lane) && one_in(&mut cx.rng, 4) => first,
            _ => (first..self.lanes.len())
                .chain(0..first)
                .find(|&index| self.lanes[index].is_none())?,
        };
        let (message, receive) = match claim.map(|place| self.claims.remove(place)) {
            Some((number, claim)) => (Some(number), claim),
            None => (None, self.script.pop_front()?),
        };
        let absent = receive
            .pattern
            .is_some_and(|it| !it.any_source && it.source.get() >= self.ranks);
        self.commands += 1;
        let number = self.commands;
        Some(Command::Start(
            index,
            Lane {
                number,
                receive,
                absent,
                message,
                got: 0,
                withdraw: None,
                withdrawn: false,
            },
        ))
    }

    /// The command is taken, perhaps while an `untaken` envelope waits.
    pub(in super::super) fn commanded(
        &mut self,
        untaken: bool,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        require!(
            cx.monitor.coverage,
            Envelopes,
            !untaken,
            "a command is taken while an envelope waits"
        );
        match self.commanding.take().expect("a command was on offer") {
            Command::Take(take) => {
                self.tables.commands.push(tables::Command::Take);
                self.takes.push_back(take);
            }
            Command::Withdraw(index, number) => {
                self.tables.commands.push(tables::Command::Withdraw(number));
                self.lanes[index]
                    .iter_mut()
                    .for_each(|lane| lane.withdrawn = true);
            }
            Command::Start(index, mut lane) => {
                if let Some(pattern) = lane
                    .receive
                    .pattern
                    .filter(|_| lane.message.is_none() && !lane.absent)
                {
                    self.tables
                        .commands
                        .push(tables::Command::Receive(lane.number, pattern));
                }
                lane.withdraw = lane
                    .receive
                    .withdraw
                    .map(|delay| cx.clock.after(delay, &mut cx.rng));
                if let Some(delay) = lane.receive.unwanted {
                    self.wants[index].from = cx.clock.after(delay, &mut cx.rng);
                }
                let free = self.lanes[index].replace(lane).is_none();
                require!(
                    cx.monitor.coverage,
                    Delivery,
                    free,
                    "lane {index} takes a command while in use"
                );
            }
        }
        Ok(())
    }

    /// This cycle's `receive_want`.
    pub(in super::super) fn want(&mut self, cx: &mut Context) -> u32 {
        self.want = 0;
        for (index, want) in self.wants.iter_mut().enumerate() {
            if cx.clock.has_come(want.from) {
                self.want |= 1 << index;
                want.late = 0;
            }
        }
        self.want
    }

    pub(in super::super) fn watch(&mut self, flags: Flags) {
        if flags.knock {
            self.knocks += 1;
            self.messages.iter_mut().for_each(|it| it.unheard = false);
        }
    }

    /// An envelope is first offered.
    pub(in super::super) fn envelope(
        &mut self,
        value: [u32; 6],
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let [code, index, source, key, declared, ticket] = value;
        let (outcome, seen) = (Outcome::from_code(code), &mut cx.monitor.coverage);
        if outcome == Some(Outcome::NoEnvelope) {
            let empty = self
                .tables
                .observe(Place::Take, |effect| effect == Effect::NoEnvelope);
            require!(
                seen,
                Spilling,
                empty.is_ok(),
                "no `Take` can have found the table empty"
            );
            self.takes.pop_front();
            return Ok(());
        }
        let name = (source, ticket::HANDLE.get(ticket) as u16);
        let Some(number) = self
            .messages
            .iter()
            .position(|it| (it.arrival.message.peer.get(), it.arrival.message.handle) == name)
        else {
            breach!(
                Envelopes,
                "rank {source} has sent no message with handle {}",
                name.1
            );
        };
        let it = &mut self.messages[number];
        let declared = (!length::UNKNOWN.is_set(declared)).then_some(declared);
        let faithful = key == it.arrival.message.key.emit() && declared == it.declared();
        require!(
            seen,
            Envelopes,
            faithful,
            "its key or length is not that of {}",
            it.name()
        );
        it.ticket = Some(ticket);
        let is_it = |effect| effect == Effect::Envelope(number);
        match (outcome, self.lanes.get_mut(index as usize)) {
            (Some(Outcome::Envelope), _) => {
                require!(
                    seen,
                    Spilling,
                    self.tables.observe(Place::Take, is_it).is_ok(),
                    "no `Take` can have found {}",
                    it.name()
                );
                let take = self.takes.pop_front().expect("the tables had a `Take`");
                self.claim(number, take, cx);
            }
            (Some(Outcome::Received), Some(Some(lane))) if lane.message.is_none() => {
                let right = self
                    .tables
                    .observe(Place::Receive(lane.number), is_it)
                    .is_ok();
                require!(
                    seen,
                    Matching,
                    right,
                    "lane {index}'s receive must not get {}",
                    it.name()
                );
                lane.message = Some(number);
            }
            _ => breach!(
                Envelopes,
                "it says {outcome:?}, and lane {index} has no unmatched receive"
            ),
        }
        Ok(())
    }

    fn claim(&mut self, number: usize, receive: Receive, cx: &mut Context) {
        let at = cx.clock.after(receive.delay, &mut cx.rng);
        let withdraw = receive.withdraw.filter(|_| cx.rng.bool());
        self.claims.push((
            number,
            Receive {
                at,
                withdraw,
                pattern: None,
                ..receive
            },
        ));
    }

    /// A word is taken.
    pub(in super::super) fn word(
        &mut self,
        value: [u32; 6],
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let [data, keep, last, index, code, truncated] = value;
        let (index, seen) = (index as usize, &mut cx.monitor.coverage);
        let Some(Some(lane)) = self.lanes.get_mut(index) else {
            breach!(Delivery, "lane {index} has no receive");
        };
        let want = &mut self.wants[index];
        if self.want >> index & 1 == 0 {
            want.late += 1;
            require!(
                seen,
                Wanted,
                want.late <= LATE_WORDS,
                "lane {index} is not wanted"
            );
        } else if cx.paced && one_in(&mut cx.rng, 48) {
            want.from = cx.clock.after(Delay::Any, &mut cx.rng);
        }
        let count = keep.count_ones() as usize;
        if count > 0 {
            let Some(it) = lane.message.map(|number| &self.messages[number]) else {
                breach!(Envelopes, "lane {index} gives bytes before an envelope");
            };
            let rest = &it.arrival.message.bytes[it.consumed + lane.got..];
            let rest = &rest[..rest.len().min(lane.receive.capacity as usize - lane.got)];
            let (due, due_keep) = word_of(rest, data);
            let right = (data, keep) == (due, due_keep.into());
            require!(
                seen,
                Delivery,
                right,
                "from byte {} of {}, lane {index} owes {due:08x} with tkeep {due_keep:04b}",
                it.consumed + lane.got,
                it.name()
            );
            lane.got += count;
        }
        match self.lanes[index].take_if(|_| last != 0) {
            Some(lane) => self.end(lane, Outcome::from_code(code), truncated != 0, cx),
            None => Ok(()),
        }
    }

    fn end(
        &mut self,
        lane: Lane,
        outcome: Option<Outcome>,
        truncated: bool,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let seen = &mut cx.monitor.coverage;
        let Some(number) = lane.message else {
            let is_withdrawal = |effect| effect == Effect::Withdrawn;
            let right = match outcome {
                Some(Outcome::BadRank) => lane.absent,
                Some(Outcome::Withdrawn) => self
                    .tables
                    .observe(Place::Receive(lane.number), is_withdrawal)
                    .is_ok(),
                _ => false,
            };
            require!(
                seen,
                Delivery,
                right && !truncated,
                "a receive without an envelope ends so: {outcome:?}"
            );
            return Ok(());
        };
        let it = &mut self.messages[number];
        let whole = it.arrival.message.bytes.len();
        let end = if outcome == Some(Outcome::Paused) {
            let paused = matches!(
                it.link,
                Link::Paused | Link::Resumed | Link::Held | Link::Woken
            );
            require!(
                seen,
                Spilling,
                lane.withdrawn && paused,
                "{} is not both withdrawn and paused",
                it.name()
            );
            it.sent
        } else {
            // The `Done` of an eager message may still be on its way.
            let ended = it.link == Link::Complete || (it.link == Link::Offered && it.arrival.eager);
            require!(
                seen,
                Delivery,
                outcome == Some(Outcome::Received) && ended,
                "{} ends so: {outcome:?}, while its sender is {:?}",
                it.name(),
                it.link
            );
            it.received = Some(cx.clock.cycle);
            whole
        };
        let (bytes, capacity) = (end - it.consumed, lane.receive.capacity as usize);
        let right = lane.got == bytes.min(capacity) && truncated == (bytes > capacity);
        require!(
            seen,
            Delivery,
            right,
            "of {bytes} bytes, a receive of {capacity} got {}, and `truncated` is {truncated}",
            lane.got
        );
        it.consumed = end;
        if it.received.is_none() {
            self.claim(number, lane.receive, cx);
        }
        Ok(())
    }
}
