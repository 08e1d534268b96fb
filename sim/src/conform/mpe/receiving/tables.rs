//! The manual's matching rules, run on every order in which an engine may have taken its inputs.
//!
//! Commands act in order, and so do offers, but nothing says which of a command and an offer comes
//! first. So this keeps each state that explains all that the engine has done, and drops those that
//! its next output contradicts. An engine is wrong when none is left.

use std::collections::{BTreeMap, BTreeSet};

use rankwire_protocol::Rank;

use super::super::script::{Message, Pattern};

/// Something that the engine has taken. Messages and receives go by their numbers.
#[derive(Clone, Copy, Debug)]
pub(super) enum Command {
    Receive(usize, Pattern),
    Take,
    Withdraw(usize),
}

/// Something that the engine must give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// The answer to an offer that is matched, kept or refused.
    Matched,
    Kept,
    Refused,
    Retry,
    /// A message's envelope.
    Envelope(usize),
    NoEnvelope,
    Withdrawn,
}

/// Where it goes. Effects for one place come in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Source(Rank),
    Receive(usize),
    Take,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    /// How many of each have acted.
    commands: usize,
    offers: usize,
    /// The commands of the posted receives, and the kept messages, the oldest first.
    posted: Vec<usize>,
    pub(super) kept: Vec<usize>,
    /// The sources that are not open, and whether each is closed.
    pub(super) shut: BTreeMap<Rank, bool>,
    /// An offer has been refused since the last round of retries.
    pub(super) refusing: bool,
    pub(super) due: Vec<(Place, Effect)>,
}

#[derive(Debug)]
pub(super) struct Tables {
    envelopes: usize,
    messages: Vec<Message>,
    pub(super) commands: Vec<Command>,
    /// Each message that was offered, and whether with `RESTART`.
    pub(super) offers: Vec<(usize, bool)>,
    states: BTreeSet<State>,
}

impl Tables {
    pub(super) fn new(envelopes: usize, messages: Vec<Message>) -> Self {
        Self {
            envelopes,
            messages,
            commands: Vec::new(),
            offers: Vec::new(),
            states: [State::default()].into(),
        }
    }

    /// The engine has given something at `place`. If `fits` no effect that could be next there,
    /// those are the error.
    pub(super) fn observe(
        &mut self,
        place: Place,
        fits: impl Fn(Effect) -> bool,
    ) -> Result<(), BTreeSet<Effect>> {
        let next = |state: &State| state.due.iter().position(|due| due.0 == place);
        let (mut states, mut others) = (BTreeSet::new(), BTreeSet::new());
        for mut state in self.explore(|state| next(state).is_some()) {
            match next(&state).map(|index| state.due.remove(index).1) {
                Some(effect) if fits(effect) => drop(states.insert(state)),
                other => others.extend(other),
            }
        }
        if states.is_empty() {
            return Err(others);
        }
        self.states = states;
        Ok(())
    }

    /// The engine has acted on all its inputs. Gives the states in which it owes nothing, or else
    /// something that it owes.
    pub(super) fn settle(&mut self) -> Result<&BTreeSet<State>, (Place, Effect)> {
        let mut states = self.explore(|_| false);
        // A lane that is not wanted cannot say that it is withdrawn.
        let owed = |state: &State| {
            state
                .due
                .iter()
                .copied()
                .find(|due| due.1 != Effect::Withdrawn)
        };
        if let Some(debts) = states.iter().map(owed).collect::<Option<Vec<_>>>() {
            return Err(debts[0]);
        }
        states.retain(|state| owed(state).is_none());
        self.states = states;
        Ok(&self.states)
    }

    /// The states that further inputs lead to, stopping at those that are `far_enough`.
    fn explore(&self, far_enough: impl Fn(&State) -> bool) -> BTreeSet<State> {
        let (mut open, mut reached) = (self.states.clone(), BTreeSet::new());
        // States sort by their inputs, so each is reached by every way before it is taken.
        while let Some(state) = open.pop_first() {
            let (command, offer) = (
                self.commands.get(state.commands),
                self.offers.get(state.offers),
            );
            if far_enough(&state) || (command.is_none() && offer.is_none()) {
                reached.insert(state);
                continue;
            }
            open.extend(command.map(|&command| self.command(state.clone(), command)));
            open.extend(offer.map(|&offer| self.offer(state, offer)));
        }
        reached
    }

    fn command(&self, mut state: State, command: Command) -> State {
        state.commands += 1;
        match command {
            Command::Receive(receive, pattern) => {
                match state
                    .kept
                    .iter()
                    .position(|&kept| pattern.matches(&self.messages[kept]))
                {
                    Some(place) => state.due.push((
                        Place::Receive(receive),
                        Effect::Envelope(state.kept.remove(place)),
                    )),
                    None => state.posted.push(state.commands - 1),
                }
            }
            Command::Take if state.kept.is_empty() => {
                state.due.push((Place::Take, Effect::NoEnvelope));
                return state;
            }
            Command::Take => state
                .due
                .push((Place::Take, Effect::Envelope(state.kept.remove(0)))),
            Command::Withdraw(receive) => {
                if self
                    .unpost(&mut state, |posted, _| posted == receive)
                    .is_some()
                {
                    state.due.push((Place::Receive(receive), Effect::Withdrawn));
                }
                return state;
            }
        }
        for (&source, closed) in state.shut.iter_mut().filter(|(_, closed)| !**closed) {
            *closed = true;
            state.due.push((Place::Source(source), Effect::Retry));
        }
        state.refusing = false;
        state.due.sort_by_key(|due| due.0);
        state
    }

    fn offer(&self, mut state: State, (number, restart): (usize, bool)) -> State {
        state.offers += 1;
        let message = &self.messages[number];
        if restart {
            state.shut.remove(&message.peer);
        }
        let shut = state.shut.get(&message.peer).copied();
        let answer = if shut == Some(true) {
            Effect::Refused
        } else if let Some(receive) = self.unpost(&mut state, |_, pattern| pattern.matches(message))
        {
            state
                .due
                .push((Place::Receive(receive), Effect::Envelope(number)));
            Effect::Matched
        } else if shut.is_some() || state.kept.len() == self.envelopes {
            state.shut.insert(message.peer, false);
            state.refusing = true;
            Effect::Refused
        } else {
            state.kept.push(number);
            Effect::Kept
        };
        state.due.push((Place::Source(message.peer), answer));
        state.due.sort_by_key(|due| due.0);
        state
    }

    /// Removes the oldest posted receive that is `wanted`.
    fn unpost(&self, state: &mut State, wanted: impl Fn(usize, Pattern) -> bool) -> Option<usize> {
        let (place, receive) = state
            .posted
            .iter()
            .enumerate()
            .find_map(|(place, &command)| match self.commands[command] {
                Command::Receive(receive, pattern) if wanted(receive, pattern) => {
                    Some((place, receive))
                }
                _ => None,
            })?;
        state.posted.remove(place);
        Some(receive)
    }
}
