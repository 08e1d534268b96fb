//! What a program needs before any message: start-up, printing, panics, traps and the heap.

pub(crate) mod boot;
pub(crate) mod console;
pub(crate) mod critical;
pub(crate) mod heap;
pub(crate) mod process;
#[cfg(target_os = "none")]
mod start;
