//! The owner's side.

use core::cell::Cell;
use core::fmt;
use core::ptr::{self, NonNull};

use rankwire_protocol::codes::RmaAction;
use rankwire_protocol::words::{region, rma_command, route};

use super::Error;
use crate::Equivalence;
use crate::runtime::critical::Shared;
use crate::tile::{self, rma};

/// What others may do to a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rights {
    /// Get from it.
    Read,
    /// Put to it.
    Write,
    /// Both.
    ReadWrite,
}

/// Names one registration at its owner, who never uses it for another. It can be sent in a message.
///
/// It guards against mistakes, and is no secret: a rank that tries can guess it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Key(pub(crate) u32);

// SAFETY: it is a number, and the hardware refuses one that names no region.
unsafe impl Equivalence for Key {}

/// Memory that is registered: see [`register`].
///
/// Others may write it at any time, so it gives copies and no references. A put's bytes arrive in
/// rising order, and those that share an aligned word arrive together, except at a multiple of
/// 1 KiB from the put's start. So an element may be read half old and half new. It is whole once
/// the initiator, having seen its put complete, has said so by a message or a barrier.
pub struct Region<T> {
    memory: NonNull<[T]>,
    key: Key,
}

impl<T: Equivalence> Region<T> {
    /// What others need to reach it.
    #[inline]
    pub fn key(&self) -> Key {
        self.key
    }

    /// What the element at `index` holds now. Panics if there is none.
    #[inline]
    #[track_caller]
    pub fn read(&self, index: usize) -> T {
        // SAFETY: it is within the borrowed memory, and any mixture of bytes is a `T`.
        unsafe { self.element(index).read_volatile() }
    }

    /// Changes the element at `index`. Panics if there is none.
    #[inline]
    #[track_caller]
    pub fn write(&self, index: usize, value: T) {
        // SAFETY: it is within the memory, which is borrowed exclusively and has no references.
        unsafe { self.element(index).write_volatile(value) }
    }

    #[inline]
    #[track_caller]
    fn element(&self, index: usize) -> *mut T {
        let length = self.memory.len();
        assert!(
            index < length,
            "a region of {length} has no element {index}"
        );
        self.memory.as_ptr().cast::<T>().wrapping_add(index)
    }
}

impl<T> fmt::Debug for Region<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut region = f.debug_struct("Region");
        region.field("key", &self.key).finish_non_exhaustive()
    }
}

struct Table {
    /// A bit for each slot that is in use.
    filled: Cell<u32>,
    registrations: Cell<u32>,
}

static TABLE: Shared<Table> = Shared::new(Table {
    filled: Cell::new(0),
    registrations: Cell::new(0),
});

impl Table {
    fn reserve(&self) -> Result<Key, Error> {
        let (slot, count) = (self.filled.get().trailing_ones(), self.registrations.get());
        match rma::regions() {
            0 => return Err(Error::NoHardware(tile::rank().cast_signed())),
            regions if slot == regions => return Err(Error::TableFull),
            _ if count > region::SERIAL.max() => return Err(Error::OutOfKeys),
            _ => {}
        }
        self.filled.set(self.filled.get() | 1 << slot);
        self.registrations.set(count + 1);
        // Ranks start far apart, and none at zero, so that another rank's key or a blank one fails.
        let first = (tile::rank() << (region::SERIAL.width - route::SOURCE.width)) + 1;
        Ok(Key(
            region::SLOT.put(slot) | region::SERIAL.put(first + count)
        ))
    }
}

/// Lets other ranks reach `memory` while `body` runs, and then withdraws it. Once this returns,
/// nothing touches the memory. A rank that calls [`exit`](crate::exit) in `body` leaves it
/// registered for good.
///
/// The memory stays borrowed meanwhile, and there is no guard that could be forgotten:
///
/// ```compile_fail,E0502
/// # use rankwire_firmware::rma::{self, Rights};
/// let mut inbox = vec![0_u32; 4];
/// rma::register(&mut inbox, Rights::Write, |_| inbox[0]);
/// ```
pub fn register<T: Equivalence, R>(
    memory: &mut [T],
    rights: Rights,
    body: impl FnOnce(&Region<T>) -> R,
) -> Result<R, Error> {
    let (size, memory) = (size_of_val(memory), NonNull::from(memory));
    let bytes = ptr::slice_from_raw_parts(memory.as_ptr().cast(), size);
    // SAFETY: only `Region` reaches the memory until the withdrawal below, and a panic ends the
    // program without unwinding, so nothing can skip that.
    let key = unsafe { enrol(bytes, rights) }?;
    let result = body(&Region { memory, key });
    withdraw(key);
    Ok(result)
}

/// # Safety
///
/// `bytes` stay allocated, and no reference reaches them, until the key is [withdrawn](withdraw).
pub(crate) unsafe fn enrol(bytes: *const [u8], rights: Rights) -> Result<Key, Error> {
    let command = rma_command::ACTION.put(RmaAction::Register.code())
        | rma_command::READ.flag(rights != Rights::Write)
        | rma_command::WRITE.flag(rights != Rights::Read);
    TABLE.with(|table| {
        // SAFETY: the caller's promise.
        (table.reserve()).inspect(|key| unsafe { rma::issue(command, key.0, 0, bytes) })
    })
}

/// Once this returns, nothing touches the region.
pub(crate) fn withdraw(key: Key) {
    TABLE.with(|table| {
        rma::withdraw(key.0);
        let slot = region::SLOT.get(key.0);
        table.filled.set(table.filled.get() & !(1 << slot));
    });
    rma::drain();
}
