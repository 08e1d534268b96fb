//! The MPE and its DMA as an AXI peripheral, for other processors. `docs/axi.md` is its manual.
//!
//! ```text
//! s_axil -> register_port -> DMA <-> MPE <-> links
//!                            | |
//!  m_axi <- read_bursts <----+ +----> write_bursts -> m_axi
//! ```

mod known;
mod peripheral;
mod ports;
mod read_bursts;
mod register_port;
mod write_bursts;

pub use peripheral::{AxiConfig, MpeAxi};
