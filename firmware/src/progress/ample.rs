//! Blocking sends that never wait, for a run that is to be traced however many buffers it wants.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use core::cell::RefCell;
use core::{ptr, slice};

use rankwire_protocol::dma::Descriptor;

use super::{PROGRESS, Transfer};
use crate::runtime::critical::Shared;

/// A send, and the copy of its message.
type Held = (&'static Transfer, Box<[u8]>);

static HELD: Shared<RefCell<VecDeque<Held>>> = Shared::new(RefCell::new(VecDeque::new()));

/// Starts `send` from a copy, and says whether it is of a kind that allows that.
///
/// # Safety
///
/// Its bytes may be read.
pub(super) unsafe fn send(mut send: Descriptor) -> bool {
    if send.head & Descriptor::SYNCHRONOUS != 0 || send.size & Descriptor::CHAINED != 0 {
        return false;
    }
    let start = ptr::with_exposed_provenance(send.address as usize);
    let copy = match send.size as usize {
        0 => Box::default(),
        // SAFETY: the caller's promise.
        bytes => Box::<[u8]>::from(unsafe { slice::from_raw_parts(start, bytes) }),
    };
    send.address = if copy.is_empty() {
        0
    } else {
        copy.as_ptr().expose_provenance() as u32
    };
    PROGRESS.with(|progress| {
        let transfer = progress.served(progress.sends.book(send, false));
        HELD.with(|held| {
            let mut held = held.borrow_mut();
            held.push_back((transfer, copy));
            while let Some((done, _)) = held.pop_front_if(|(it, _)| it.is_done()) {
                progress.sends.release(done);
            }
        });
    });
    true
}
