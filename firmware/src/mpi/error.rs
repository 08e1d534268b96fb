//! Why a call on communicators, groups or grids, or a collective, failed.

use core::fmt;

use rankwire_protocol::boot::Call;

use super::Rank;
use super::roster::MAX_COMMUNICATORS;

/// Why a call on communicators, groups or grids, or a collective, failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Error {
    /// There is no such rank.
    Rank {
        /// What was asked for.
        rank: Rank,
        /// How many there are.
        size: Rank,
    },
    /// A collective's root is no rank of its communicator.
    Root {
        /// What was asked for.
        root: Rank,
        /// How many there are.
        size: Rank,
    },
    /// A list names this rank twice.
    Repeated(Rank),
    /// A range of ranks has a stride of zero, or one that leads away from its last rank.
    Stride(i32),
    /// A group holds this rank of the world, which the communicator does not.
    Outsider(Rank),
    /// A collective's communicator includes an engine. No message was sent.
    Engine {
        /// The collective.
        call: Call,
        /// The engine's number in the world.
        rank: Rank,
    },
    /// A rank gave a collective more bytes than this one expected. The collective went on to its
    /// end, and wrote nothing beyond its buffers.
    TooLong {
        /// The collective.
        call: Call,
        /// The rank that they came from, or through.
        source: Rank,
        /// The bytes expected of it.
        expected: usize,
    },
    /// As [`Self::TooLong`], for fewer bytes.
    TooShort {
        /// The collective.
        call: Call,
        /// The rank that they came from, or through.
        source: Rank,
        /// The bytes expected of it.
        expected: usize,
    },
    /// The heap has no room for a collective's scratch memory. The other ranks are left waiting.
    OutOfMemory {
        /// The collective.
        call: Call,
        /// What it needs.
        bytes: usize,
    },
    /// No context is free on all the ranks of a new communicator. Each of them gets this error.
    NoContext,
    /// A list has this many entries, and not one for each dimension of its grid.
    Dimensions(usize),
    /// A grid has no dimension with this index.
    Dimension(usize),
    /// A dimension cannot have this extent.
    Extent(i32),
    /// A grid has more places than this, the most that there can be ranks for.
    GridTooLarge(Rank),
    /// The extents that are fixed do not fit a grid of this many ranks.
    Indivisible(Rank),
    /// A coordinate lies outside a dimension that is not periodic.
    Coordinate {
        /// The dimension's index.
        dimension: usize,
        /// What was asked for.
        coordinate: i32,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Rank { rank, size } => write!(f, "there is no rank {rank} among {size}"),
            Self::Root { root, size } => {
                write!(f, "the root {root} is no rank of a communicator of {size}")
            }
            Self::Repeated(rank) => write!(f, "rank {rank} is listed twice"),
            Self::Stride(stride) => {
                write!(f, "a stride of {stride} never reaches the end of its range")
            }
            Self::Outsider(rank) => write!(
                f,
                "the group holds rank {rank} of the world, which is not in the communicator"
            ),
            Self::Engine { call, rank } => write!(
                f,
                "{call} includes rank {rank}, an engine, and engines call no collectives: use the \
                 communicator of the processors"
            ),
            Self::TooLong {
                call,
                source,
                expected,
            }
            | Self::TooShort {
                call,
                source,
                expected,
            } => {
                let is_long = matches!(self, Self::TooLong { .. });
                let than = if is_long { "more" } else { "fewer" };
                write!(
                    f,
                    "{call} got {than} than the {expected} bytes that it expected from rank \
                     {source}: the ranks must agree on their counts"
                )
            }
            Self::OutOfMemory { call, bytes } => write!(
                f,
                "out of memory for the {bytes} bytes that {call} needs: give this rank more `memory`"
            ),
            Self::NoContext => write!(
                f,
                "no context is free on every rank of the new communicator: there are \
                 {MAX_COMMUNICATORS}, so free the communicators that are no longer needed"
            ),
            Self::Dimensions(count) => write!(
                f,
                "a list of {count} does not have one entry for each of the grid's dimensions"
            ),
            Self::Dimension(index) => write!(f, "the grid has no dimension {index}"),
            Self::Extent(extent) => write!(f, "a grid cannot have an extent of {extent}"),
            Self::GridTooLarge(size) => write!(f, "the grid has more places than {size} ranks"),
            Self::Indivisible(size) => {
                write!(f, "no grid of {size} ranks has the extents that are given")
            }
            Self::Coordinate {
                dimension,
                coordinate,
            } => write!(
                f,
                "the coordinate {coordinate} is outside dimension {dimension}, which is not periodic"
            ),
        }
    }
}

/// In words too, as this is what `unwrap` and a `main` that fails print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Error {}

/// `rank` as an index, if it is one of `size`.
#[inline]
pub(super) fn index(rank: Rank, size: Rank) -> Result<usize, Error> {
    let exists = rank.cast_unsigned() < size.cast_unsigned();
    (exists.then_some(rank as usize)).ok_or(Error::Rank { rank, size })
}
