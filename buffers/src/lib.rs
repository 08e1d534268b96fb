//! Plans a program's message buffers from its trace, by Pedersen and Brodsky's epochs.
//! `docs/buffers.md` is the manual.
//!
//! ```
//! use rankwire_buffers::Analysis;
//!
//! let trace = r#"
//!     {"rank": 0, "op": "send", "peer": 1, "tag": 0, "bytes": 4}
//!     {"rank": 0, "op": "recv", "peer": 1, "tag": 0, "bytes": 4}
//!     {"rank": 1, "op": "send", "peer": 0, "tag": 0, "bytes": 4}
//!     {"rank": 1, "op": "recv", "peer": 0, "tag": 0, "bytes": 4}"#;
//! let analysis = Analysis::read(trace.as_bytes())?;
//! assert_eq!(analysis.plan().buffers, [1, 1]);
//! # Ok::<(), rankwire_buffers::Error>(())
//! ```
//!
//! ```text
//! read -> matching -> graph -+-> epochs -+-> analysis -> plan -> script
//!                            +-> load ---+            -> verify, draw
//! ```

mod analysis;
mod caveats;
mod draw;
mod epochs;
mod error;
mod graph;
mod load;
mod matching;
mod plan;
mod read;
mod script;
mod summary;
mod verify;
mod walk;

pub use analysis::Analysis;
pub use error::Error;
pub use plan::Plan;
pub use verify::{Room, Verdict};

/// The C source of a library that records a program's trace under another MPI, through `PMPI_`.
pub const RECORDER: &str = include_str!("../recorder.c");
