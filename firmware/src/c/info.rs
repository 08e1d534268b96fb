//! Info objects. They keep their hints, on which no call acts.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::constants::*;
use super::errhandler::call;
use super::fault::{Fault, Result, natural};
use super::pointer::Pointer;
use super::table::{Global, Table};

/// Keys and values, in the order in which the keys were first set.
type Hints = Vec<[Box<[u8]>; 2]>;

static INFOS: Global<Table<Hints, FIRST_INFO, MPI_ERR_INFO>> = Table::new();

fn text(text: Pointer<u8>, longest: i32, class: i32) -> Result<Box<[u8]>> {
    match text.text()? {
        text if text.len() <= longest as usize => Ok(text.into()),
        _ => Err(fault!(class, "it is longer than {longest} bytes")),
    }
}

fn find(info: i32, key: Pointer<u8>) -> Result<Option<Box<[u8]>>> {
    let key = text(key, MPI_MAX_INFO_KEY, MPI_ERR_INFO_KEY)?;
    let hint = INFOS.with(info, |hints| hints.iter().find(|it| it[0] == key).cloned())?;
    Ok(hint.map(|[_, value]| value))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Info_create(info: Pointer<i32>) -> i32 {
    call("MPI_Info_create", || info.set(INFOS.insert(Hints::new())))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Info_dup(info: i32, new: Pointer<i32>) -> i32 {
    call("MPI_Info_dup", || new.set(INFOS.insert(INFOS.get(info)?)))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Info_free(info: Pointer<i32>) -> i32 {
    call("MPI_Info_free", || INFOS.remove(info.cell()?).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Info_set(info: i32, key: Pointer<u8>, value: Pointer<u8>) -> i32 {
    call("MPI_Info_set", || {
        let key = text(key, MPI_MAX_INFO_KEY, MPI_ERR_INFO_KEY)?;
        let value = text(value, MPI_MAX_INFO_VAL, MPI_ERR_INFO_VALUE)?;
        INFOS.with(info, |hints| {
            match hints.iter_mut().find(|it| it[0] == key) {
                Some(hint) => hint[1] = value,
                None => hints.push([key, value]),
            }
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Info_get(
    info: i32,
    key: Pointer<u8>,
    longest: i32,
    value: Pointer<u8>,
    found: Pointer<i32>,
) -> i32 {
    call("MPI_Info_get", || {
        natural(longest, MPI_ERR_ARG)?;
        let text = find(info, key)?;
        if let Some(text) = &text {
            value.write(text, longest.saturating_add(1))?;
        }
        found.flag(text.is_some())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Info_get_nkeys(info: i32, count: Pointer<i32>) -> i32 {
    call("MPI_Info_get_nkeys", || {
        count.set(INFOS.with(info, |hints| hints.len() as i32)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Info_get_nthkey(info: i32, index: i32, key: Pointer<u8>) -> i32 {
    call("MPI_Info_get_nthkey", || {
        let hint = INFOS.with(info, |hints| hints.get(index as usize).cloned())?;
        let [text, _] = hint.ok_or_else(|| Fault::invalid(MPI_ERR_ARG, index))?;
        key.write(&text, MPI_MAX_INFO_KEY + 1).map(drop)
    })
}
