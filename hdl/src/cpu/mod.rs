//! The soft processor: RV32IM in machine mode. `docs/processor.md` is its manual.

mod access;
mod alu;
mod cause;
mod control;
mod csr;
mod csr_decoder;
mod decoder;
mod divider;
mod fetch;
mod guard;
mod immediate;
mod legality;
mod multiplier;
mod operand;
mod pipeline;
mod product;
mod retire;

pub use pipeline::Core;
