//! What a message can be made of.

use alloc::vec::Vec;
use core::{mem, slice};

/// A type that is nothing but its bytes, and so can be sent and received.
///
/// # Safety
///
/// The type has no padding and no interior mutability, and every pattern of bits is a value of it.
/// A `#[repr(C)]` struct of such types qualifies, if its fields leave no gaps:
///
/// ```
/// #[derive(Clone, Copy)]
/// #[repr(C)]
/// struct Point {
///     x: f32,
///     y: f32,
/// }
///
/// // SAFETY: two floats, without padding.
/// unsafe impl rankwire_firmware::Equivalence for Point {}
/// ```
pub unsafe trait Equivalence: Copy {}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        // SAFETY: a number has no padding and no invalid value.
        unsafe impl Equivalence for $number {}
    )*};
}

numbers!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64
);

// SAFETY: it has no bytes at all, and makes an empty message.
unsafe impl Equivalence for () {}

// SAFETY: an array has no padding of its own.
unsafe impl<T: Equivalence, const N: usize> Equivalence for [T; N] {}

pub(crate) fn zeroed<T: Equivalence>() -> T {
    // SAFETY: every pattern of bits is a `T`.
    unsafe { mem::zeroed() }
}

/// What can be sent: an [`Equivalence`], a slice or vector of one, or a string.
pub trait Buffer {
    /// The bytes to send.
    fn message(&self) -> &[u8];
}

/// What can be received into: an [`Equivalence`], or a slice or vector of one. A vector keeps its
/// length.
pub trait BufferMut {
    /// The bytes that a message may fill.
    fn room(&mut self) -> &mut [u8];
}

/// Where a message's bytes are, as a descriptor's address and size.
#[derive(Clone, Copy, Debug)]
#[allow(unreachable_pub, reason = "the sealed traits name it")]
pub struct Span(pub(super) u32, pub(super) u32);

impl Span {
    pub(super) const EMPTY: Self = Self(0, 0);
}

/// Keeps other crates from making up spans.
pub(super) mod sealed {
    use super::Span;

    pub trait Outgoing {
        /// Stays readable for as long as `self` is borrowed.
        fn span(&self) -> Span;
    }

    pub trait Incoming {
        /// May be written with any bytes for as long as `self` is borrowed.
        fn span_mut(&mut self) -> Span;
    }
}

/// What a send takes: a [`Buffer`], a [`Gather`](crate::Gather) or a [`Mailbox`](crate::Mailbox).
pub trait Outgoing: sealed::Outgoing {}

impl<T: sealed::Outgoing + ?Sized> Outgoing for T {}

/// What a receive fills: a [`BufferMut`] or a [`Scatter`](crate::Scatter).
pub trait Incoming: sealed::Incoming {}

impl<T: sealed::Incoming + ?Sized> Incoming for T {}

impl<B: Buffer + ?Sized> sealed::Outgoing for B {
    #[inline]
    fn span(&self) -> Span {
        let message = self.message();
        Span(
            message.as_ptr().expose_provenance() as u32,
            message.len() as u32,
        )
    }
}

impl<B: BufferMut + ?Sized> sealed::Incoming for B {
    #[inline]
    fn span_mut(&mut self) -> Span {
        let room = self.room();
        Span(
            room.as_mut_ptr().expose_provenance() as u32,
            room.len() as u32,
        )
    }
}

impl<T: Equivalence> Buffer for [T] {
    fn message(&self) -> &[u8] {
        // SAFETY: a `T` has no padding, and cannot change while it is borrowed.
        unsafe { slice::from_raw_parts(self.as_ptr().cast(), size_of_val(self)) }
    }
}

impl<T: Equivalence> BufferMut for [T] {
    fn room(&mut self) -> &mut [u8] {
        // SAFETY: a `T` has no padding, and whatever is written makes a valid one.
        unsafe { slice::from_raw_parts_mut(self.as_mut_ptr().cast(), size_of_val(self)) }
    }
}

impl<T: Equivalence> Buffer for T {
    fn message(&self) -> &[u8] {
        slice::from_ref(self).message()
    }
}

impl<T: Equivalence> BufferMut for T {
    fn room(&mut self) -> &mut [u8] {
        slice::from_mut(self).room()
    }
}

impl<T: Equivalence> Buffer for Vec<T> {
    fn message(&self) -> &[u8] {
        self.as_slice().message()
    }
}

impl<T: Equivalence> BufferMut for Vec<T> {
    fn room(&mut self) -> &mut [u8] {
        self.as_mut_slice().room()
    }
}

impl Buffer for str {
    fn message(&self) -> &[u8] {
        self.as_bytes()
    }
}
