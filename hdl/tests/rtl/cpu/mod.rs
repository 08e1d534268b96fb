//! The soft processor and its RAM.

pub(crate) mod asm;
mod computer;
mod csrs;
mod lock_step;
mod other_tools;
mod programs;
mod ram;
mod reference;
mod sleep;
mod timing;
mod traps;
