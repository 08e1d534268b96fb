//! The processors and engines that compute a transform.

use rankwire::Size;
use rankwire::run::{Cycles, Embedded, Span};

use crate::common::Error;
use crate::common::machine::{Arrays, Harvest, Machine, check_fit, topology};
use crate::plan::Plan;
use crate::schedule;
use crate::signal::Signal;
use crate::step::Step;

const MANIFEST: &str = "package = { name = 'wht', edition = '2024' }
dependencies = { rankwire-hdl = '*' }
workspace = {}";

const FILES: &[(&str, &str)] = &[
    ("main.rs", include_str!("firmware/main.rs")),
    ("blocks.rs", include_str!("firmware/blocks.rs")),
    ("shuffle.rs", include_str!("firmware/shuffle.rs")),
    ("leaf.rs", include_str!("firmware/leaf.rs")),
    ("permutation.rs", include_str!("firmware/permutation.rs")),
    ("step.rs", include_str!("firmware/step.rs")),
    ("swap.rs", include_str!("firmware/swap.rs")),
    ("kernel/Cargo.toml", MANIFEST),
    ("kernel/src/lib.rs", include_str!("kernel.rs")),
];

/// A rank holds its block three times, and two tables with a word for eight points.
const BYTES_PER_POINT: u64 = 13;

pub(crate) struct Ranks {
    machine: Machine,
    count: usize,
}

impl Ranks {
    pub(crate) fn check_fit(plan: &Plan, memory: Size) -> Result<(), Error> {
        check_fit(BYTES_PER_POINT << plan.offset_bits(), memory)
    }

    /// With engines, that of processor `k` is rank `ranks + k`.
    pub(crate) fn build(plan: &Plan, memory: Size) -> Result<Self, Error> {
        Self::check_fit(plan, memory)?;
        let count = plan.ranks as usize;
        let topology = topology(count << u8::from(plan.engines));
        let mut description = format!(
            "name = 'wht'\nnetwork.topology = '{topology}'\n\
             [[ranks]]\nkind = 'processor'\ncount = {count}\nprogram = 'main.rs'\nmemory = '{memory}'\n"
        );
        if plan.engines {
            description += &format!(
                "[[ranks]]\nkind = 'rust-hdl'\ncount = {count}\npackage = 'kernel'\n\
                 inputs = ['any']\noutputs = ['dynamic']\n"
            );
        }
        let machine = Machine::build(Embedded {
            description: &description,
            files: FILES,
        })?;
        Ok(Self { machine, count })
    }

    fn arrays(&self, steps: &[Step], points: &[i32]) -> Arrays {
        let steps: Vec<_> = steps.iter().flat_map(|step| step.encode()).collect();
        let blocks = points.chunks(points.len() / self.count);
        (blocks.map(|block| vec![steps.clone(), bytemuck::cast_slice(block).into()])).collect()
    }

    /// The points after `steps`, and what each lap took.
    pub(crate) fn run(
        &self,
        steps: &[Step],
        points: &[i32],
    ) -> Result<(Vec<i32>, Vec<Span>), Error> {
        Ok(unpack(self.machine.run(self.arrays(steps, points))?))
    }

    /// Has the signal transformed, and checks the result. `None` if the run takes more than `limit`.
    pub(crate) fn transform(
        &self,
        plan: &Plan,
        signal: &Signal,
        limit: Cycles,
    ) -> Result<Option<(Vec<i32>, Span)>, Error> {
        let arrays = self.arrays(&schedule::steps(plan), &signal.points);
        match self.machine.run_within(arrays, limit)?.map(unpack) {
            Some((points, _)) if points != signal.transform => Err(Error::Failed(format!(
                "the ranks' result is wrong, with {plan}"
            ))),
            done => Ok(done.and_then(|(points, mut spans)| Some((points, spans.pop()?)))),
        }
    }
}

/// Builds the ranks of a plan, and runs it to its end.
pub(crate) fn transform(
    plan: &Plan,
    signal: &Signal,
    memory: Size,
) -> Result<(Vec<i32>, Span), Error> {
    let done = Ranks::build(plan, memory)?.transform(plan, signal, Cycles(u64::MAX))?;
    Ok(done.expect("no run lasts so long"))
}

fn unpack(harvest: Harvest) -> (Vec<i32>, Vec<Span>) {
    let bytes = harvest.arrays.concat().concat();
    (bytemuck::pod_collect_to_vec(&bytes), harvest.spans)
}
