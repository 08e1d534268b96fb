//! The tap on a processor's core, which sees each instruction retire and changes nothing.
//!
//! It keeps the calls that are open by watching jumps and returns, so it needs no call-frame
//! information, and sees through tail calls, interrupts and a stack that is broken.

use super::{Cycles, Ram};
use crate::verilated::Halt;

/// The most values that a probe reports.
pub const OPERANDS: usize = 5;
/// How many of the innermost places a [`Hit`] has.
const PLACES: usize = 16;
/// A hit has two words of time, a code, its operands and its places.
const HIT_BYTES: usize = 4 * (3 + OPERANDS + PLACES);

/// An instruction whose every execution is to be reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Watchpoint {
    /// Its address.
    pub address: u32,
    /// The registers are read after it, and not before.
    pub after: bool,
    /// The first two operands bound a list of four-word records. Each gives a hit of its own, whose
    /// operands are its words and then the third operand.
    pub lists: bool,
    /// What its hits are to be called.
    pub code: u32,
    /// What to report.
    pub operands: [Operand; OPERANDS],
}

/// Where a value is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operand {
    /// The number of a register.
    pub register: u16,
    /// If there is one, the value is the word at this offset from where the register points.
    pub offset: Option<u32>,
}

/// One execution of a [`Watchpoint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    /// When it retired.
    pub cycles: Cycles,
    /// The watchpoint's.
    pub code: u32,
    /// The values.
    pub operands: [u32; OPERANDS],
    /// Its address, then those of the calls that led there, then zeros.
    pub places: [u32; PLACES],
}

/// Where a processor's time has gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spent {
    /// The cycles of the instruction at each word of RAM, its stalls included.
    pub by_word: Vec<u64>,
    /// The cycles in sleeps that have ended.
    pub asleep: Cycles,
    /// When the last instruction retired.
    pub until: Cycles,
}

/// One processor's tap.
pub struct Core<'a>(pub(super) Ram<'a>);

impl Core<'_> {
    /// Gives it each function's address and size, by which it knows a tail call.
    pub fn know(&mut self, functions: &[[u32; 2]]) -> Result<(), Halt> {
        self.tell("core_functions", functions.iter().flatten().copied())
    }

    /// Has these reported from now on. Those at one address are hit in this order.
    pub fn watch(&mut self, watchpoints: &[Watchpoint]) -> Result<(), Halt> {
        let words = watchpoints.iter().flat_map(|it| {
            let operands = it.operands.into_iter().flat_map(|operand| {
                let Operand { register, offset } = operand;
                [
                    register.into(),
                    offset.is_some().into(),
                    offset.unwrap_or(0),
                ]
            });
            [it.address, it.after.into(), it.lists.into(), it.code]
                .into_iter()
                .chain(operands)
        });
        self.tell("core_probes", words)
    }

    /// The hits since the last call, in order.
    pub fn hits(&mut self) -> Result<Vec<Hit>, Halt> {
        let hit = |bytes: &[u8; HIT_BYTES]| {
            let words = bytes.as_chunks().0;
            let word = |index: usize| u32::from_le_bytes(words[index]);
            Hit {
                cycles: Cycles(u64::from(word(1)) << 32 | u64::from(word(0))),
                code: word(2),
                operands: std::array::from_fn(|index| word(3 + index)),
                places: std::array::from_fn(|index| word(3 + OPERANDS + index)),
            }
        };
        Ok(self.ask("core_hits")?.iter().map(hit).collect())
    }

    /// An address in the function that is running, and then those of the calls and interrupts that
    /// led there. Given the address of a `fault`, it begins there, without the handler.
    pub fn calls(&mut self, fault: Option<u32>) -> Result<Vec<u32>, Halt> {
        let places = self.ask("core_calls")?.into_iter().rev();
        let places: Vec<_> = places.map(u32::from_le_bytes).collect();
        let trap = fault.and(places.iter().position(|place| place & 1 != 0));
        let callers = places[trap.map_or(0, |index| index + 1)..].iter();
        let callers = callers.map(|place| place & !1);
        Ok(fault.into_iter().chain(callers).collect())
    }

    /// Has the cycles counted that are spent in the first `bytes` of RAM.
    pub fn profile(&mut self, bytes: u32) -> Result<(), Halt> {
        (self.0.call("core_profile", &[bytes.into()], &mut [])).map(drop)
    }

    /// What [`profile`](Self::profile) has counted.
    pub fn spent(&mut self) -> Result<Spent, Halt> {
        let counts = self.ask("core_spent")?.into_iter();
        let mut by_word: Vec<_> = counts.map(u64::from_le_bytes).collect();
        let [until, asleep] = [(); 2].map(|()| Cycles(by_word.pop().unwrap_or(0)));
        Ok(Spent {
            by_word,
            asleep,
            until,
        })
    }

    fn tell(&mut self, function: &str, words: impl Iterator<Item = u32>) -> Result<(), Halt> {
        let mut bytes: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
        self.0.call(function, &[], &mut bytes).map(drop)
    }

    fn ask<const SIZE: usize>(&mut self, function: &str) -> Result<Vec<[u8; SIZE]>, Halt> {
        let count = self.0.call(function, &[], &mut [])?;
        let mut items = vec![[0; SIZE]; count as usize];
        if count > 0 {
            self.0.call(function, &[], items.as_flattened_mut())?;
        }
        Ok(items)
    }
}
