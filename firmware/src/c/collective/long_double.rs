//! Reductions of `long double`, which has 128 bits on RISC-V and no type in stable Rust.

use core::cmp::Ordering;

use crate::c::constants::*;
use crate::op::{self, Complex, Located, MaxLocation, MinLocation};
use crate::raw::Reduction;

/// The ABI passes and returns this by reference, as it does the number itself.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(16))]
struct Quad([u32; 4]);

unsafe extern "C" {
    safe fn __addtf3(a: Quad, b: Quad) -> Quad;
    safe fn __multf3(a: Quad, b: Quad) -> Quad;
    /// Negative, zero or positive; also positive if either is no number.
    safe fn __letf2(a: Quad, b: Quad) -> i32;
}

impl PartialOrd for Quad {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(__letf2(*self, *other).cmp(&0))
    }
}

fn product(a: Complex<Quad>, b: Complex<Quad>) -> Complex<Quad> {
    let mut negated = __multf3(a.im, b.im);
    negated.0[3] ^= 1 << 31;
    Complex {
        re: __addtf3(__multf3(a.re, b.re), negated),
        im: __addtf3(__multf3(a.re, b.im), __multf3(a.im, b.re)),
    }
}

pub(super) fn reduction(op: i32, datatype: i32) -> Option<&'static Reduction<'static>> {
    macro_rules! of {
        ($type:ty, $cycles:literal, $operation:expr) => {
            Some(
                &const {
                    Reduction::new(
                        size_of::<$type>(),
                        $cycles,
                        // SAFETY: only `Reduction::apply` can call it, whose caller vouches for these.
                        &|left, right, out, count| unsafe {
                            op::combine::<$type>(&$operation, left, right, out, count);
                        },
                    )
                },
            )
        };
    }
    match (op, datatype) {
        (MPI_SUM, MPI_LONG_DOUBLE) => of!(Quad, 300, |a, b| __addtf3(a, b)),
        (MPI_PROD, MPI_LONG_DOUBLE) => of!(Quad, 400, |a, b| __multf3(a, b)),
        (MPI_MIN, MPI_LONG_DOUBLE) => of!(Quad, 80, |a, b| if b < a { b } else { a }),
        (MPI_MAX, MPI_LONG_DOUBLE) => of!(Quad, 80, |a, b| if a < b { b } else { a }),
        (MPI_SUM, MPI_C_LONG_DOUBLE_COMPLEX) => {
            of!(Complex<Quad>, 600, |a: Complex<Quad>, b: Complex<Quad>| {
                Complex {
                    re: __addtf3(a.re, b.re),
                    im: __addtf3(a.im, b.im),
                }
            })
        }
        (MPI_PROD, MPI_C_LONG_DOUBLE_COMPLEX) => of!(Complex<Quad>, 2200, product),
        (MPI_MINLOC, MPI_LONG_DOUBLE_INT) => of!(Located<Quad>, 100, MinLocation),
        (MPI_MAXLOC, MPI_LONG_DOUBLE_INT) => of!(Located<Quad>, 100, MaxLocation),
        _ => None,
    }
}
