//! MPI's calls, in safe Rust.

pub(crate) mod buffer;
pub(crate) mod coalesce;
pub(crate) mod collective;
pub(crate) mod communicator;
pub(crate) mod derived;
pub(crate) mod destination;
pub(crate) mod detached;
pub(crate) mod error;
pub(crate) mod exchange;
pub(crate) mod grid;
pub(crate) mod group;
pub(crate) mod list;
pub(crate) mod mailbox;
mod naming;
pub(crate) mod pieces;
pub(crate) mod request;
pub mod rma;
pub(crate) mod roster;
pub(crate) mod source;
pub(crate) mod status;
pub(crate) mod topology;

use rankwire_protocol::words::key;

/// A rank's number within a communicator, from 0.
pub type Rank = i32;

/// The number by which a receive picks among a sender's messages: 0 to [`MAX_TAG`].
pub type Tag = i32;

/// The largest tag.
pub const MAX_TAG: Tag = key::TAG.max().cast_signed();
