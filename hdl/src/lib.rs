//! rankwire's hardware blocks in rust-hdl, and their Verilog back end.
//!
//! A kernel needs the [`prelude`], the streams of [`engine`], and perhaps [`cells`]. The blocks of the
//! machine itself are hidden here: they are used as Verilog, from `rankwire generate --block`.
//!
//! ```
//! use rankwire_hdl::prelude::*;
//!
//! #[derive(LogicBlock, Default)]
//! struct Counter {
//!     clock: Signal<In, Domain>,
//!     value: Signal<Out, Bits<8>>,
//!     count: Reg<Bits<8>>,
//! }
//!
//! impl Logic for Counter {
//!     verilog_module!("counter", "Counts the cycles since reset.");
//!
//!     #[hdl_gen]
//!     fn update(&mut self) {
//!         dff_setup!(self, clock, count);
//!         self.count.d.next = self.count.q.val() + 1;
//!         self.value.next = self.count.q.val();
//!     }
//! }
//!
//! let design = rankwire_hdl::verilog::emit(&Counter::default())?;
//! assert!(design.top().text().contains("count <= count + 8'd1;"));
//! # Ok::<(), rankwire_hdl::verilog::Error>(())
//! ```

// Its cure is a match guard, which `#[hdl_gen]` drops.
#![allow(clippy::collapsible_match)]

#[doc(hidden)]
pub mod axi;
#[doc(hidden)]
pub mod board;
#[doc(hidden)]
pub mod bridge;
pub mod cells;
#[doc(hidden)]
pub mod cpu;
#[doc(hidden)]
pub mod dma;
pub mod engine;
#[doc(hidden)]
pub mod fields;
#[doc(hidden)]
pub mod instruments;
pub mod lint;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod mpe;
#[doc(hidden)]
pub mod network;
pub mod prelude;
#[doc(hidden)]
pub mod rma;
#[doc(hidden)]
pub mod stream;
#[doc(hidden)]
pub mod tap;
#[doc(hidden)]
pub mod tile;
#[doc(hidden)]
pub mod timer;
pub mod verilog;
mod word_port;

/// This crate's `src` folder, from which users' kernels are built without a checkout.
#[doc(hidden)]
pub static SOURCES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");

/// This crate's `Cargo.toml`, for its dependencies.
#[doc(hidden)]
pub const MANIFEST: &str = include_str!("../Cargo.toml");
