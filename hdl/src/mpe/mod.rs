//! The message-passing engine. `docs/mpe.md` is its manual.
//!
//! `send` and `receive` are independent halves. The first drives the request channel and listens
//! to the reply channel, and the second does the opposite. Each keeps payload in pages of one
//! packet, two to a lane.
//!
//! The machines keep a flag for each state, and give each flag one equation: what sets it, or else
//! what it holds through. A flip-flop costs nothing, and decoding a numbered state in every lane does.

mod age;
mod config;
mod engine;
mod format;
pub mod ports;
mod receive;
mod rotation;
mod send;
mod tally;

pub use config::MpeConfig;
pub use engine::Mpe;

use crate::prelude::*;

/// A word's place in its page.
type Index = Bits<6>;
/// A word's place in its lane: the page, above the index.
type Position = Bits<7>;
/// The bytes in a word that is not full.
type PartialBytes = Bits<2>;

const PAGE_WORDS: usize = rankwire_protocol::PACKET_WORDS as usize;
const LANE_PAGES: usize = 2;
const _: () = assert!(PAGE_WORDS == 1 << Index::BITS);
