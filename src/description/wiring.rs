//! Refuses adders that are joined so that they can never finish a round.

use rankwire_protocol::Rank;

use super::table::Table;
use super::{Error, Fault};
use crate::plan::{Tile, VectorAdder};

/// `tables` holds the table that each of `tiles` came from.
pub(super) fn check(tiles: &[Tile], tables: &[&Table]) -> Result<(), Error> {
    let ranks = (0..tiles.len() as u32).map(Rank::from_bits);
    for (rank, table) in ranks.zip(tables) {
        let Some(this) = adder(tiles, rank) else {
            continue;
        };
        let refuse = |key, cause: String, advice: String| {
            let error = Fault::Miswired.error(cause, advice);
            Err(match table.get(key) {
                Some(value) => value.blame(error),
                None => table.blame(error),
            })
        };
        for (key, other_key, peers_of, back_of) in [
            ("inputs", "outputs", INPUTS, OUTPUTS),
            ("outputs", "inputs", OUTPUTS, INPUTS),
        ] {
            if peers_of(this).contains(&rank) {
                let cause = format!("the adder at rank {rank} feeds itself");
                let advice = format!("take {rank} out of its `{key}`; ranks are numbered from 0");
                return refuse(key, cause, advice);
            }
            for &peer in peers_of(this) {
                let named = times(peers_of(this), peer);
                if adder(tiles, peer).is_some_and(|other| times(back_of(other), rank) < named) {
                    let cause = format!("the adders at ranks {rank} and {peer} disagree");
                    let advice = format!(
                        "add {rank} to the `{other_key}` of rank {peer}, or take {peer} out of these"
                    );
                    return refuse(key, cause, advice);
                }
            }
        }
        if let Some(peer) = feedback(tiles, rank) {
            let cause = format!("the adder at rank {rank} feeds itself through rank {peer}");
            let advice = "each would wait for the other's sum: put a processor in the loop";
            return refuse("inputs", cause, advice.into());
        }
    }
    Ok(())
}

type Peers = fn(&VectorAdder) -> &[Rank];
const INPUTS: Peers = |adder| &adder.inputs;
const OUTPUTS: Peers = |adder| &adder.outputs;

fn adder(tiles: &[Tile], rank: Rank) -> Option<&VectorAdder> {
    match &tiles[rank.get() as usize] {
        Tile::VectorAdder(adder) => Some(adder),
        _ => None,
    }
}

fn times(peers: &[Rank], rank: Rank) -> usize {
    peers.iter().filter(|&&peer| peer == rank).count()
}

/// An adder that takes the sum of `start`, and that `start` waits for in turn.
fn feedback(tiles: &[Tile], start: Rank) -> Option<Rank> {
    let mut seen = vec![false; tiles.len()];
    let mut pending = vec![start];
    while let Some(rank) = pending.pop() {
        for &input in adder(tiles, rank).map_or(&[][..], INPUTS) {
            if input == start {
                return Some(rank);
            }
            if !std::mem::replace(&mut seen[input.get() as usize], true) {
                pending.push(input);
            }
        }
    }
    None
}
