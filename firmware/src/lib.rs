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
//! | watch the link on a board | [`instruments`] |
#![no_std]

extern crate alloc;

#[macro_use]
mod probe;

#[cfg(any(feature = "c", test))]
mod c;
mod collections;
pub mod instruments;
mod mpi;
#[cfg(feature = "platform")]
pub mod platform;
// Start-up and the interrupt, which use parts of these, exist only on the soft processor.
#[cfg_attr(not(target_os = "none"), allow(dead_code))]
mod progress;
#[cfg_attr(any(not(target_os = "none"), feature = "platform"), allow(dead_code))]
mod runtime;
mod tile;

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

#[cfg(not(target_os = "none"))]
macro_rules! sources {
    ($($path:literal,)*) => { &[$(($path, include_str!($path))),*] };
}

/// The files of the folder `c`, by path. The feature `c` adds the functions of `mpi.h`.
#[cfg(not(target_os = "none"))]
pub const C_FILES: &[(&str, &str)] = &[("include/mpi.h", include_str!("../c/include/mpi.h"))];

/// This crate's source files, by path, from which firmware is built without a checkout.
#[cfg(not(target_os = "none"))]
pub const SOURCES: &[(&str, &str)] = sources![
    "c/constants.rs",
    "c/mod.rs",
    "c/point.rs",
    "collections/list.rs",
    "collections/mod.rs",
    "collections/pool.rs",
    "collections/search.rs",
    "collections/tree.rs",
    "instruments.rs",
    "lib.rs",
    "mpi/buffer.rs",
    "mpi/coalesce.rs",
    "mpi/collective/barrier.rs",
    "mpi/collective/everyone.rs",
    "mpi/collective/mod.rs",
    "mpi/collective/op.rs",
    "mpi/collective/partition.rs",
    "mpi/collective/raw/algorithm.rs",
    "mpi/collective/raw/everyone.rs",
    "mpi/collective/raw/mod.rs",
    "mpi/collective/raw/predefined/mod.rs",
    "mpi/collective/raw/reduce.rs",
    "mpi/collective/raw/reduction.rs",
    "mpi/collective/raw/rooted.rs",
    "mpi/collective/raw/scan.rs",
    "mpi/collective/raw/team.rs",
    "mpi/collective/raw/tree.rs",
    "mpi/collective/reductions.rs",
    "mpi/collective/rooted.rs",
    "mpi/communicator.rs",
    "mpi/derived.rs",
    "mpi/destination.rs",
    "mpi/detached.rs",
    "mpi/error.rs",
    "mpi/exchange.rs",
    "mpi/grid/mod.rs",
    "mpi/group.rs",
    "mpi/list.rs",
    "mpi/mailbox.rs",
    "mpi/mod.rs",
    "mpi/naming.rs",
    "mpi/pieces.rs",
    "mpi/request.rs",
    "mpi/rma/access.rs",
    "mpi/rma/error.rs",
    "mpi/rma/mod.rs",
    "mpi/rma/outstanding.rs",
    "mpi/rma/region.rs",
    "mpi/roster.rs",
    "mpi/source.rs",
    "mpi/status.rs",
    "mpi/topology.rs",
    "platform/heap.rs",
    "platform/mod.rs",
    "platform/processor.rs",
    "platform/sharing.rs",
    "platform/stretches.rs",
    "probe.rs",
    "progress/blocking.rs",
    "progress/chain.rs",
    "progress/completions.rs",
    "progress/detached.rs",
    "progress/handlers.rs",
    "progress/lanes.rs",
    "progress/mod.rs",
    "progress/pattern.rs",
    "progress/quiet.rs",
    "progress/receives.rs",
    "progress/replay.rs",
    "progress/sends.rs",
    "progress/transfer.rs",
    "progress/unexpected.rs",
    "runtime/boot.rs",
    "runtime/console.rs",
    "runtime/critical.rs",
    "runtime/heap.rs",
    "runtime/mod.rs",
    "runtime/process.rs",
    "runtime/start.rs",
    "tile/console.rs",
    "tile/dma.rs",
    "tile/host.rs",
    "tile/mod.rs",
    "tile/mover/cursor.rs",
    "tile/mover/ledger.rs",
    "tile/mover/mod.rs",
    "tile/mover/receives.rs",
    "tile/mover/ring.rs",
    "tile/mover/sends.rs",
    "tile/processor.rs",
    "tile/rma.rs",
    "tile/sharing.rs",
];
