//! Sends and receives as items of a list, and lists that are started again and again.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use rankwire_protocol::boot::Call;
use rankwire_protocol::dma::Descriptor;

use super::Tag;
use super::buffer::sealed::Outgoing as _;
use super::buffer::{Equivalence, Outgoing};
use super::destination::Process;
use super::mailbox::Mailbox;
use super::naming::Naming;
use super::source::Source;
use super::status::{self, Status};
use crate::progress::{self, Replay, Transfer, detached};

/// A send or a receive for a list: see [`Process::sending`] and [`Source::receiving`].
#[derive(Clone, Copy, Debug)]
#[must_use = "an item does nothing until its list is started"]
pub struct Item<'a> {
    pub(super) descriptor: Descriptor,
    pub(super) receives: bool,
    may_truncate: bool,
    naming: Naming,
    data: PhantomData<&'a [u8]>,
}

impl Item<'static> {
    #[inline(always)]
    pub(super) fn receive_detached(&self) {
        let Descriptor {
            head,
            address,
            size,
            key,
        } = self.descriptor;
        // SAFETY: its mailbox is borrowed for ever.
        unsafe { detached::receive(head, address, size, key, self.may_truncate) };
    }
}

impl Process {
    /// A [`send`](Self::send), for [`coalesce`](crate::coalesce) or a [`Prepared`] list.
    #[inline(always)]
    pub fn sending<'a, B: Outgoing + ?Sized>(&self, buffer: &'a B) -> Item<'a> {
        self.sending_with_tag(buffer, 0)
    }

    /// As [`sending`](Self::sending), with a tag.
    #[inline(always)]
    #[track_caller]
    pub fn sending_with_tag<'a, B: Outgoing + ?Sized>(&self, buffer: &'a B, tag: Tag) -> Item<'a> {
        Item {
            descriptor: self.descriptor(buffer.span(), tag, 0),
            receives: false,
            may_truncate: false,
            naming: self.naming,
            data: PhantomData,
        }
    }
}

impl Source {
    /// A [`receive_into`](Self::receive_into), for [`coalesce`](crate::coalesce) or a [`Prepared`] list.
    #[inline]
    pub fn receiving<'a, T: Equivalence>(&self, mailbox: &'a Mailbox<T>) -> Item<'a> {
        self.item(mailbox, None)
    }

    /// As [`receiving`](Self::receiving), for one tag.
    #[inline]
    #[track_caller]
    pub fn receiving_with_tag<'a, T: Equivalence>(
        &self,
        mailbox: &'a Mailbox<T>,
        tag: Tag,
    ) -> Item<'a> {
        self.item(mailbox, Some(tag))
    }

    #[inline]
    #[track_caller]
    fn item<'a, T: Equivalence>(&self, mailbox: &'a Mailbox<T>, tag: Option<Tag>) -> Item<'a> {
        Item {
            descriptor: self.descriptor(mailbox.span(), tag),
            receives: true,
            may_truncate: self.may_truncate,
            naming: self.naming,
            data: PhantomData,
        }
    }
}

struct Receive<'a> {
    item: Item<'a>,
    /// While it is started.
    transfer: Option<&'static Transfer>,
    status: Option<Status>,
}

/// A list that is built once and started often, as MPI's persistent requests are. To change a
/// message between runs, send it from a [`Mailbox`]. Dropping the list waits for it.
///
/// ```no_run
/// # use rankwire_firmware::prelude::*;
/// let peer = world().process_at_rank(1);
/// let (question, answer) = (Mailbox::new(0), Mailbox::new(0));
/// let mut list = Prepared::new([peer.sending(&question), peer.receiving(&answer)]);
/// for step in 0..100 {
///     question.set(step);
///     list.run();
///     assert_eq!(answer.get(), 2 * step);
/// }
/// ```
///
/// A list could be forgotten while it runs, so only one whose data is `'static` can be left running:
///
/// ```compile_fail,E0597
/// # use rankwire_firmware::prelude::*;
/// let answer = Mailbox::new(0);
/// let mut list = Prepared::new([world().any_process().receiving(&answer)]);
/// list.start();
/// ```
pub struct Prepared<'a> {
    sends: Replay,
    receives: Vec<Receive<'a>>,
    started: bool,
}

impl<'a> Prepared<'a> {
    /// Writes the descriptors of `items`, and starts nothing.
    pub fn new(items: impl IntoIterator<Item = Item<'a>>) -> Self {
        let (mut sends, mut receives) = (Replay::new(), Vec::new());
        for mut item in items {
            if item.receives {
                item.descriptor.size |= progress::queued();
                receives.push(Receive {
                    item,
                    transfer: None,
                    status: None,
                });
            } else {
                sends.push(item.descriptor);
            }
        }
        Self {
            sends,
            receives,
            started: false,
        }
    }

    /// Starts every item, in order, and sleeps until all are complete.
    #[inline]
    #[track_caller]
    pub fn run(&mut self) {
        self.run_while(|| ());
    }

    /// As [`run`](Self::run), and calls `work` while the messages move.
    #[inline]
    #[track_caller]
    pub fn run_while<R>(&mut self, work: impl FnOnce() -> R) -> R {
        // SAFETY: a panic ends the program without unwinding, so nothing can skip the wait.
        unsafe { self.begin() };
        let result = work();
        self.wait();
        result
    }

    /// # Safety
    ///
    /// The items' data lasts until [`Self::wait`] has returned.
    #[inline(always)]
    #[track_caller]
    unsafe fn begin(&mut self) {
        assert!(!self.started, "a list was started again before its `wait`");
        // SAFETY: the caller's promise.
        unsafe {
            self.sends.start();
            if !self.receives.is_empty() {
                self.begin_receives();
            }
        }
        self.started = true;
    }

    /// Apart from [`Self::begin`], so that no register is saved before the doorbell.
    ///
    /// # Safety
    ///
    /// As for that.
    #[inline(never)]
    unsafe fn begin_receives(&mut self) {
        for Receive { item, transfer, .. } in &mut self.receives {
            let it = item.descriptor;
            // SAFETY: the caller's promise. A receive fills a mailbox, which allows for that.
            *transfer = Some(unsafe { progress::receive(it.head, it.address, it.size, it.key) });
        }
    }

    /// Sleeps until every item is complete, if the list was started.
    #[track_caller]
    pub fn wait(&mut self) {
        self.sends.wait();
        for receive in &mut self.receives {
            if let Some(transfer) = receive.transfer.take() {
                progress::wait(Call::Wait, transfer);
                let ending = progress::conclude(transfer);
                let ending = status::checked(ending, receive.item.may_truncate);
                receive.status = Some(Status::new(receive.item.naming, ending));
            }
        }
        self.started = false;
    }

    /// The statuses of its receives, in order, from the last run that was waited for.
    pub fn statuses(&self) -> impl Iterator<Item = Status> {
        self.receives.iter().filter_map(|receive| receive.status)
    }
}

impl Prepared<'static> {
    /// Starts every item, in order, and returns at once.
    ///
    /// # Panics
    ///
    /// If there has been no [`wait`](Self::wait) since the last start.
    #[inline]
    #[track_caller]
    pub fn start(&mut self) {
        // SAFETY: the data lasts for ever.
        unsafe { self.begin() };
    }
}

impl Drop for Prepared<'_> {
    fn drop(&mut self) {
        self.wait();
    }
}

impl fmt::Debug for Prepared<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prepared").finish_non_exhaustive()
    }
}
