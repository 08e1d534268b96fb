//! Hardware kernels as ranks. `docs/engines.md` is the manual.
//!
//! A kernel sees only [message streams](MessageOut). The shell around it holds the MPE, a
//! `receiver` with an `inlet` for each of the kernel's inputs, and a `sender` for its outputs.

mod fittings;
mod inlet;
mod joiner;
mod ledger;
mod message;
mod pair;
mod receiver;
mod sender;
mod shell;
mod store;
mod tapped;
mod turns;
mod vector_adder;

#[doc(hidden)]
pub use fittings::{Alarm, Framer, Sieve};
#[doc(hidden)]
pub use message::ReceiveStatus;
pub use message::{MessageIn, MessageOut, ReceiveIn, ReceiveOut};
#[doc(hidden)]
pub use pair::ShellPair;
#[doc(hidden)]
pub use shell::{Shell, ShellConfig};
#[doc(hidden)]
pub use store::{MAX_STORE_BYTES, Store};
pub(crate) use tapped::MessageTap;
#[doc(hidden)]
pub use vector_adder::VectorAdder;

/// The most inputs of a kernel, and also the most outputs. Each has a lane to itself.
pub const MAX_KERNEL_PORTS: usize = crate::mpe::ports::MAX_LANES;
