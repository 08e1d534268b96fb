//! The pointers that C passes.

use core::cell::Cell;
use core::ffi::CStr;
use core::{ptr, slice};

use super::constants::*;
use super::fault::{Fault, Result, natural};

/// A message's buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Address(*mut u8);

impl Address {
    pub(super) const NULL: Self = Self(ptr::null_mut());

    /// Whether it is `MPI_IN_PLACE`.
    #[inline]
    pub(super) fn is_in_place(self) -> bool {
        self.0.addr() == usize::MAX
    }

    #[inline]
    pub(super) fn get(self) -> *mut u8 {
        self.0
    }

    /// Another place in the same buffer.
    #[inline]
    pub(super) fn offset(self, bytes: isize) -> Self {
        Self(self.0.wrapping_offset(bytes))
    }
}

/// Null, or the address of as many `T` as MPI says that the argument has.
#[repr(transparent)]
pub(super) struct Pointer<T>(*mut T);

impl<T> Clone for Pointer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Pointer<T> {}

#[cold]
#[inline(never)]
fn null() -> Fault {
    Fault::new(MPI_ERR_ARG, "a pointer is null")
}

impl<T: Copy> Pointer<T> {
    pub(super) const NULL: Self = Self(ptr::null_mut());

    /// `None` if it is null.
    #[inline]
    pub(super) fn optional<'a>(self) -> Option<&'a Cell<T>> {
        // SAFETY: the type's contract. A cell allows for arguments that are the same variable.
        unsafe { self.0.cast::<Cell<T>>().as_ref() }
    }

    #[inline]
    pub(super) fn cell<'a>(self) -> Result<&'a Cell<T>> {
        self.optional().ok_or_else(null)
    }

    #[inline]
    pub(super) fn set(self, value: T) -> Result {
        self.cell().map(|cell| cell.set(value))
    }

    /// An array that the call may write.
    pub(super) fn cells<'a>(self, count: i32) -> Result<&'a [Cell<T>]> {
        match natural(count, MPI_ERR_COUNT)? {
            0 => Ok(&[]),
            _ if self.0.is_null() => Err(null()),
            // SAFETY: as in `optional`.
            count => Ok(unsafe { slice::from_raw_parts(self.0.cast(), count) }),
        }
    }

    /// An array that it only reads.
    pub(super) fn items<'a>(self, count: i32) -> Result<&'a [T]> {
        let cells = self.cells(count)?;
        // SAFETY: MPI forbids an input to overlap an output.
        Ok(unsafe { slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) })
    }

    /// Fills an array that has room for `room`, as far as `values` go.
    pub(super) fn fill(self, room: i32, values: impl IntoIterator<Item = T>) -> Result {
        (self.cells(room)?.iter().zip(values)).for_each(|(cell, value)| cell.set(value));
        Ok(())
    }

    /// An element of an array that may be null.
    #[inline]
    pub(super) fn at(self, index: usize) -> Self {
        Self(
            self.0
                .wrapping_add(if self.0.is_null() { 0 } else { index }),
        )
    }
}

impl Pointer<i32> {
    #[inline]
    pub(super) fn flag(self, value: bool) -> Result {
        self.set(value.into())
    }
}

impl Pointer<u8> {
    /// A string, without its final zero.
    pub(super) fn text<'a>(self) -> Result<&'a [u8]> {
        // SAFETY: the type's contract.
        Ok(unsafe { CStr::from_ptr(self.cell()?.as_ptr().cast()) }.to_bytes())
    }

    /// Writes as much of `text` as fits in `room` bytes with a final zero, and gives its length.
    pub(super) fn write(self, text: &[u8], room: i32) -> Result<i32> {
        let text = &text[..text.len().min(room as usize - 1)];
        let length = text.len() as i32;
        self.fill(length + 1, text.iter().copied().chain([0]))?;
        Ok(length)
    }
}
