//! Holds the program to the plan of its buffers, and inserts that plan's barriers.
//!
//! A barrier is met just before the first call after it, so that the waits before it are over.

use core::cell::Cell;
use core::fmt;

use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::script::{self, Cue, Entry};
use rankwire_protocol::words::{head, key, size};
use rankwire_protocol::{Rank, collective};

use crate::mpi::collective::barrier;
use crate::runtime::boot::{self, IS_PLANNED};
use crate::runtime::critical::Shared;

struct Cursor {
    entry: Cell<usize>,
    /// How often the next `Repeat` has been followed.
    turns: Cell<u32>,
}

static CURSOR: Shared<Cursor> = Shared::new(Cursor {
    entry: Cell::new(0),
    turns: Cell::new(0),
});

/// The `head` word of a collective's own message. Under a plan it takes no buffer.
#[inline(always)]
pub(crate) fn collective_head(operation: Operation, peer: Rank) -> u32 {
    let is_synchronous = IS_PLANNED && operation == Operation::Send;
    Descriptor::head(operation, peer, 0) | head::SYNCHRONOUS_OR_ANY_SOURCE.flag(is_synchronous)
}

/// The program is about to start a send or a receive, and if it `blocks`, to wait for that.
#[inline(always)]
pub(crate) fn start(request: Descriptor, blocks: bool) {
    if IS_PLANNED && key::CONTEXT.get(request.key) != collective::COLLECTIVES.get() {
        let cue = match head::OPERATION.get(request.head) == Operation::Send.code() {
            true => Cue::Send,
            false => Cue::Receive,
        };
        let has = |flag| request.head & flag != 0;
        let fields = script::PEER.put(head::PEER.get(request.head))
            | script::BLOCKS.flag(blocks)
            | script::SYNCHRONOUS_OR_ANY_SOURCE.flag(has(Descriptor::SYNCHRONOUS))
            | script::ANY_TAG.flag(cue == Cue::Receive && has(Descriptor::ANY_TAG))
            | script::ROOM.put(size::BYTES.get(request.size).min(script::ROOM.max()));
        follow(cue.entry(fields, key::TAG.get(request.key)));
    }
}

/// It is about to call a collective.
#[inline(always)]
pub(crate) fn collective() {
    if IS_PLANNED {
        follow(Cue::Collective.entry(0, 0));
    }
}

/// It is about to wait for something that it has not started.
#[inline(always)]
pub(crate) fn meet_barriers() {
    if IS_PLANNED {
        next();
    }
}

/// It is about to end well.
#[inline(always)]
pub(crate) fn end() {
    if IS_PLANNED {
        follow(Cue::End.entry(0, 0));
    }
}

#[inline(always)]
pub(crate) fn is_ample() -> bool {
    IS_PLANNED
        && boot::script()
            .first()
            .is_some_and(|&it| Cue::of(it) == Cue::Ample)
}

/// Meets the barriers that are due, and gives the entry after them.
#[inline(never)]
fn next() -> Entry {
    CURSOR.with(|Cursor { entry: at, turns }| {
        loop {
            let entry = boot::script().get(at.get()).copied();
            let entry @ [word, count] = entry.unwrap_or(Cue::Free.entry(0, 0));
            match Cue::of(entry) {
                Cue::Repeat if turns.get() < count => {
                    turns.update(|turns| turns + 1);
                    at.update(|at| at - script::PEER.get(word) as usize);
                }
                Cue::Repeat => {
                    turns.set(0);
                    at.update(|at| at + 1);
                }
                Cue::Barrier => {
                    at.update(|at| at + 1);
                    barrier::insert();
                }
                _ => return entry,
            }
        }
    })
}

#[inline(never)]
fn follow(actual: Entry) {
    let planned = next();
    match (Cue::of(planned), Cue::of(actual)) {
        // After the last message, a collective can take no buffer that is needed.
        (Cue::Free | Cue::Ample, _) | (Cue::End, Cue::End | Cue::Collective) => return,
        (Cue::Any, Cue::Send | Cue::Receive | Cue::Collective) => {}
        (one, other) if one == other && allows(planned, actual) => {}
        _ => panic!(
            "the program departs from its plan: it has {}, where the plan has {}",
            Deed(actual),
            Deed(planned)
        ),
    }
    CURSOR.with(|cursor| cursor.entry.update(|at| at + 1));
}

/// Whether the plan's guarantee holds with the `actual` call in place of one of the same cue.
fn allows(planned @ [word, tag]: Entry, [actual, actual_tag]: Entry) -> bool {
    let both = |field: rankwire_protocol::Field| [word, actual].map(|it| field.is_set(it));
    let is_same_peer = script::PEER.get(word) == script::PEER.get(actual);
    let [is_special, is_actually_special] = both(script::SYNCHRONOUS_OR_ANY_SOURCE);
    let fits = !is_actually_special && script::ROOM.get(actual) <= script::ROOM.get(word);
    let is_alike = match Cue::of(planned) {
        Cue::Send if is_special => is_same_peer && is_actually_special,
        Cue::Send => is_same_peer && (fits || !script::BUFFERED.is_set(word)),
        _ => is_special || (is_same_peer && !is_actually_special),
    };
    is_alike
        && both(script::BLOCKS) != [false, true]
        && (tag == actual_tag || both(script::ANY_TAG).contains(&true))
}

/// An entry in words.
struct Deed(Entry);

impl fmt::Display for Deed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([word, tag], cue) = (self.0, Cue::of(self.0));
        let (peer, bytes) = (script::PEER.get(word), script::ROOM.get(word));
        let is_special = script::SYNCHRONOUS_OR_ANY_SOURCE.is_set(word);
        let non = if script::BLOCKS.is_set(word) {
            ""
        } else {
            "non-"
        };
        match cue {
            Cue::Send if is_special => {
                write!(f, "a {non}blocking synchronous send to rank {peer}")?
            }
            Cue::Send if bytes == script::ROOM.max() => {
                write!(f, "a long {non}blocking send to rank {peer}")?
            }
            Cue::Send if script::BUFFERED.is_set(word) => {
                write!(
                    f,
                    "a {non}blocking send of up to {bytes} bytes to rank {peer}"
                )?;
            }
            Cue::Send if bytes > 0 => {
                write!(f, "a {non}blocking send of {bytes} bytes to rank {peer}")?
            }
            Cue::Send => write!(f, "a {non}blocking send to rank {peer}")?,
            Cue::Receive if is_special => write!(f, "a {non}blocking receive from any rank")?,
            Cue::Receive => write!(f, "a {non}blocking receive from rank {peer}")?,
            Cue::Collective => return f.write_str("a collective"),
            Cue::Any => return f.write_str("another call"),
            _ => return f.write_str("its end"),
        }
        match script::ANY_TAG.is_set(word) {
            true => f.write_str(" with any tag"),
            false => write!(f, " with tag {tag}"),
        }
    }
}
