//! Registered memory: others write and read a rank's RAM without its processor.
//!
//! Both ranks need `rma = true` in the description. The owner calls [`register`] and hands out the
//! [`Key`]. Others then use [`Process::put`](crate::Process::put) and
//! [`Process::get`](crate::Process::get), or start many of both in an [`epoch`].
//!
//! ```no_run
//! use rankwire_firmware::prelude::*;
//! use rankwire_firmware::rma::{self, Rights};
//!
//! # fn main() -> Result<(), rma::Error> {
//! let world = world();
//! let peer = world.process_at_rank(1 - world.rank());
//! if world.rank() == 0 {
//!     let mut inbox = [0_u32; 4];
//!     rma::register(&mut inbox, Rights::Write, |region| {
//!         peer.send(&region.key());
//!         world.barrier();
//!     })?;
//!     assert_eq!(inbox, [0, 7, 8, 0]);
//! } else {
//!     let (key, _) = peer.receive();
//!     peer.put(key, 4, &[7_u32, 8])?;
//!     world.barrier();
//! }
//! # Ok(())
//! # }
//! ```

mod access;
mod error;
pub(crate) mod outstanding;
pub(crate) mod region;

pub use access::{Epoch, epoch};
pub use error::Error;
pub use region::{Key, Region, Rights, register};
