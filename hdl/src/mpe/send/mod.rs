//! The sending half.
//!
//! The `outbox` stores what the client gives, its commands as `headers`. Each `lane` follows one
//! message through the protocol, and bids for the `packetiser`, which keeps the winning bid in a
//! `docket`. `replies` tells the lanes what their receivers say, and the `reporter` tells the
//! client how they end.

mod docket;
mod headers;
mod lane;
mod outbox;
mod packetiser;
mod replies;
mod reporter;
mod sender;
mod wires;

pub(super) use sender::Sender;
