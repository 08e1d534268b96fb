//! From a plan to its compiled model.

use std::sync::Arc;

use rankwire_hdl::memory::HOST_RAM_CPP;
use rankwire_sim::cosim::TAPS_CPP;
use rankwire_sim::verilated::{Build, Library, Mode, Processes, Progress, WaveFormat};

use super::{Cache, Error};
use crate::kernel::{Kernels, Sources};
use crate::{Plan, generate};

/// How a system is modelled. All ways give the same values in every cycle.
pub(super) enum Form {
    /// Each distinct tile and router is compiled once, and is evaluated only while it is not at rest.
    Assembled,
    /// The same, with the tiles shared among processes.
    Spread(Arc<dyn Processes>),
    /// The generated top level is one model, which can record waves.
    Flat(Option<WaveFormat>),
}

pub(super) fn compile(
    plan: &Plan,
    (kernels, sources): (&Kernels, &Sources),
    form: Form,
    cache: &Cache,
    progress: impl FnMut(Progress),
) -> Result<Library, Error> {
    let verilog = generate::simulation(plan, kernels)?;
    let cpp = [HOST_RAM_CPP, TAPS_CPP].concat();
    let assembly = |shares| {
        let prepare = |build: Build, has_kernel| match has_kernel {
            true => sources.add_to(build).mode(Mode::Fast),
            false => build.mode(Mode::Fast),
        };
        let mut assembly = generate::assembly(plan, &verilog, shares, prepare);
        assembly.cpp.clone_from(&cpp);
        assembly
    };
    Ok(match form {
        Form::Assembled => assembly(1).compile(cache, progress)?,
        Form::Spread(all) => assembly(all.count()).compile_spread(all, cache, progress)?,
        Form::Flat(waves) => sources
            .add_to(Build::new(verilog.top()))
            .sources(verilog.files())
            .source("host.cpp", cpp + include_str!("bare_loop.cpp"))
            .mode(Mode::Fast)
            .waves(waves)
            .compile_with_progress(cache, progress)?,
    })
}
