//! Point-to-point calls.

mod blocking;
mod buffered;
mod coalesce;
mod completion;
mod orphans;
mod probes;
mod request;
mod status;

use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::registers::Register;
use rankwire_protocol::{self as wire, Context};

use super::constants::*;
use super::datatype::Wire;
use super::fault::{Fault, Result, signed};
use crate::Communicator;
use crate::tile::{processor, sharing};

/// Which end of a message a call is, and for a send when it may end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Receive,
    Standard,
    Synchronous,
    Buffered,
    Ready,
}

impl Mode {
    /// `tag` on the wire and its flag in a `head` word, if this end may have it.
    #[inline(always)]
    fn tag(self, tag: i32) -> Option<(wire::Tag, u32)> {
        match wire::Tag::new(tag.cast_unsigned()) {
            Some(tag) => Some((tag, 0)),
            None if self == Self::Receive && tag == MPI_ANY_TAG => {
                Some((wire::Tag::default(), Descriptor::ANY_TAG))
            }
            None => None,
        }
    }
}

/// A descriptor's `head` and `key` words.
#[derive(Clone, Copy)]
struct Route {
    head: u32,
    key: u32,
}

#[cold]
#[inline(never)]
pub(super) fn bad_rank(rank: i32, size: i32) -> Fault {
    fault!(
        MPI_ERR_RANK,
        "there is no rank {} in a communicator of {}",
        signed(rank),
        signed(size)
    )
}

/// The fault for which [`Route::find`] found none, unless the peer is `MPI_PROC_NULL`.
#[inline(never)]
fn why_not(mode: Mode, comm: &Communicator, rank: i32, tag: i32) -> Result {
    match mode.tag(tag) {
        None => Err(Fault::invalid(MPI_ERR_TAG, tag)),
        Some(_) if rank == MPI_PROC_NULL => Ok(()),
        Some(_) => Err(bad_rank(rank, comm.size())),
    }
}

impl Route {
    /// There is none to `MPI_PROC_NULL`.
    #[inline(always)]
    fn new(mode: Mode, comm: &Communicator, rank: i32, tag: i32) -> Result<Option<Self>> {
        match Self::find(mode, comm, rank, tag) {
            None => why_not(mode, comm, rank, tag).map(|()| None),
            found => Ok(found),
        }
    }

    /// The route, if there is one and nothing is wrong.
    #[inline(always)]
    fn find(mode: Mode, comm: &Communicator, rank: i32, tag: i32) -> Option<Self> {
        let (tag, any_tag) = mode.tag(tag)?;
        let (peer, any_source) = match comm.to_world(rank) {
            Some(peer) => (peer.cast_unsigned(), 0),
            None if mode == Mode::Receive && rank == MPI_ANY_SOURCE => (0, Descriptor::ANY_SOURCE),
            None => return None,
        };
        let (operation, flags) = match mode {
            Mode::Receive => (Operation::Receive, any_source | any_tag),
            Mode::Synchronous => (Operation::Send, Descriptor::SYNCHRONOUS),
            _ => (Operation::Send, 0),
        };
        let context = Context::from_bits(comm.context().into());
        Some(Self {
            head: Descriptor::head(operation, wire::Rank::from_bits(peer), 0) | flags,
            key: wire::Key { context, tag }.emit(),
        })
    }

    #[inline(always)]
    fn sending(self, wire: &Wire) -> Descriptor {
        Descriptor {
            head: self.head,
            address: wire.address,
            size: wire.size,
            key: self.key,
        }
    }

    /// Programs often give a count beyond their buffer, knowing the message to be shorter. The DMA
    /// would refuse one that passes the end of the RAM, so it is cut there.
    #[inline(always)]
    fn receiving(self, wire: &Wire) -> Descriptor {
        let left = processor::read(Register::Memory).wrapping_sub(sharing::to_dma(wire.address));
        let size = if wire.is_plain() {
            wire.size.min(left)
        } else {
            wire.size
        };
        Descriptor {
            size,
            ..self.sending(wire)
        }
    }
}
