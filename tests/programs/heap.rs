//! The heap, and its border with the stack.
#![no_std]
#![no_main]

mod common;

use core::hint::black_box;

use common::{Random, is_message, largest, message};
use rankwire_firmware::prelude::*;

common::cases!(churn, alignment, growth, shares_with_the_stack);

fn churn(all: Communicator) {
    let (before, mut random) = (largest(), Random::new(all.rank() as u32));
    let mut slots: [(u32, Vec<u8>); 48] = core::array::from_fn(|_| (0, Vec::new()));
    for step in 0..500 {
        let (name, bytes) = &mut slots[random.below(48)];
        assert!(is_message(*name, bytes));
        let longest = [16, 16, 100, 600][random.below(4)];
        let length = random.below(longest);
        match random.below(4) {
            0 => *bytes = Vec::new(),
            1 => bytes.reserve_exact(length),
            2 => {
                bytes.truncate(length);
                bytes.shrink_to_fit();
            }
            _ => (*name, *bytes) = (step, message(step, length)),
        }
    }
    assert!(slots.iter().all(|(name, bytes)| is_message(*name, bytes)));

    // With the top full, a request must be met from the holes, and the one that fits is not first.
    let mut full = Vec::<u8>::new();
    slots.iter_mut().for_each(|(_, bytes)| *bytes = Vec::new());
    for ((_, bytes), length) in slots.iter_mut().zip([1000, 8, 600, 8]) {
        bytes.reserve_exact(length);
    }
    full.reserve_exact(largest() - 400);
    let hole = slots[0].1.as_ptr();
    (slots[0].1, slots[2].1) = (Vec::new(), Vec::new());
    slots[0].1.reserve_exact(900);
    assert_eq!(slots[0].1.as_ptr(), hole);

    drop((slots, full));
    assert_eq!(largest(), before);
}

fn alignment(_: Communicator) {
    #[repr(align(256))]
    struct Page([u8; 256]);

    let before = largest();
    let mut pages = Vec::new();
    for fill in 0..20 {
        pages.push((
            black_box(Box::new(Page([fill; 256]))),
            Box::new(u64::from(fill)),
        ));
    }
    for ((page, number), fill) in pages.into_iter().zip(0..) {
        assert_eq!(
            (
                black_box(page.0.as_ptr()).addr() % 256,
                black_box(&raw const *number).addr() % 8
            ),
            (0, 0)
        );
        assert!(page.0 == [fill; 256] && *number == u64::from(fill));
    }
    assert_eq!(largest(), before);
}

/// A vector at the top grows where it lies, so it can have nearly all of the RAM.
fn growth(_: Communicator) {
    let mut bytes = Vec::<u8>::new();
    let most = largest();
    for step in 1..=10 {
        bytes.reserve_exact((most - 128) / 10 * step);
    }
    assert!(
        black_box(&mut bytes)
            .try_reserve_exact(most + 4096)
            .is_err()
    );
    assert!(
        black_box(&mut Vec::<u8>::new())
            .try_reserve_exact(isize::MAX as usize)
            .is_err()
    );
}

/// What the heap has given back, the stack may use.
fn shares_with_the_stack(_: Communicator) {
    #[inline(never)]
    fn descend(bytes: usize) {
        let frame = black_box(core::mem::MaybeUninit::<[u8; 992]>::uninit());
        if let Some(rest) = bytes.checked_sub(2048) {
            descend(rest);
        }
        black_box(&frame);
    }

    let most = largest();
    drop(black_box(Vec::<u8>::with_capacity(most - 128)));
    descend(most);
}
