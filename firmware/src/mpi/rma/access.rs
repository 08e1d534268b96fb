//! The initiator's side.

use core::marker::PhantomData;

use rankwire_protocol::codes::RmaAction;
use rankwire_protocol::words::rma_command;

use super::outstanding::{self, Tally};
use super::{Error, Key};
use crate::{Buffer, BufferMut, Process};

/// Runs `body`, in which puts and gets can start, and then waits for all of them. If any failed,
/// it gives the first error that it learnt of; the others went ahead.
///
/// As in a [`scope`](crate::scope), their buffers stay borrowed until then.
///
/// ```no_run
/// # use rankwire_firmware::{prelude::*, rma};
/// # let keys = [rma::Key::default(); 4];
/// let mut firsts = [0_u32; 4];
/// rma::epoch(|epoch| {
///     for (rank, first) in (0..).zip(&mut firsts) {
///         let owner = world().process_at_rank(rank);
///         owner.immediate_get(epoch, keys[rank as usize], 0, first);
///     }
/// })?;
/// # Ok::<(), rma::Error>(())
/// ```
///
/// A buffer cannot end before the epoch does:
///
/// ```compile_fail,E0597
/// # use rankwire_firmware::{prelude::*, rma};
/// rma::epoch(|epoch| {
///     let mut word = 0_u32;
///     world().this_process().immediate_get(epoch, rma::Key::default(), 0, &mut word);
/// });
/// ```
#[inline]
pub fn epoch<'env, R>(
    body: impl for<'epoch> FnOnce(&'epoch Epoch<'epoch, 'env>) -> R,
) -> Result<R, Error> {
    let epoch = Epoch {
        tally: Tally::default(),
        lifetimes: PhantomData,
    };
    // A panic ends the program without unwinding, so nothing can skip the wait.
    let result = body(&epoch);
    epoch.wait().map(|()| result)
}

/// Outlives the puts and gets that start in it: see [`epoch`].
#[derive(Debug)]
pub struct Epoch<'epoch, 'env: 'epoch> {
    tally: Tally,
    /// Invariant in both, so that neither can shrink to suit a buffer.
    lifetimes: PhantomData<(&'epoch mut &'epoch (), &'env mut &'env ())>,
}

impl Epoch<'_, '_> {
    /// Sleeps until all that have started in it are complete. An error that this returns is not
    /// returned again.
    #[inline]
    pub fn wait(&self) -> Result<(), Error> {
        outstanding::finish(&self.tally)
    }

    /// Whether a wait would return at once.
    #[inline]
    pub fn is_complete(&self) -> bool {
        outstanding::test(&self.tally)
    }
}

impl Process {
    /// Writes `buffer` to this rank's region, `offset` bytes in, and returns once it is in RAM there.
    #[inline]
    pub fn put<B: Buffer + ?Sized>(
        &self,
        key: Key,
        offset: usize,
        buffer: &B,
    ) -> Result<(), Error> {
        epoch(|epoch| self.immediate_put(epoch, key, offset, buffer))
    }

    /// Fills `buffer` from this rank's region, `offset` bytes in.
    #[inline]
    pub fn get<B: BufferMut + ?Sized>(
        &self,
        key: Key,
        offset: usize,
        buffer: &mut B,
    ) -> Result<(), Error> {
        epoch(|epoch| self.immediate_get(epoch, key, offset, buffer))
    }

    /// Starts a [`put`](Self::put). If 16 puts and gets are outstanding, it first waits for the
    /// oldest, which needs nothing of any other processor.
    #[inline]
    pub fn immediate_put<'epoch, B: Buffer + ?Sized>(
        &self,
        epoch: &'epoch Epoch<'epoch, '_>,
        key: Key,
        offset: usize,
        buffer: &'epoch B,
    ) {
        let command = self.command(RmaAction::Put);
        // SAFETY: the epoch and the buffer are borrowed until the epoch's last wait.
        unsafe {
            outstanding::start(
                &epoch.tally,
                command,
                key.0,
                offset as u32,
                buffer.message(),
            )
        }
    }

    /// Starts a [`get`](Self::get), as [`immediate_put`](Self::immediate_put) does a put.
    #[inline]
    pub fn immediate_get<'epoch, B: BufferMut + ?Sized>(
        &self,
        epoch: &'epoch Epoch<'epoch, '_>,
        key: Key,
        offset: usize,
        buffer: &'epoch mut B,
    ) {
        let (command, room) = (self.command(RmaAction::Get), &raw mut *buffer.room());
        // SAFETY: as for a put, and the buffer's borrow is exclusive.
        unsafe { outstanding::start(&epoch.tally, command, key.0, offset as u32, room) }
    }

    #[inline]
    fn command(&self, action: RmaAction) -> u32 {
        rma_command::ACTION.put(action.code()) | rma_command::PEER.put(self.in_world.get())
    }
}
