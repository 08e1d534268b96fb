//! The messages that no receive is known to have taken, and the receives that are still open.
//!
//! It holds only what the system itself holds, so it does not grow with a run's length.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rankwire_protocol::{Context, Rank, Tag};
use rankwire_sim::cosim::Hit;
use rankwire_sim::trace::{Envelope, Event, Mode};

use crate::plan::{Pattern, Plan, Tile};

/// Orders the entries of one receiver, source, context and tag by their age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub(super) receiver: Rank,
    pub(super) source: Option<Rank>,
    pub(super) context: Context,
    pub(super) tag: Option<Tag>,
    pub(super) order: u64,
}

impl Key {
    fn up_to(self, order: u64) -> RangeInclusive<Self> {
        Self { order: 0, ..self }..=Self { order, ..self }
    }

    fn accepts(&self, message: &Self) -> bool {
        self.context == message.context
            && (self.source.is_none() || self.source == message.source)
            && (self.tag.is_none() || self.tag == message.tag)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) bytes: Option<u32>,
    pub(super) mode: Mode,
    /// The probe that started it.
    pub(super) start: Hit,
}

pub(super) type Entries = BTreeMap<Key, Entry>;

pub(super) struct Ledger<'a> {
    /// By rank: its tile, and whether its calls are seen.
    ranks: Vec<(&'a Tile, bool)>,
    /// Tells apart the messages of one tag, which takes time if many are waited for out of order.
    exact: bool,
    messages: Entries,
    receives: Entries,
    order: u64,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(plan: &'a Plan, is_seen: impl Fn(Rank) -> bool, exact: bool) -> Self {
        let ranks = plan.ranks().map(|(rank, tile)| (tile, is_seen(rank)));
        Self {
            ranks: ranks.collect(),
            exact,
            messages: Entries::new(),
            receives: Entries::new(),
            order: 0,
        }
    }

    /// Whether a rank's calls are seen.
    pub(super) fn sees(&self, rank: Rank) -> bool {
        matches!(self.ranks.get(rank.get() as usize), Some((_, true)))
    }

    pub(super) fn is_engine(&self, rank: Rank) -> bool {
        let tile = self.ranks.get(rank.get() as usize);
        tile.is_some_and(|(tile, _)| !matches!(tile, Tile::Processor(_)))
    }

    /// Nothing tells when an unseen rank takes a message, so that is kept only if it never will.
    pub(super) fn send(&mut self, event: &Event, start: &Hit) {
        let Some(receiver) = event.peer else { return };
        let key = self.key(receiver, Some(event.rank), event.context, event.tag);
        if self.sees(receiver) || self.refuses(&key) {
            let (bytes, mode, start) = (event.bytes, event.mode, *start);
            self.messages.insert(key, Entry { bytes, mode, start });
        }
    }

    pub(super) fn post(&mut self, event: &Event, asked: Envelope, start: &Hit) -> Key {
        let key = self.key(event.rank, asked.peer, event.context, asked.tag);
        let (bytes, mode, start) = (asked.bytes, Mode::Standard, *start);
        self.receives.insert(key, Entry { bytes, mode, start });
        key
    }

    pub(super) fn cancel(&mut self, receive: Key) {
        self.receives.remove(&receive);
    }

    /// Ends a receive, and gives the send that it matched, if that was seen.
    pub(super) fn complete(&mut self, receive: Key, message: Envelope) -> Option<Entry> {
        self.receives.remove(&receive);
        let like = Key {
            source: message.peer,
            tag: message.tag,
            ..receive
        };
        // Receives match in the order posted, whatever the order of the waits.
        let ahead = match self.exact {
            true => self.receives.range(like.up_to(receive.order)).count(),
            false => 0,
        };
        let sent = self.messages.range(like.up_to(u64::MAX));
        let (&key, _) = sent.take(ahead + 1).last()?;
        self.messages.remove(&key)
    }

    /// The messages and the receives that are left, once those are paired that the hardware has
    /// matched without the program asking. The system must be at rest.
    pub(super) fn unmatched(&self) -> [Entries; 2] {
        let (mut messages, mut left) = (self.messages.clone(), Entries::new());
        let mut receives: Vec<_> = self.receives.iter().collect();
        receives.sort_by_key(|(key, _)| key.order);
        for (key, entry) in receives {
            let first = Key {
                source: None,
                ..*key
            };
            let found = match key.source.and(key.tag) {
                Some(_) => messages.range(key.up_to(u64::MAX)).next(),
                None => (messages.range(first..))
                    .take_while(|(it, _)| it.receiver == key.receiver)
                    .filter(|(it, _)| key.accepts(it))
                    .min_by_key(|(it, _)| it.order),
            };
            match found {
                Some((&message, _)) => messages.remove(&message),
                None => left.insert(*key, *entry),
            };
        }
        [messages, left]
    }

    fn key(
        &mut self,
        receiver: Rank,
        source: Option<Rank>,
        context: Context,
        tag: Option<Tag>,
    ) -> Key {
        self.order += 1;
        Key {
            receiver,
            source,
            context,
            tag,
            order: self.order,
        }
    }

    /// Whether the description shows that no input of an engine takes this message.
    fn refuses(&self, message: &Key) -> bool {
        let takes = |Pattern { source, tag }| {
            let context = Context::default();
            let input = Key {
                source,
                tag,
                context,
                ..*message
            };
            input.accepts(message)
        };
        match self.ranks.get(message.receiver.get() as usize) {
            Some((Tile::Engine(engine), _)) => !engine.inputs.iter().any(|it| it.is_none_or(takes)),
            Some((Tile::VectorAdder(adder), _)) => !adder.inputs.iter().any(|&source| {
                let (source, tag) = (Some(source), None);
                takes(Pattern { source, tag })
            }),
            _ => false,
        }
    }
}
