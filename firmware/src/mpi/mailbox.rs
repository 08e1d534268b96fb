//! Memory that the program shares with messages in flight.

use core::cell::UnsafeCell;
use core::{fmt, ptr};

use super::buffer::{Equivalence, Span, sealed};

/// A value that can be read and changed while a detached request or a [`Prepared`](crate::Prepared)
/// list refers to it. It may be `static`.
///
/// While a message is in flight to or from it, that message or the value may be part old and part
/// new. After the [`fence`](crate::fence) or the list's wait, both are whole.
#[derive(Default)]
#[repr(transparent)]
pub struct Mailbox<T>(UnsafeCell<T>);

// SAFETY: there is one processor, every access is a volatile copy, and any mix of bytes is a `T`.
unsafe impl<T: Equivalence> Sync for Mailbox<T> {}

impl<T: Equivalence> Mailbox<T> {
    /// One that holds `value`.
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// A copy of its value.
    #[inline]
    pub fn get(&self) -> T {
        // SAFETY: no reference to the value exists, and every pattern of bits is a `T`.
        unsafe { self.0.get().read_volatile() }
    }

    /// Changes its value.
    #[inline]
    pub fn set(&self, value: T) {
        // SAFETY: no reference to the value exists.
        unsafe { self.0.get().write_volatile(value) }
    }
}

impl<T: Equivalence, const N: usize> Mailbox<[T; N]> {
    /// A mailbox for each element, which spares copying the whole array.
    #[inline]
    pub fn each(&self) -> &[Mailbox<T>; N] {
        // SAFETY: a mailbox has the layout of its value.
        unsafe { &*ptr::from_ref(self).cast() }
    }
}

impl<T: Equivalence> sealed::Outgoing for Mailbox<T> {
    #[inline]
    fn span(&self) -> Span {
        Span(
            self.0.get().expose_provenance() as u32,
            size_of::<T>() as u32,
        )
    }
}

impl<T: Equivalence + fmt::Debug> fmt::Debug for Mailbox<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mailbox").field(&self.get()).finish()
    }
}
