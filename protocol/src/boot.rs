//! What the host and a program tell each other through the tile's RAM: the host fills in a
//! [`BootBlock`] before the program starts, and reads its [`Record`] afterwards.

use core::fmt;

use crate::MAX_RANKS;
use crate::machine::NULL_GUARD;

/// Where the [`BootBlock`] lies: the first address that is not taken for a null pointer.
pub const BLOCK_ADDRESS: u32 = NULL_GUARD;
/// Marks a program that has a [`BootBlock`].
pub const MAGIC: u32 = u32::from_le_bytes(*b"rkwr");
/// The version of the layouts in this module.
pub const VERSION: u32 = 1;
/// The least RAM that a program must leave for its stack, in bytes.
pub const MINIMAL_STACK: u32 = 2048;
/// The exit status after a panic.
pub const PANIC_STATUS: u8 = 101;
/// The exit status after a trap.
pub const TRAP_STATUS: u8 = 134;

/// The clock's speed in simulation, and wherever no board gives another.
pub const NOMINAL_HERTZ: u32 = 50_000_000;

/// The length of [`BootBlock::engines`] and [`BootBlock::rma`].
pub const ENGINE_WORDS: usize = (MAX_RANKS / u32::BITS) as usize;

/// Little-endian words at [`BLOCK_ADDRESS`]. `Address` is a pointer in firmware, where the linker
/// supplies it, and a number on the host.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BootBlock<Address = u32> {
    /// [`MAGIC`].
    pub magic: u32,
    /// [`VERSION`].
    pub version: u32,
    /// Where the program keeps its [`Record`].
    pub record: Address,
    /// The first byte after its variables. The host puts the arguments there.
    pub end: Address,
    /// 1 if it wants its name as its first argument, as C does, and otherwise 0.
    pub named: u32,
    /// From the host: the length of the arguments, each UTF-8 and ended by a zero byte.
    pub argument_bytes: u32,
    /// From the host: the length of the [script](crate::script), which follows them. Before that,
    /// 1 if the program can follow one, and otherwise 0.
    pub script_bytes: u32,
    /// From the host: not zero if the program need not clear its variables, as the RAM holds zeros.
    /// It clears this as it starts, and so clears them after any later reset.
    pub blank: u32,
    /// From the host: not zero if it answers [requests](crate::host).
    pub hosted: u32,
    /// From the host: the cycles in a second.
    pub hertz: u32,
    /// From the host: bit `r % 32` of word `r / 32` is set if rank `r` is an engine.
    pub engines: [u32; ENGINE_WORDS],
    /// From the host: likewise for the ranks that have the hardware for registered memory.
    pub rma: [u32; ENGINE_WORDS],
}

/// What a program is doing, and how it went wrong. It starts as zeros.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Record {
    /// Not zero once the next three are valid.
    pub trapped: u32,
    /// The trap's `mcause`.
    pub cause: u32,
    /// Its `mepc`.
    pub pc: u32,
    /// Its `mtval`.
    pub address: u32,
    /// The [`Call`] in which the program is blocked, or zero.
    pub call: u32,
    /// The `head` word of the request that it waits for; `QUIET` alone for all the ring's sends.
    pub head: u32,
    /// That request's `key` word.
    pub key: u32,
    /// How many tests and probes in a row have found nothing.
    pub polls: u32,
    /// Not zero once it has panicked.
    pub panicked: u32,
    /// The address of the [request](crate::host::Request) that waits for the host, or zero.
    pub request: u32,
    /// The low word of the time until which it only watches the clock, or zero.
    pub alarm: u32,
    /// The high word.
    pub alarm_high: u32,
    /// Should it fail, the other ranks may go on for this many cycles.
    pub patience: u32,
}

/// A call that can block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[non_exhaustive]
pub enum Call {
    /// A standard send.
    Send = 1,
    /// A synchronous send.
    SynchronousSend,
    /// A receive.
    Receive,
    /// Either half of a send-receive.
    SendReceive,
    /// A probe.
    Probe,
    /// A wait for one request, or for each of several.
    Wait,
    /// A wait for any of several requests, of which the record gives the first.
    WaitAny,
    /// The end of a scope, which waits for its requests.
    Scope,
    /// A barrier.
    Barrier,
    /// A wait for a put.
    Put,
    /// A wait for a get.
    Get,
    /// A fence, which waits for detached sends and receives.
    Fence,
    /// A broadcast.
    Broadcast,
    /// A gather, of equal blocks or not.
    Gather,
    /// A scatter, likewise.
    Scatter,
    /// An all-gather, likewise.
    AllGather,
    /// An all-to-all, likewise.
    AllToAll,
    /// A reduction to one rank.
    Reduce,
    /// A reduction to every rank.
    AllReduce,
    /// A reduction whose results are shared out.
    ReduceScatter,
    /// A scan.
    Scan,
    /// An exclusive scan.
    ExclusiveScan,
    /// Duplicating a communicator.
    Duplicate,
    /// Splitting one.
    Split,
    /// Making one for a group or a grid.
    Create,
    /// The end of the program, which waits for its sends.
    Exit,
}

impl Call {
    const NAMES: [(Self, &str); 26] = [
        (Self::Send, "send"),
        (Self::SynchronousSend, "synchronous_send"),
        (Self::Receive, "receive"),
        (Self::SendReceive, "send_receive"),
        (Self::Probe, "probe"),
        (Self::Wait, "wait"),
        (Self::WaitAny, "wait_any"),
        (Self::Scope, "the end of a scope"),
        (Self::Barrier, "barrier"),
        (Self::Put, "put"),
        (Self::Get, "get"),
        (Self::Fence, "fence"),
        (Self::Broadcast, "broadcast"),
        (Self::Gather, "gather"),
        (Self::Scatter, "scatter"),
        (Self::AllGather, "all_gather"),
        (Self::AllToAll, "all_to_all"),
        (Self::Reduce, "reduce"),
        (Self::AllReduce, "all_reduce"),
        (Self::ReduceScatter, "reduce_scatter"),
        (Self::Scan, "scan"),
        (Self::ExclusiveScan, "exclusive_scan"),
        (Self::Duplicate, "duplicate"),
        (Self::Split, "split"),
        (Self::Create, "create"),
        (Self::Exit, "exit"),
    ];

    /// The call that [`Record::call`] names, if any.
    pub fn from_code(code: u32) -> Option<Self> {
        let index = code.checked_sub(Self::Send as u32)?;
        Self::NAMES.get(index as usize).map(|&(call, _)| call)
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize - Self::Send as usize].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_call_is_found_by_its_code() {
        for (call, _) in Call::NAMES {
            assert_eq!(Call::from_code(call as u32), Some(call));
        }
        assert_eq!(Call::from_code(0), None);
        assert_eq!(Call::from_code(Call::Exit as u32 + 1), None);
    }
}
