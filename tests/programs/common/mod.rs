//! What the test programs share. Each has cases, which check themselves on four processors.
#![allow(dead_code)]

use core::hint::black_box;

use rankwire_firmware::prelude::*;

/// Makes a program that runs the case that its first argument names, and says so if it returns.
macro_rules! cases {
    ($($case:ident),* $(,)?) => {
        entry!(main);

        fn main() {
            match args().next() {
                $(Some(stringify!($case)) => $case($crate::common::everyone()),)*
                other => panic!("no case {other:?}"),
            }
            println!("passed");
        }
    };
}
pub(crate) use cases;

/// The processors, as the world if that is all there is.
pub fn everyone() -> Communicator {
    if processors().size() == world().size() {
        world()
    } else {
        processors()
    }
}

/// The ranks after and before this one, in a ring.
pub fn neighbours(all: Communicator) -> (Process, Process) {
    let at = |step: Rank| all.process_at_rank((all.rank() + step).rem_euclid(all.size()));
    (at(1), at(-1))
}

/// Keeps the processor busy, without a call that could make progress.
pub fn compute(duration: u64) {
    let end = cycles() + duration;
    while cycles() < end {}
}

/// Runs `body` without the interrupt, so that events pile up.
pub fn deaf(body: impl FnOnce()) {
    // SAFETY: the library works with interrupts disabled, and they were enabled.
    unsafe { core::arch::asm!("csrci mstatus, 8") };
    body();
    // SAFETY: as above.
    unsafe { core::arch::asm!("csrsi mstatus, 8") };
}

/// The longest vector that fits now, to within 64 bytes.
#[inline(never)]
pub fn largest() -> usize {
    let fits = |bytes| {
        black_box(&mut Vec::<u8>::new())
            .try_reserve_exact(bytes)
            .is_ok()
    };
    (6..28).rev().fold(0, |known, bit| {
        if fits(known | 1 << bit) {
            known | 1 << bit
        } else {
            known
        }
    })
}

/// The bytes of the message called `name`. No shift of it, and no other message, looks the same.
pub fn content(name: u32) -> impl Iterator<Item = u8> {
    let mut random = Random::new(name);
    core::iter::repeat_with(move || (random.next() >> 24) as u8)
}

pub fn message(name: u32, length: usize) -> Vec<u8> {
    content(name).take(length).collect()
}

pub fn is_message(name: u32, bytes: &[u8]) -> bool {
    bytes
        .iter()
        .zip(content(name))
        .all(|(&found, expected)| found == expected)
}

/// A linear congruential generator, of which only the high bits are used.
pub struct Random(u32);

impl Random {
    pub fn new(seed: u32) -> Self {
        let mixed = (seed + 1).wrapping_mul(0x9E37_79B9);
        Self(mixed ^ mixed >> 15)
    }

    fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.0
    }

    pub fn below(&mut self, limit: usize) -> usize {
        ((u64::from(self.next()) * limit as u64) >> 32) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }
}
