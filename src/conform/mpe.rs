//! Builds a user's MPE, checks its ports, and runs the bench on it.

use rankwire_sim::conform::mpe::{self, Case, Sizes};
use rankwire_sim::verilated::PortInfo;

use super::{Design, Error, Options, Report, Suite};
use crate::kernel::Alone;
use crate::kernel::socket::shape;
use crate::prose::{counted, nearest, quoted};
use crate::run::{Cache, Step};

/// The sizes that an MPE is meant to have. One that is not given is found by filling the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub(crate) struct GivenSizes {
    pub(crate) lanes: Option<usize>,
    pub(crate) envelopes: Option<usize>,
    pub(crate) buffers: Option<usize>,
    pub(crate) eager: Option<usize>,
}

/// Tests an MPE that has the ports of `rankwire generate --block mpe`. Other inputs stay at zero.
pub(crate) fn mpe(
    design: Design,
    given: GivenSizes,
    options: &Options,
    cache: &Cache,
    mut progress: impl FnMut(Step),
) -> Result<Report, Error> {
    let top = design.module.name.clone();
    if design.module.sources.is_empty() {
        return Err(Error::Nothing(
            "no source is given: name the MPE's Verilog files, or a list such as files.f",
        ));
    }
    let cases: Vec<_> = Case::all(options.reach())
        .filter(|case| options.wants(&case.name()))
        .collect();
    if cases.is_empty() {
        return Err(options.no_such_case(Case::all(1).map(|case| case.name())));
    }
    let alone = Alone::of_module(design.module, cache)
        .map_err(|fault| Error::Module(top.clone(), fault))?;
    let faults = misfits(&alone.ports);
    if !faults.is_empty() {
        return Err(Error::Ports(top, faults));
    }
    let library = options.compile(&alone, cache, &mut progress)?;
    let mut model = library.instantiate();
    alone.furnish(&mut model);
    let (found, halt) = match mpe::probe(&mut model) {
        Ok(found) => (found, None),
        Err(halt) => (
            Sizes {
                lanes: 1,
                envelopes: 1,
                buffers: 0,
                eager: 0,
            },
            Some(halt),
        ),
    };
    let sizes = Sizes {
        lanes: given.lanes.unwrap_or(found.lanes),
        envelopes: given.envelopes.unwrap_or(found.envelopes),
        buffers: given.buffers.unwrap_or(found.buffers),
        eager: given.eager.unwrap_or(found.eager),
    };
    let tables = [
        (sizes.lanes, "lane"),
        (sizes.envelopes, "envelope"),
        (sizes.buffers, "buffer"),
    ];
    let [lanes, envelopes, buffers] = tables.map(|(count, noun)| counted(count, noun));
    let about = format!(
        "{lanes}, {envelopes}, {buffers} of {}",
        counted(sizes.eager, "byte")
    );
    let mut suite = Suite {
        name: top,
        about,
        rules: mpe::rules().collect(),
        cases: Vec::new(),
    };
    if let Some(halt) = halt {
        suite.about = format!("its sizes are unknown, since {halt}");
    }
    for case in cases {
        let run = |model: &mut _| case.run(model, sizes, options.seed);
        suite.cases.push((
            case.name(),
            options.record(case.power_up(&library, options.seed), &alone, run)?,
        ));
    }
    Ok(Report {
        suites: vec![suite],
    })
}

/// What is wrong with each port that is missing or misshapen.
fn misfits(ports: &[PortInfo]) -> Vec<String> {
    let wanted = mpe::ports();
    let spare = ports
        .iter()
        .map(|port| &port.name)
        .filter(|name| wanted.iter().all(|it| it.name != **name));
    let misfit = |wanted: &PortInfo| {
        let (name, right) = (&wanted.name, shape(wanted.direction, wanted.width));
        match (
            ports.iter().find(|port| port.name == *name),
            nearest(name, spare.clone()),
        ) {
            (Some(port), _) if port == wanted => None,
            (Some(port), _) => Some(format!(
                "`{name}` is {}, but must be {right}",
                shape(port.direction, port.width)
            )),
            (None, Some(near)) => Some(format!(
                "there is no `{name}`, {right}: is it {}?",
                quoted(near)
            )),
            (None, None) => Some(format!("there is no `{name}`, {right}")),
        }
    };
    wanted.iter().filter_map(misfit).collect()
}
