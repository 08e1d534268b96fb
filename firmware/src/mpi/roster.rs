//! Who is in each communicator but the world, and which contexts are in use.
//!
//! Communicators and processes are `Copy`, and may outlive their owner. So a roster is never given
//! back to the heap, only leased again, and whoever holds an old lease finds nothing.

use alloc::boxed::Box;
use core::cell::Cell;
use core::mem;
use core::ops::Range;

use rankwire_protocol::Context;
use rankwire_protocol::collective::FIRST_DERIVED;

use super::group::{ABSENT, Group, Lists};
use crate::progress;
use crate::runtime::critical::Shared;
use crate::runtime::heap;

const CONTEXTS: usize = Context::MAX.get() as usize + 1;
/// How many communicators of its own a rank may have at once.
pub const MAX_COMMUNICATORS: usize = CONTEXTS - FIRST_DERIVED.get() as usize;

/// A bit for each context.
pub(super) type Contexts = [u32; CONTEXTS / u32::BITS as usize];

type Link = Cell<Option<&'static Roster>>;

pub(super) struct Roster(Shared<Entry>);

#[derive(Default)]
struct Entry {
    /// Counts its uses.
    lease: Cell<u16>,
    /// Lent from `owner`, if there is one. Only [`Roster::read`] gives them out, and only briefly.
    lists: Cell<Lists<'static>>,
    owner: Cell<Option<Group>>,
    /// The context that it keeps in use while it is retired.
    context: Cell<Context>,
    next: Link,
}

struct Registry {
    used: [Cell<u32>; size_of::<Contexts>() / size_of::<u32>()],
    /// Freed, but a receive may still be posted in its context.
    retired: Link,
    spare: Link,
}

static REGISTRY: Shared<Registry> = Shared::new(Registry {
    used: [const { Cell::new(0) }; _],
    retired: Cell::new(None),
    spare: Cell::new(None),
});

impl Roster {
    /// One that lists some ranks of the world in their order, under lease 0 for ever. It does without
    /// a [`Group`], so that a program with a barrier need not link the allocator.
    #[inline(never)]
    pub(super) fn lasting(among: Range<u32>, is_member: fn(u32) -> bool) -> &'static Self {
        let (lowest, ranks) = (among.start, among.len());
        let keep = || {
            let mut all = (lowest..).filter(|&rank| is_member(rank));
            let (mut rank, mut count) = (lowest, 0);
            let places = heap::keep(ranks, || {
                let place = if is_member(rank) { count } else { ABSENT };
                (rank, count) = (rank + 1, count + u16::from(place != ABSENT));
                place
            })?;
            let members = heap::keep(count.into(), || all.next().unwrap_or(0) as u16)?;
            let entry = || Entry {
                lists: Cell::new(Lists {
                    members,
                    places,
                    lowest,
                }),
                ..Entry::default()
            };
            heap::keep(1, || Self(Shared::new(entry())))?.first()
        };
        keep().unwrap_or_else(|| heap::exhausted(ranks, "ranks to list"))
    }

    /// One that lists `group`, and its lease.
    pub(super) fn lease(group: Group) -> (&'static Self, u16) {
        let roster = REGISTRY.with(|registry| pop(&registry.spare));
        let new = || &*Box::leak(Box::new(Self(Shared::new(Entry::default()))));
        let roster = roster.unwrap_or_else(new);
        // SAFETY: they are on the heap, and `release` forgets them before it drops their group.
        let lists = unsafe { mem::transmute::<Lists<'_>, Lists<'static>>(group.lists()) };
        roster.0.with(|entry| {
            entry.lists.set(lists);
            entry.owner.set(Some(group));
            (roster, entry.lease.get())
        })
    }

    /// What `look` finds in its lists, unless `lease` has ended.
    #[inline]
    pub(super) fn read<R>(&self, lease: u16, look: impl FnOnce(Lists) -> Option<R>) -> Option<R> {
        (self.0).with(|entry| (entry.lease.get() == lease).then(|| look(entry.lists.get()))?)
    }

    /// Ends the lease.
    pub(super) fn release(&'static self) {
        self.0.with(|entry| {
            entry.lease.update(|lease| lease.wrapping_add(1));
            entry.lists.take();
            entry.owner.take();
        });
        REGISTRY.with(|registry| self.push(&registry.spare));
    }

    /// Ends the lease, and frees `context`, once no receive is left to match in that.
    pub(super) fn retire(&'static self, context: Context) {
        self.0.with(|entry| entry.context.set(context));
        REGISTRY.with(|registry| self.push(&registry.retired));
    }

    fn push(&'static self, list: &Link) {
        (self.0).with(|entry| entry.next.set(list.replace(Some(self))));
    }
}

fn pop(list: &Link) -> Option<&'static Roster> {
    (list.get()).inspect(|first| list.set(first.0.with(|entry| entry.next.get())))
}

impl Registry {
    fn mark(&self, context: Context, used: bool) {
        let (word, bit) = (context.get() / u32::BITS, context.get() % u32::BITS);
        self.used[word as usize].update(|word| word & !(1 << bit) | u32::from(used) << bit);
    }
}

/// The contexts that this rank could give a new communicator.
pub(super) fn free_contexts() -> Contexts {
    REGISTRY.with(|registry| {
        let retired = Cell::new(registry.retired.take());
        while let Some(roster) = pop(&retired) {
            let context = roster.0.with(|entry| entry.context.get());
            if progress::listens_in(context) {
                roster.push(&registry.retired);
            } else {
                registry.mark(context, false);
                roster.release();
            }
        }
        let mut free = registry.used.each_ref().map(|used| !used.get());
        free[0] &= u32::MAX << FIRST_DERIVED.get();
        free
    })
}

/// Puts the lowest of `contexts` in use.
pub(super) fn claim_first(contexts: &Contexts) -> Option<Context> {
    let (index, word) = (0..).zip(contexts).find(|&(_, &word)| word != 0)?;
    let context = Context::from_bits(index * u32::BITS + word.trailing_zeros());
    REGISTRY.with(|registry| registry.mark(context, true));
    Some(context)
}
