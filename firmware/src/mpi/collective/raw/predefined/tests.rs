use core::fmt::Debug;

use super::Element::*;
use super::*;

type Predefined = fn(Element) -> Option<&'static Reduction<'static>>;

#[track_caller]
fn check<T: Copy + Debug + PartialEq>(operation: Predefined, element: Element, values: [T; 3]) {
    let reduction = operation(element).unwrap();
    assert_eq!(reduction.element, size_of::<T>());
    let [left, mut right, expected] = values.map(|value| [value; 7]);
    let out = right.as_mut_ptr().cast();
    // SAFETY: each has that many elements.
    unsafe { reduction.apply(left.as_ptr().cast(), out, out, left.len()) };
    assert_eq!(right, expected, "{element:?}");
}

#[test]
fn integers_wrap_and_compare_with_their_own_width_and_sign() {
    macro_rules! each {
        ($($element:ident: $type:ty),*) => {$(
            let [low, high] = [<$type>::MIN, <$type>::MAX];
            check(sum, $element, [high, 1, low]);
            check(product, $element, [high, high, 1]);
            check(min, $element, [high, low, low]);
            check(max, $element, [high, low, high]);
            check::<$type>(logical_and, $element, [2, 4, 1]);
            check::<$type>(logical_and, $element, [2, 0, 0]);
            check::<$type>(logical_or, $element, [0, 4, 1]);
            check::<$type>(logical_xor, $element, [2, 4, 0]);
            check::<$type>(logical_xor, $element, [2, 0, 1]);
            check::<$type>(bitwise_and, $element, [6, 3, 2]);
            check::<$type>(bitwise_or, $element, [6, 3, 7]);
            check::<$type>(bitwise_xor, $element, [6, 3, 5]);
        )*};
    }
    each!(I8: i8, U8: u8, I16: i16, U16: u16, I32: i32, U32: u32, I64: i64, U64: u64);
    check(logical_xor, Bool, [true, true, false]);
    check::<u8>(bitwise_or, Byte, [6, 3, 7]);
}

#[test]
fn floats_and_complex_numbers_have_their_arithmetic() {
    macro_rules! each {
        ($($real:ident, $complex:ident: $type:ty),*) => {$(
            check::<$type>(sum, $real, [1.5, -4.0, -2.5]);
            check::<$type>(product, $real, [1.5, -4.0, -6.0]);
            check::<$type>(min, $real, [-1.5, -4.0, -4.0]);
            check::<$type>(max, $real, [-1.5, -4.0, -1.5]);
            let z = |re, im| Complex::<$type> { re, im };
            check(sum, $complex, [z(1.0, 2.0), z(3.0, 4.0), z(4.0, 6.0)]);
            check(product, $complex, [z(1.0, 2.0), z(3.0, 4.0), z(-5.0, 10.0)]);
        )*};
    }
    each!(F32, ComplexF32: f32, F64, ComplexF64: f64);
}

#[test]
fn equal_extremes_give_the_lower_index() {
    macro_rules! each {
        ($($element:ident: $type:ty),*) => {$(
            let at = |value: i8, index| Located::<$type> { value: value.into(), index };
            check(min_location, $element, [at(2, 1), at(-1, 5), at(-1, 5)]);
            check(max_location, $element, [at(2, 7), at(-1, 5), at(2, 7)]);
            for operation in [min_location as Predefined, max_location] {
                check(operation, $element, [at(2, 7), at(2, 5), at(2, 5)]);
                check(operation, $element, [at(2, 3), at(2, 5), at(2, 3)]);
            }
        )*};
    }
    each!(LocatedI16: i16, LocatedI32: i32, LocatedF32: f32, LocatedF64: f64);
}

#[test]
fn what_mpi_does_not_allow_is_refused() {
    let refused: [(Predefined, _); 7] = [
        (sum, Byte),
        (product, Bool),
        (min, ComplexF32),
        (logical_and, F32),
        (bitwise_or, F64),
        (max, LocatedI32),
        (max_location, I32),
    ];
    assert!((refused.iter()).all(|(operation, element)| operation(*element).is_none()));
}
