//! What a program can ask about a datatype.

use super::{DERIVED, Datatype, index};
use crate::c::constants::*;
use crate::c::errhandler::call;
use crate::c::pointer::{Address, Pointer};

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_size(datatype: i32, size: Pointer<i32>) -> i32 {
    call("MPI_Type_size", || {
        size.set(Datatype::get(datatype)?.shape().size as i32)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_get_extent(
    datatype: i32,
    lower: Pointer<isize>,
    extent: Pointer<isize>,
) -> i32 {
    call("MPI_Type_get_extent", || {
        let shape = Datatype::get(datatype)?.shape();
        lower.set(shape.lower)?;
        extent.set(shape.extent())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_get_true_extent(
    datatype: i32,
    lower: Pointer<isize>,
    extent: Pointer<isize>,
) -> i32 {
    call("MPI_Type_get_true_extent", || {
        let shape = Datatype::get(datatype)?.shape();
        lower.set(shape.start)?;
        extent.set(shape.end.wrapping_sub(shape.start))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Get_address(place: Address, address: Pointer<usize>) -> i32 {
    call("MPI_Get_address", || {
        address.set(place.get().expose_provenance())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_set_name(datatype: i32, name: Pointer<u8>) -> i32 {
    call("MPI_Type_set_name", || {
        DERIVED.get(datatype)?.name.replace(name.text()?.into());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Type_get_name(datatype: i32, name: Pointer<u8>, length: Pointer<i32>) -> i32 {
    call("MPI_Type_get_name", || {
        let write = |text: &[u8]| length.set(name.write(text, MPI_MAX_OBJECT_NAME)?);
        match Datatype::get(datatype)? {
            Datatype::Predefined(handle) => write(DATATYPES[index(handle)].0.as_bytes()),
            Datatype::Derived(derived) => write(&derived.name.borrow()),
        }
    })
}
