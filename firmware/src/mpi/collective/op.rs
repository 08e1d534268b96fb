//! What a reduction can do: MPI's operations, on the types that it allows them for, or a closure.
//!
//! ```no_run
//! # use rankwire_firmware::prelude::*;
//! let world = world();
//! let total = world.all_reduce(world.rank(), op::Sum);
//! let first_word = world.all_reduce(*b"some", |left: [u8; 4], right| left.min(right));
//! ```
//!
//! Any other type is an error at compile time:
//!
//! ```compile_fail,E0277
//! # use rankwire_firmware::prelude::*;
//! world().all_reduce(1.5_f32, op::BitwiseAnd);
//! ```

use crate::mpi::Rank;
use crate::mpi::buffer::Equivalence;

/// An associative way to combine two values. It need not be commutative.
pub trait Operation<T> {
    /// Roughly the cycles that it takes, with loading and storing. This only chooses the algorithm.
    const CYCLES: u16 = 6 + 4 * (size_of::<T>().div_ceil(4) & 0xFFF) as u16;

    /// `left` is from the lower ranks.
    fn combine(&self, left: T, right: T) -> T;
}

impl<T, F: Fn(T, T) -> T> Operation<T> for F {
    #[inline]
    fn combine(&self, left: T, right: T) -> T {
        self(left, right)
    }
}

/// # Safety
///
/// The pointers are as a [`Combine`](super::raw::Combine) gets them, to `count` values of `T`.
#[inline(always)]
pub(crate) unsafe fn combine<T: Copy>(
    operation: &impl Operation<T>,
    left: *const u8,
    right: *const u8,
    out: *mut u8,
    count: usize,
) {
    let (left, right, out) = (left.cast::<T>(), right.cast::<T>(), out.cast::<T>());
    for index in 0..count {
        // SAFETY: the caller's promise. Both operands are read before their result is written.
        unsafe { *out.add(index) = operation.combine(*left.add(index), *right.add(index)) };
    }
}

/// A complex number, laid out as in C.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// Its real part.
    pub re: T,
    /// Its imaginary part.
    pub im: T,
}

// SAFETY: two fields of one type leave no padding.
unsafe impl<T: Equivalence> Equivalence for Complex<T> {}

/// A value and where it is from, for [`MinLocation`] and [`MaxLocation`]. To be sent it must have no
/// padding, so a value of 16 or 64 bits takes an index of that width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Located<T, I = Rank> {
    /// What is compared.
    pub value: T,
    /// A rank, or any other number.
    pub index: I,
}

macro_rules! located {
    ($($value:ty => $index:ty),*) => {$(
        // SAFETY: two numbers of one size leave no padding.
        unsafe impl Equivalence for Located<$value, $index> {}
    )*};
}

located!(i16 => i16, u16 => i16, i32 => i32, u32 => i32, f32 => i32);
located!(i64 => i64, u64 => i64, f64 => i64);

macro_rules! operations {
    ($($name:ident: $doc:literal,)*) => {$(
        #[doc = $doc]
        #[derive(Clone, Copy, Debug)]
        pub struct $name;
    )*};
}

operations! {
    Sum: "The sum. Integers wrap.",
    Product: "The product. Integers wrap.",
    Min: "The least.",
    Max: "The greatest.",
    LogicalAnd: "1 if none is zero, or else 0.",
    LogicalOr: "1 if any is not zero, or else 0.",
    LogicalXor: "1 if an odd number are not zero, or else 0.",
    BitwiseAnd: "The bits that all have.",
    BitwiseOr: "The bits that any has.",
    BitwiseXor: "The bits that an odd number have.",
    MinLocation: "The [`Located`] with the least value, and of those with the least index.",
    MaxLocation: "The [`Located`] with the greatest value, and of those with the least index.",
}

macro_rules! define {
    ($type:ty, |$a:ident, $b:ident| $($name:ident $(in $cycles:literal)?: $result:expr,)*) => {$(
        impl Operation<$type> for $name {
            $(const CYCLES: u16 = $cycles;)?

            #[inline]
            fn combine(&self, $a: $type, $b: $type) -> $type {
                $result
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        define! { $type, |a, b|
            Sum: a.wrapping_add(b),
            Product: a.wrapping_mul(b),
            Min: a.min(b),
            Max: a.max(b),
            LogicalAnd: (a != 0 && b != 0).into(),
            LogicalOr: (a != 0 || b != 0).into(),
            LogicalXor: ((a != 0) != (b != 0)).into(),
            BitwiseAnd: a & b,
            BitwiseOr: a | b,
            BitwiseXor: a ^ b,
        }
    )*};
}

integers!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);

macro_rules! floats {
    ($($type:ty),*) => {$(
        define! { $type, |a, b|
            Sum in 100: a + b,
            Product in 100: a * b,
            Min in 40: if b < a { b } else { a },
            Max in 40: if b > a { b } else { a },
        }
        define! { Complex<$type>, |a, b|
            Sum in 200: Complex { re: a.re + b.re, im: a.im + b.im },
            Product in 600: Complex { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re },
        }
    )*};
}

floats!(f32, f64);

macro_rules! locations {
    ($($name:ident: $beats:tt),*) => {$(
        impl<T: PartialOrd, I: Ord> Operation<Located<T, I>> for $name {
            const CYCLES: u16 = 40;

            #[inline]
            fn combine(&self, a: Located<T, I>, b: Located<T, I>) -> Located<T, I> {
                let wins = b.value $beats a.value || (b.value == a.value && b.index < a.index);
                if wins { b } else { a }
            }
        }
    )*};
}

locations!(MinLocation: <, MaxLocation: >);
