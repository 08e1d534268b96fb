//! One call that starts a list of detached requests.

use alloc::vec::Vec;

use super::list::Item;
use crate::progress::detached;

/// An array, a slice or a vector of [`Item`]s, for [`coalesce`]. An array is the quickest.
pub trait Items: AsRef<[Item<'static>]> {
    /// How many it is known to have when the program is compiled.
    #[doc(hidden)]
    const KNOWN: usize = 0;
}

impl<const N: usize> Items for [Item<'static>; N] {
    const KNOWN: usize = N;
}

impl Items for [Item<'static>] {}

impl Items for Vec<Item<'static>> {}

/// Starts all of `items` as detached requests, in their order. The sends share one doorbell. A
/// [`fence`](crate::fence) waits for them all.
///
/// ```no_run
/// # use rankwire_firmware::prelude::*;
/// static SUM: Mailbox<i32> = Mailbox::new(0);
///
/// let [left, right] = [1, 2].map(|rank| world().process_at_rank(rank));
/// coalesce(&[left.sending(&[1, 2]), right.sending(&[3, 4]), right.receiving(&SUM)]);
/// fence().unwrap();
/// ```
#[inline(always)]
pub fn coalesce<L: Items + ?Sized>(list: &L) {
    let items = list.as_ref();
    // SAFETY: the batch has room for every item, and their data is borrowed for ever.
    unsafe {
        detached::send_all(
            items.len(),
            #[inline(always)]
            |batch| {
                for_each::<L>(
                    items,
                    #[inline(always)]
                    |item| {
                        if !item.receives {
                            batch.push(item.descriptor);
                        }
                    },
                );
            },
        );
    }
    for_each::<L>(
        items,
        #[inline(always)]
        |item| {
            if item.receives {
                item.receive_detached();
            }
        },
    );
}

/// Visits an array's first items without a loop. The compiler finds such a loop too long to unroll,
/// and would then build the list on the stack only to copy it, at three times the cost.
#[inline(always)]
fn for_each<L: Items + ?Sized>(items: &[Item<'static>], mut visit: impl FnMut(&Item<'static>)) {
    let mut rest = items.iter();
    macro_rules! unrolled {
        ($($index:literal)*) => {$(
            if L::KNOWN > $index && let Some(item) = rest.next() {
                visit(item);
            }
        )*};
    }
    unrolled!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
    for item in rest {
        visit(item);
    }
}
