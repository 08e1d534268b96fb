//! Shows the taps' samples to the monitor.

use std::collections::BTreeMap;

use rankwire_protocol::Rank;
use rankwire_protocol::codes::TilePort;

use super::{Cycles, tile_port};
use crate::monitor::{Breach, LinkPorts, Monitor, PortId, Sample, Word};

pub(super) struct Checker {
    monitor: Monitor,
    /// By rank.
    links: Vec<LinkPorts>,
    /// Each is added at its first sample.
    kernel_ports: BTreeMap<(Rank, TilePort, u32), PortId>,
}

/// What the names of a rank's ports start with.
fn prefix(rank: Rank) -> String {
    format!("rank {rank} ")
}

impl Checker {
    pub(super) fn new(ranks: u32) -> Self {
        let mut monitor = Monitor::default();
        let link = |rank| monitor.link(&prefix(rank), rank, ranks);
        Self {
            links: (0..ranks).map(Rank::from_bits).map(link).collect(),
            monitor,
            kernel_ports: BTreeMap::new(),
        }
    }

    pub(super) fn sample(&mut self, record: &super::Sample) -> Option<(Rank, Breach)> {
        let [low, high, rank, port, index, valid, ready, word @ ..] =
            record.map(u32::from_le_bytes);
        let [data, keep, last, length, tag, peer, other] = word;
        let (rank, port) = (Rank::from_bits(rank), tile_port(port));
        let word = match port {
            TilePort::Input | TilePort::Receive | TilePort::Output => Word {
                data,
                keep: keep as u8,
                last: last != 0,
                length,
                tag,
                peer,
                other,
            },
            _ => Word::new(data, last != 0),
        };
        let sample = Sample {
            cycle: u64::from(high) << 32 | u64::from(low),
            valid: valid != 0,
            ready: ready != 0,
            word,
        };
        let id = self.id(rank, port, index);
        Some((rank, *self.monitor.sample(id, &sample).err()?))
    }

    /// What a rank still owes when all is at rest.
    pub(super) fn at_rest(&self, now: Cycles) -> Option<(Rank, Breach)> {
        let breach = self.monitor.at_rest(now.0).err()?;
        let mut ranks = (0..self.links.len() as u32).map(Rank::from_bits);
        let rank = ranks.find(|&rank| breach.port.starts_with(&prefix(rank)));
        Some((rank.expect("a port is named after its rank"), *breach))
    }

    fn id(&mut self, rank: Rank, port: TilePort, index: u32) -> PortId {
        let link = &self.links[rank.get() as usize];
        let (stem, add): (_, fn(&mut Monitor, String) -> PortId) = match port {
            TilePort::RequestIn => return link.requests_in,
            TilePort::ReplyIn => return link.replies_in,
            TilePort::RequestOut => return link.requests_out,
            TilePort::ReplyOut => return link.replies_out,
            TilePort::Input => ("inputs", Monitor::kernel_input),
            TilePort::Receive => ("receives", Monitor::stream),
            TilePort::Output => ("outputs", Monitor::kernel_output),
        };
        let known = self.kernel_ports.entry((rank, port, index));
        *known.or_insert_with(|| add(&mut self.monitor, format!("{}{stem}_{index}", prefix(rank))))
    }
}
