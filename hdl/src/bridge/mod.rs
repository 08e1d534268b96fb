//! One end of a link between devices. `docs/devices.md` gives the format of its frames.
//!
//! ```text
//! link -> admission -> replay -> sealer  -> serialiser   -> pins
//!                        |  warden  |
//! link <- landing x 2 <- checker <- crossing <- deserialiser <- pins
//! ```
//!
//! A packet is admitted only when the other end has room for it, and is kept until that end has
//! acknowledged it. So one channel never waits for the other, and a lost frame is sent again.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

mod admission;
mod cable;
mod checker;
mod config;
mod crc;
mod end;
mod landing;
mod pins;
mod replay;
mod sealer;
mod warden;

pub use cable::{Cable, Noise};
pub use config::BridgeConfig;
pub use end::Bridge;
pub use pins::{Deserialiser, Serialiser};

use crate::prelude::*;

/// The bits of a count of words. It wraps at twice the largest queue.
const COUNT_BITS: usize = 13;
/// Those of an address in a queue.
const ADDRESS_BITS: usize = COUNT_BITS - 1;

/// What a cable takes in each cycle. It cannot refuse anything, and may damage or lose it.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "BeatIn"]
pub struct BeatOut {
    pub tvalid: Signal<Out, Bit>,
    /// A frame ends here.
    pub tlast: Signal<Out, Bit>,
    pub tdata: Signal<Out, Bits<32>>,
}

/// The receiving end of [`BeatOut`].
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "BeatOut"]
pub struct BeatIn {
    pub tvalid: Signal<In, Bit>,
    pub tlast: Signal<In, Bit>,
    pub tdata: Signal<In, Bits<32>>,
}
