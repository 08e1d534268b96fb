//! Takes steps and a block of the signal from the host, and gives the block back transformed.
#![no_std]
#![no_main]

extern crate alloc;

mod blocks;
mod leaf;
mod permutation;
mod shuffle;
mod step;
mod swap;

use alloc::collections::BTreeMap;

use blocks::{Block, Blocks, Task};
use permutation::Permutation;
use rankwire_firmware::host;
use rankwire_firmware::prelude::*;
use step::{Sources, Step};

entry!(main);

fn main() {
    let steps = Vec::from_iter(host::read().into_iter().map(Step::decode));
    let data = Block::new(host::read());
    let room = |is_needed: bool| Block::new(vec![0; if is_needed { data.len() } else { 0 }]);
    let mut blocks = Blocks {
        data,
        spare: room(
            steps
                .iter()
                .any(|step| !matches!(step, Step::Leaf { .. } | Step::Lap)),
        ),
        transit: room(
            steps
                .iter()
                .any(|step| matches!(step, Step::Swap { bits: 2.., .. })),
        ),
    };
    let mut permutations = BTreeMap::new();
    for lap in steps.split(|&step| step == Step::Lap) {
        let tasks = lap
            .iter()
            .map(|&step| prepare(step, &mut blocks, &mut permutations));
        let mut tasks: Vec<_> = tasks.collect();
        host::measured(|| tasks.iter_mut().for_each(|task| task()));
    }
    // SAFETY: no task runs.
    host::write(unsafe { blocks.data.points() });
}

/// A permutation that comes again, as all of Pease's do, shares its tables.
fn prepare(
    step: Step,
    blocks: &mut Blocks,
    known: &mut BTreeMap<Sources, &'static Permutation>,
) -> Task {
    match step {
        Step::Leaf { low, bits, extent } => {
            let block = blocks.data.piece(0, 1 << extent);
            // SAFETY: no other task runs.
            Box::new(move || leaf::transform(unsafe { block.points() }, low, bits))
        }
        Step::Engine { low, bits } => {
            let engine = world().process_at_rank(processors().size() + world().rank());
            let (stages, (from, to)) = (((1 << bits) - 1) << low, blocks.turn());
            Box::new(move || {
                // SAFETY: no other task runs, and the blocks are two.
                let (from, to) = unsafe { (from.points(), to.points()) };
                send_receive_into_with_tags(from, &engine, stages, to, &engine, stages);
            })
        }
        Step::Swap { low, bits } => swap::prepare(low, bits, blocks),
        Step::Permute {
            sources,
            collective,
        } => {
            let new = || &*Box::leak(Box::new(Permutation::new(&sources, blocks.data.len())));
            known
                .entry(sources)
                .or_insert_with(new)
                .prepare(collective, blocks)
        }
        Step::Lap => Box::new(|| {}),
    }
}
