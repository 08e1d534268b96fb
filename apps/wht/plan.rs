//! How a transform is to be computed, and the file in which that is kept.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::common::{Error, MAX_RANKS, numbers};
use crate::step::MAX_LEAF;

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Dataflow {
    /// Pairwise exchanges, and one last permutation
    #[default]
    MultiSwap,
    /// A stride permutation at each stage
    Pease,
}

/// Splits the bits of an offset, the lowest first. A leaf is unrolled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a tree is a leaf's bits, or a list of trees")]
pub(crate) enum Tree {
    Leaf(u8),
    Split(Vec<Tree>),
}

impl Tree {
    /// One that is nearly the best at every size: the fewest leaves of up to 16 points.
    pub(crate) fn plain(bits: u8) -> Self {
        let leaves = bits.div_ceil(4);
        let leaf = |k| Self::Leaf((bits + leaves - 1 - k) / leaves);
        Self::Split((0..leaves).map(leaf).collect())
    }

    pub(crate) fn leaves(&self) -> Vec<u8> {
        match self {
            Self::Leaf(bits) => vec![*bits],
            Self::Split(parts) => parts.iter().flat_map(Self::leaves).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Plan {
    version: u32,
    pub(crate) points: usize,
    /// The processors. Each has at least two points, unless there is only one.
    pub(crate) ranks: u32,
    pub(crate) dataflow: Dataflow,
    pub(crate) tree: Tree,
    pub(crate) engines: bool,
}

impl Plan {
    /// With as many of `ranks` as can have two points each.
    pub(crate) fn new(points: usize, ranks: u32, dataflow: Dataflow, engines: bool) -> Self {
        let ranks = ranks.min((points / 2).max(1) as u32);
        Self {
            version: VERSION,
            points,
            ranks,
            dataflow,
            tree: Tree::plain((points / ranks as usize).ilog2() as u8),
            engines,
        }
    }

    pub(crate) fn rank_bits(&self) -> u8 {
        self.ranks.ilog2() as u8
    }

    pub(crate) fn offset_bits(&self) -> u8 {
        self.points.ilog2() as u8 - self.rank_bits()
    }

    /// The words that Chen, Johnson and Franchetti give for a dataflow on these ranks.
    pub(crate) fn volume(&self, dataflow: Dataflow) -> u64 {
        let points = self.points as u64;
        let one_permutation = points - points / u64::from(self.ranks);
        match dataflow {
            Dataflow::Pease => u64::from(points.ilog2()) * one_permutation,
            Dataflow::MultiSwap => points / 2 * u64::from(self.rank_bits()) + one_permutation,
        }
    }

    /// Reads one that must suit a signal of so many `points`.
    pub(crate) fn load(file: &Path, points: usize) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = numbers::text(file)?;
        let malformed = |cause| Error::at(file, None, format!("it is not a plan: {cause}"));
        let refuse = |cause: String| Err(Error::at(file, None, cause));
        let Versioned { version } = serde_json::from_str(&text).map_err(malformed)?;
        if version != VERSION {
            return refuse(format!(
                "the plan is of version {version}, and this release reads {VERSION}"
            ));
        }
        let plan: Self = serde_json::from_str(&text).map_err(malformed)?;
        let (leaves, most) = (
            plan.tree.leaves(),
            MAX_RANKS.min((points / 2).max(1) as u32),
        );
        if plan.points != points {
            refuse(format!(
                "the plan is for {} points, and the signal has {points}",
                plan.points
            ))
        } else if !plan.ranks.is_power_of_two() || plan.ranks > most {
            refuse(format!("`ranks` must be a power of two, up to {most}"))
        } else if leaves.iter().any(|bits| !(1..=MAX_LEAF).contains(bits))
            || leaves.iter().map(|&bits| u64::from(bits)).sum::<u64>()
                != u64::from(plan.offset_bits())
        {
            let bits = plan.offset_bits();
            refuse(format!(
                "the tree needs leaves of 1 to {MAX_LEAF} bits, and {bits} in all"
            ))
        } else {
            Ok(plan)
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.ranks == 1 { "" } else { "s" };
        write!(f, "{} processor{plural}", self.ranks)?;
        match (self.engines, self.dataflow) {
            (true, Dataflow::Pease) => write!(f, " with engines, pease"),
            (true, Dataflow::MultiSwap) => write!(f, " with engines, multi-swap"),
            (false, Dataflow::Pease) => write!(f, ", pease"),
            (false, Dataflow::MultiSwap) => {
                write!(f, ", multi-swap, tree {}", serde_json::json!(self.tree))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = include_str!("../tests/formats/1/wht-plan.json");

    #[test]
    fn a_plan_of_version_1_opens_whole() {
        let plan = Plan::load("tests/formats/1/wht-plan.json".as_ref(), 16384).unwrap();
        assert_eq!((plan.ranks, plan.engines), (8, true));
        assert_eq!(plan.tree.leaves(), [4, 2, 2, 3]);
        assert!(matches!(plan.dataflow, Dataflow::MultiSwap));
    }

    #[test]
    fn fuzzed_plans_are_read_or_refused() {
        rankwire_mutator::fuzz_file("plan.json", &[STORED], |file| {
            Plan::load(file, 16384).is_ok_and(|plan| plan.volume(plan.dataflow) > 0)
        });
    }
}
