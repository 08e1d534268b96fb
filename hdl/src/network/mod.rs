//! Carries packets between tiles. `docs/network.md` is the manual.
//!
//! A [`Router`] is a `switch` for each channel, with a `route` before each input that decides where
//! its packets go. The switch knows nothing of ranks, so it serves a [`GridRouter`] too.

mod bus;
mod grid;
mod grid_route;
mod grid_router;
mod input;
mod output;
mod pick;
mod route;
mod router;
mod siding;
mod switch;

pub use grid::{Grid, LOCAL, Span};
pub use grid_route::SpanIn;
pub use grid_router::GridRouter;
pub use router::{Crossbar, Router};

/// The most ports of a router, and so the most ranks on a crossbar.
pub const MAX_PORTS: usize = 32;

/// The bits of a port's number.
const PORT_BITS: usize = 5;
