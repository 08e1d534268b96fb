//! A system for synthesis: its Verilog, and what its RAMs start with.

use std::collections::BTreeMap;

use rankwire_hdl::memory::bank_images;
use rankwire_protocol::boot::NOMINAL_HERTZ;
use rankwire_sim::cache::Cache;

use super::top::{self, Form};
use super::{Error, FILE_LIST, IMAGES, Output, Verilog, fusesoc};
use crate::board::Pinout;
use crate::firmware::{Programs, Site};
use crate::kernel::{Kernels, Purpose};
use crate::run::Step;
use crate::{Plan, Size};

/// The most block RAM for one rank. Its image is text of more than twice the size.
pub(super) const MAX_BLOCK_RAM: Size = Size::kib(16 << 10);

/// Builds a plan's kernels and programs, and gives all that synthesis needs.
///
/// A system on several devices has an output for each of [`Plan::devices`].
/// Ranks with one program and one size of RAM share an image, which is named after the first.
pub fn system(plan: &Plan, cache: &Cache, mut progress: impl FnMut(Step)) -> Result<Output, Error> {
    let mut processors = plan.processor_ranks();
    if let Some((rank, large)) = processors.find(|(_, p)| p.memory > MAX_BLOCK_RAM) {
        let memory = large.memory;
        return Err(Error::TooMuchRam { rank, memory });
    }

    let kernels = Kernels::load(plan, cache, || progress(Step::Kernel))?;
    let mut output = assemble(plan, &kernels, None, cache, progress, |_| {})?;
    fusesoc::add_core(&mut output);
    Ok(output)
}

/// With a `board`, its module is around the system's own. `wrap` may put more around that.
pub(super) fn assemble(
    plan: &Plan,
    kernels: &Kernels,
    board: Option<&Pinout>,
    cache: &Cache,
    mut progress: impl FnMut(Step),
    wrap: impl FnOnce(&mut Verilog),
) -> Result<Output, Error> {
    if plan.spans_devices() {
        return Err(Error::SeveralDevices);
    }
    let hertz = board.map_or(NOMINAL_HERTZ, |it| (it.mhz() * 1e6).round() as u32);
    let programs = Programs::build(plan, &[], Site::Bitstream(hertz), cache, |step| {
        progress(Step::Firmware(step))
    })?;
    let mut shared = BTreeMap::new();
    let mut names = BTreeMap::new();
    let mut images = Vec::new();
    for (rank, processor) in plan.processor_ranks() {
        let image = programs.image(rank).expect("a processor has an image");
        let memory = processor.memory.bytes() as usize;
        let first = *shared.entry((image, memory)).or_insert(rank);
        let name = format!("rank{first}");
        if rank == first {
            let files = bank_images(&format!("{IMAGES}{name}"), image, memory);
            images.extend(files.expect("an image fits the RAM that it was made for"));
        }
        names.insert(rank, name);
    }

    let mut verilog = top::verilog(
        plan,
        kernels,
        plan.name(),
        Form::Synthesis {
            images: &names,
            board,
        },
    )?;
    wrap(&mut verilog);
    let mut output = Output::of(verilog);
    output.files.extend(images);
    carry(kernels, &mut output)?;
    Ok(output)
}

/// Adds all that the kernels read. They come last in the list, so that their compiler directives
/// affect no other file.
fn carry(kernels: &Kernels, output: &mut Output) -> Result<(), Error> {
    let sources = kernels.sources(Purpose::Synthesis)?;
    let list = output.files.entry(FILE_LIST.into()).or_default();
    list.extend(sources.arguments().map(|line| line + "\n"));
    for (path, text) in sources.carried_data()?.into_iter().chain(sources.files) {
        if *output
            .files
            .entry(path.clone())
            .or_insert_with(|| text.clone())
            != text
        {
            return Err(Error::Clash(path));
        }
    }
    Ok(())
}
