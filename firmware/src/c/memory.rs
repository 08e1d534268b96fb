//! `MPI_Alloc_mem`. Any memory can be a window, so this is only the heap.

use alloc::alloc::{Layout, alloc, dealloc};

use super::constants::*;
use super::errhandler::call;
use super::fault::{natural, no_memory};
use super::pointer::{Address, Pointer};

/// It suits every type, and the allocation's layout is kept in so many bytes before it.
const ALIGN: usize = 16;

#[unsafe(no_mangle)]
extern "C" fn MPI_Alloc_mem(size: i32, _info: i32, memory: Pointer<*mut u8>) -> i32 {
    call("MPI_Alloc_mem", || {
        let (bytes, memory) = (natural(size, MPI_ERR_ARG)?, memory.cell()?);
        let layout = Layout::from_size_align(ALIGN + bytes, ALIGN).map_err(|_| no_memory(bytes))?;
        // SAFETY: the layout is not empty, and fits its own start.
        unsafe {
            let start = alloc(layout);
            *(start.cast::<Layout>().as_mut()).ok_or_else(|| no_memory(bytes))? = layout;
            memory.set(start.add(ALIGN));
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Free_mem(memory: Address) -> i32 {
    if !memory.get().is_null() {
        let start = memory.get().wrapping_sub(ALIGN);
        // SAFETY: it is from `MPI_Alloc_mem`.
        unsafe { dealloc(start, start.cast::<Layout>().read()) };
    }
    MPI_SUCCESS
}
