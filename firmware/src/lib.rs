//! MPI library and runtime for rankwire's soft processor, in the style of the `mpi` crate.
//!
//! A program is `#![no_std]` and `#![no_main]`, and names its first function with [`entry!`]:
//!
//! ```no_run
//! use rankwire_firmware::prelude::*;
//!
//! entry!(main);
//!
//! fn main() {
//!     let world = world();
//!     if world.rank() == 0 {
//!         for _ in 1..world.size() {
//!             let (square, status) = world.any_process().receive::<i32>();
//!             println!("rank {} says {square}", status.source_rank());
//!         }
//!     } else {
//!         world.process_at_rank(0).send(&world.rank().pow(2));
//!     }
//! }
//! ```
//!
//! | to | see |
//! | --- | --- |
//! | name ranks, meet at a barrier | [`world`], [`processors`], [`Communicator`] |
//! | send | [`Process`] |
//! | receive, probe | [`Source`], [`Status`] |
//! | do both at once | [`send_receive_into`] |
//! | compute meanwhile | [`scope`], [`Request`] |
//! | start without a request | [`Process::send_copy`], [`Source::receive_detached`], [`fence`] |
//! | start many in one call, once or often | [`coalesce`], [`Prepared`] |
//! | send or receive in pieces | [`Gather`], [`Scatter`] |
//! | broadcast, gather, scatter, reduce | [`Process`] for a root, [`Communicator`], [`op`] |
//! | make communicators | [`UserCommunicator`], [`Group`], [`Grid`] |
//! | write or read another rank's memory | [`rma`] |
//! | move threads to their data | [`migrate`] |
//! | take arrays from the simulator, and have it measure | [`host`] |
//! | watch the link on a board | [`instruments`] |
#![no_std]

extern crate alloc;

#[macro_use]
mod probe;

#[cfg(any(feature = "c", test))]
mod c;
mod collections;
#[cfg(not(target_os = "none"))]
mod files;
#[cfg(not(feature = "platform"))]
pub mod host;
pub mod instruments;
pub mod migrate;
mod mpi;
#[cfg(feature = "platform")]
pub mod platform;
// Start-up and the interrupt, which use parts of these, exist only on the soft processor.
#[cfg_attr(not(target_os = "none"), allow(dead_code))]
mod progress;
#[cfg_attr(any(not(target_os = "none"), feature = "platform"), allow(dead_code))]
mod runtime;
mod script;
mod tile;

#[cfg(not(target_os = "none"))]
#[doc(hidden)]
pub use files::{C_FILES, SOURCES};
pub use mpi::buffer::{Buffer, BufferMut, Equivalence, Incoming, Outgoing};
pub use mpi::coalesce::{Items, coalesce};
pub use mpi::collective::partition::{Partition, PartitionMut};
pub use mpi::collective::{op, raw};
pub use mpi::communicator::{Communicator, processors, self_communicator, world};
pub use mpi::derived::UserCommunicator;
pub use mpi::destination::Process;
pub use mpi::detached::{FenceError, fence};
pub use mpi::error::Error;
pub use mpi::exchange::{
    send_receive, send_receive_into, send_receive_into_with_tags, send_receive_with_tags,
};
pub use mpi::grid::{Dimension, Grid, balance_dimensions};
pub use mpi::group::{Group, Relation};
pub use mpi::list::{Item, Prepared};
pub use mpi::mailbox::Mailbox;
pub use mpi::pieces::{Gather, Scatter};
pub use mpi::request::{Request, Scope, scope, wait_all, wait_any};
pub use mpi::rma;
pub use mpi::roster::MAX_COMMUNICATORS;
pub use mpi::source::Source;
pub use mpi::status::Status;
pub use mpi::topology::CartesianCommunicator;
pub use mpi::{MAX_TAG, Rank, Tag};
pub use runtime::boot::args;
pub use runtime::process::{Termination, cycles, exit};

/// All that a program is likely to name, with the heap's types that `std` would give it.
pub mod prelude {
    pub use alloc::borrow::ToOwned;
    pub use alloc::boxed::Box;
    pub use alloc::string::{String, ToString};
    pub use alloc::vec::Vec;
    pub use alloc::{format, vec};

    pub use crate::{
        CartesianCommunicator, Communicator, Equivalence, Gather, Grid, Group, Item, Mailbox,
        Partition, PartitionMut, Prepared, Process, Rank, Relation, Request, Scatter, Source,
        Status, Tag, UserCommunicator, args, balance_dimensions, coalesce, cycles, entry, exit,
        fence, op, processors, scope, self_communicator, send_receive, send_receive_into,
        send_receive_into_with_tags, send_receive_with_tags, wait_all, wait_any, world,
    };
    // Elsewhere, as in documentation tests, they would clash with those of `std`.
    #[cfg(target_os = "none")]
    pub use crate::{eprint, eprintln, print, println};
}

/// For the macros.
#[doc(hidden)]
pub mod internal {
    pub use crate::runtime::console::{eprint, print};
}
