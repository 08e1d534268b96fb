//! What a monitor is shown, and what it says of a broken rule.

use std::fmt;

use rankwire_protocol::words::length;

use super::Rule;

/// All that a stream offers beside `tvalid`. A signal that it lacks stays as [`Word::new`] has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// `tdata`.
    pub data: u32,
    /// `tkeep`.
    pub keep: u8,
    /// `tlast`.
    pub last: bool,
    /// A `length` word.
    pub length: u32,
    /// The tag.
    pub tag: u32,
    /// The source or destination.
    pub peer: u32,
    /// Any other signals, which need only hold still.
    pub other: u32,
}

impl Word {
    /// The `tkeep` of a whole word.
    pub const ALL_BYTES: u8 = 0b1111;

    /// A whole word of a message of unknown length.
    #[inline]
    pub const fn new(data: u32, last: bool) -> Self {
        Self {
            data,
            keep: Self::ALL_BYTES,
            last,
            length: length::UNKNOWN.flag(true),
            tag: 0,
            peer: 0,
            other: 0,
        }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tdata {:08x}", self.data)?;
        if self.keep != Self::ALL_BYTES {
            write!(f, ", tkeep {:04b}", self.keep)?;
        }
        if self.last {
            f.write_str(", tlast")?;
        }
        if !length::UNKNOWN.is_set(self.length) {
            write!(f, ", length {}", self.length)?;
        }
        let sides = [
            ("tag", self.tag),
            ("rank", self.peer),
            ("other signals", self.other),
        ];
        let mut set = sides.iter().filter(|(_, value)| *value != 0);
        set.try_for_each(|(name, value)| write!(f, ", {name} {value}"))
    }
}

/// One stream at one rising edge of its clock.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The edge's number.
    pub cycle: u64,
    /// `tvalid`.
    pub valid: bool,
    /// `tready`.
    pub ready: bool,
    /// The rest.
    pub word: Word,
}

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breach {
    /// Which.
    pub rule: Rule,
    /// When.
    pub cycle: u64,
    /// Where.
    pub port: String,
    /// How.
    pub what: String,
    /// The packet or word, decoded, unless the breach is that none came.
    pub packet: Option<String>,
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            rule,
            cycle,
            port,
            what,
            ..
        } = self;
        write!(
            f,
            "rule {rule} ({}) is broken in cycle {cycle} at {port}: {what}",
            rule.summary()
        )?;
        self.packet
            .iter()
            .try_for_each(|packet| write!(f, "\n  {packet}"))
    }
}

impl std::error::Error for Breach {}
