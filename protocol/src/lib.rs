//! Headers, descriptors and registers shared by rankwire's hardware, firmware and simulator.
//!
//! Every bit position is written once, in [`word_layouts!`], and every code once, in
//! [`code_tables!`]. The Rust constants here and the field accessors of the RTL are both expanded
//! from those tables. [`packet`] and [`dma`] give validated values on top of the raw words.
//!
//! The positions and codes never change. Their names in Rust may, unless `rankwire` or
//! `rankwire-firmware` re-exports them.
#![no_std]

pub mod boot;
pub mod codes;
pub mod collective;
pub mod dma;
mod field;
pub mod host;
pub mod machine;
pub mod packet;
pub mod probe;
pub mod registers;
pub mod script;
pub mod serial;
mod types;
pub mod words;

pub use field::{Field, Layout};
pub use types::{Context, Key, Rank, Tag};

/// The version of the wire format, which every packet carries.
pub const VERSION: u32 = 1;
/// The most ranks in a system.
pub const MAX_RANKS: u32 = words::route::DESTINATION.max() + 1;
/// The longest message, in bytes.
pub const MAX_MESSAGE_BYTES: u32 = words::length::BYTES.max();
/// The payload of a full packet, in words.
pub const PACKET_WORDS: u32 = 64;
/// The payload of a full packet, in bytes. No longer message can be eager.
pub const PACKET_BYTES: u32 = 4 * PACKET_WORDS;
/// The most buffers of one MPE.
pub const MAX_BUFFERS: u32 = 64;
/// The most payload in one packet of a put or a get, in bytes.
pub const RMA_PACKET_BYTES: u32 = 1024;
/// The most puts and gets that a tile has outstanding.
pub const RMA_OPERATIONS: u32 = 16;

/// This crate's source files, by path, from which firmware is built without a checkout.
#[cfg(not(target_os = "none"))]
pub const SOURCES: &[(&str, &str)] = &[
    ("boot.rs", include_str!("boot.rs")),
    ("codes.rs", include_str!("codes.rs")),
    ("collective.rs", include_str!("collective.rs")),
    ("dma.rs", include_str!("dma.rs")),
    ("field.rs", include_str!("field.rs")),
    ("host.rs", include_str!("host.rs")),
    ("lib.rs", include_str!("lib.rs")),
    ("machine.rs", include_str!("machine.rs")),
    ("packet.rs", include_str!("packet.rs")),
    ("probe.rs", include_str!("probe.rs")),
    ("registers.rs", include_str!("registers.rs")),
    ("script.rs", include_str!("script.rs")),
    ("serial.rs", include_str!("serial.rs")),
    ("types.rs", include_str!("types.rs")),
    ("words.rs", include_str!("words.rs")),
];
