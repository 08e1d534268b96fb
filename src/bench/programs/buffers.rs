//! Programs that rely on buffers, of which the first argument names one. Each checks its messages.
#![no_std]
#![no_main]

use rankwire_firmware::prelude::*;

entry!(main);

const ROUNDS: i32 = 8;
/// Of each rank's report in the phased program.
const PARTS: i32 = 2;

type Block = [i32; 16];

fn send(to: Rank, tag: Tag) {
    let block: Block = [world().rank() + tag; _];
    world().process_at_rank(to).send_with_tag(&block, tag);
}

fn receive(from: Rank, tag: Tag) {
    let (block, _) = world().process_at_rank(from).receive_with_tag::<Block>(tag);
    assert!(block[15] == from + tag);
}

/// Sends to each of `to`, and only then receives.
fn trade(to: impl IntoIterator<Item = Rank>, from: impl IntoIterator<Item = Rank>) {
    to.into_iter().for_each(|peer| send(peer, 0));
    from.into_iter().for_each(|peer| receive(peer, 0));
}

fn main() {
    let (rank, size) = (world().rank(), world().size());
    let (left, right) = ((rank + size - 1) % size, (rank + 1) % size);
    let others = || (0..size).filter(|&other| other != rank);
    let name = args().next();
    for round in 0..ROUNDS {
        match name {
            Some("halo") => trade([left, right], [left, right]),
            Some("ring_shift") => trade([right], [left]),
            Some("transpose") => trade(others(), others()),
            // Pairs trade, and then all report to one rank.
            _ => {
                let (partner, root) = (rank ^ (1 + round % (size - 1)), round % size);
                trade([partner], [partner]);
                match rank == root {
                    true => {
                        others().for_each(|other| (1..=PARTS).for_each(|part| receive(other, part)))
                    }
                    false => (1..=PARTS).for_each(|part| send(root, part)),
                }
            }
        }
    }
}
