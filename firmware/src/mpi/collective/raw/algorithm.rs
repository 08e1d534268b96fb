//! Where each collective changes algorithm. `rankwire bench mpi` measures both sides of each limit.

use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::Relaxed;

/// The most scratch memory that a collective takes, unless two elements are more.
pub(super) const SCRATCH: usize = 8 << 10;

/// A broadcast of more bytes is scattered and then gathered.
const BROADCAST: usize = 2 << 10;
/// An all-gather of longer blocks goes round a ring, unless the ranks are a power of two.
const ALL_GATHER: usize = 512;
/// A reduction halves its elements while it would spend more cycles on combining them.
const COMBINING: usize = 400;

/// Which algorithm the collectives use, where they have two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The faster one for the size.
    BySize,
    /// The one for short messages. A gather or a scatter may then take scratch memory for all blocks.
    Short,
    /// The one for long messages.
    Long,
}

static CHOICE: AtomicU8 = AtomicU8::new(Choice::BySize as u8);

/// Chooses for every later collective, to test or measure an algorithm. It changes no result, but
/// the ranks of a collective must have chosen alike.
pub fn choose(choice: Choice) {
    CHOICE.store(choice as u8, Relaxed);
}

#[inline]
fn is_long(by_size: impl FnOnce() -> bool) -> bool {
    match CHOICE.load(Relaxed) {
        choice if choice == Choice::BySize as u8 => by_size(),
        choice => choice == Choice::Long as u8,
    }
}

pub(super) fn broadcast_is_long(ranks: usize, bytes: usize) -> bool {
    // The tree of four ranks is two deep, and scattering and gathering cost two passes as well.
    is_long(|| ranks > 4 && bytes > BROADCAST)
}

/// Likewise a scatter. The tree is the faster for as long as its ranks have room.
pub(super) fn gather_is_long(ranks: usize, block: usize) -> bool {
    is_long(|| block.saturating_mul(ranks) > SCRATCH)
}

pub(super) fn all_gather_is_long(ranks: usize, block: usize) -> bool {
    is_long(|| !ranks.is_power_of_two() && block > ALL_GATHER)
}

/// For `count` elements of `cycles` each, which `ranks`, a power of two, have yet to combine.
#[inline]
pub(super) fn reduction_is_long(ranks: impl FnOnce() -> usize, count: usize, cycles: u16) -> bool {
    count > 1 && is_long(|| count * usize::from(cycles) > COMBINING / ranks().ilog2() as usize)
}
