//! Takes the place of `runtime/heap.rs`, with the program's allocator.

use alloc::vec::Vec;
use core::iter;

use crate::platform::HOOKS;

pub(crate) fn gap() -> usize {
    (HOOKS.free_heap)()
}

/// `count` items that last as long as the program, if there is room.
pub(crate) fn keep<T>(count: usize, item: impl FnMut() -> T) -> Option<&'static [T]> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).ok()?;
    items.extend(iter::repeat_with(item).take(count));
    Some(items.leak())
}

#[cold]
pub(crate) fn exhausted(count: usize, what: &str) -> ! {
    panic!("out of memory with {count} {what}: give the allocator a larger heap")
}
