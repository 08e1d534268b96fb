//! The multi-swap as pairwise exchanges: for each rank bit, a rank trades half its points with the
//! rank that differs in that bit.
//!
//! The block is cut into pieces by its top bits. A piece is never received where one is still being
//! sent from, and none is copied but the one that never leaves.

use rankwire_firmware::prelude::*;

use crate::blocks::{Blocks, Task, copy};

pub(crate) fn prepare(low: u8, bits: u8, blocks: &mut Blocks) -> Task {
    let (world, pieces, (start, end)) = (world(), 1 << bits, blocks.turn());
    let (own, length) = ((world.rank() as usize >> low) % pieces, start.len() >> bits);
    // A piece that is replaced again later goes to and fro between the other two blocks.
    let (between, mut moves) = ([start, blocks.transit], vec![0; pieces]);
    let stage = |bit: u8| {
        let (mut sent, mut room) = (Vec::new(), Vec::new());
        for piece in (0..pieces).filter(|piece| (piece ^ own) >> bit & 1 == 1) {
            let [from, next] = [0, 1].map(|later| between[(moves[piece] + later) % 2]);
            let to = if (piece ^ own) >> bit == 1 { end } else { next };
            moves[piece] += 1;
            // SAFETY: no piece is named twice in a stage, and stages and tasks run one at a time.
            unsafe {
                sent.push(&*from.piece(piece, length).points());
                room.push(to.piece(piece, length).points());
            }
        }
        let partner = world.process_at_rank(world.rank() ^ 1 << (low + bit));
        (partner, Gather::new(sent), Scatter::new(room))
    };
    let mut stages: Vec<_> = (0..bits).map(stage).collect();
    Box::new(move || {
        for (partner, sent, room) in &mut stages {
            send_receive_into(sent, partner, room, partner);
        }
        // SAFETY: no other task runs, and the blocks are two.
        unsafe {
            copy(
                start.piece(own, length).points(),
                end.piece(own, length).points(),
            )
        };
    })
}
