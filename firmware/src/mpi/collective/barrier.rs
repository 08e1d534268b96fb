//! The barrier.

use rankwire_protocol::boot::Call;
use rankwire_protocol::codes::Operation;
use rankwire_protocol::collective;
use rankwire_protocol::dma::Descriptor;

use crate::mpi::communicator::{Communicator, processors};
use crate::progress::blocking;
use crate::script;

impl Communicator {
    /// Waits until every processor among its ranks has called it. Engines count as having arrived.
    #[inline]
    pub fn barrier(&self) {
        script::collective();
        meet(&self.without_engines());
    }

    /// Its processors, with its own context.
    #[inline]
    pub(in crate::mpi) fn without_engines(&self) -> Self {
        if self.naming.processors_only {
            return *self;
        }
        let mut processors = processors();
        processors.naming.context = self.naming.context;
        processors
    }
}

#[inline(never)]
fn meet(ranks: &Communicator) {
    let key = collective::encode(Call::Barrier, ranks.naming.context);
    probe!(before Collective, key);
    disseminate(ranks, key);
    probe!(before Return);
}

/// One of a plan's barriers. It is of no communicator, and has no line in a trace.
pub(crate) fn insert() {
    disseminate(
        &processors(),
        collective::encode(Call::Barrier, collective::COLLECTIVES),
    );
}

/// Hensgen, Finkel and Manber's dissemination: each round doubles the ranks known to have arrived.
#[inline(always)]
fn disseminate(&Communicator { naming, rank, size }: &Communicator, key: u32) {
    let empty = |operation, peer: u32| {
        let peer = naming.in_world(peer.checked_sub(size).unwrap_or(peer));
        Descriptor {
            head: script::collective_head(operation, peer),
            key,
            ..Descriptor::default()
        }
    };
    let mut distance = 1;
    while distance < size {
        let send = empty(Operation::Send, rank + distance);
        let receive = empty(Operation::Receive, rank + size - distance);
        // SAFETY: the messages have no bytes.
        unsafe { blocking::exchange(Call::Barrier, Some(send), Some(receive)) };
        distance *= 2;
    }
}
