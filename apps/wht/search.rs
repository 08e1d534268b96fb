//! Finds the quickest plan: the trees by dynamic programming on the measured cycles of their leaves,
//! and the ranks and the dataflow by running each with its best tree.

use rankwire::Size;
use rankwire::run::{Cycles, Span};

use crate::common::{Error, note};
use crate::plan::{Dataflow, Plan, Tree};
use crate::ranks::Ranks;
use crate::signal::Signal;
use crate::step::{MAX_LEAF, Step};

/// A leaf is measured on at least 2^10 points, where the block has them, so that its call counts little.
const LEAST_EXTENT: u8 = 10;

/// The best tree for each number of offset bits, up to that of `largest`.
fn trees(largest: &Plan, memory: Size) -> Result<Vec<Tree>, Error> {
    let most = largest.offset_bits();
    let ends = (1..=most).flat_map(|end| (1..=MAX_LEAF.min(end)).map(move |bits| (end, bits)));
    let leaves: Vec<_> =
        (ends.map(|(end, bits)| (end, bits, end.max(LEAST_EXTENT).min(most)))).collect();
    let lap = |&(end, bits, extent): &(u8, u8, u8)| {
        let low = end - bits;
        [Step::Leaf { low, bits, extent }, Step::Lap]
    };
    let steps: Vec<_> = leaves.iter().flat_map(lap).collect();
    let alone = Plan::new(1 << most, 1, Dataflow::default(), false);
    let (_, spans) = Ranks::build(&alone, memory)?.run(&steps, &vec![0; 1 << most])?;
    // The last lap is empty, and so is what measuring costs.
    let overhead = spans[leaves.len()].cycles.0;

    // A pass costs the same for each point, whatever the block. So the best tree for the lowest `end`
    // bits is the best for some fewer, and one more leaf.
    let mut best = vec![(f64::INFINITY, Vec::new()); usize::from(most) + 1];
    best[0].0 = 0.0;
    for (&(end, bits, extent), span) in leaves.iter().zip(&spans) {
        let (lower, parts) = &best[usize::from(end - bits)];
        let cost = lower + (span.cycles.0 - overhead) as f64 / f64::from(1_u32 << extent);
        if cost < best[usize::from(end)].0 {
            best[usize::from(end)] = (cost, [&parts[..], &[Tree::Leaf(bits)]].concat());
        }
    }
    Ok(best
        .into_iter()
        .map(|(_, parts)| Tree::Split(parts))
        .collect())
}

/// The quickest of the plans that have one of `dataflows`, and at most the ranks of `widest`.
pub(crate) fn search(
    signal: &Signal,
    widest: &Plan,
    dataflows: &[Dataflow],
    memory: Size,
) -> Result<(Plan, Span), Error> {
    Ranks::check_fit(widest, memory)?;
    let plan = |bits: u8| {
        Plan::new(
            widest.points,
            1_u32 << bits,
            widest.dataflow,
            widest.engines,
        )
    };
    let plans = (0..=widest.rank_bits()).rev().map(plan);
    let plans: Vec<_> = (plans.filter(|plan| Ranks::check_fit(plan, memory).is_ok())).collect();
    let trees = trees(&plans[plans.len() - 1], memory)?;

    let mut best: Option<(Plan, Span)> = None;
    for mut plan in plans {
        let ranks = Ranks::build(&plan, memory)?;
        plan.tree = trees[usize::from(plan.offset_bits())].clone();
        for &dataflow in dataflows {
            plan.dataflow = dataflow;
            // A run that has surely lost is cut short. Its set-up takes far less than this allows.
            let set_up = 200_000 + (32_u64 << plan.offset_bits());
            let limit = best
                .as_ref()
                .map_or(u64::MAX, |(_, span)| span.cycles.0 + set_up);
            let Some((_, span)) = ranks.transform(&plan, signal, Cycles(limit))? else {
                note(format!("{:>11}         {plan}", "slower"));
                continue;
            };
            note(format!("{:>11} cycles  {plan}", span.cycles));
            if best
                .as_ref()
                .is_none_or(|(_, best)| span.cycles < best.cycles)
            {
                best = Some((plan.clone(), span));
            }
        }
    }
    Ok(best.expect("the first plan has no limit"))
}
