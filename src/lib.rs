//! rankwire makes an FPGA a small MPI machine. This library does what the command does.
//!
//! A [`Plan`] is a checked description, from which all else follows:
//!
//! | to | see |
//! | --- | --- |
//! | co-simulate it, or play one of its ranks | [`run`] |
//! | write its Verilog, or one block's | [`generate`] |
//! | take it to a bitstream | [`synth`], [`board`] |
//! | read a trace, and plan buffers from it | [`trace`], [`buffers`] |
//!
//! ```
//! use rankwire::Plan;
//! use rankwire::run::{Cache, Options, Outcome, System, Transcript};
//!
//! let plan = Plan::load("examples/vector-add/system.toml")?;
//! let system = System::build(plan, Options::default(), &Cache::open()?, |_| {})?;
//! let mut transcript = Transcript::default();
//! let report = system.run(&mut transcript)?;
//! assert_eq!(report.outcome, Outcome::Finished);
//! print!("{}", String::from_utf8_lossy(&transcript.stdout));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bench;
pub mod board;
mod cli;
mod conform;
mod crates;
pub mod description;
pub mod firmware;
pub mod generate;
pub mod kernel;
mod load;
mod picture;
pub mod plan;
mod prose;
pub mod run;
mod size;
pub mod synth;

#[doc(hidden)]
pub use cli::main;
pub use picture::picture;
pub use plan::Plan;
pub use rankwire_buffers as buffers;
pub use rankwire_protocol::{Context, Rank, Tag};
pub use size::{Size, SizeError};

/// The lines of a trace. `docs/traces.md` gives the format.
///
/// ```
/// use rankwire::trace::{Event, Op};
///
/// let event: Event = serde_json::from_str(r#"{"rank": 0, "op": "send", "peer": 1, "bytes": 4}"#)?;
/// assert_eq!((event.op, event.bytes), (Op::Send, Some(4)));
/// # Ok::<(), serde_json::Error>(())
/// ```
pub mod trace {
    pub use rankwire_sim::trace::{Envelope, Event, Mode, Op};
}
