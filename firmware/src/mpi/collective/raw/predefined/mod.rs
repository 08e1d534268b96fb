//! The [operations](crate::op) that MPI defines, for a type that is known only at run time.
//!
//! Each function gives `None` for an element that MPI does not allow it. A program links only the
//! operations that it names.

use super::reduction::Reduction;
use crate::mpi::collective::op::{self, Complex, Located, Operation};

/// What a predefined operation can combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the numbers have the names of Rust's")]
pub enum Element {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    /// C's `_Bool`.
    Bool,
    /// Eight bits that are no number.
    Byte,
    ComplexF32,
    ComplexF64,
    /// A value and then an `i32`, padded as in C. So are the next three.
    LocatedI16,
    LocatedI32,
    LocatedF32,
    LocatedF64,
}

macro_rules! operation {
    ($name:ident, $operation:ident, integers $(, $element:ident: $type:ty)*) => {
        operation!(
            $name, $operation, I8: i8, U8: u8, I16: i16, U16: u16, I32: i32, U32: u32, I64: i64,
            U64: u64 $(, $element: $type)*
        );
    };
    ($name:ident, $operation:ident $(, $element:ident: $type:ty)*) => {
        #[doc = concat!("[`op::", stringify!($operation), "`].")]
        #[inline]
        pub fn $name(element: Element) -> Option<&'static Reduction<'static>> {
            match element {
                $(Element::$element => Some(&const {
                    let cycles = <op::$operation as Operation<$type>>::CYCLES;
                    // SAFETY: only `Reduction::apply` can call it, whose caller vouches for these.
                    Reduction::new(size_of::<$type>(), cycles, &|left, right, out, count| unsafe {
                        op::combine::<$type>(&op::$operation, left, right, out, count);
                    })
                }),)*
                _ => None,
            }
        }
    };
}

operation!(sum, Sum, integers, F32: f32, F64: f64, ComplexF32: Complex<f32>, ComplexF64: Complex<f64>);
operation!(product, Product, integers, F32: f32, F64: f64, ComplexF32: Complex<f32>, ComplexF64: Complex<f64>);
operation!(min, Min, integers, F32: f32, F64: f64);
operation!(max, Max, integers, F32: f32, F64: f64);
operation!(logical_and, LogicalAnd, integers, Bool: u8);
operation!(logical_or, LogicalOr, integers, Bool: u8);
operation!(logical_xor, LogicalXor, integers, Bool: u8);
operation!(bitwise_and, BitwiseAnd, integers, Byte: u8);
operation!(bitwise_or, BitwiseOr, integers, Byte: u8);
operation!(bitwise_xor, BitwiseXor, integers, Byte: u8);
operation!(
    min_location, MinLocation, LocatedI16: Located<i16>, LocatedI32: Located<i32>,
    LocatedF32: Located<f32>, LocatedF64: Located<f64>
);
operation!(
    max_location, MaxLocation, LocatedI16: Located<i16>, LocatedI32: Located<i32>,
    LocatedF32: Located<f32>, LocatedF64: Located<f64>
);

#[cfg(test)]
mod tests;
