//! What a program needs before any message: start-up, printing, panics, traps and the heap.

pub(crate) mod boot;
pub(crate) mod console;
pub(crate) mod critical;
#[cfg_attr(feature = "platform", path = "../platform/heap.rs")]
pub(crate) mod heap;
pub(crate) mod process;
#[cfg(all(target_os = "none", not(feature = "platform")))]
mod start;
