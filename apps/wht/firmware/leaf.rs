//! The leaves of a split tree: transforms of up to 32 points, unrolled so that they stay in registers.
//!
//! The processor has no cache, so a leaf makes one pass over the whole block. Its accesses are
//! volatile, as the compiler would otherwise gather those of several transforms, and spill them.

use crate::step::MAX_LEAF;

/// Points that lie `stride` apart in a block.
#[derive(Clone, Copy)]
struct Comb {
    first: *mut i32,
    stride: usize,
}

impl Comb {
    #[inline(always)]
    fn after(self, points: usize) -> Self {
        let first = self.first.wrapping_add(points * self.stride);
        Self { first, ..self }
    }
}

/// Points in registers. A pair of these is one of twice the size.
///
/// The unsafe methods need each comb to have `COUNT` points, which nothing else refers to.
trait Points: Copy {
    const COUNT: usize;

    unsafe fn transformed(from: Comb) -> Self;
    /// Their sums, and their differences.
    fn butterfly(self, other: Self) -> (Self, Self);
    /// Stores each pair of those as soon as it is made.
    unsafe fn store_butterfly(self, other: Self, to: [Comb; 2]);
}

impl Points for i32 {
    const COUNT: usize = 1;

    #[inline(always)]
    unsafe fn transformed(from: Comb) -> Self {
        // SAFETY: the caller's promise.
        unsafe { from.first.read_volatile() }
    }

    #[inline(always)]
    fn butterfly(self, other: Self) -> (Self, Self) {
        (self.wrapping_add(other), self.wrapping_sub(other))
    }

    #[inline(always)]
    unsafe fn store_butterfly(self, other: Self, [sums, differences]: [Comb; 2]) {
        let (sum, difference) = self.butterfly(other);
        // SAFETY: the caller's promise.
        unsafe {
            sums.first.write_volatile(sum);
            differences.first.write_volatile(difference);
        }
    }
}

impl<Half: Points> Points for (Half, Half) {
    const COUNT: usize = 2 * Half::COUNT;

    #[inline(always)]
    unsafe fn transformed(from: Comb) -> Self {
        // SAFETY: these are the comb's two halves.
        unsafe { Half::transformed(from).butterfly(Half::transformed(from.after(Half::COUNT))) }
    }

    #[inline(always)]
    fn butterfly(self, other: Self) -> (Self, Self) {
        let (low, high) = (self.0.butterfly(other.0), self.1.butterfly(other.1));
        ((low.0, high.0), (low.1, high.1))
    }

    #[inline(always)]
    unsafe fn store_butterfly(self, other: Self, to: [Comb; 2]) {
        // SAFETY: these are the combs' two halves.
        unsafe {
            self.0.store_butterfly(other.0, to);
            (self.1).store_butterfly(other.1, to.map(|comb| comb.after(Half::COUNT)));
        }
    }
}

type Two = (i32, i32);
type Four = (Two, Two);
type Eight = (Four, Four);
type Sixteen = (Eight, Eight);

/// Transforms along `bits` bits of the index, from `low` on.
pub(crate) fn transform(data: &mut [i32], low: u8, bits: u8) {
    match bits {
        1 => at_stride::<i32, 8>(data, low),
        2 => at_stride::<Two, 8>(data, low),
        3 => at_stride::<Four, 4>(data, low),
        4 => at_stride::<Eight, 2>(data, low),
        MAX_LEAF => at_stride::<Sixteen, 1>(data, low),
        _ => unreachable!(),
    }
}

/// A constant stride spares most additions to addresses.
fn at_stride<Half: Points, const TOGETHER: usize>(data: &mut [i32], low: u8) {
    macro_rules! one_of {
        ($($low:literal)*) => {
            match low {
                $($low if data.len() >= 2 * Half::COUNT * TOGETHER => {
                    constant::<Half, TOGETHER, { 1 << $low }>(data)
                })*
                _ => pass::<Half, 1>(data, 1 << low),
            }
        };
    }
    one_of!(0 1 2 3 4 5 6 7 8 9 10 11 12 13)
}

#[inline(never)]
fn constant<Half: Points, const TOGETHER: usize, const STRIDE: usize>(data: &mut [i32]) {
    pass::<Half, TOGETHER>(data, STRIDE);
}

/// Each turn of the loop does `TOGETHER` transforms, which share its cost. It and `stride` are powers
/// of two.
#[inline(always)]
fn pass<Half: Points, const TOGETHER: usize>(data: &mut [i32], stride: usize) {
    let points = 2 * Half::COUNT;
    for chunk in data.chunks_exact_mut(points * stride.max(TOGETHER)) {
        let mut turn = chunk.as_mut_ptr();
        let end = turn.wrapping_add(stride.max(TOGETHER));
        while turn != end {
            // Told how these addresses move, the compiler would keep too many of them in registers.
            let first = opaque(turn);
            macro_rules! each {
                ($($nth:literal)*) => {$(
                    if $nth < TOGETHER {
                        let first = first.wrapping_add($nth / stride * points * stride + $nth % stride);
                        // SAFETY: the chunk is whole runs of `points` times `stride`, and `first` is
                        // within the first `stride` of one.
                        unsafe { leaf::<Half>(Comb { first, stride }) };
                    }
                )*};
            }
            each!(0 1 2 3 4 5 6 7);
            turn = turn.wrapping_add(TOGETHER);
        }
    }
}

#[inline(always)]
fn opaque(mut pointer: *mut i32) -> *mut i32 {
    // SAFETY: there is no instruction.
    unsafe { core::arch::asm!("/* {} */", inout(reg) pointer, options(nostack, preserves_flags)) };
    pointer
}

#[inline(always)]
unsafe fn leaf<Half: Points>(comb: Comb) {
    let halves = [comb, comb.after(Half::COUNT)];
    // SAFETY: the caller's comb has both halves.
    unsafe { Half::transformed(halves[0]).store_butterfly(Half::transformed(halves[1]), halves) };
}
