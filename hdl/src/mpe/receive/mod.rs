//! The receiving half.
//!
//! The `parser` consumes the request channel. The `matcher` takes offers and the client's commands
//! one at a time, and so settles every race between them. It consults the `lane`s, the table of
//! `envelopes` and the states of the `sources`, and answers through the `replier` and the `teller`.
//! Payload passes it by: into the `inbox`, and out through the `reader` and the `trimmer`.

mod envelopes;
mod inbox;
mod lane;
mod matcher;
mod parser;
mod place;
mod pool;
mod reader;
mod receiver;
mod replier;
mod sources;
mod teller;
mod trimmer;
mod wires;

pub(super) use receiver::Receiver;

use crate::prelude::Bits;

/// An envelope's place in the table.
type Slot = Bits<5>;
/// A buffer's number.
type Buffer = Bits<6>;
/// The number of the last byte that counts in a word.
type Tail = Bits<2>;
