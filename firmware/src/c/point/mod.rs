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

use super::comm::Comm;
use super::constants::*;
use super::datatype::Wire;
use super::fault::{Fault, Result};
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
        "there is no rank {rank} in a communicator of {size}"
    )
}

impl Route {
    /// There is none to `MPI_PROC_NULL`.
    #[inline(always)]
    fn new(mode: Mode, comm: &Comm, rank: i32, tag: i32) -> Result<Option<Self>> {
        let receives = mode == Mode::Receive;
        let (tag, any_tag) = match wire::Tag::new(tag.cast_unsigned()) {
            Some(tag) => (tag, 0),
            None if receives && tag == MPI_ANY_TAG => (wire::Tag::default(), Descriptor::ANY_TAG),
            None => return Err(Fault::invalid(MPI_ERR_TAG, tag)),
        };
        let (peer, any_source) = match comm.to_world(rank) {
            Some(peer) => (peer.cast_unsigned(), 0),
            None if receives && rank == MPI_ANY_SOURCE => (0, Descriptor::ANY_SOURCE),
            None if rank == MPI_PROC_NULL => return Ok(None),
            None => return Err(bad_rank(rank, comm.size())),
        };
        let (operation, flags) = match mode {
            Mode::Receive => (Operation::Receive, any_source | any_tag),
            Mode::Synchronous => (Operation::Send, Descriptor::SYNCHRONOUS),
            _ => (Operation::Send, 0),
        };
        let context = Context::from_bits(comm.context().into());
        Ok(Some(Self {
            head: Descriptor::head(operation, wire::Rank::from_bits(peer), 0) | flags,
            key: wire::Key { context, tag }.emit(),
        }))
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
