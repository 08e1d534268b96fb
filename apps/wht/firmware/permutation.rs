//! Any permutation of the bits of a distributed index.
//!
//! A rank packs its points so that those for each other rank lie together, trades these pieces, and
//! unpacks them. It skips the packing or the unpacking where that would move nothing.

use rankwire_firmware::prelude::*;

use crate::blocks::{Blocks, Task, copy};
use crate::shuffle::Shuffle;
use crate::step::Sources;

pub(crate) struct Permutation {
    pack: Option<Shuffle>,
    /// The points in a piece.
    length: usize,
    /// A row of the Latin square: in round `t` a rank's partner is its own number XOR `t`, so every
    /// rank has another, and the two agree. Round 0 is the copy of what stays.
    rounds: Vec<Round>,
    unpack: Option<Shuffle>,
}

struct Round {
    partner: Process,
    /// The pieces that go and come, if any do.
    sent: Option<usize>,
    received: Option<usize>,
}

/// The number whose bit `k` is bit `sources[k]` of `index`.
fn gather(index: usize, sources: &[u8]) -> usize {
    let bits = sources.iter().enumerate();
    bits.map(|(bit, &source)| (index >> source & 1) << bit)
        .sum()
}

impl Permutation {
    pub(crate) fn new(sources: &Sources, block: usize) -> Self {
        let offset_bits = block.ilog2() as u8;
        let (rank, ranks) = (world().rank() as usize, processors().size() as usize);
        let sources = &sources[..usize::from(offset_bits) + ranks.ilog2() as usize];
        let (to_offset, to_rank) = sources.split_at(offset_bits.into());
        let is_offset = |source: &u8| *source < offset_bits;
        let (staying, arriving): (Vec<u8>, Vec<u8>) =
            to_offset.iter().copied().partition(is_offset);
        let leaving: Vec<u8> = to_rank.iter().copied().filter(is_offset).collect();

        // The piece that goes from one rank to another, if the rank bits that stay such allow any.
        let piece = |from: usize, to: usize| {
            let mut piece = 0;
            for (bit, &source) in to_rank.iter().enumerate().rev() {
                match source.checked_sub(offset_bits) {
                    None => piece = 2 * piece + (to >> bit & 1),
                    Some(source) if (from >> source ^ to >> bit) & 1 == 1 => return None,
                    Some(_) => {}
                }
            }
            Some(piece)
        };
        let round = |partner: usize| Round {
            partner: world().process_at_rank(partner as Rank),
            sent: piece(rank, partner),
            received: piece(partner, rank).map(|_| gather(partner << offset_bits, &arriving)),
        };
        let rounds = (0..ranks).map(|turn| round(rank ^ turn));

        let received = [&staying[..], &arriving].concat();
        let place = |source| received.iter().position(|it| it == source).unwrap_or(0) as u8;
        Self {
            pack: Shuffle::new(&[&staying[..], &leaving].concat()),
            length: 1 << staying.len(),
            rounds: rounds
                .filter(|it| it.sent.or(it.received).is_some())
                .collect(),
            unpack: Shuffle::new(&Vec::from_iter(to_offset.iter().map(place))),
        }
    }

    pub(crate) fn prepare(&'static self, collective: bool, blocks: &mut Blocks) -> Task {
        let pack = self.pack.as_ref().map(|it| (it, blocks.turn()));
        let (from, to) = blocks.turn();
        let unpack = self.unpack.as_ref().map(|it| (it, blocks.turn()));
        // SAFETY: no other task runs, and each part of this one moves points from one block to another.
        Box::new(move || unsafe {
            pack.inspect(|(it, (from, to))| it.apply(from.points(), to.points()));
            match collective {
                true => processors().all_to_all_into(from.points(), to.points()),
                false => self.trade(from.points(), to.points()),
            }
            unpack.inspect(|(it, (from, to))| it.apply(from.points(), to.points()));
        })
    }

    /// A round at a time. More offers at once than a rank has envelopes would cost it interrupts.
    fn trade(&self, from: &[i32], to: &mut [i32]) {
        let range = |piece: usize| piece * self.length..(piece + 1) * self.length;
        let own = world().rank();
        for Round {
            partner,
            sent,
            received,
        } in &self.rounds
        {
            match (
                sent.map(|it| &from[range(it)]),
                received.map(|it| &mut to[range(it)]),
            ) {
                (Some(sent), Some(room)) if partner.rank() == own => copy(sent, room),
                (Some(sent), Some(room)) => _ = send_receive_into(sent, partner, room, partner),
                (Some(sent), None) => partner.send(sent),
                (None, Some(room)) => _ = partner.receive_into(room),
                (None, None) => {}
            }
        }
    }
}
