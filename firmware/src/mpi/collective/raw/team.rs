//! The ranks of one collective call, and the messages between them.

use alloc::vec::Vec;
use core::cell::Cell;
use core::mem::MaybeUninit;

use rankwire_protocol::boot::Call;
use rankwire_protocol::codes::Operation;
use rankwire_protocol::dma::Descriptor;
use rankwire_protocol::{self as wire, collective};

use super::copy;
use crate::mpi::Rank;
use crate::mpi::communicator::Communicator;
use crate::mpi::error::Error;
use crate::mpi::naming::Naming;
use crate::progress::{Ending, blocking};
use crate::runtime::boot;
use crate::script;

/// A rank, and the bytes that go to it or come from it.
pub(super) type Message = (usize, *mut [u8]);

/// Scratch memory comes in these, which suit any element.
pub(super) const GRAIN: usize = 16;

#[repr(align(16))]
pub(super) struct Grain(#[allow(dead_code, reason = "it gives the size")] [u8; GRAIN]);

/// So many are on the stack, which spares short collectives the heap.
const STACK_GRAINS: usize = 8;

/// Every receive names its source, and messages never overtake, so the order of arrival decides
/// nothing. No algorithm relies on a buffer: a rank that both sends and receives does so at once.
pub(in crate::mpi) struct Team {
    pub(super) rank: usize,
    pub(super) size: usize,
    naming: Naming,
    call: Call,
    key: u32,
    /// The first. The call goes on after a wrong length, so as to leave no other rank waiting.
    error: Cell<Option<Error>>,
}

impl Team {
    /// Runs `body` as `call`, unless an engine would have to.
    #[inline(always)]
    pub(in crate::mpi) fn run(
        communicator: &Communicator,
        call: Call,
        body: impl FnOnce(&Self),
    ) -> Result<(), Error> {
        let naming = communicator.naming;
        if !naming.processors_only && boot::has_engines() {
            return Err(engine(call));
        }
        let team = Self {
            rank: communicator.rank as usize,
            size: communicator.size as usize,
            naming,
            call,
            key: collective::encode(call, naming.context),
            error: Cell::new(None),
        };
        script::collective();
        probe!(Collective, team.key);
        body(&team);
        probe!(Return);
        team.error.into_inner().map_or(Ok(()), Err)
    }

    /// As [`Self::run`], for a call with a root.
    #[inline(always)]
    pub(super) fn rooted(
        communicator: &Communicator,
        call: Call,
        root: Rank,
        body: impl FnOnce(&Self, usize),
    ) -> Result<(), Error> {
        let size = communicator.size();
        if !(0..size).contains(&root) {
            return Err(Error::Root { root, size });
        }
        Self::run(communicator, call, |team| {
            probe!(Root, team.naming.in_world(root as u32).get());
            body(team, root as usize);
        })
    }

    /// The rank `distance` after this one in a ring, for a distance up to the size.
    #[inline]
    pub(super) fn after(&self, distance: usize) -> usize {
        let rank = self.rank + distance;
        rank.checked_sub(self.size).unwrap_or(rank)
    }

    #[inline]
    pub(super) fn before(&self, distance: usize) -> usize {
        self.after(self.size - distance)
    }

    /// Runs `body` with `bytes` of scratch memory, if there is room.
    #[inline(always)]
    pub(super) fn with_scratch(&self, bytes: usize, body: impl FnOnce(*mut u8)) {
        let mut stack = MaybeUninit::<[Grain; STACK_GRAINS]>::uninit();
        let mut heap = Vec::<Grain>::new();
        let scratch = if bytes <= size_of_val(&stack) {
            stack.as_mut_ptr().cast()
        } else if heap.try_reserve_exact(bytes.div_ceil(GRAIN)).is_ok() {
            heap.as_mut_ptr().cast()
        } else {
            let call = self.call;
            return self.fail(Error::OutOfMemory { call, bytes });
        };
        body(scratch);
    }

    #[inline(always)]
    fn descriptor(&self, operation: Operation, peer: wire::Rank, bytes: *const [u8]) -> Descriptor {
        Descriptor {
            head: script::collective_head(operation, peer),
            address: bytes.expose_provenance() as u32,
            size: bytes.len() as u32,
            key: self.key,
        }
    }

    /// # Safety
    ///
    /// The bytes may be read.
    #[inline(never)]
    pub(super) unsafe fn send(&self, to: usize, bytes: *const [u8]) {
        let it = self.descriptor(Operation::Send, self.naming.in_world(to as u32), bytes);
        // SAFETY: the caller's promise.
        unsafe { blocking::send(it.head, it.address, it.size, it.key, self.call) };
    }

    /// # Safety
    ///
    /// The room may be written.
    #[inline(never)]
    pub(super) unsafe fn receive(&self, from: usize, room: *mut [u8]) {
        let receive = self.descriptor(Operation::Receive, self.naming.in_world(from as u32), room);
        // SAFETY: the caller's promise.
        let ending = unsafe { blocking::exchange(self.call, None, Some(receive)) };
        self.check(from, room.len(), ending);
    }

    /// Sends and receives at once.
    ///
    /// # Safety
    ///
    /// As for both, and the two do not overlap.
    #[inline(always)]
    pub(super) unsafe fn exchange(
        &self,
        to: usize,
        bytes: *const [u8],
        from: usize,
        room: *mut [u8],
    ) {
        let in_world = |rank| self.naming.in_world(rank as u32);
        // SAFETY: the caller's promise.
        unsafe { self.exchange_in_world(in_world(to), bytes, in_world(from), room, from) }
    }

    /// Makes no call on its usual way, and so has few registers to save. `source` is for an error.
    #[inline(never)]
    unsafe fn exchange_in_world(
        &self,
        to: wire::Rank,
        bytes: *const [u8],
        from: wire::Rank,
        room: *mut [u8],
        source: usize,
    ) {
        // SAFETY: the caller's promise.
        unsafe { self.carry_out(to, bytes, from, room, source) }
    }

    #[inline(always)]
    unsafe fn carry_out(
        &self,
        to: wire::Rank,
        bytes: *const [u8],
        from: wire::Rank,
        room: *mut [u8],
        source: usize,
    ) {
        let send = self.descriptor(Operation::Send, to, bytes);
        let receive = self.descriptor(Operation::Receive, from, room);
        // SAFETY: the caller's promise.
        let ending = unsafe { blocking::exchange(self.call, Some(send), Some(receive)) };
        self.check(source, room.len(), ending);
    }

    /// As [`Self::exchange`] with one peer, in more code and fewer cycles.
    ///
    /// # Safety
    ///
    /// As for that.
    #[inline(always)]
    pub(super) unsafe fn swap(&self, peer: usize, bytes: *const [u8], room: *mut [u8]) {
        let in_world = self.naming.in_world(peer as u32);
        // SAFETY: the caller's promise.
        unsafe { self.carry_out(in_world, bytes, in_world, room, peer) }
    }

    /// As [`Self::exchange`], where either half may be missing.
    ///
    /// # Safety
    ///
    /// As for that.
    #[inline(always)]
    pub(super) unsafe fn trade(&self, outgoing: Option<Message>, incoming: Option<Message>) {
        // SAFETY: the caller's promise.
        unsafe {
            match (outgoing, incoming) {
                (Some((to, bytes)), Some((from, room))) => self.exchange(to, bytes, from, room),
                (Some((to, bytes)), None) => self.send(to, bytes),
                (None, Some((from, room))) => self.receive(from, room),
                (None, None) => {}
            }
        }
    }

    /// What this rank sends to itself.
    ///
    /// # Safety
    ///
    /// As for [`Self::exchange`], but the bytes may be in place.
    pub(super) unsafe fn keep(&self, bytes: *const [u8], room: *mut [u8]) {
        // SAFETY: the caller's promise.
        unsafe { copy(bytes.cast(), room.cast(), bytes.len().min(room.len())) };
        if bytes.len() != room.len() {
            self.mismatch(self.rank, room.len(), bytes.len() > room.len());
        }
    }

    #[inline(always)]
    fn check(&self, source: usize, expected: usize, ending: Ending) {
        if ending.truncated || ending.envelope.length as usize != expected {
            self.mismatch(source, expected, ending.truncated);
        }
    }

    #[cold]
    #[inline(never)]
    fn mismatch(&self, source: usize, expected: usize, is_long: bool) {
        let (call, source) = (self.call, source as Rank);
        self.fail(match is_long {
            true => Error::TooLong {
                call,
                source,
                expected,
            },
            false => Error::TooShort {
                call,
                source,
                expected,
            },
        });
    }

    #[cold]
    fn fail(&self, error: Error) {
        self.error.update(|first| first.or(Some(error)));
    }
}

#[cold]
fn engine(call: Call) -> Error {
    let rank = (0..).take_while(|&rank| !boot::is_engine(rank)).count() as Rank;
    Error::Engine { call, rank }
}
