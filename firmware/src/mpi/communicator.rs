//! Groups of ranks, each with a space of messages of its own.

use core::cell::Cell;

use rankwire_protocol::boot::Call;
use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::key;
use rankwire_protocol::{self as wire, Context};

use super::destination::Process;
use super::source::Source;
use super::{MAX_TAG, Rank, Tag};
use crate::progress::blocking;
use crate::runtime::critical::Shared;
use crate::runtime::{boot, heap};
use crate::tile;

/// Each communicator has two contexts: this one for the program, and the next for its barrier.
const WORLD: Context = Context::from_bits(0);
const PROCESSORS: Context = Context::from_bits(2);

/// Turns a communicator's ranks and tags into the wire's, and back.
#[derive(Clone, Copy, Debug)]
pub(super) struct Naming {
    context: Context,
    /// Each rank's number in the world, in rising order; `None` if the numbers are the same.
    members: Option<&'static [wire::Rank]>,
}

impl Naming {
    #[inline]
    fn in_world(self, rank: u32) -> wire::Rank {
        match self.members {
            Some(members) => members[rank as usize],
            None => wire::Rank::from_bits(rank),
        }
    }

    #[inline]
    pub(super) fn rank_of(self, in_world: u32) -> Rank {
        let place = |members: &[wire::Rank]| members.partition_point(|rank| rank.get() < in_world);
        self.members
            .map_or(in_world as Rank, |members| place(members) as Rank)
    }

    /// A `key` word.
    #[inline]
    #[track_caller]
    pub(super) fn key(self, tag: Tag) -> u32 {
        let Some(tag) = wire::Tag::new(tag.cast_unsigned()) else {
            bad_tag(tag)
        };
        let context = self.context;
        wire::Key { context, tag }.emit()
    }
}

#[cold]
#[track_caller]
fn bad_tag(tag: Tag) -> ! {
    panic!("the tag {tag} is not between 0 and {MAX_TAG}")
}

#[cold]
#[track_caller]
fn bad_rank(rank: Rank, size: u32) -> ! {
    panic!("there is no rank {rank} in a communicator of {size}")
}

/// A group of ranks. Its messages never match the receives of another.
#[derive(Clone, Copy, Debug)]
pub struct Communicator {
    naming: Naming,
    rank: u32,
    size: u32,
}

/// Every rank, engines included.
#[inline]
pub fn world() -> Communicator {
    Communicator {
        naming: Naming {
            context: WORLD,
            members: None,
        },
        rank: tile::rank(),
        size: tile::ranks(),
    }
}

/// The processors alone, numbered from 0 in the order that they have in the [`world`].
#[inline]
pub fn processors() -> Communicator {
    static KNOWN: Shared<Cell<Option<Communicator>>> = Shared::new(Cell::new(None));

    KNOWN.with(Cell::get).unwrap_or_else(|| {
        let processors = find_processors();
        KNOWN.with(|known| known.set(Some(processors)));
        processors
    })
}

#[cold]
fn find_processors() -> Communicator {
    let Communicator { rank, size, .. } = world();
    let mut ranks = (0..size).filter(|&rank| !boot::is_engine(rank));
    let count = if boot::has_engines() {
        ranks.clone().count()
    } else {
        size as usize
    };
    let members = (count < size as usize).then(|| {
        heap::keep(count, || {
            wire::Rank::from_bits(ranks.next().unwrap_or_default())
        })
        .unwrap_or_else(|| heap::exhausted(count, "processors to list"))
    });
    let naming = Naming {
        context: PROCESSORS,
        members,
    };
    Communicator {
        naming,
        rank: naming.rank_of(rank).cast_unsigned(),
        size: count as u32,
    }
}

impl Communicator {
    /// This rank's number.
    #[inline]
    pub fn rank(&self) -> Rank {
        self.rank.cast_signed()
    }

    /// How many ranks there are.
    #[inline]
    pub fn size(&self) -> Rank {
        self.size.cast_signed()
    }

    /// A rank to send to or receive from, be it a processor or an engine.
    ///
    /// # Panics
    ///
    /// If there is no such rank.
    #[inline]
    #[track_caller]
    pub fn process_at_rank(&self, rank: Rank) -> Process {
        if rank.cast_unsigned() >= self.size {
            bad_rank(rank, self.size);
        }
        Process::new(self.naming, self.naming.in_world(rank.cast_unsigned()))
    }

    /// This rank, which can send to itself.
    #[inline]
    pub fn this_process(&self) -> Process {
        self.process_at_rank(self.rank())
    }

    /// Whichever rank's message comes first.
    #[inline]
    pub fn any_process(&self) -> Source {
        Source::new(self.naming, None)
    }

    /// Waits until every processor has called it. Engines count as having arrived.
    #[inline]
    pub fn barrier(&self) {
        barrier(key::CONTEXT.put(self.naming.context.get() + 1));
    }
}

/// Hensgen, Finkel and Manber's dissemination: each round doubles the ranks known to have arrived.
#[inline(never)]
fn barrier(key: u32) {
    let Communicator { naming, rank, size } = processors();
    let empty = |operation, peer: u32| {
        let peer = naming.in_world(peer.checked_sub(size).unwrap_or(peer));
        Descriptor {
            head: Descriptor::head(operation, peer, 0),
            key,
            ..Descriptor::default()
        }
    };
    let mut distance = 1;
    while distance < size {
        let send = empty(Operation::Send, rank + distance);
        let receive = empty(Operation::Receive, rank + size - distance);
        // SAFETY: the messages have no bytes.
        unsafe { blocking::exchange(Call::Barrier, Some(send), Some(receive)) };
        distance *= 2;
    }
}
