//! Carries packets between tiles. `docs/network.md` is the manual.
//!
//! A [`Router`] is a `switch` for each channel, with a `route` before each input that decides where
//! its packets go. The switch knows nothing of ranks, so it serves a [`GridRouter`] too.

mod bus;
mod cluster;
mod grid;
mod grid_route;
mod grid_router;
mod input;
mod output;
mod pick;
mod route;
mod router;
mod routing;
mod siding;
mod switch;

pub use cluster::Cluster;
pub use grid::{Grid, Span};
pub use grid_route::SpanIn;
pub use grid_router::GridRouter;
pub use route::StretchIn;
pub use router::{Crossbar, Router};
pub use routing::Routing;

/// The most ports of a router, and so the most ranks on a crossbar.
pub const MAX_PORTS: usize = 32;

/// The bits of a port's number.
const PORT_BITS: usize = 5;
