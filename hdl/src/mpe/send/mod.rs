//! The sending half.
//!
//! The `outbox` stores what the client gives. Each `lane` follows one message through the
//! protocol, and bids for the `packetiser`. `replies` tells the lanes what their receivers say.

mod lane;
mod outbox;
mod packetiser;
mod replies;
mod sender;
mod wires;

pub(super) use sender::Sender;
