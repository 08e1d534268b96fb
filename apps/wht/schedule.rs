//! From a plan to the ranks' steps.
//!
//! The transform is a butterfly along each bit of the index, in any order. A rank can do those of its
//! offset bits, so a dataflow is a way to make each bit an offset bit for a while.

use crate::plan::{Dataflow, Plan, Tree};
use crate::step::{Sources, Step};

/// The bits of an offset along which `kernel.rs` can transform.
const ENGINE_BITS: u8 = 14;

/// `source` gives, for each bit of the new index, that of the old.
fn permutation(source: impl Fn(u8) -> u8) -> Sources {
    std::array::from_fn(|bit| source(bit as u8))
}

/// Rotates the bits, so that the lowest becomes the highest.
pub(crate) fn stride(plan: &Plan) -> Sources {
    let bits = plan.points.ilog2() as u8;
    permutation(|bit| if bit < bits { (bit + 1) % bits } else { bit })
}

/// Exchanges the rank bits with as many of the top offset bits.
pub(crate) fn multi_swap(plan: &Plan) -> Sources {
    let (offset_bits, rank_bits) = (plan.offset_bits(), plan.rank_bits());
    permutation(|bit| match bit {
        _ if bit >= offset_bits + rank_bits => bit,
        _ if bit >= offset_bits => bit - rank_bits,
        _ if bit + rank_bits >= offset_bits => bit + rank_bits,
        _ => bit,
    })
}

pub(crate) fn steps(plan: &Plan) -> Vec<Step> {
    let (offset_bits, rank_bits) = (plan.offset_bits(), plan.rank_bits());
    let permute = |sources| Step::Permute {
        sources,
        collective: false,
    };
    if plan.dataflow == Dataflow::Pease {
        let stage = [local(plan, 0, &Tree::Leaf(1)), vec![permute(stride(plan))]];
        return stage.concat().repeat((offset_bits + rank_bits).into());
    }

    let mut steps = local(plan, 0, &plan.tree);
    // For each bit of the index as it now is, the one that it was at the start.
    let mut origins = permutation(|bit| bit);
    // Small blocks have too few offset bits to take all rank bits at once.
    for low in (0..rank_bits).step_by(offset_bits.max(1).into()) {
        let bits = offset_bits.min(rank_bits - low);
        steps.push(Step::Swap { low, bits });
        steps.extend(local(plan, offset_bits - bits, &Tree::plain(bits)));
        for bit in 0..bits {
            origins.swap(
                (offset_bits - bits + bit).into(),
                (offset_bits + low + bit).into(),
            );
        }
    }
    let place = |bit| (0..).zip(origins).find(|&(_, origin)| origin == bit);
    let back = permutation(|bit| place(bit).map_or(bit, |(place, _)| place));
    steps.extend((rank_bits > 0).then(|| permute(back)));
    steps
}

/// The transform along the bits of `tree`, from the offset bit `low` on.
fn local(plan: &Plan, mut low: u8, tree: &Tree) -> Vec<Step> {
    let (mut steps, mut leaves) = (Vec::new(), tree.leaves());
    let all: u8 = leaves.iter().sum();
    let bits = all.min(ENGINE_BITS.saturating_sub(low));
    if plan.engines && bits > 0 {
        steps.push(Step::Engine { low, bits });
        (low, leaves) = (low + bits, Tree::plain(all - bits).leaves());
    }
    for bits in leaves {
        let extent = plan.offset_bits();
        steps.push(Step::Leaf { low, bits, extent });
        low += bits;
    }
    steps
}
