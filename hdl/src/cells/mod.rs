//! Small general cells from which the larger blocks are built.

mod arbiter;
mod domain;
mod fifo;
mod parameter;
mod ram;
mod reg;

pub use arbiter::Arbiter;
pub use domain::Domain;
pub(crate) use domain::Edge;
pub use fifo::Fifo;
pub use parameter::Parameter;
pub use ram::{LutRam, Ram};
pub use reg::Reg;
