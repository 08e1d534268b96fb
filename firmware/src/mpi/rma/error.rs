//! What can go wrong.

use core::fmt;

use crate::Rank;

/// Why a registration, a put or a get failed. Ranks have their numbers in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// This rank, the caller or the target, has no hardware for registered memory.
    NoHardware(Rank),
    /// The target has no region with that key: it is wrong, or the region was withdrawn.
    NoRegion(Rank),
    /// The target's region lacks the right.
    Forbidden(Rank),
    /// The bytes do not all lie within the target's region.
    OutOfRange(Rank),
    /// A packet to or from the target was cut short, so only some bytes may have moved.
    Broken(Rank),
    /// This rank has as many regions as its hardware holds.
    TableFull,
    /// This rank has used each of its 2^27 keys.
    OutOfKeys,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rank, fault) = match *self {
            Self::NoHardware(rank) => (
                rank,
                "has no hardware for put and get: make it a processor with `rma = true`",
            ),
            Self::NoRegion(rank) => (rank, "has no region with that key, or has withdrawn it"),
            Self::Forbidden(rank) => (rank, "registered that region without the right"),
            Self::OutOfRange(rank) => (rank, "registered a region that ends before the data does"),
            Self::Broken(rank) => (rank, "sent or received a packet that was cut short"),
            Self::TableFull => {
                return f
                    .write_str("the table of regions is full: withdraw one, or raise `regions`");
            }
            Self::OutOfKeys => {
                return f.write_str("every key has been used: keep regions registered for longer");
            }
        };
        write!(f, "rank {rank} {fault}")
    }
}

impl core::error::Error for Error {}
