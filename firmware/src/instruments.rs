//! What a program can learn of its own link on a board, where no simulator watches.
//!
//! The description's keys `tee` and `watchdog` add the hardware.
//!
//! ```no_run
//! use rankwire_firmware::instruments;
//!
//! if let Some(ports) = instruments::stalled().filter(|ports| !ports.is_empty()) {
//!     println!("stalled: {ports:?}");
//!     for packet in instruments::packets().unwrap_or_default() {
//!         println!("{} {:?} {:?}", packet.cycle, packet.port, packet.header());
//!     }
//! }
//! ```

use alloc::vec::Vec;

pub use rankwire_protocol::codes::TilePort as Port;
pub use rankwire_protocol::packet::{Body, Header, Offer};
use rankwire_protocol::registers::Register;
use rankwire_protocol::words::{tee_select, tee_status, watchdog};

use crate::tile::processor::{read, write};

/// The start of a packet that the tee has recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packet {
    /// The channel of this tile's link on which it passed.
    pub port: Port,
    /// The low 32 bits of [`cycles`](crate::cycles) at its first word.
    pub cycle: u32,
    /// Its first words. Those past the end of a shorter packet mean nothing.
    pub words: [u32; 4],
}

impl Packet {
    /// `None` for a packet of a put or a get, and for one that breaks the format.
    pub fn header(&self) -> Option<Header> {
        Header::parse(&self.words).ok().map(|(header, _)| header)
    }
}

/// The latest packets of each channel, oldest first, or `None` if this rank has no `tee`.
///
/// The tee misses what passes while it is being read.
pub fn packets() -> Option<Vec<Packet>> {
    let mut packets = Vec::new();
    for port in Port::LINKS {
        let select = |packet, word| {
            let place = tee_select::PACKET.put(packet) | tee_select::WORD.put(word);
            let paused = tee_select::PORT.put(port.code()) | tee_select::PAUSED.flag(true);
            write(Register::TeeSelect, paused | place);
        };
        select(0, 0);
        let status = read(Register::TeeStatus);
        if !tee_status::PRESENT.is_set(status) {
            return None;
        }
        for age in (tee_status::PARTIAL.get(status)..tee_status::KEPT.get(status)).rev() {
            let words = [0, 1, 2, 3].map(|word| {
                select(tee_status::NEWEST.get(status).wrapping_sub(age), word);
                read(Register::TeeWord)
            });
            let cycle = read(Register::TeeTime);
            packets.push(Packet { port, cycle, words });
        }
    }
    let now = crate::cycles() as u32;
    write(Register::TeeSelect, 0);
    packets.sort_unstable_by_key(|it| (core::cmp::Reverse(now.wrapping_sub(it.cycle)), it.port));
    Some(packets)
}

/// The channels that have stalled since the last call, or `None` if this rank has no `watchdog`.
pub fn stalled() -> Option<Vec<Port>> {
    let status = read(Register::Watchdog);
    write(Register::Watchdog, status);
    let is_flagged = |port: &Port| watchdog::STALLED.get(status) >> port.code() & 1 != 0;
    let ports = Port::LINKS.into_iter().filter(is_flagged);
    watchdog::PRESENT.is_set(status).then(|| ports.collect())
}
