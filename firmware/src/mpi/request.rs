//! Sends and receives that go on while the program does.

use alloc::boxed::Box;
use core::fmt;
use core::marker::PhantomData;
use core::ptr::NonNull;

use rankwire_protocol::boot::Call;

use super::naming::Naming;
use super::status::{self, Status};
use crate::collections::List;
use crate::progress::{self, Ending, SCOPED, Transfer, handlers};

/// Runs `body`, in which requests can start, and then waits for all that are left.
///
/// As with `std::thread::scope`, their buffers stay borrowed until then, so nothing can touch one
/// in flight, even if its request is dropped or forgotten.
///
/// ```no_run
/// # use rankwire_firmware::prelude::*;
/// let peer = world().process_at_rank(1);
/// let (question, mut answer) = ([1, 2, 3], [0; 3]);
/// scope(|scope| {
///     peer.immediate_receive_into(scope, &mut answer);
///     peer.immediate_send(scope, &question);
/// });
/// assert_eq!(answer, [2, 4, 6]);
/// ```
///
/// A buffer cannot be read while a receive may fill it:
///
/// ```compile_fail,E0503
/// # use rankwire_firmware::prelude::*;
/// let mut answer = 0;
/// scope(|scope| {
///     core::mem::forget(world().any_process().immediate_receive_into(scope, &mut answer));
///     let early = answer + 1;
/// });
/// ```
///
/// Nor can it end before the scope does:
///
/// ```compile_fail,E0597
/// # use rankwire_firmware::prelude::*;
/// scope(|scope| {
///     let question = 0;
///     core::mem::forget(world().this_process().immediate_send(scope, &question));
/// });
/// ```
#[inline]
#[track_caller]
pub fn scope<'env, R>(body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R) -> R {
    let scope = Scope {
        transfers: List::new(),
        lifetimes: PhantomData,
    };
    // A panic ends the program without unwinding, so nothing can skip the wait.
    let result = body(&scope);
    while let Some(transfer) = scope.transfers.first() {
        finish(&scope.transfers, transfer, Call::Scope);
    }
    result
}

/// Outlives the requests that start in it: see [`scope`].
pub struct Scope<'scope, 'env: 'scope> {
    transfers: List<Transfer, SCOPED>,
    /// Invariant in both, so that neither can shrink to suit a buffer.
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

impl<'scope> Scope<'scope, '_> {
    #[inline]
    pub(super) fn adopt(
        &'scope self,
        transfer: &'static Transfer,
        naming: Naming,
    ) -> Request<'scope> {
        self.transfers.push_back(transfer);
        Request {
            transfer,
            scope: &self.transfers,
            naming,
            buffer: NonNull::dangling(),
            borrow: PhantomData,
        }
    }
}

#[inline]
#[track_caller]
fn finish(scope: &List<Transfer, SCOPED>, transfer: &'static Transfer, call: Call) -> Ending {
    progress::wait(call, transfer);
    scope.remove(transfer);
    status::checked(progress::conclude(transfer), transfer.may_truncate.get())
}

/// A send or a receive that has started. `B` is the type of a receive's buffer.
///
/// A request that is dropped goes on, and its scope waits for it.
pub struct Request<'scope, B: ?Sized = ()> {
    transfer: &'static Transfer,
    scope: &'scope List<Transfer, SCOPED>,
    naming: Naming,
    /// Not a reference, since the DMA writes there.
    buffer: NonNull<B>,
    borrow: PhantomData<&'scope mut B>,
}

impl<'scope, B: ?Sized> Request<'scope, B> {
    /// # Safety
    ///
    /// `buffer` is borrowed exclusively for `'scope`, and only the transfer uses it.
    #[inline]
    pub(super) unsafe fn holding<C: ?Sized>(self, buffer: NonNull<C>) -> Request<'scope, C> {
        Request {
            transfer: self.transfer,
            scope: self.scope,
            naming: self.naming,
            buffer,
            borrow: PhantomData,
        }
    }

    /// Sleeps until the request is complete.
    #[inline]
    #[track_caller]
    pub fn wait(self) -> Status {
        Status::new(self.naming, finish(self.scope, self.transfer, Call::Wait))
    }

    /// Sleeps until a receive is complete, and gives its buffer back before the scope ends.
    #[inline]
    #[track_caller]
    pub fn wait_for_data(self) -> (&'scope mut B, Status) {
        let mut buffer = self.buffer;
        let status = self.wait();
        // SAFETY: the transfer is done, which leaves the borrow to this request alone.
        (unsafe { buffer.as_mut() }, status)
    }

    /// The status if the request is complete, or else the request again.
    #[inline]
    #[track_caller]
    pub fn test(self) -> Result<Status, Self> {
        if self.is_complete() {
            Ok(self.wait())
        } else {
            Err(self)
        }
    }

    /// Whether a wait would return at once.
    #[inline]
    pub fn is_complete(&self) -> bool {
        progress::test(self.transfer)
    }

    /// Has `handler` called with the buffer and the status as soon as the request is complete: by
    /// interrupt while the program computes, or from within whichever call it is in. The scope
    /// waits for both.
    ///
    /// Handlers run one at a time, with interrupts disabled, so keep them short. One may set an
    /// atomic or a [`Mailbox`](crate::Mailbox), and start detached sends.
    ///
    /// ```no_run
    /// # use rankwire_firmware::prelude::*;
    /// use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
    ///
    /// let (mut order, stop) = (0, AtomicBool::new(false));
    /// scope(|scope| {
    ///     let request = world().any_process().immediate_receive_into(scope, &mut order);
    ///     request.on_complete(|order, _| stop.store(*order == 9, Relaxed));
    ///     while !stop.load(Relaxed) { /* compute */ }
    /// });
    /// ```
    ///
    /// A handler cannot share a plain `Cell` with the code that it interrupts:
    ///
    /// ```compile_fail,E0277
    /// # use rankwire_firmware::prelude::*;
    /// let sent = core::cell::Cell::new(false);
    /// scope(|scope| {
    ///     let request = world().this_process().immediate_send(scope, &1);
    ///     request.on_complete(|_, _| sent.set(true));
    /// });
    /// ```
    ///
    /// # Panics
    ///
    /// If a handler calls it.
    #[track_caller]
    pub fn on_complete(self, handler: impl FnOnce(&'scope mut B, Status) + Send + 'scope)
    where
        B: Send,
    {
        let Self {
            transfer,
            naming,
            mut buffer,
            ..
        } = self;
        let handler = Box::new(move || {
            let ending = status::checked(progress::ending(transfer), transfer.may_truncate.get());
            // SAFETY: the transfer is done, which leaves the borrow to the handler alone.
            handler(unsafe { buffer.as_mut() }, Status::new(naming, ending));
        });
        // SAFETY: only the scope is left to conclude the transfer, and it waits first.
        unsafe { handlers::add(transfer, handler) };
    }

    /// The request without its buffer's type, so that it can share an array with sends.
    #[inline]
    pub fn untyped(self) -> Request<'scope> {
        // SAFETY: a `()` has no bytes to borrow.
        unsafe { self.holding(NonNull::dangling()) }
    }
}

impl<B: ?Sized> fmt::Debug for Request<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").finish_non_exhaustive()
    }
}

/// Sleeps until all of `requests` are complete. For their statuses, map them with
/// [`Request::wait`]: the order of waiting makes no difference to their progress.
#[track_caller]
pub fn wait_all<'scope, B: ?Sized + 'scope>(
    requests: impl IntoIterator<Item = Request<'scope, B>>,
) {
    // A lazy iterator starts each request only when asked, so none is waited for until the last.
    let started = List::<Transfer, SCOPED>::new();
    for request in requests {
        request.scope.remove(request.transfer);
        started.push_back(request.transfer);
    }
    while let Some(transfer) = started.first() {
        finish(&started, transfer, Call::Wait);
    }
}

/// Sleeps until one of `requests` is complete, takes it out, and gives its index and status. The
/// answer is `None` once all are taken.
#[track_caller]
pub fn wait_any<B: ?Sized>(requests: &mut [Option<Request<'_, B>>]) -> Option<(usize, Status)> {
    let numbered = requests.iter().enumerate();
    let left = numbered.filter_map(|(index, request)| Some((index, request.as_ref()?.transfer)));
    let index = progress::wait_any(left)?;
    Some((index, requests[index].take()?.wait()))
}
