//! A program's start and end, its clock, and what it can ask about the library.

use alloc::format;
use core::cell::Cell;

use super::comm;
use super::constants::*;
use super::errhandler::call;
use super::fault::{Fault, Result};
use super::pointer::Pointer;
use super::table::Global;
use crate::runtime::boot;
use crate::runtime::critical::Hook;
use crate::{cycles, eprintln, progress, tile};

/// How long the other ranks go on after one has failed. Programs often have every rank abort
/// while rank 0 is still saying why.
pub(super) const PATIENCE: u32 = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Before,
    Running,
    After,
}

static STAGE: Global<Cell<Stage>> = Global(Cell::new(Stage::Before));
static THREAD_LEVEL: Global<Cell<i32>> = Global(Cell::new(MPI_THREAD_SINGLE));
/// Waits for the requests that the program has let go. It is set once there are any.
pub(super) static AT_FINALIZE: Hook<fn()> = Hook::new();

#[inline(always)]
pub(super) fn is_running() -> bool {
    STAGE.get() == Stage::Running
}

pub(super) fn check_running() -> Result {
    let words = match STAGE.get() {
        Stage::Running => return Ok(()),
        Stage::Before => "MPI_Init has not been called",
        Stage::After => "MPI_Finalize has been called",
    };
    Err(Fault::new(MPI_ERR_OTHER, words))
}

/// Ends the run, with a status that is never zero.
pub(super) fn abort(code: i32) -> ! {
    boot::note_patience(PATIENCE);
    tile::halt((code as u8).max(1))
}

fn start() -> Result {
    if STAGE.get() != Stage::Before {
        return Err(Fault::new(MPI_ERR_OTHER, "MPI can be started only once"));
    }
    comm::prepare();
    STAGE.set(Stage::Running);
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Init(_: Pointer<i32>, _: Pointer<u8>) -> i32 {
    call("MPI_Init", start)
}

/// There is never a second thread, so every level holds.
#[unsafe(no_mangle)]
extern "C" fn MPI_Init_thread(
    _: Pointer<i32>,
    _: Pointer<u8>,
    required: i32,
    provided: Pointer<i32>,
) -> i32 {
    call("MPI_Init_thread", || {
        THREAD_LEVEL.set(required.clamp(MPI_THREAD_SINGLE, MPI_THREAD_MULTIPLE));
        start()?;
        provided.set(THREAD_LEVEL.get())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Query_thread(provided: Pointer<i32>) -> i32 {
    call("MPI_Query_thread", || provided.set(THREAD_LEVEL.get()))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Is_thread_main(flag: Pointer<i32>) -> i32 {
    call("MPI_Is_thread_main", || flag.flag(true))
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Initialized(flag: Pointer<i32>) -> i32 {
    call("MPI_Initialized", || {
        flag.flag(STAGE.get() != Stage::Before)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Finalized(flag: Pointer<i32>) -> i32 {
    call("MPI_Finalized", || flag.flag(STAGE.get() == Stage::After))
}

/// It meets no other rank, as those in Rust and the engines never call it.
#[unsafe(no_mangle)]
extern "C" fn MPI_Finalize() -> i32 {
    call("MPI_Finalize", || {
        check_running()?;
        AT_FINALIZE.get().inspect(|finish| finish());
        progress::finish_sends();
        comm::forget_all();
        STAGE.set(Stage::After);
        // Whatever status it ends with, no other rank waits for it now.
        boot::note_patience(u32::MAX);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Abort(_: i32, code: i32) -> i32 {
    eprintln!("rank {}: MPI_Abort with the code {code}", tile::rank());
    abort(code)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Wtime() -> f64 {
    cycles() as f64 / f64::from(boot::block().hertz)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Wtick() -> f64 {
    1.0 / f64::from(boot::block().hertz)
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Get_processor_name(name: Pointer<u8>, length: Pointer<i32>) -> i32 {
    call("MPI_Get_processor_name", || {
        let text = format!("tile{}", tile::rank());
        length.set(name.write(text.as_bytes(), MPI_MAX_PROCESSOR_NAME)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Get_version(version: Pointer<i32>, subversion: Pointer<i32>) -> i32 {
    call("MPI_Get_version", || {
        version.set(MPI_VERSION)?;
        subversion.set(MPI_SUBVERSION)
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPI_Get_library_version(text: Pointer<u8>, length: Pointer<i32>) -> i32 {
    const WORDS: &str = concat!("rankwire ", env!("CARGO_PKG_VERSION"));
    call("MPI_Get_library_version", || {
        length.set(text.write(WORDS.as_bytes(), MPI_MAX_LIBRARY_VERSION_STRING)?)
    })
}
