//! Builds each of a system's kernels alone, and runs the bench on it.

use rankwire_protocol::Rank;
use rankwire_sim::conform::kernel::{self, Case, Input, Members, Wiring};

use super::{Error, Options, Report, Suite};
use crate::Plan;
use crate::kernel::socket::{Socket, Stream};
use crate::kernel::{Alone, Kernels};
use crate::plan::{Engine, Kernel, Reset};
use crate::run::{Cache, Step};

/// Tests the ports of each user's kernel. Of ranks that are described alike, the first stands for all.
pub(crate) fn kernels(
    plan: &Plan,
    options: &Options,
    cache: &Cache,
    mut progress: impl FnMut(Step),
) -> Result<Report, Error> {
    let kernels = Kernels::load(plan, cache, || progress(Step::Kernel))?;
    let name = |rank: Rank, case: &Case| format!("rank{rank}-{}", case.name());
    let (mut suites, mut known) = (Vec::new(), Vec::new());
    for (rank, engine) in plan.own_engines() {
        let (Some(kernel), Some(socket), Some(module)) =
            (&engine.kernel, kernels.socket(rank), kernels.module(rank))
        else {
            continue;
        };
        if known.iter().any(|&(_, known)| known == engine) {
            continue;
        }
        known.push((rank, engine));
        let cases: Vec<_> = Case::all(options.reach())
            .filter(|case| options.wants(&name(rank, case)))
            .collect();
        if cases.is_empty() {
            continue;
        }
        let Some(alone) = Alone::of_kernel(&kernels, rank, cache)? else {
            continue;
        };
        let library = options.compile(&alone, cache, &mut progress)?;
        let wiring = Wiring {
            rank: rank.get(),
            ranks: plan.ranks().len() as u32,
            ..wiring(engine, kernel, socket)
        };
        let about = format!("the kernel of rank {rank}");
        let mut suite = Suite {
            name: module.name.clone(),
            about,
            rules: kernel::rules().collect(),
            cases: Vec::new(),
        };
        for case in cases {
            let mut twin = library.instantiate();
            alone.furnish(&mut twin);
            let run = |model: &mut _| case.run(model, &mut twin, &wiring, options.seed);
            suite.cases.push((
                name(rank, &case),
                options.record(library.instantiate(), &alone, run)?,
            ));
        }
        suites.push(suite);
    }
    match (known.is_empty(), suites.is_empty()) {
        (true, _) => Err(Error::Nothing(
            "the system has no kernel of yours: no rank's kind is \"verilog\" or \"rust-hdl\"",
        )),
        (_, true) => Err(options.no_such_case(
            known
                .iter()
                .flat_map(|&(rank, _)| Case::all(1).map(move |case| name(rank, &case))),
        )),
        _ => Ok(Report { suites }),
    }
}

fn wiring(engine: &Engine, kernel: &Kernel, socket: &Socket) -> Wiring {
    let members = |stream| -> Members {
        let heeded = socket
            .signals
            .iter()
            .filter(|it| it.stream == stream && !it.is_overridden());
        heeded
            .filter_map(|it| Some((it.member, it.port.clone()?)))
            .collect()
    };
    let inputs = engine
        .inputs
        .iter()
        .enumerate()
        .map(|(index, pattern)| Input {
            members: members(Some(Stream::Input(index))),
            receives: pattern
                .is_none()
                .then(|| members(Some(Stream::Receive(index)))),
            source: pattern.and_then(|it| it.source).map(Rank::get),
            tag: pattern.and_then(|it| it.tag).map(|tag| tag.get()),
        });
    Wiring {
        plain: members(None),
        reset_level: kernel.reset != Reset::ActiveLow,
        reset_edges: 1 + u32::from(kernel.clock.is_some()),
        ties: socket
            .tied
            .iter()
            .map(|(port, value)| (port.name.clone(), *value))
            .collect(),
        inputs: inputs.collect(),
        outputs: (0..engine.outputs.len())
            .map(|index| members(Some(Stream::Output(index))))
            .collect(),
        ..Wiring::default()
    }
}
