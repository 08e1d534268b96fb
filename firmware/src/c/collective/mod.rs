//! Collectives, over those of [`raw`](crate::raw).

mod blocks;
#[cfg(target_arch = "riscv32")]
mod long_double;
mod moving;
mod op;
mod reducing;

/// How one of those ended.
type Outcome = Result<(), crate::Error>;
