//! Buffered sends. The attached buffer sets how much may be outstanding. The copies themselves are
//! on the heap, where any that has gone makes room for the next.

use core::cell::Cell;
use core::ptr;

use rankwire_protocol::dma::Descriptor;

use super::{Route, orphans};
use crate::c::constants::*;
use crate::c::datatype::{Data, Wire};
use crate::c::errhandler::call;
use crate::c::fault::{Fault, Result, natural};
use crate::c::pointer::{Address, Pointer};
use crate::c::table::Global;
use crate::progress;

static ATTACHED: Global<Cell<Option<(*mut u8, usize)>>> = Global(Cell::new(None));

pub(super) fn send(route: Route, data: &Data) -> Result {
    let (bytes, (_, room)) = (data.bytes, ATTACHED.get().unwrap_or_default());
    let charge = bytes + MPI_BSEND_OVERHEAD as usize;
    if !room.checked_sub(charge).is_some_and(orphans::charges_fit) {
        return Err(fault!(
            MPI_ERR_BUFFER,
            "the {room} bytes given to MPI_Buffer_attach have no room for a message of {bytes}"
        ));
    }
    let wire = Wire::copied(data)?;
    let Descriptor {
        head,
        address,
        size,
        key,
    } = route.sending(&wire);
    probe!(Buffered);
    // SAFETY: the orphan keeps the copy until it is done.
    orphans::adopt_send(
        unsafe { progress::send(head, address, size, key) },
        wire,
        charge,
    );
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Buffer_attach(buffer: Address, size: i32) -> i32 {
    call("MPI_Buffer_attach", || {
        if ATTACHED.get().is_some() {
            return Err(Fault::new(MPI_ERR_BUFFER, "a buffer is attached already"));
        }
        ATTACHED.set(Some((buffer.get(), natural(size, MPI_ERR_ARG)?)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Buffer_detach(buffer: Pointer<*mut u8>, size: Pointer<i32>) -> i32 {
    call("MPI_Buffer_detach", || {
        orphans::discharge();
        let (address, bytes) = ATTACHED.take().unwrap_or((ptr::null_mut(), 0));
        buffer.set(address)?;
        size.set(bytes as i32)
    })
}
