//! Takes back a receive that no message has matched.

use core::ptr;

use rankwire_protocol::boot::Call;
use rankwire_protocol::codes::Operation;

use super::{PROGRESS, Transfer};

/// Says whether `receive` was still unmatched. If so it is forgotten, and has touched nothing. It
/// waits only for the tile's own hardware.
pub(crate) fn cancel(receive: &'static Transfer) -> bool {
    PROGRESS.with(|progress| {
        let (receives, head, key) = (&progress.receives, receive.head.get(), receive.key.get());
        progress.poll();
        // Only one receive at a time can be on its way out of a lane.
        progress.block(Call::Wait, head, key, || !receives.is_withdrawing());
        if !receive.is(Operation::Receive) {
            return false;
        }
        receives.cancel(receive);
        progress.serve();
        progress.block(Call::Wait, head, key, || {
            receive.is_done() || !receive.is(Operation::Receive)
        });
        let is_cancelled = receive.is(Operation::Receive);
        if is_cancelled {
            probe!(Cancelled, ptr::from_ref(receive));
            receives.release(receive);
        }
        is_cancelled
    })
}
