//! The frames that a host sends to a board's loader, as little-endian words: [`MAGIC`], a
//! `load_command`, its argument, and the CRC-32 of those two. A `Write` goes on with its block and
//! the CRC-32 of that.

/// Starts a frame. Its last byte is the format's version.
pub const MAGIC: u32 = u32::from_le_bytes(*b"rkw\x01");
/// The bytes in a block, of which every RAM has a whole number.
pub const BLOCK_BYTES: u32 = crate::machine::MEMORY_GRAIN;
/// The polynomial of the CRC, lowest power first: that of Ethernet and zlib.
pub const CRC_POLYNOMIAL: u32 = 0xEDB8_8320;
/// What the CRC's register holds after any bytes and their own CRC.
pub const CRC_RESIDUE: u32 = 0xDEBB_20E3;
