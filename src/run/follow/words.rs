//! What the operands of probes mean.

use rankwire_protocol::boot::Call;
use rankwire_protocol::codes::{Operation, RmaAction};
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::words::{head, length, rma_command, size};
use rankwire_protocol::{Context, Key, Rank, collective};
use rankwire_sim::trace::{Envelope, Event, Mode, Op};

pub(super) fn is_send(head: u32) -> bool {
    head::OPERATION.get(head) == Operation::Send.code()
}

pub(super) fn has_matched(head: u32) -> bool {
    head::OPERATION.get(head) == Operation::Claim.code()
}

/// A call that has this descriptor. A probe has no `size`.
pub(super) fn call(rank: Rank, op: Op, head: u32, size: Option<u32>, key: u32) -> Event {
    let (mut event, key) = (Event::new(rank, op), Key::parse(key));
    let is_exact = |wildcard| is_send(head) || head & wildcard == 0;
    event.context = key.context;
    event.peer = is_exact(Descriptor::ANY_SOURCE).then_some(Rank::from_bits(head::PEER.get(head)));
    event.tag = is_exact(Descriptor::ANY_TAG).then_some(key.tag);
    event.bytes = size.map(|word| size::BYTES.get(word));
    if !is_send(head) {
        event.asked = Some(event.envelope());
    } else if head & Descriptor::SYNCHRONOUS != 0 {
        event.mode = Mode::Synchronous;
    }
    event
}

/// `source` may be a `head` word.
pub(super) fn message(source: u32, key: u32, length: u32) -> Envelope {
    Envelope {
        peer: Some(Rank::from_bits(head::PEER.get(source))),
        tag: Some(Key::parse(key).tag),
        bytes: (!length::UNKNOWN.is_set(length)).then(|| length::BYTES.get(length)),
    }
}

pub(super) fn access(rank: Rank, command: u32, bytes: u32) -> Event {
    let is_get = rma_command::ACTION.get(command) == RmaAction::Get.code();
    let mut event = Event::new(rank, if is_get { Op::Get } else { Op::Put });
    event.peer = Some(Rank::from_bits(rma_command::PEER.get(command)));
    event.bytes = Some(bytes);
    event
}

/// Whether it is that of the messages of which collectives are made.
pub(super) fn is_internal(context: Context) -> bool {
    context == collective::COLLECTIVES
}

/// The call whose messages have this `key` word.
pub(super) fn collective(rank: Rank, key: u32) -> Event {
    let (call, context) = collective::decode(key).unwrap_or((Call::Barrier, collective::WORLD));
    let op = match call {
        Call::Broadcast => Op::Bcast,
        Call::Gather => Op::Gather,
        Call::Scatter => Op::Scatter,
        Call::AllGather => Op::Allgather,
        Call::AllToAll => Op::Alltoall,
        Call::Reduce => Op::Reduce,
        Call::AllReduce => Op::Allreduce,
        Call::ReduceScatter => Op::ReduceScatter,
        Call::Scan => Op::Scan,
        Call::ExclusiveScan => Op::Exscan,
        Call::Duplicate => Op::CommDup,
        Call::Split => Op::CommSplit,
        Call::Create => Op::CommCreate,
        _ => Op::Barrier,
    };
    let mut event = Event::new(rank, op);
    event.context = context;
    event
}
