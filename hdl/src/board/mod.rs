//! What stands between a system and a board's UART and LEDs. `docs/loading.md` gives the format.

// `LogicInterface` derives public methods without documentation.
#![allow(missing_docs)]

mod controller;
mod judge;
mod line_queue;
mod loader;
mod reporter;
mod sentry;
mod uart;

pub use controller::{Controller, ControllerConfig};
pub use judge::RankState;

use crate::prelude::*;
use crate::stream::stream;

stream! {
    /// What is to be told to the host.
    BulletinOut "BulletinOut" -> BulletinIn "BulletinIn" {
        /// A `bulletin` word, without its mark.
        tdata: Bits<32>,
    }
}
